import threading
import time

import polars as pl
import pytest

from store import database, jobs, loads
from tests.builders import inputs, open_all, open_page, page_text, rubric
from tests.servers import ModelServer
from ui import access

PAGE = "pages/score.py"
ROOF = {"load": "3", "group": "Depot roof renewal"}


@pytest.fixture
def server(tmp_path, monkeypatch):
    with ModelServer() as server:
        server.point_at(monkeypatch)
        monkeypatch.setenv("CROSSFOOT_JUDGES", str(server.write_settings(tmp_path / "judges.toml", "first", "second")))
        yield server


def button(page, label):
    return next(each for each in page.button if each.label.startswith(label))


def when(store, condition):
    """The first job, once it meets the condition."""
    deadline = time.monotonic() + 60
    while True:
        with database.reading(store) as db:
            job = jobs.find(db, 1)
        if condition(job):
            return job
        assert time.monotonic() < deadline
        time.sleep(0.05)


def ended(store):
    when(store, lambda job: not jobs.is_running(store, job))
    return when(store, bool)


def test_without_a_judge_the_page_says_how_to_add_one(samples):
    page = open_page(PAGE)
    assert "No judge is configured" in page_text(page)
    assert "judges.toml" in page_text(page)
    assert not [each for each in page.button if "Start" in each.label]


@pytest.mark.parametrize(("settings", "said"), [("", "Ask whoever runs this app"), ("[judges", "log says why")])
def test_under_sign_in_the_settings_path_is_not_shown(samples, tmp_path, monkeypatch, settings, said):
    file = tmp_path / "judges.toml"
    file.write_text(settings)
    monkeypatch.setenv("CROSSFOOT_JUDGES", str(file))
    assert str(file) in page_text(open_page(PAGE))

    monkeypatch.setattr(access, "admit", lambda: access.Visitor("clerk", can_change=True, is_signed_in=True))
    shown = page_text(open_page(PAGE))
    assert said in shown
    assert str(file) not in shown


def test_the_prompt_and_the_calls_shown_are_the_ones_sent(samples, server):
    page = open_page(PAGE)
    page.number_input[0].set_value(2).run()
    assert "12 calls: 3 eligible subjects × 2 judges × 2 repeats" in page_text(page)
    shown = [{"role": role, "content": code.value} for role, code in zip(("system", "user"), page.code, strict=False)]
    assert not server.calls
    button(page, "Start").click().run()
    ended(samples)
    assert len(server.calls) == 12
    assert server.calls[0].body["messages"] == shown
    assert "24 of 24 judgements are valid" in page_text(page.run())


def test_one_subject_again_keeps_the_groups_prices_and_raises_no_false_alarm(samples, server):
    page = open_page(PAGE, **ROOF, subject="Brackwell Builders")
    button(page, "Start").click().run()
    load = ended(samples).load_id
    assert len(server.calls) == 2
    with database.reading(samples) as db:
        fresh = open_all(db).only(load=load)
    # Another bid's 9,600,000 is the lowest price: 0.4 * 8000, and 0.6 * 8000 for two scores of 4.
    assert fresh.scorecards.filter("eligible").select("subject", "total_bp").rows() == [("Brackwell Builders", 8000)]
    assert not {"subject_absent", "winner_changed", "rank_changed"} & set(fresh.finding_counts)


def test_candidates_from_the_suppliers_page(store, server):
    subjects = {"subject": "Frost", "description": "Haulage", "source": "web", "position": "0", "similarity": "0.51"}
    request = {"rubric": "supplier-match", "group": "Cold", "subjects": pl.DataFrame([subjects]), "charter": "Vaccines"}
    page = open_page(PAGE)
    page.session_state["score_request"] = request
    button(page.run(), "Start").click().run()
    ended(store)
    assert [call.fields for call in server.calls] == [{"charter": "Vaccines", "description": "Haulage"}]
    with database.reading(store) as db:
        assert open_all(db).scorecards.select("group", "source", "total_bp").rows() == [("Cold", "web", 400)]


def test_a_cancelled_job_has_no_totals_and_is_finished_from_another_tab(samples, server):
    released = threading.Event()
    server.script = lambda call: released.wait() and call.scores(4)
    button(open_page(PAGE, **ROOF), "Start").click().run()
    try:
        assert "Running: Depot roof renewal, with 0 of 6" in page_text(open_page(PAGE))
        button(open_page(PAGE, job="1"), "Cancel").click().run()
        assert "Cancelling" in page_text(open_page(PAGE, job="1"))
        time.sleep(1)
    finally:
        released.set()
    assert ended(samples).load_id is None
    page = open_page(PAGE, job="1")
    assert "stopped with 2 of 6 calls answered" in page_text(page)
    button(page, "Finish it: 4 calls").click().run()
    assert ended(samples).load_id is not None
    assert len(server.calls) == 6


def test_a_refused_job_says_why_and_can_be_discarded(samples, server):
    server.script = lambda call: call.error(404, "model_not_found", "No such model ![x](y)")
    button(open_page(PAGE, **ROOF), "Start").click().run()
    ended(samples)
    page = open_page(PAGE, job="1")
    assert "No such model" in page_text(page)
    button(page, "Discard").click().run()
    assert "not in the store" in page_text(open_page(PAGE, job="1"))


def test_a_viewer_can_neither_start_nor_finish_nor_discard(samples, server, monkeypatch):
    server.script = lambda call: call.error(404, "model_not_found")
    button(open_page(PAGE, **ROOF), "Start").click().run()
    ended(samples)
    monkeypatch.setattr(access, "admit", lambda: access.Visitor("viewer", can_change=False))
    assert button(open_page(PAGE), "Start").disabled
    assert [button(open_page(PAGE, job="1"), label).disabled for label in ("Finish", "Discard")] == [True, True]


@pytest.mark.parametrize("params", [{"job": "99"}, {"job": "9" * 30}, {"job": "x"}, {"load": "x", "group": "y"}])
def test_a_stale_link_gets_a_plain_message(samples, server, params):
    assert "not in the store" in page_text(open_page(PAGE, **params))


def test_a_drawer_offers_to_score_again_only_if_its_rubric_names_texts_to_read(samples):
    def links(**card):
        return [each.proto.label for each in open_page("pages/drawer.py", **card).get("page_link")]

    loads.load(samples, inputs("subject,a\nUnread,80", rubric(a=1)))
    assert "Score this again" in links(**ROOF)
    assert "Score this again" not in links(subject="Unread")
