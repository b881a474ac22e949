import polars as pl
import pytest

from scoring.audit import audit
from scoring.records import Records
from scoring.what_if import Scenario, Trial, scenario_rubric, with_share
from store.rubric_files import rubric_from_bytes, rubric_to_toml
from store.samples import sample_inputs
from tests.builders import audited, rubric

SCENARIOS = [
    Scenario(),
    Scenario(missing="zero", band_clamp=False),
    Scenario(missing="renormalise", combine="mean", evidence_clamp=False),
]


@pytest.fixture(scope="module")
def sample_records():
    return [each.records for each in sample_inputs()]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_scenario_equals_an_audit_under_the_rubric_that_it_downloads_as(sample_records, scenario):
    for records in sample_records:
        trial = Trial(audit(records), scenario)
        weights = with_share(trial.recorded_weights, 1, 1234)
        downloaded = rubric_to_toml(scenario_rubric(records.rubric, scenario, weights))
        again = Records(records.judgements, rubric_from_bytes(downloaded.encode(), "file"), records.subjects)
        columns = ["group", "run", "subject", "total_bp", "rank", "tier"]
        expected = audit(again, check_total_max=False).scorecards.select(columns).sort(columns)
        assert trial.outcome(weights).select(columns).sort(columns).equals(expected)


def test_an_empty_scenario_is_the_record(sample_records):
    for records in sample_records:
        trial = Trial(audit(records), Scenario())
        moved = pl.col("total_bp").ne_missing(pl.col("recorded_bp")) | pl.col("rank").ne_missing(
            pl.col("recorded_rank")
        )
        assert trial.outcome(trial.recorded_weights).filter(moved).is_empty()
        assert scenario_rubric(records.rubric, Scenario(), trial.recorded_weights).sha256 == records.rubric.sha256


def test_the_other_weights_keep_their_proportions():
    assert with_share((8, 7, 5), 0, 2800) == (14, 21, 15)  # 28%, 42% and 30%


def test_leaving_a_judge_out():
    result = audited("judge,subject,criterion,score\nx,A,a,10\ny,A,a,90\nx,B,a,50", rubric(a=1))
    outcome = Trial(result, Scenario(without_judge="x")).outcome((1,))
    assert outcome.select("subject", "recorded_bp", "total_bp").rows() == [("A", 1000, 9000), ("B", 5000, None)]


def ranges(scores, settings, **weights):
    trial = Trial(audited(f"subject,criterion,score\n{scores}", rubric(settings, **weights)), Scenario())
    return trial.missing_ranges(trial.recorded_weights).select("orders", "lowest_bp", "highest_bp").rows()


def test_a_missing_criterion_ranges_over_its_own_scale():
    # On 1-5, a 4 is 80 and the lowest score is 20: (3 * 80 + 20) / 4 and (3 * 80 + 100) / 4.
    assert ranges("A,a,1\nA,b,1\nB,a,4", "scale = [1, 5]", a=3, b=1) == [([1], 6500, 8500)]
    assert ranges("A,a,1\nA,b,1", "scale = [1, 5]", a=3, b=1) == []


def test_the_range_holds_where_a_higher_score_falls_into_a_harsher_band():
    # With b below 20 the total is 40 to 49.99. From 20 up, both rows are capped at 10.
    bands = "bands = [{ below_bp = 5000, ceiling_bp = 10000 }, { below_bp = 10000, ceiling_bp = 1000 }]"
    assert ranges("A,a,80", bands, a=1, b=1) == [([1], 1000, 4999)]
