"""Faults that users of other scoring tools have reported, from the file to the answer."""

import json

import polars as pl
import pytest

from scoring.audit import audit
from scoring.flags import Flag
from store.rubric_files import rubric_to_toml
from tests.builders import rubric
from tests.store.readers import saving
from tests.store.readers.saving import assertion, assertion_set, promptfoo, promptfoo_row, read

EVEN = rubric(a=1, b=1)


def card(content, rubric, *columns):
    return audit(read(content, rubric).records).scorecards.select(columns).row(0)


def from_promptfoo(*arguments, **options):
    return audit(read(promptfoo(promptfoo_row(*arguments, **options)), None).records)


@pytest.fixture
def exported(tmp_path, crossfoot):
    """The judgements.csv that an audit of this content writes."""

    def export(content, rubric):
        (tmp_path / "scores").write_text(content)
        (tmp_path / "rubric.toml").write_text(rubric_to_toml(rubric))
        crossfoot("audit", tmp_path / "scores", "--rubric", tmp_path / "rubric.toml", "--out", tmp_path / "out")
        return (tmp_path / "out/judgements.csv").read_bytes()

    return export


def test_a_total_that_is_not_the_mean_of_its_parts():
    columns = ("total_bp", "status", "gap_bp")
    assert card("subject,a,b,reported_total\nS,80,68,85\n", EVEN, *columns) == (7400, "mismatch", 1100)
    assert card("subject,a,b\nS,80,68\n", EVEN, *columns) == (7400, "unchecked", None)


def test_one_metric_name_twice():
    result = from_promptfoo(0.8, [assertion(1, "a", 3), assertion(0.2, "a", 1)])
    assert result.scorecards["total_bp"].item() == 8000
    # The chart stacks these.
    assert result.contributions.select("criterion", "contribution_bp").rows() == [("a", 7500), ("a (2)", 500)]


def test_a_set_counts_once():
    # (100 + 3 * (100 + 3 * 20) / 4) / 4
    parts = [assertion(1, "a", 1), *assertion_set(0.4, 3, assertion(1, "b", 1), assertion(0.2, "c", 3))]
    assert from_promptfoo(0.55, parts).scorecards.select("total_bp", "status").row(0) == (5500, "reconciled")


def test_all_weights_zero():
    inputs = read(promptfoo(promptfoo_row(0, [assertion(1, "a", 0), assertion(1, "b", 0)])), None)
    assert audit(inputs.records).scorecards["total_bp"].item() is None
    assert "is 0, so there is no total" in inputs.notes[0]


@pytest.mark.parametrize(("threshold", "passed", "found"), [(0, True, 0), (0, False, 1), (None, False, 0)])
def test_zero_passes_a_threshold_of_zero(threshold, passed, found):
    result = from_promptfoo(0, [assertion(0, "a")], threshold=threshold, success=passed)
    assert result.finding_counts.get("pass_mismatch", 0) == found


@pytest.mark.parametrize(("missing", "total"), [("renormalise", 8000), ("zero", 4000)])
def test_a_reply_with_a_reason_but_no_score(missing, total):
    content = '{"subject": "S", "criteria": {"a": {"score": 80}, "b": {"reason": "Looks fine"}}}'
    policy = rubric(f'missing = "{missing}"', a=1, b=1)
    assert card(content, policy, "total_bp", "missing_weight_bp", "flags") == (total, 5000, Flag.EVAL_INCOMPLETE)


def test_nan_among_three_scores_before_and_after_an_export(exported):
    content = saving.json_lines(
        {"subject": "S", "judge": judge, "a": score} for judge, score in enumerate([90, float("nan"), 90])
    )
    for file in (content, exported(content, rubric(a=1))):
        result = audit(read(file, rubric(a=1)).records)
        assert (result.cells["valid"].item(), result.judgements.height) == (2, 3)


@pytest.mark.parametrize("rows", ["S,x,5\nS,y,oops\nS,z,2\n", "S,z,2\nS,y,oops\nS,x,5\n"])
def test_an_invalid_score_between_two_others(rows):
    assert card(f"subject,judge,a\n{rows}", rubric("scale = [0, 5]", a=1), "total_bp", "flags") == (
        4000,
        Flag.DISAGREEMENT,
    )


def test_a_criterion_that_only_the_second_run_has():
    content = '{"subject": "S", "run": 1, "a": 80}\n{"subject": "S", "run": 2, "a": 80, "b": 60}\n'
    result = audit(read(content, EVEN).records)
    assert result.scorecards.sort("run")["total_bp"].to_list() == [8000, 7000]
    assert result.findings.filter(kind="missing_criterion").select("run", "criterion").rows() == [("1", "b")]


def test_floats_do_not_decide():
    assert from_promptfoo(0.57, [assertion(0.57, "a")]).scorecards["total_bp"].item() == 5700
    sevens = [assertion(0.7, name) for name in "abc"]
    failed = from_promptfoo(0.6999999999999998, sevens, threshold=0.7, success=False)
    assert (failed.scorecards["total_bp"].item(), failed.finding_counts) == (7000, {"pass_mismatch": 1})
    assert from_promptfoo(0.7, sevens, threshold=0.7).finding_counts == {}


def test_zero_and_missing_stay_different_through_an_export(exported):
    again = exported("subject,a,b\nS,0,\n", EVEN)
    assert pl.read_csv(again, infer_schema=False).sort("criterion")["score"].to_list() == ["0", None]
    assert audit(read(again, EVEN).records).judgements.sort("criterion")["state"].to_list() == ["valid", "missing"]


def test_a_score_with_thousands_of_metadata_items(exported):
    metadata = {f"item {number}": {"text": "x" * 200} for number in range(6700)}
    content = json.dumps(
        {"subject": "S", "criteria": [{"criterion": "a", "score": 80, "reason": "Whole", "metadata": metadata}]}
    )
    assert pl.read_csv(exported(content, rubric(a=1))).select("score", "reason").rows() == [(80, "Whole")]
