import json

import pytest

from scoring.audit import audit
from scoring.errors import InputError
from store.inputs import SourceFile
from store.reading import ReadOptions, read_inputs
from tests.builders import by_subject, rubric
from tests.store.readers import saving
from tests.store.readers.saving import assertion, assertion_set, column, inspect_sample, promptfoo, promptfoo_row, read

OUT_OF_FIVE = rubric("scale = [0, 5]\ntotal_max = 5", price=40, methodology=35, track_record=25)


def promptfoo_audit(*rows):
    return audit(read(promptfoo(*rows), None).records)


def test_a_failed_judge_that_was_counted_as_zero_is_reported():
    result = promptfoo_audit(
        promptfoo_row(0.4, [assertion(0.8, "a"), assertion(0, "b", metadata={"graderError": True})])
    )
    card = result.scorecards.row(0, named=True)
    assert (card["total_bp"], card["status"]) == (8000, "mismatch")
    assert "invalid_counted" in card["cause"]


def test_a_score_off_the_scale_is_reported():
    result = promptfoo_audit(
        promptfoo_row(3.9, [assertion(0.8, "a"), assertion(7, "b")]), promptfoo_row(1, [assertion(1, "a")], "other")
    )
    assert by_subject(result, "cause") == {"bid": "invalid_counted", "other": None}


def test_a_total_is_held_to_all_its_digits():
    assert promptfoo_audit(promptfoo_row(0.8, [assertion(0.82, "a")])).status_counts["mismatch"] == 1


def test_a_third_of_a_sets_weight_is_exact():
    thirds = assertion_set(1 / 3, 1, assertion(1, "b"), assertion(0, "c"), assertion(0, "d"))
    result = promptfoo_audit(promptfoo_row(2 / 3, [assertion(1, "a"), *thirds]))
    assert result.cells["weight"].to_list() == [3, 1, 1, 1]
    assert result.status_counts["reconciled"] == 1


def test_tests_with_other_weights_have_rubrics_of_their_own():
    rows = [
        promptfoo_row(1, [assertion(1, "a", weight), assertion(1, "b")], name)
        for name, weight in zip("xyz", (1, 1, 3), strict=True)
    ]
    inputs = read(promptfoo(*rows), None)
    assert {group: each.whole_weights for group, each in inputs.records.rubric.items()} == {
        "x and 1 more": (1, 1),
        "z": (3, 1),
    }


def test_repeats_of_an_older_file_are_counted_and_a_cached_one_is_reported():
    rows = [promptfoo_row(1, [assertion(1, "a")], testIdx=place, response={"cached": place > 0}) for place in (1, 0)]
    result = promptfoo_audit(*rows)
    assert result.findings.select("kind", "run").rows() == [("cached_repeat", "2")]


def test_a_provider_that_failed_leaves_nothing_to_check():
    failed = promptfoo_row(0, [], error="429", gradingResult=None)
    failed["testCase"]["assert"] = [{"type": "llm-rubric", "metric": "a"}]
    result = promptfoo_audit(failed)
    assert result.scorecards.select("total_bp", "status").row(0) == (None, "unchecked")
    assert result.finding_counts["invalid_score"] == 1


def test_two_evaluations_of_the_same_tests_are_runs_and_other_weights_stay_apart():
    def file(name, weight):
        return SourceFile(name, promptfoo(promptfoo_row(1, [assertion(1, "a", weight), assertion(1, "b")])).encode())

    inputs = read_inputs([file("may.json", 1), file("june.json", 1), file("july.json", 2)], None)
    assert audit(inputs.records).scorecards.select("group", "run").sort("run").rows() == [
        ("all (july)", "july"),
        ("all", "june"),
        ("all", "may"),
    ]


@pytest.mark.parametrize("save", [saving.inspect_json, saving.inspect_eval])
def test_an_inspect_log_without_a_rubric_has_equal_weights_and_says_so(save):
    inputs = read(save(*(inspect_sample("A", epoch, marks={"a": 4, "b": epoch, "total": 3}) for epoch in (1, 2))), None)
    cards = audit(inputs.records).scorecards.sort("run")
    assert cards.select("run", "total_bp", "status").rows() == [("1", 5000, "unchecked"), ("2", 6000, "unchecked")]
    assert "equal weights on a scale of 0 to 5" in inputs.notes[0]
    assert set(column(inputs, "judge")) == {"marker"}


