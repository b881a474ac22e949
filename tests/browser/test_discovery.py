import pytest

from tests.browser.driving import settle
from tests.discovery.providers import titan_script
from tests.servers import ModelServer

pytestmark = pytest.mark.browser

CHARTER = "Cold vans\n\nTake vaccines to 140 clinics."
HISTORY = (
    b"supplier,description\n"
    b"Nearest,A near match that the judge thinks little of @0.9\n"
    b"NEAREST.,A near match that the judge thinks little of @0.9\n"
    b"Unticked,Left out by the buyer @0.6\n"
    b"Sound Haulage,A sound firm further down the list @0.3\n"
    b"Soup,Under the threshold @0.1\n"
)


def models(call):
    if "inputText" in call.body:
        return titan_script(call)
    return call.scores(74 if "sound firm" in call.prompt else 35)


def test_from_a_charter_to_candidates_to_scores_to_a_drawer(page, serve, store, tmp_path):
    from playwright.sync_api import expect

    with ModelServer(models) as server:
        judges = server.write_settings(tmp_path / "judges.toml", "first")
        page.goto(serve(CROSSFOOT_JUDGES=judges, **server.environment) + "/suppliers")
        page.get_by_role("textbox", name="Charter").fill(CHARTER)
        upload = {"name": "history.csv", "mimeType": "text/csv", "buffer": HISTORY}
        page.locator("input[type=file]").first.set_input_files(upload)
        page.get_by_role("combobox", name="Embedding model").click()
        page.get_by_role("option", name="Titan").click()
        settle(page)
        page.get_by_test_id("stFormSubmitButton").get_by_role("button").click()
        expect(page.get_by_text("3 of 4 suppliers reach the threshold of 0.2.")).to_be_visible()
        expect(page.get_by_role("button", name="Score 3 candidates")).to_be_visible()

        # Searching again uses the same file, though the form was folded away in between.
        page.get_by_text("Change the charter or the sources").click()
        expect(page.get_by_text("history.csv")).to_be_visible()
        page.get_by_test_id("stFormSubmitButton").get_by_role("button").click()
        settle(page)
        expect(page.get_by_text("3 of 4 suppliers")).to_be_visible()

        # The table is a canvas: this is the tick box of its second row.
        page.get_by_test_id("stDataFrame").first.click(position={"x": 16, "y": 143})
        page.get_by_role("button", name="Score 2 candidates").click()
        page.get_by_role("button", name="Start scoring").click()
        page.get_by_role("button", name="Open the first drawer").click()
        page.wait_for_url("**/drawer?*subject=Sound+Haulage*")
        expect(page.get_by_text("74.00").first).to_be_visible()
        expect(page.get_by_text("tier A").first).to_be_visible()

    prompts = [call.prompt for call in server.calls if "messages" in call.body]
    assert len(prompts) == 2
    assert all("140 clinics" in prompt and "Left out" not in prompt and "0.900000" not in prompt for prompt in prompts)
