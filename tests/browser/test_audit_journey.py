import polars as pl
import pytest
from playwright.sync_api import expect

from store import loads
from tests.browser.driving import settle
from tests.builders import inputs, rubric

pytestmark = pytest.mark.browser


def saved(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    return pl.read_csv(download.value.path())


def test_from_the_overview_to_a_drawer_to_its_csv(samples, serve, page):
    page.goto(serve())
    settle(page)
    expect(page.locator(".cf-answer")).to_contain_text("totals do not add up")

    # Bramova Freight is the only bar with a total of 9.00.
    page.get_by_test_id("stVegaLiteChart").last.get_by_text("9.00", exact=True).first.click()
    expect(page.locator(".cf-answer")).to_contain_text("Bramova Freight. The shown rows come to 25.76")
    expect(page.get_by_test_id("stVegaLiteChart")).to_contain_text("Band clamp")
    rows = saved(page, "Rows CSV")
    assert (rows.height, rows["contribution_bp"].sum(), set(rows["subject"])) == (7, 900, {"Bramova Freight"})

    page.reload()
    expect(page.locator(".cf-answer")).to_contain_text("Bramova Freight")


def test_a_mark_opens_its_drawer_and_back_returns(samples, serve, page):
    page.goto(serve())
    settle(page)
    for _ in range(2):
        page.get_by_test_id("stVegaLiteChart").first.locator(".mark-symbol.role-mark path").last.click()
        expect(page.locator(".cf-answer")).to_contain_text("not the reported")
        settle(page)
        page.go_back()
        expect(page.locator("h1")).to_have_text("Overview")
        settle(page)


def test_filtered_findings_download_and_open_their_drawer(samples, serve, page):
    page.goto(f"{serve()}/findings?group=Cold-chain haulage")
    settle(page)
    page.get_by_role("combobox", name="Kind").press_sequentially("band")
    page.get_by_role("option", name="Clamped to its band").click()
    page.keyboard.press("Escape")
    page.wait_for_url("**kind=band_clamp**")
    expect(page.locator(".cf-list tbody tr")).to_have_count(2)
    settle(page)
    assert saved(page, "CSV").select("subject", "kind").rows() == [("Bramova Freight", "band_clamp")] * 2

    page.locator(".cf-list").get_by_text("is capped from 95.00").first.click()
    expect(page.locator("h1")).to_have_text("Drawer")
    expect(page.locator(".cf-answer")).to_contain_text("Bramova Freight")


def test_a_click_opens_the_row_that_was_seen_though_a_load_has_changed_the_list(store, serve, page):
    loads.load(store, inputs("subject,a,reported_total\nAcme,50,60\nBolt,50,50", rubric(a=1)))
    page.goto(f"{serve()}/findings")
    settle(page)
    expect(page.locator(".cf-list tbody tr")).to_have_count(1)
    loads.load(store, inputs("group,subject,a,reported_total\nLater,Cork,10,99\nLater,Dale,10,10", rubric(a=1)))
    page.locator(".cf-list").get_by_text("Reported 60.00").click()
    expect(page.locator("h1")).to_have_text("Drawer")
    expect(page.locator(".cf-answer")).to_contain_text("Acme")
