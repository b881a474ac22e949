import polars as pl

from scoring.audit import audit
from scoring.comparison import Comparison
from scoring.findings import ERRORS
from store.samples import sample_inputs
from tests.builders import audited, rubric


def test_the_supplier_samples_before_and_after_their_fix():
    before, after = (audit(each.records) for each in list(sample_inputs())[:2])
    comparison = Comparison(before, after)
    errors = comparison.findings.filter(pl.col("kind").is_in(list(ERRORS)))
    assert set(errors["change"]) == {"fixed", "dropped"}
    assert errors.height == before.findings.filter(severity="error").height
    assert comparison.counts["new"] == 0

    sums = comparison.parts.group_by("card").agg(pl.sum("change_bp"))
    changed = comparison.changed.join(sums, on="card", how="left").fill_null(0)
    assert changed["change_bp"].abs().sum() > 0
    assert (changed["change_bp"] == changed["total_bp"] - changed["total_bp_before"]).all()
    assert (changed["change_bp"] + changed["gap_change_bp"] == changed["reported_change_bp"]).all()


def test_criteria_are_matched_by_name_across_rubrics():
    before = audited("subject,criterion,score\nA,Fit,40\nA,old,80", rubric(Fit=1, old=1))
    after = audited("group,subject,criterion,score\nrenamed,A,fit,60\nrenamed,A,new,20", rubric(new=1, fit=3))
    # From 20 + 40 to 5 + 45.
    assert Comparison(before, after).parts.select("title", "change_bp").rows() == [
        ("New", 500),
        ("Fit", 2500),
        ("Old", -4000),
    ]


def test_a_finding_is_fixed_only_if_its_scorecard_is_still_there():
    head = "run,subject,criterion,score,reported_total\n"
    both = audited(
        head + "1,A,a,10,50\n1,B,a,10,50\n1,C,a,10,50\n1,D,a,10,10\n2,A,a,10,10\n2,C,a,10,60\n2,D,a,90,10", rubric(a=1)
    )
    comparison = Comparison(both.only(run="1"), both.only(run="2"))
    assert comparison.findings.select("change", "subject").rows() == [
        ("new", "D"),
        ("fixed", "A"),
        ("dropped", "B"),
        ("remains", "C"),
    ]
    assert comparison.answer == (
        "1 finding is fixed and 1 new. Of 3 shared scorecards, the computed total changes in 1 and the reported total "
        "in 2. 1 scorecard is only in the first."
    )


def test_sides_with_nothing_in_common():
    first, second = (audited(f"subject,criterion,score\n{name},a,1", rubric(a=1)) for name in "AB")
    assert "nothing to compare" in Comparison(first, second).answer
