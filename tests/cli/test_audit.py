import json
import os
import sqlite3
from contextlib import closing

import polars as pl
import pytest

from store.location import default_path

RUBRIC = 'name = "T"\nscale = [0, 100]\ncriteria = [{ id = "a", weight = 1 }, { id = "b", weight = 1 }]'


@pytest.fixture
def given(tmp_path):
    def write(rows):
        (tmp_path / "r.toml").write_text(RUBRIC)
        (tmp_path / "s.csv").write_text(f"subject,a,b,reported_total\n{rows}\n")
        return [tmp_path / "s.csv", "--rubric", tmp_path / "r.toml"]

    return write


def test_the_report_gives_the_answer_the_causes_and_the_worst(crossfoot, given):
    done = crossfoot("audit", *given("Acme,80,68,85\nBolt,80,,40\nCog,1,1,1"))
    assert done.out.startswith("2 of 3 totals do not add up")
    assert "1  Missing counted as 0" in done.out
    assert done.out.index("Bolt") < done.out.index("Acme")
    assert not default_path().exists()


def test_json(crossfoot, given):
    done = crossfoot("audit", *given("p,80,68,85\nq,80,68,74\nr,80,,"), "--json")
    assert json.loads(done.out) == {
        "scorecards": 3,
        "reconciled": 1,
        "mismatch": 1,
        "unchecked": 1,
        "findings": {"total_mismatch": 1, "missing_criterion": 1},
    }


@pytest.mark.parametrize(
    ("row", "statuses"), [("p,1,1,1", [0, 0, 0, 0]), ("p,1,,1", [0, 1, 0, 0]), ("p,1,1,9", [1, 1, 0, 0])]
)
def test_exit_status(crossfoot, given, store, row, statuses):
    calls = [["audit"], ["audit", "--fail-on", "warning"], ["audit", "--fail-on", "never"], ["load"]]
    assert [crossfoot(*words, *given(row)).status for words in calls] == statuses


def test_bad_input_is_one_line_and_makes_no_store(crossfoot, given, store):
    done = crossfoot("load", *given("p,1,1,1"), "--map", "subject=Firm")
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert "s.csv" in done.err and "Firm" in done.err
    assert not store.exists()


def test_a_word_that_is_not_text_is_one_line(crossfoot):
    done = crossfoot("audit", os.fsdecode(b"r\xe9.csv"), "--rubric", "tender")
    assert done.status == 2
    assert "not UTF-8" in done.err


def test_db_may_come_before_the_command(crossfoot, given, tmp_path):
    assert crossfoot("--db", tmp_path / "mine.db", "load", *given("p,1,1,1")).status == 0
    assert (tmp_path / "mine.db").exists()


def test_terminal_escapes_stay_text(crossfoot, given):
    done = crossfoot("audit", *given('"\x1b[2Jp\x07\nAll fine",1,1,9'))
    assert r"\x1b[2Jp\x07\nAll fine" in done.out
    assert "\x1b" not in done.out


def test_sealedchoice(crossfoot, outside_data, monkeypatch):
    monkeypatch.chdir(outside_data)
    files = ["sealedchoice_judgements.csv", "--rubric", "sealedchoice.toml", "--subjects", "sealedchoice_subjects.csv"]
    done = crossfoot("audit", *files)
    assert (done.status, done.out.splitlines()[0]) == (0, "All 11 totals add up.")


def test_openssf_scorecard(crossfoot, outside_data, tmp_path):
    words = [
        "audit",
        outside_data / "scorecard_pepr.csv",
        "--map",
        "subject=tag",
        "--map",
        "reported_total=overall_score",
    ]
    assert crossfoot(*words, "--rubric", outside_data / "scorecard.toml", "--out", tmp_path / "out").status == 0
    totals = pl.read_csv(tmp_path / "out/totals.csv")
    assert totals.select("status", "missing_weight_bp").rows() == [("reconciled", 4761)] * 35

    (tmp_path / "zero.toml").write_text('missing = "zero"\n' + (outside_data / "scorecard.toml").read_text())
    assert json.loads(crossfoot(*words, "--rubric", tmp_path / "zero.toml", "--json").out)["mismatch"] == 35


