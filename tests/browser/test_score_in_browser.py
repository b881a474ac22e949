import threading

import pytest
from playwright.sync_api import expect

from tests.browser.driving import settle
from tests.servers import ModelServer

pytestmark = pytest.mark.browser


def test_from_a_drawer_to_repeats(page, serve, samples, tmp_path):
    with ModelServer() as server:
        address = serve(CROSSFOOT_JUDGES=server.write_settings(tmp_path / "judges.toml", "first", "second"))
        page.goto(f"{address}/drawer?load=3&group=Depot roof renewal&run=1&subject=Brackwell Builders")
        page.get_by_role("link", name="Score this again").click()
        expect(page.get_by_text("2 calls: 1 eligible subject")).to_be_visible()
        page.get_by_role("button", name="Start scoring").click()
        expect(page.get_by_role("heading", name="Repeats", exact=True)).to_be_visible()
        expect(page.get_by_text("fresh 1").first).to_be_attached()
        assert "Depot" in page.url


def test_typed_subjects_are_scored_live_through_a_reload(page, serve, store, tmp_path):
    released = threading.Event()
    with ModelServer(lambda call: released.wait(120) and call.scores(4)) as server:
        page.goto(serve(CROSSFOOT_JUDGES=server.write_settings(tmp_path / "judges.toml", "first", "second")) + "/score")
        page.get_by_text("Type them in").click()
        grid = page.locator("[data-testid=stDataFrame]").first
        for share, typed in ((0.1, "Acme"), (0.3, "1,200"), (0.6, "Week 1 is a survey"), (0.9, "Two depots in 2024")):
            settle(page)
            grid.dblclick(position={"x": grid.bounding_box()["width"] * share, "y": 52})
            page.locator("textarea.gdg-input").fill(typed)
            page.keyboard.press("Enter")
        page.get_by_role("button", name="Start scoring").click()
        expect(page.get_by_text("0 of 2 calls answered")).to_be_visible()
        page.reload()
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        released.set()
        page.get_by_role("button", name="Open the first drawer").click()
        # 0.4 * 10000 for the only price, and 0.6 * 8000.
        expect(page.get_by_text("88.00").first).to_be_visible()
        assert server.calls[0].fields == {"methodology": "Week 1 is a survey", "track_record": "Two depots in 2024"}
