"""The guard on every page, and the forms for reviews and the award."""

import ast
import threading
from types import SimpleNamespace

import pytest
import streamlit as st

from store import awards, database, loads, reviews
from tests.builders import ROOT, inputs, open_all, open_page, page_text, rubric
from tests.sign_in import write_secrets
from ui import access

CORVANE = {"group": "Depot roof renewal", "run": "1", "subject": "Corvane Contracts"}
SCRIPTS = ["app.py", *(f"pages/{script.name}" for script in sorted((ROOT / "pages").glob("*.py")))]


@pytest.fixture
def server(samples, tmp_path, monkeypatch):
    """What the server would know of itself and of the visitor."""
    file = tmp_path / "secrets.toml"
    known = SimpleNamespace(file=file, headers={}, claims={}, options={"secrets.files": [str(file)]})
    get_option = st.get_option
    monkeypatch.setattr(st, "get_option", lambda name: known.options.get(name, get_option(name)))
    monkeypatch.setattr(type(st.context), "headers", known.headers)
    monkeypatch.setattr(type(st.user), "to_dict", lambda _: known.claims)
    monkeypatch.setattr(access, "_is_shared", threading.Event())
    monkeypatch.setattr("ui.file_guard.install", lambda _: None)
    return known


def title(script="pages/findings.py"):
    page = open_page(script)
    assert bool(page.sidebar.children) == (page.title[0].value == "Findings")
    return page.title[0].value


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_signed_out_visitor_gets_only_the_door(server, script):
    write_secrets(server.file)
    page = open_page(script, **CORVANE)
    assert [page.title[0].value, *(button.label for button in page.button)] == ["Sign in", "Sign in"]
    assert not page.sidebar.children
    assert "Corvane" not in page_text(page)


@pytest.mark.parametrize("address", [None, "", "0.0.0.0", "::", "audit.example.org"])
def test_any_other_address_is_closed_without_sign_in(server, address):
    server.options["server.address"] = address
    assert title() == "Closed"
    server.options["server.address"] = "127.0.0.1"
    assert title() == "Closed", "the settings changed, but the server still listens where it did"


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"Host": "[::1]:8501", "Origin": "http://[::1]:8501"}, "Findings"),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, "Findings"),
        ({"Host": "audit.example.org"}, "Closed"),
        ({"Host": "127.0.0.1:8501", "Origin": "https://audit.example.org"}, "Closed"),
        ({"Host": "127.0.0.1:8501", "X-Forwarded-For": "192.0.2.1"}, "Closed"),
    ],
)
def test_loopback_needs_no_sign_in_unless_a_proxy_is_in_front(server, headers, expected):
    server.headers.update(headers)
    assert title() == expected


def test_spoiled_or_deleted_settings_close_the_app(server):
    write_secrets(server.file)
    server.claims.update(is_logged_in=True, email="clerk@example.org", email_verified=True)
    assert title() == "Findings"
    server.file.write_text("[auth\n")
    assert title() == "Closed"
    server.file.unlink()
    assert title() == "Closed"


def test_whatever_runs_without_the_frame_admits_for_itself():
    alone = [
        function
        for script in [*(ROOT / "ui").rglob("*.py"), *(ROOT / name for name in SCRIPTS)]
        for function in ast.walk(ast.parse(script.read_text(encoding="utf-8")))
        if isinstance(function, ast.FunctionDef)
        and any(ast.unparse(each).startswith(("st.fragment", "st.dialog")) for each in function.decorator_list)
    ]
    assert alone
    assert [function.name for function in alone if "access.admit()" not in ast.unparse(function)] == []


def labelled(widgets, label):
    return next(each for each in widgets if each.label.startswith(label))


def entries(path, module):
    with database.reading(path) as db:
        return module.LEDGER.read(db)


def test_all_that_pass_the_filters_are_marked_and_a_refusal_keeps_the_note(samples):
    page = open_page("pages/findings.py", kind="injection_suspected")
    labelled(page.text_input, "Note").set_value("Read in full")
    assert "Select at least one" in page_text(labelled(page.button, "Dismiss").click().run())
    labelled(page.selectbox, "Mark").select_index(1)
    labelled(page.button, "Dismiss").click().run()
    made = entries(samples, reviews)
    assert made.select("kind", "status", "note").unique().rows() == [
        ("injection_suspected", "dismissed", "Read in full")
    ]
    assert f"{made.height} warnings pass" in page_text(open_page("pages/findings.py", review="dismissed"))


def test_a_drawer_marks_one_finding_and_shows_its_history(samples):
    page = open_page("pages/drawer.py", **CORVANE)
    for button, note in (("Confirm", "<i>First</i>"), ("Mark fixed", "Second")):
        labelled(page.text_input, "Note").set_value(note)
        labelled(page.button, button).click().run()
    assert entries(samples, reviews)["status"].to_list() == ["confirmed", "fixed"]
    shown = page_text(page)
    assert shown.index("Second") < shown.index("&lt;i&gt;First")


def test_the_review_form_names_findings_as_the_drawer_lists_them(samples):
    page = open_page("pages/drawer.py", group="Library Wi-Fi", run="1", subject="Hexworth Systems")
    assert "3. Clamped for lack of evidence: Track record" in labelled(page.selectbox, "Mark").options
    assert "3. Clamped for lack of evidence" in page_text(page)


def test_an_award_in_a_file_without_groups_names_none(store):
    loads.load(store, inputs("subject,a\nA,80\nB,40", rubric(a=1)))
    page = open_page("pages/drawer.py", subject="A")
    labelled(page.text_input, "Committee").set_value("Estates board")
    assert "This group is awarded to A." in page_text(labelled(page.button, "Record the award").click().run())


def test_an_award_made_meanwhile_is_not_replaced_unseen(samples):
    page = open_page("pages/drawer.py", **CORVANE)
    labelled(page.text_input, "Committee").set_value("Estates board")
    labelled(page.text_area, "Rationale").set_value("Within budget")
    labelled(page.checkbox, "We have seen").check()
    with database.writing(samples) as db:
        audit = open_all(db)
        top = audit.scorecards.filter(group=CORVANE["group"], run="1", rank=1)["card"].item()
        awards.record(db, audit, top, committee="Another board", by="somebody")
    assert "recorded meanwhile" in page_text(labelled(page.button, "Record the award").click().run())

    assert "is awarded to Corvane" in page_text(labelled(page.button, "Record the award").click().run())
    assert entries(samples, awards).select("entry", "committee", "rationale").row(-1) == (
        2,
        "Estates board",
        "Within budget",
    )


def test_an_ineligible_bid_is_offered_no_award(samples):
    page = open_page("pages/drawer.py", **CORVANE | {"subject": "Dunmarsh Cladding"})
    assert "cannot be awarded" in page_text(page)
    assert "Record the award" not in [button.label for button in page.button]