def test_hanna(crossfoot, outside_data, tmp_path):
    roles = [f"--map={pair}" for pair in ("subject=Story", "judge=Judge", "run=Prompt", "reported_total=Average")]
    files = [outside_data / "hanna_llm_judges.csv", "--rubric", outside_data / "hanna.toml"]
    done = crossfoot("audit", *files, *roles, "--json", "--out", tmp_path / "out")
    counts = json.loads(done.out)
    assert (done.status, counts["reconciled"], counts["mismatch"]) == (1, 10_268, 292)
    assert counts["findings"]["invalid_score"] == 502
    assert (
        pl.read_csv(tmp_path / "out/totals.csv", infer_schema=False)["cause"].str.contains("invalid_counted").sum()
        == 292
    )


def test_an_empty_argument_never_stands_for_the_default_store(crossfoot, given):
    done = crossfoot("load", *given("p,1,1,1"), "--db", "")
    assert (done.status, "after '--db' is empty" in done.err) == (2, True)
    assert not default_path().exists()


def test_a_folder_or_an_empty_file_is_no_store(crossfoot, given, tmp_path):
    assert "is a folder" in crossfoot("load", *given("p,1,1,1"), "--db", tmp_path).err
    assert "cannot be opened" in crossfoot("load", *given("p,1,1,1"), "--db", tmp_path / "s.csv" / "a.db").err
    empty = tmp_path / "empty.db"
    empty.touch()
    for words in (["verify"], ["export", "--out", tmp_path / "pack"]):
        assert "There is no store" in crossfoot(*words, "--db", empty).err
    assert empty.stat().st_size == 0


def test_reading_a_write_protected_store_leaves_nothing_beside_it(crossfoot, given, tmp_path):
    store = tmp_path / "kept" / "a.db"
    crossfoot("load", *given("p,1,1,1"), "--db", store)
    store.chmod(0o444)
    assert crossfoot("verify", "--db", store).status == 0
    assert list(store.parent.iterdir()) == [store]


def test_a_total_that_cannot_be_read_is_not_called_unreported(crossfoot, given):
    assert crossfoot("audit", *given("p,1,1,high")).out.startswith("No readable total was reported")


def test_a_text_field_named_like_a_formula_survives_an_export(crossfoot, given, tmp_path):
    scores, *rubric = given("p,1,1,1")
    rubric[1].write_text(f'{RUBRIC}\n[eligibility]\nrequired_fields = ["@plan"]')
    (tmp_path / "bids.csv").write_text("subject,@plan\np,Scaffold first\n")
    pack = tmp_path / "pack"
    crossfoot("audit", scores, *rubric, "--subjects", tmp_path / "bids.csv", "--out", pack)
    done = crossfoot("audit", pack / "judgements.csv", *rubric, "--subjects", pack / "subjects.csv")
    assert done.out.startswith("The one total adds up.")


def test_the_report_says_why_a_bid_is_ineligible(crossfoot, given, tmp_path):
    scores, *rubric = given("p,1,1,\nq,1,1,")
    rubric[1].write_text(f'{RUBRIC}\n[eligibility]\nmax_price = "900"')
    (tmp_path / "bids.csv").write_text("subject,price\np,500\nq,on request\n")
    done = crossfoot("audit", scores, *rubric, "--subjects", tmp_path / "bids.csv")
    assert "1  Its price is not a whole number above 0" in done.out


def test_a_file_with_no_run_does_not_clash_with_another_files_run_1(crossfoot, given, tmp_path):
    (tmp_path / "first.csv").write_text("run,subject,a,b,reported_total\n1,p,2,2,2\n")
    assert crossfoot("audit", tmp_path / "first.csv", *given("p,1,1,1")).out.startswith("All 2 totals add up.")


def test_a_store_that_has_lost_a_table_is_called_damaged(crossfoot, given, tmp_path):
    store = tmp_path / "a.db"
    crossfoot("load", *given("p,1,1,1"), "--db", store)
    with closing(sqlite3.connect(store)) as connection:
        connection.execute("DROP TABLE judgement_rows")
    assert "it is damaged" in crossfoot("export", "--out", tmp_path / "pack", "--db", store).err
