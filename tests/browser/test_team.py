"""Reviews, the award and sign-in, as people meet them."""

import re
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from functools import partial
from operator import attrgetter

import polars as pl
import pytest
from authlib.oauth2 import OAuth2Request
from authlib.oidc.core import OpenIDCode
from oidc_provider_mock import User, run_server_in_thread
from playwright.sync_api import expect

from store import awards, database, reviews
from tests.browser.driving import free_port, settle
from tests.builders import ROOT
from tests.sign_in import write_secrets
from ui.frame import PAGES

pytestmark = pytest.mark.browser

PATHS = [re.sub(r"^pages/|\.py$|^app\.py$", "", script) for pages in PAGES.values() for script, _, _ in pages]
CORVANE = "drawer?group=Depot+roof+renewal&run=1&subject=Corvane+Contracts"
SAMPLE_WORDS = re.compile("synthetic|Depot roof|Corvane|Library|Cold-chain")
CHANGES = re.compile("^(Confirm|Dismiss|Mark fixed|Reopen|Record the award|Start scoring)$|Remove this load")
USERS = {
    "editor": {"email": "Chair@example.org", "email_verified": True},
    "viewer": {"email": "clerk@example.org", "email_verified": True},
    "outsider": {"email": "clerk@notexample.org", "email_verified": True},
    "unverified": {"email": "chair@example.org", "email_verified": False},
}


def visit(page, address):
    page.goto(address)
    settle(page)


def press(page, name):
    page.get_by_role("button", name=name).click()


def entries(path, module):
    with database.reading(path) as db:
        return module.LEDGER.read(db)


def review_first_two(page, address):
    visit(page, f"{address}/findings")
    for row in (0, 1):
        page.get_by_role("checkbox", name="Select", exact=True).nth(row).check()
    page.get_by_role("textbox", name="Note").fill("![x](http://127.0.0.1:9/x) <b>Checked</b>")
    press(page, "Confirm")
    expect(page.locator(".cf-review", has_text="<b>Checked</b>")).to_have_count(2)


def award_to_corvane(page, address):
    visit(page, f"{address}/{CORVANE}")
    page.get_by_text("Award to this bid").click()
    page.get_by_role("textbox", name="Committee").fill("Estates board")
    press(page, "Record the award")
    expect(page.get_by_role("alert")).to_contain_text("needs a rationale")
    page.get_by_role("textbox", name="Rationale").fill("The only bid within budget")
    press(page, "Record the award")
    expect(page.get_by_role("alert")).to_contain_text("injection suspected")
    page.get_by_text("We have seen that").click()
    press(page, "Record the award")
    expect(page.get_by_text("Depot roof renewal is awarded to Corvane Contracts.")).to_be_visible()


def download_pack(page, address):
    visit(page, f"{address}/data")
    press(page, "Make pack")
    with page.expect_download() as started:
        press(page, "Download pack")
    return started.value


def test_review_award_and_download_the_pack(samples, serve, page, tmp_path, crossfoot):
    address = serve()
    review_first_two(page, address)
    visit(page, f"{address}/findings?review=confirmed")
    expect(page.locator(".cf-list tbody tr")).to_have_count(2)
    award_to_corvane(page, address)

    download_pack(page, address).save_as(tmp_path / "pack.zip")
    with zipfile.ZipFile(tmp_path / "pack.zip") as pack:
        awarded = pl.read_csv(pack.read("awards.csv")).filter(group="Depot roof renewal")
        assert awarded.select("subject", "rank", "acknowledged_flags").rows() == [("Corvane Contracts", 2, 8)]
        assert pl.read_csv(pack.read("reviews.csv"))["status"].to_list() == ["confirmed"] * 2
    assert crossfoot("verify", tmp_path / "pack.zip").status == 0


@pytest.fixture
def provider(monkeypatch):
    # The mock's last release for Python 3.11 uses names that Authlib 1.10 dropped. The app's own process is untouched.
    patch = partial(monkeypatch.setattr, raising=False)
    for name in ("redirect_uri", "data"):
        patch(OAuth2Request, name, property(attrgetter(f"payload.{name}")))
    patch(OpenIDCode, "get_client_claims", lambda self, _: {"iss": self.get_jwt_config(None)["iss"]})
    patch(OpenIDCode, "resolve_client_private_key", lambda self, _: self.get_jwt_config(None)["key"])
    with run_server_in_thread(user_claims=[User(sub=name, claims=claims) for name, claims in USERS.items()]) as server:
        yield f"http://127.0.0.1:{server.server_port}"


