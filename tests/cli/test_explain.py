import json

import polars as pl
import pytest

from tests.builders import ROOT

LEAGUE = ROOT / "recorded_runs" / "league_table.csv"
WEIGHTS = {"teaching": 0.35, "research": 0.25, "employment": 0.2, "facilities": 0.125, "outreach": 0.075}
CRITERIA = ("--criteria", ",".join(WEIGHTS))


@pytest.fixture
def league():
    return pl.read_csv(LEAGUE, infer_schema=False)


@pytest.fixture
def explain(crossfoot):
    def call(*words):
        done = crossfoot("explain", *words, "--json")
        assert done.status == 0, done.err
        return json.loads(done.out)

    return call


def test_the_report_names_the_misprint_and_audit_takes_the_rubric(crossfoot, tmp_path):
    done = crossfoot("explain", LEAGUE, *CRITERIA, "--out", tmp_path / "rubric.toml")
    assert done.status == 0
    assert done.out.startswith("found: One formula gives 119 of the 120 totals: Teaching 35%")
    assert "University of Galton: reported 79.2, computed 72.87" in done.out
    audited = json.loads(crossfoot("audit", LEAGUE, "--rubric", tmp_path / "rubric.toml", "--json").out)
    assert (audited["reconciled"], audited["mismatch"]) == (119, 1)


def test_a_long_file_needs_no_criteria(explain, league, tmp_path):
    long = league.unpivot(index=["subject", "reported_total"], variable_name="criterion", value_name="score")
    long.write_csv(tmp_path / "long.csv")
    assert explain(tmp_path / "long.csv")["weights"] == WEIGHTS


def test_a_long_file_whose_total_is_one_of_its_rows(explain, league, tmp_path):
    long = league.rename({"reported_total": "Overall"})
    long.unpivot(index="subject", variable_name="criterion", value_name="score").write_csv(tmp_path / "long.csv")
    assert explain(tmp_path / "long.csv", "--map", "reported_total=Overall")["weights"] == WEIGHTS


def test_without_a_subject_column_rows_go_by_another_column_or_by_number(explain, league, tmp_path):
    league.rename({"subject": "College"}).write_csv(tmp_path / "named.csv")
    league.drop("subject").write_csv(tmp_path / "bare.csv")
    line = league["subject"].index_of("University of Galton") + 2
    assert explain(tmp_path / "named.csv", *CRITERIA)["misfits"][0]["subject"] == "University of Galton"
    assert explain(tmp_path / "bare.csv", *CRITERIA)["misfits"][0]["subject"] == f"row {line}"


def test_no_rubric_is_written_unless_one_is_found(crossfoot, league, tmp_path):
    league.head(5).write_csv(tmp_path / "few.csv")
    done = crossfoot("explain", tmp_path / "few.csv", *CRITERIA, "--out", tmp_path / "rubric.toml")
    assert (done.status, done.out.split(":")[0]) == (0, "undetermined")
    assert "not written" in done.err and not (tmp_path / "rubric.toml").exists()


def test_stored_loads_before_and_after_the_fix(explain, samples):
    before, after = explain("--load", 1), explain("--load", 2)
    assert before["verdict"] == "no_formula" and "follow list position" in before["sentence"]
    assert "about 60% position and 40% parts" in before["evidence"][0]
    assert before["best_fit"]["weights"] == after["weights"]
    assert after["reconciled"] == after["rows"] and "These are the stated weights." in after["evidence"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "Give either a FILE or --load"),
        ((LEAGUE,), "Name the parts with --criteria"),
        ((LEAGUE, "--criteria", "teaching,reserch"), "no scores for 'reserch'"),
        ((LEAGUE, "--criteria", "teaching,Teaching"), "give each its own name"),
        ((LEAGUE, "--criteria", "teaching,reported_total"), "is the total"),
        ((LEAGUE, *CRITERIA, "--scale", "big"), "is not a scale"),
        ((LEAGUE, *CRITERIA, "--scale", "1-5"), "not on the scale 1 to 5"),
        ((LEAGUE, *CRITERIA, "--map", "reported_total=Overall"), "no column 'Overall'"),
        ((LEAGUE, *CRITERIA, "--map", "reported_total="), "no 'reported_total' column"),
        ((LEAGUE, *CRITERIA, "--rubric", "tender"), "A rubric has its own criteria"),
        ((LEAGUE, "--criteria", ",".join(f"c{n}" for n in range(51)) + ",teaching"), "up to 50 criteria"),
        (("--load", 99), "no load 99"),
        ((LEAGUE, *CRITERIA, "--out", "nowhere/rubric.toml"), "folder that exists"),
    ],
)
def test_bad_input_is_one_line(crossfoot, samples, words, message):
    done = crossfoot("explain", *words)
    assert (done.status, done.out) == (2, "")
    assert message in done.err.splitlines()[-1]


def test_the_store_is_never_overwritten(crossfoot, samples):
    done = crossfoot("explain", LEAGUE, *CRITERIA, "--out", samples)
    assert (done.status, "would overwrite" in done.err) == (2, True)


def test_the_input_is_never_overwritten(crossfoot, league, tmp_path):
    league.write_csv(tmp_path / "table.csv")
    assert crossfoot("explain", tmp_path / "table.csv", *CRITERIA, "--out", tmp_path / "table.csv").status == 2
    assert pl.read_csv(tmp_path / "table.csv", infer_schema=False).equals(league)


def test_subjects_scored_twice_need_their_runs_named(crossfoot, league, tmp_path):
    pl.concat([league, league.with_columns(pl.col("subject").reverse())]).write_csv(tmp_path / "years.csv")
    assert "--map run=COLUMN" in crossfoot("explain", tmp_path / "years.csv", *CRITERIA).err


def test_hanna_has_six_equal_weights(explain, crossfoot, outside_data, tmp_path):
    criteria = ["Relevance", "Coherence", "Empathy", "Surprise", "Engagement", "Complexity"]
    roles = ["subject=Story", "judge=Judge", "run=Prompt", "reported_total=Average"]
    given = [outside_data / "hanna_llm_judges.csv", *(word for role in roles for word in ("--map", role))]
    found = explain(*given, "--criteria", ",".join(criteria), "--out", tmp_path / "rubric.toml")
    assert found["weights"] == pytest.approx(dict.fromkeys(criteria, 1 / 6))
    audited = json.loads(crossfoot("audit", *given, "--rubric", tmp_path / "rubric.toml", "--json").out)
    assert audited["reconciled"] == found["reconciled"]


def test_a_model_asked_for_parts_and_total_at_once_has_no_formula(explain, outside_data):
    criteria = "Originality,Quality,Clarity,Significance,Soundness,Presentation,Contribution"
    reviews = outside_data / "aiscientist_gpt4o_reviews.csv"
    found = explain(reviews, "--criteria", criteria, "--map", "reported_total=Overall")
    assert found["verdict"] == "no_formula" and "361 of 500 rows have the same parts" in found["sentence"]


def test_the_scorecard_file_is_undetermined(explain, outside_data):
    file = outside_data / "scorecard_pepr.csv"
    criteria = ",".join(pl.read_csv(file).columns[4:])
    found = explain(file, "--criteria", criteria, "--map", "subject=tag", "--map", "reported_total=overall_score")
    assert found["verdict"] == "undetermined" and "weights" not in found
