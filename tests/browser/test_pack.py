import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser.driving import settle

pytestmark = pytest.mark.browser


def test_a_group_is_downloaded_as_a_pack_and_verified(page, serve, samples, crossfoot, tmp_path):
    page.goto(serve() + "/data")
    settle(page)
    page.get_by_placeholder("All groups").click()
    page.get_by_role("option", name="Library Wi-Fi").click()
    settle(page)
    page.get_by_role("button", name="Make pack").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download pack").click()
    pack = tmp_path / "pack.zip"
    download.value.save_as(pack)
    digest = page.get_by_test_id("stCode").inner_text().strip()
    assert digest in crossfoot("export", "--out", tmp_path / "same.zip", "--group", "Library Wi-Fi").out
    assert pack.read_bytes() == (tmp_path / "same.zip").read_bytes()

    with zipfile.ZipFile(pack) as honest, zipfile.ZipFile(tmp_path / "forged.zip", "w") as forged:
        assert "awards.csv" in honest.namelist()
        for name in honest.namelist():
            forged.writestr(name, honest.read(name).replace(b",reconciled,", b",mismatch,", 1))
    for file, said in ((pack, "The pack verifies"), (tmp_path / "forged.zip", "status is 'mismatch'")):
        page.locator("input[type=file]").last.set_input_files(file)
        expect(page.get_by_text(file.name)).to_be_visible()
        settle(page)
        page.get_by_role("button", name="Verify the pack").click()
        expect(page.get_by_text(said)).to_be_visible()
    page.get_by_role("button", name="Verify the store").click()
    expect(page.get_by_text("The store verifies")).to_be_visible()
