import tomllib

import pytest
from playwright.sync_api import expect

from tests.browser.driving import settle

pytestmark = pytest.mark.browser

ROOF = "group=Depot roof renewal"


def test_from_repeats_to_the_judges_their_reasons_and_a_drawer(samples, serve, page):
    address = f"{serve()}/repeats?{ROOF}"
    page.goto(address)
    answer, main = page.locator(".cf-answer"), page.get_by_test_id("stMain")
    expect(answer).to_contain_text("Corvane Contracts and Brackwell Builders swap places in run 3, on methodology.")
    expect(page.get_by_test_id("stVegaLiteChart").last).to_contain_text("Corvane Contracts")

    main.get_by_text("Judges", exact=True).click()
    expect(main).to_contain_text("Too few judges remain")
    expect(page.get_by_test_id("stVegaLiteChart").first).to_contain_text("Methodology")

    main.get_by_text("Widest disagreements", exact=True).click()
    expect(answer).to_contain_text("The judges differ in")
    settle(page)
    page.reload()
    page.get_by_role("link", name="Open the drawer").first.click()
    expect(page.locator("h1")).to_have_text("Drawer")

    page.goto(address)
    settle(page)
    page.get_by_test_id("stVegaLiteChart").last.locator(".mark-symbol.role-mark path").first.click()
    expect(page.locator("h1")).to_have_text("Drawer")


def test_the_supplier_samples_are_compared(samples, serve, page):
    page.goto(f"{serve()}/repeats?group=Cold-chain haulage&show=Compare two&compare=loads")
    expect(page.locator(".cf-answer")).to_contain_text("findings are fixed and 0 new")
    expect(page.get_by_test_id("stVegaLiteChart")).to_contain_text("Capability")
    expect(page.locator(".cf-list")).to_contain_text("Total does not add up")


def test_a_scenario_is_tried_sent_as_a_link_and_saved_as_a_rubric(samples, serve, page):
    page.goto(f"{serve()}/what_if?{ROOF}")
    answer = page.locator(".cf-answer")
    expect(answer).to_contain_text("Aldermoor Roofing wins as recorded.")
    settle(page)
    page.get_by_role("slider", name="Weight of Price").press("ArrowRight")
    expect(answer).to_contain_text("Aldermoor Roofing still wins.")
    page.wait_for_url("**weights=**")

    page.reload()
    expect(answer).to_contain_text("still wins")
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Rubric").click()
    weights = [criterion["weight"] for criterion in tomllib.loads(download.value.path().read_text())["criteria"]]
    assert (weights[0] / sum(weights), weights[1] / weights[2]) == (0.405, 35 / 25)

    page.locator(".cf-list").get_by_text("Price").click()
    expect(answer).to_contain_text("instead of Aldermoor Roofing")
    page.get_by_role("button", name="Reset").click()
    expect(answer).to_contain_text("wins as recorded")
    settle(page)
    page.locator(".cf-list").get_by_role("button").first.press("Enter")
    expect(answer).to_contain_text("instead of Aldermoor Roofing")