def test_with_a_rubric_an_inspect_total_is_checked():
    log = saving.inspect_json(
        inspect_sample("A", marks={"price": 5, "methodology": 5, "track_record": 3, "total": 4.5})
    )
    result = audit(read(log, OUT_OF_FIVE, mapping={"reported_total": "total"}).records)
    assert result.scorecards.select("total_bp", "status").row(0) == (9000, "reconciled")


def test_inspects_letters_are_numbers_unless_the_rubric_has_such_levels():
    log = saving.inspect_json(inspect_sample("A", a="C", b="P", c=["I", True], d=float("nan")))
    assert column(read(log, None), "score") == ["1", "0.5", "0", "1", "NaN"]
    assert column(read(log, rubric("levels = { C = 50 }", a=1)), "score")[0] == "C"


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_of_a_sample_that_was_run_again_the_last_counts():
    assert column(read(saving.inspect_eval(inspect_sample("A", a=0), inspect_sample("A", a=1)), None), "score") == ["1"]


def test_an_unscored_log_is_refused():
    with pytest.raises(InputError, match="no scored samples"):
        read(saving.inspect_json(inspect_sample("A")), None)


@pytest.mark.parametrize(
    "spell", [str, lambda text: text.replace("traceId", "trace_id").replace("dataType", "data_type")]
)
def test_langfuse_scores_with_the_total_named_by_map(spell):
    export = saving.langfuse(
        {"name": "quality", "value": "80", "comment": "Clear"},
        {"name": "regional_fit", "dataType": "CATEGORICAL", "value": "1", "stringValue": "Good"},
        {"name": "remark", "dataType": "TEXT", "value": "0", "stringValue": "Call them"},
        {"name": "overall", "value": "75", "source": "API"},
    )
    levels = rubric("levels = { Good = 60 }", quality=3, regional_fit=1)
    result = audit(read(spell(export), levels, mapping={"reported_total": "overall"}).records)
    assert result.scorecards.select("subject", "total_bp", "status").rows() == [("t1", 7500, "reconciled")]
    assert result.finding_counts == {}


def test_langfuse_steps_that_share_a_name_are_subjects_and_map_gives_a_group():
    export = saving.langfuse(
        *({"name": "quality", "value": "1", "observationId": step, "traceName": "chat"} for step in "xy")
    )
    inputs = read(export, mapping={"group": "traceName"})
    assert (column(inputs, "subject"), column(inputs, "group")) == (["t1 / x", "t1 / y"], ["chat", "chat"])


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("promptfoo-0.126.0-repeat3.json", (9, 0, 0)),
        ("promptfoo-0.126.0-repeat3.jsonl", (9, 0, 0)),
        ("nicheIQ-promptfoo-0.121.2.json", (30, 0, 0)),
        ("promptfoo-0.126.0-edge.json", (9, 5, 1)),
        ("inspect-0.3.299-epochs3.eval", (0, 0, 9)),
        ("inspect-0.3.299-epochs3.json", (0, 0, 9)),
        ("inspect-0.3.299-edited.eval", (0, 0, 9)),
        ("inspect-0.3.299-edge.eval", (0, 0, 15)),
        ("inspect-0.3.42-log_streaming.eval", (0, 0, 4)),
    ],
)
def test_real_files_load(name, counts, outside_data, store, crossfoot):
    path = outside_data / "peers" / name
    printed = json.loads(crossfoot("audit", path, "--json").out)
    assert (printed["reconciled"], printed["mismatch"], printed["unchecked"]) == counts
    assert "cached_repeat" not in printed["findings"]
    assert crossfoot("load", path).status == 0


def test_the_faults_in_a_real_promptfoo_file_are_the_ones_put_there(outside_data):
    findings = audit(read_inputs([str(outside_data / "peers/promptfoo-0.126.0-edge.json")], None).records).findings
    assert sorted(findings.filter(severity="error").select("subject", "kind").rows()) == [
        ("all-zero-weights", "total_mismatch"),
        ("custom-scoring-function", "total_mismatch"),
        ("float-threshold", "pass_mismatch"),
        ("judge-outage", "total_mismatch"),
        ("judge-prose", "total_mismatch"),
        ("out-of-range", "total_mismatch"),
    ]


def test_an_edited_total_in_a_real_inspect_log_is_found(outside_data):
    path = str(outside_data / "peers/inspect-0.3.299-edited.eval")
    result = audit(read_inputs([path], OUT_OF_FIVE, options=ReadOptions({"reported_total": "total"})).records)
    assert result.scorecards.filter(status="mismatch").select("subject", "run").rows() == [("A", "1")]
