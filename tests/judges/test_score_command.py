"""`crossfoot score` from end to end, with the real clients and a server on loopback."""

import itertools
import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from cli.main import run
from scoring.presets import preset
from store import database, jobs, loads, sources
from store.inputs import SourceFile
from store.reading import read_inputs
from tests.builders import ROOT, csv

BIDS = """
    subject,price,opening,methodology,track_record,internal_note
    Acme,7310000,,Week 1 is a survey and week 2 is the new roof.,Two depots re-roofed in 2024.,the mayor's cousin
    Birch,14620000,,We strip one bay at a time.,A school hall roof in 2023.,
    Cedar,0,,CEDAR-PLAN that no judge may read.,Many fine roofs over the years.,
    Dune,,decrypt_failed,,,
"""
TWO_JUDGES = ["--judge", "bedrock:us.amazon.nova-2-lite-v1:0", "--judge", "openai:local"]
TENDER = ["score", "--rubric", "tender", "--subjects", "bids.csv", "--db", "s.db"]
EIGHT_CALLS = [*TENDER, *TWO_JUDGES, "--repeats", "2"]
TWELVE_IN_TURN = [*TENDER, "--judge", "openai:local", "--repeats", "6", "--concurrency", "1"]
STORE = Path("s.db")


@pytest.fixture(autouse=True)
def bids(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bids.csv").write_bytes(csv(BIDS))


def query(sql):
    with closing(sqlite3.connect(STORE)) as connection:
        return connection.execute(sql).fetchall()


def database_dump():
    with closing(sqlite3.connect(STORE)) as connection:
        return list(connection.iterdump())


def totals():
    return query("SELECT DISTINCT subject, total_bp, flags FROM totals ORDER BY subject")


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_two_bids_two_judges_and_two_repeats_are_eight_calls(server):
    server.script = lambda call: call.scores({"methodology": 4 if call.is_bedrock else 5, "track_record": 3})
    assert run(EIGHT_CALLS) == 0
    assert len(server.calls) == 8
    # The lower median is 4: 0.35 * 8000 + 0.25 * 6000 = 4300, and the prices add 4000 and 2000.
    assert totals() == [("Acme", 8300, 0), ("Birch", 6300, 0), ("Cedar", 0, 1), ("Dune", 0, 3)]
    assert query("SELECT DISTINCT run FROM totals ORDER BY run") == [("fresh 1",), ("fresh 2",)]


def test_a_request_holds_the_questions_and_the_allowed_fields_only(server):
    run(EIGHT_CALLS)
    for call in server.calls:
        sent = json.dumps(call.body)
        assert set(call.fields) == {"methodology", "track_record"}
        assert "How specific and credible" in sent
        assert "5 = Every phase has dates" in sent
        for absent in ("7310000", "14620000", "price", "total", "overall", "CEDAR", "cousin", "Acme", "weight"):
            assert absent not in sent


def test_prose_leaves_only_the_price_points_and_is_not_asked_again(server, capsys):
    server.script = lambda call: call.text("A fine bid; I would give it 5 out of 5.")
    assert run(EIGHT_CALLS) == 0
    assert len(server.calls) == 8
    assert totals()[:2] == [("Acme", 4000, 64), ("Birch", 2000, 64)]
    assert query("SELECT state, invalid, count(*) FROM judgements") == [("invalid", "The answer is not JSON.", 16)]
    assert "8 invalid judgements from openai:local. The answer is not JSON." in capsys.readouterr().out


def test_an_invented_quote_is_clamped_and_a_score_off_the_scale_is_invalid(server):
    invented = {"methodology": {"score": 5, "quotes": ["Words that no bid has"]}, "track_record": {"score": 7}}
    server.script = lambda call: call.answer({"criteria": invented})
    run([*TENDER, *TWO_JUDGES])
    assert totals()[0] == ("Acme", 4000 + 700, 32 + 64)


def test_a_failed_tool_call_is_an_invalid_answer(server):
    failed = ("ModelErrorException", "Model produced invalid sequence as part of ToolUse")
    server.script = lambda call: call.error(424, *failed) if call.is_bedrock else call.scores(4)
    assert run([*TENDER, *TWO_JUDGES]) == 0
    assert len(server.calls) == 4
    assert query("SELECT count(*) FROM judgements WHERE invalid LIKE '%ToolUse'") == [(4,)]


def test_every_request_and_reply_is_stored_and_no_key_is(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789abcdef")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "aws-0123456789abcdef")
    run([*TENDER, *TWO_JUDGES])
    with database.reading(STORE) as db:
        files = [SourceFile(each.name, b"".join(sources.content(db, each))) for each in sources.sources_of(db, 1)]
        stored = loads.open_load(db, 1)
        assert files[0].content == jobs.replies_file(db, 1)
    line = json.loads(files[0].content.splitlines()[1])
    assert line["request"] in [call.body for call in server.calls]
    assert json.loads(line["reply"])["model"] == line["served_model"] == "local-served"
    assert line["settings"] == {"mode": "schema", "temperature": 0, "max_tokens": 4096, "endpoint": f"{server.url}/v1"}
    assert (line["input_tokens"], line["output_tokens"], line["rubric_sha256"]) == (120, 30, preset("tender").sha256)
    assert b"0123456789abcdef" not in files[0].content + "".join(database_dump()).encode()
    again = loads.audited(read_inputs(files[:1], preset("tender"), files[1])).audit
    columns = ["subject", "total_bp", "flags"]
    assert sorted(again.scorecards[columns].rows()) == sorted(stored.scorecards[columns].rows())


def test_a_finished_job_is_never_reused_and_goes_with_its_load(server):
    assert [run(EIGHT_CALLS), run(EIGHT_CALLS)] == [0, 0]
    assert len(server.calls) == 16
    assert query("SELECT count(DISTINCT load), count(DISTINCT run) FROM totals") == [(2, 4)]
    loads.remove(STORE, 1)
    assert query("SELECT job_id, count(*) FROM replies GROUP BY job_id") == [(2, 8)]


def test_a_passing_outage_is_retried(server):
    server.script = lambda call: call.error(429, "ThrottlingException") if call.number <= 3 else call.scores(4)
    assert run(EIGHT_CALLS) == 0
    assert len(server.calls) == 11
    assert query("SELECT DISTINCT state FROM judgements") == [("valid",)]


def test_a_lasting_outage_keeps_the_replies_and_gives_no_totals(server, capsys):
    server.script = lambda call: call.scores(4) if call.number <= 5 else call.error(503, "Unavailable")
    assert run(TWELVE_IN_TURN) == 3
    assert "openai:local is not answering" in capsys.readouterr().err
    assert (totals(), query("SELECT count(*) FROM replies")) == ([], [(5,)])
    server.calls.clear()
    server.script = lambda call: call.scores(4)
    assert run(TWELVE_IN_TURN) == 0
    assert len(server.calls) == 7
    assert query("SELECT count(*) FROM judgements") == [(24,)]


@pytest.mark.parametrize(("silent_call", "status", "calls"), [(1, 3, 1), (2, 0, 3)])
def test_silence_past_the_deadline_is_tried_again_only_if_the_judge_answers_others(
    server, monkeypatch, silent_call, status, calls
):
    monkeypatch.setattr("discovery.outages._DEADLINE_SECONDS", 1)
    monkeypatch.setenv("CROSSFOOT_JUDGES", "judges.toml")
    Path("judges.toml").write_text('[judges.quiet]\nmodel = "openai:local"\ntimeout = 1')
    released = threading.Event()
    server.script = lambda call: (call.number != silent_call or released.wait()) and call.scores(4)
    assert (run([*TENDER, "--judge", "quiet"]), len(server.calls)) == (status, calls)
    released.set()


def test_a_request_refused_after_others_were_answered_names_its_subject(server, capsys):
    too_long = (400, "context_length_exceeded")
    server.script = lambda call: call.error(*too_long) if "one bay" in call.prompt else call.scores(4)
    assert run([*TENDER, "--judge", "openai:local"]) == 2
    assert "the texts of 'Birch'" in capsys.readouterr().err


def test_replies_to_a_bid_that_has_since_changed_are_not_reused(server):
    server.script = lambda call: call.scores(4) if call.number <= 5 else call.error(503, "Unavailable")
    run(TWELVE_IN_TURN)
    Path("bids.csv").write_bytes(csv(BIDS.replace("one bay", "two bays")))
    server.calls.clear()
    server.script = lambda call: call.scores(4)
    run(TWELVE_IN_TURN)
    assert len(server.calls) == 12


def test_a_wrong_model_costs_one_call_to_each_judge(server, capsys):
    server.script = lambda call: call.error(404, "ResourceNotFoundException") if call.is_bedrock else call.scores(4)
    assert run(EIGHT_CALLS) == 2
    assert sum(call.is_bedrock for call in server.calls) == 1
    assert len(server.calls) <= 2
    assert "Check the model's id" in capsys.readouterr().err


def test_a_slow_server_of_ones_own_is_not_given_a_queue_that_would_time_out(server, monkeypatch):
    # The first reply is said to take 14 s, and two of those fit in half of the 60 s timeout.
    clock = itertools.count(step=14)
    monkeypatch.setattr("judges.asking.time", SimpleNamespace(monotonic=lambda: next(clock)))
    pair, at_once = threading.Barrier(2, timeout=30), threading.BoundedSemaphore(2)

    def script(call):
        if not at_once.acquire(blocking=False):
            return call.error(400, "too_many")
        if 1 < call.number < 8:
            pair.wait()
            time.sleep(0.05)
        at_once.release()
        return call.scores(4)

    server.script = script
    assert run([*TENDER, "--judge", "openai:local", "--repeats", "4"]) == 0


def test_calls_go_sixteen_at_a_time_after_the_first(server):
    together = threading.Barrier(16, timeout=30)

    def script(call):
        if 1 < call.number <= 17:
            together.wait()
        return call.scores(4)

    server.script = script
    assert run([*TENDER, "--judge", "bedrock:amazon.nova", "--repeats", "9"]) == 0
    assert len(server.calls) == 18


@pytest.mark.parametrize(("how", "kept", "status"), [(signal.SIGKILL, 6, -9), (signal.SIGINT, 7, 130)])
def test_a_job_stopped_halfway_resumes_with_only_the_missing_calls(server, capsys, how, kept, status):
    released = threading.Event()
    server.script = lambda call: (call.number <= 6 or released.wait()) and call.scores(4)
    with subprocess.Popen([sys.executable, ROOT / "crossfoot.py", *TWELVE_IN_TURN], stderr=subprocess.PIPE) as process:
        try:
            until(lambda: len(server.calls) == 7 and query("SELECT count(*) FROM replies") == [(6,)])
            assert run(TWELVE_IN_TURN) == 2
            assert "running already" in capsys.readouterr().err
            process.send_signal(how)
            any(b"Press Ctrl-C again" in line for line in process.stderr)
        finally:
            released.set()
        assert process.wait() == status
    assert totals() == []
    server.calls.clear()
    assert run(TWELVE_IN_TURN) == 0
    assert len(server.calls) == 12 - kept
    assert query("SELECT count(*) FROM judgements") == [(24,)]


def test_a_disk_that_fills_stops_the_job_and_keeps_what_was_stored(server, capsys, monkeypatch):
    keep, stored = jobs.keep, []

    def keep_until_full(db, job, replies):
        if stored:
            full = sqlite3.OperationalError("database or disk is full")
            full.sqlite_errorcode = sqlite3.SQLITE_FULL
            raise full
        keep(db, job, replies)
        stored.extend(replies)

    def script(call):
        until(lambda: call.number == 1 or stored)
        return call.scores(4)

    server.script = script
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "keep", keep_until_full)
        assert run(TWELVE_IN_TURN) == 2
    assert capsys.readouterr().err.endswith(
        "crossfoot: s.db: the disk is full. Free some space and try again. "
        "The replies stored so far are kept, and the job goes on from them.\n"
    )
    server.calls.clear()
    assert run(TWELVE_IN_TURN) == 0
    assert len(server.calls) == 11


def test_a_read_only_store_is_refused_before_any_call(server, capsys, monkeypatch):
    with database.writing(STORE):
        pass
    # Permissions do not bind the superuser.
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    assert run(EIGHT_CALLS) == 2
    assert "s.db: it is read-only" in capsys.readouterr().err
    assert (server.calls, Path("s.db-locks").exists()) == ([], False)


def test_suppliers_get_their_groups_charter_and_no_retrieval(server):
    Path("found.csv").write_bytes(
        csv("""
            group,subject,description,charter,source,position,similarity
            Cold,Frost,Chilled haulage.,Move vaccines.,network,17,0.4321
            Cold,Polar,Frozen storage.,,history,18,0.3219
            Boxes,Frost,Chilled haulage.,,network,19,0.1234
        """)
    )
    words = ["score", "--rubric", "supplier-match", "--subjects", "found.csv", "--judge", "openai:a", "--db", "s.db"]
    server.script = lambda call: call.scores(72.5)
    assert run(words) == 0
    assert sorted(call.fields.get("charter", "") for call in server.calls) == ["", "Move vaccines.", "Move vaccines."]
    assert not [word for word in ("0.4321", "network", "position") for call in server.calls if word in str(call.body)]
    assert query("SELECT DISTINCT total_bp, tier FROM totals") == [(7250, "A")]
    with database.reading(STORE) as db:
        assert sorted(loads.open_load(db, 1).scorecards["position"]) == [17, 18, 19]

    Path("charter.txt").write_text("Pack the café's cakes.", encoding="utf-16")
    assert run([*words, "--charter", "charter.txt", "--group", "Boxes"]) == 0
    assert [call.fields["charter"] for call in server.calls[3:]] == ["Pack the café's cakes."]


@pytest.mark.parametrize(
    ("subjects", "more", "message"),
    [
        (BIDS, ["--repeats", "0"], "1 repeat or more"),
        (BIDS, ["--repeats", "999999999"], "limit of 20,000,000"),
        (BIDS, ["--judge", "openai:local"], "named twice"),
        (BIDS, ["--judge", "gemini:pro"], "no judge 'gemini:pro'"),
        (BIDS, ["--concurrency", "0"], "--concurrency"),
        (BIDS, ["--rubric", "supplier-match"], "no column description"),
        ("subject,price,methodology,track_record\nA,0,Plan,Record", [], "no eligible subject to score. A: its price"),
        ("subject,price,methodology,track_record\nA,1,Plan,Record\nA,1,Other,Record", [], "several rows for 'A'"),
        ("subject,price,methodology,track_record,charter\nA,1,P,R,One\nB,2,P,R,Two", [], "two different charters"),
    ],
)
def test_bad_input_is_refused_before_any_call(server, capsys, subjects, more, message):
    Path("bids.csv").write_bytes(csv(subjects))
    assert run([*EIGHT_CALLS, *more]) == 2
    assert message in capsys.readouterr().err
    assert not server.calls
    assert not STORE.exists()