@pytest.fixture
def team(samples, serve, tmp_path, provider):
    """The app on every address of this machine, with sign-in. It gives the app's address and a way to edit access."""
    port, file = free_port(), tmp_path / "team.toml"
    allow = partial(write_secrets, file, f"http://127.0.0.1:{port}", provider)
    allow()
    return serve("--host", "0.0.0.0", "--secrets", file, port=port), allow


@contextmanager
def visitor(browser, address, name=None):
    with browser.new_context(viewport={"width": 1280, "height": 1400}) as context:
        context.set_default_timeout(60_000)
        # The provider's page would fetch its style sheet from another site.
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
        page = context.new_page()
        if name:
            visit(page, address)
            press(page, "Sign in")
            page.get_by_role("button", name=name, exact=True).first.click()
            expect(page.get_by_role("button", name="Sign out")).to_be_visible()
        yield page


def assert_sees_nothing(page, address, title, paths=(*PATHS, CORVANE)):
    """Neither on the screen, nor in anything that the server sends."""
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    for path in paths:
        visit(page, f"{address}/{path}")
        expect(page.locator("h1")).to_have_text(title)
        assert not SAMPLE_WORDS.search(page.locator("body").inner_text()), path
    sent = b"".join(frames).decode(errors="replace")
    assert title in sent
    assert not re.search("synthetic|Library|Cold-chain|Aldermoor", sent)


def test_only_members_see_anything(team, browser):
    address, _ = team
    with visitor(browser, address) as page:
        assert_sees_nothing(page, address, "Sign in")
    for name in ("outsider", "unverified"):
        with visitor(browser, address, name) as page:
            assert_sees_nothing(page, address, "No access", ["findings"])


def test_a_viewer_reads_and_downloads_but_changes_nothing(team, browser, samples):
    address, _ = team
    before = samples.read_bytes()
    with visitor(browser, address, "viewer") as page, visitor(browser, address) as stranger:
        for path in (*PATHS, CORVANE):
            visit(page, f"{address}/{path}")
            expect(page.get_by_text("clerk@example.org")).to_be_visible()
            assert not [each for each in page.get_by_role("button", name=CHANGES).all() if each.is_enabled()], path
        expect(page.get_by_text("None is recorded for this group.")).to_be_visible()
        expect(page.get_by_text("Award to this bid")).to_have_count(0)

        link = download_pack(page, address).url
        assert (page.request.get(link).status, stranger.request.get(link).status) == (200, 403)
    assert samples.read_bytes() == before


def test_an_editor_signs_what_they_record_until_access_is_taken_away(team, browser, samples):
    address, allow = team
    with visitor(browser, address, "editor") as page:
        review_first_two(page, address)
        award_to_corvane(page, address)
        assert entries(samples, reviews)["recorded_by"].to_list() == ["chair@example.org"] * 2
        assert entries(samples, awards)["recorded_by"][-1] == "chair@example.org"

        visit(page, f"{address}/data")
        with page.expect_response(lambda response: response.request.method == "PUT") as upload:
            page.locator("input[type=file]").first.set_input_files(ROOT / "recorded_runs" / "roof_tender.csv")
        assert upload.value.ok

        visit(page, f"{address}/{CORVANE}")
        allow(viewers=["clerk@example.org"], editors=[])
        press(page, "Dismiss")
        expect(page.locator("h1")).to_have_text("No access")
        assert entries(samples, reviews).height == 2


def test_streamlit_run_on_another_address_stays_closed(samples, page):
    port = free_port()
    options = [f"--server.port={port}", "--server.address=0.0.0.0", "--server.headless=true"]
    # Naming the browser's address keeps Streamlit from asking an outside service for it.
    command = [sys.executable, "-u", "-m", "streamlit", "run", "app.py", *options, "--browser.serverAddress=127.0.0.1"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("URL" in line for line in server.stdout)
            assert_sees_nothing(page, f"http://127.0.0.1:{port}", "Closed", ["", CORVANE])
        finally:
            server.kill()
