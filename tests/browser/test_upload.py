import pytest
from playwright.sync_api import expect

from tests.browser.driving import settle

pytestmark = pytest.mark.browser

SHEET = (
    "Office cleaning tender;;;\r\n\r\n"
    "Supplier;Quality;Service;Result\r\n"
    "Müller GmbH;80;70,5;77,6\r\n"
    "Brightwell;60;90;85,0\r\n"
)
ROW_HEIGHT = 33


def open_cell(page, grid, across, row):
    """The tables are drawn on a canvas, so a cell is found by its place."""
    grid.scroll_into_view_if_needed()
    box = grid.bounding_box()
    page.mouse.click(box["x"] + box["width"] * across, box["y"] + ROW_HEIGHT * (row + 0.5))
    page.wait_for_timeout(300)
    page.keyboard.press("Enter")
    editor = page.locator("#portal input")
    expect(editor).to_be_focused()
    return editor


def test_from_a_semicolon_sheet_with_a_title_to_a_drawer(page, serve, store):
    page.goto(serve() + "/data")
    upload = {"name": "cleaning.csv", "mimeType": "text/csv", "buffer": SHEET.encode("cp1252")}
    page.locator("input[type=file]").first.set_input_files(upload)
    expect(page.get_by_text("separated by semicolons")).to_be_visible()
    expect(page.get_by_test_id("stCode")).to_be_visible()
    settle(page)
    roles, weights = (page.get_by_test_id("stDataFrame").nth(place) for place in (1, 2))

    # Result looks like a third criterion, until it is called the total.
    open_cell(page, roles, 0.8, 4).fill("Reported total")
    page.keyboard.press("Enter")
    expect(page.get_by_text("2 of 2 totals do not add up")).to_be_visible()
    settle(page)

    # (3 * 80 + 70.5) / 4 is 77.625, and (3 * 60 + 90) / 4 is 67.5.
    open_cell(page, weights, 0.47, 1).fill("3")
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 of 2 totals")).to_be_visible()
    expect(page.get_by_test_id("stCode")).to_contain_text("--map subject=Supplier --map reported_total=Result")

    page.get_by_test_id("stBaseButton-primary").click()
    page.get_by_role("link", name="Open a drawer").click()
    expect(page.get_by_role("heading", name="Drawer", exact=True)).to_be_visible()
    expect(page.get_by_text("67.50").first).to_be_visible()
    assert "Brightwell" in page.url
