import subprocess
import sys

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from scoring import run_pairs
from scoring.audit import audit
from scoring.findings import ACROSS_RUNS
from scoring.results import merge
from store.samples import sample_inputs
from tests.builders import ROOT, audited, rubric

TIERS = 'tiers = [{ name = "Top", from_bp = 7000 }, { name = "Rest", from_bp = 0 }]'


def runs(*scores, settings=""):
    """Each run maps a subject to its one score."""
    rows = [f"{run},{name},a,{score}" for run, each in enumerate(scores, 1) for name, score in each.items()]
    return audited("\n".join(["run,subject,criterion,score", *rows]), rubric(settings, a=1))


def changes(result, *columns):
    found = result.findings.filter(pl.col("kind").is_in(ACROSS_RUNS))
    return sorted(found.select(columns or ("kind", "subject", "run")).rows())


def test_the_sample_tender_reports_the_fall_and_its_criterion():
    roof = next(audit(each.records) for each in sample_inputs() if "Depot roof" in each.name)
    found = roof.findings.filter(kind="rank_changed", subject="Corvane Contracts").row(named=True)
    assert (found["run"], found["criterion"]) == ("3", "methodology")
    assert found["message"].startswith("It ranks 2 in run 1 and 3 in run 3, now behind Brackwell Builders.")
    assert "winner_changed" not in roof.finding_counts


def test_three_four_then_four_three_changes_the_winner():
    result = runs({"A": 3, "B": 4}, {"A": 4, "B": 3}, {"A": 4, "B": 3})
    assert changes(result) == [("rank_changed", "A", "2"), ("rank_changed", "B", "2"), ("winner_changed", "A", "2")]
    assert result.findings["message"][0] == (
        "It comes first in run 2, ahead of B, the winner of run 1. "
        "The criterion that moved most is A, from 3.00 to 4.00."
    )


def test_a_total_is_unstable_from_a_range_of_500():
    result = runs({"A": 92, "B": 20}, {"A": 95, "B": 24.99}, {"A": 90, "B": 22})
    assert changes(result, "kind", "subject", "size_bp") == [("unstable_total", "A", 500)]


def test_a_tier_can_change_by_one_basis_point():
    assert changes(runs({"A": 70}, {"A": 69.99}, settings=TIERS)) == [("tier_changed", "A", "2")]


def test_neither_an_absence_nor_a_lack_of_total_is_a_change():
    everyone = {"A": 90, "B": 50, "C": 30}
    assert changes(runs({"B": 50, "C": 30}, everyone, everyone | {"A": "n/a"}, settings=TIERS)) == []


def test_a_partial_run_does_not_hide_a_change_between_full_ones():
    result = runs({"C": 10}, {"A": 51, "B": 50, "C": 10}, {"A": 50, "B": 51, "C": 10})
    assert ("winner_changed", "B", "3") in changes(result)


def test_subjects_that_the_baseline_lacks_are_compared_between_the_runs_that_have_them():
    result = runs({"A": 9, "B": 1, "C": 2}, {"B": 1, "D": 3, "E": 4}, {"B": 1, "D": 4, "E": 3})
    assert changes(result) == [("rank_changed", "D", "3"), ("rank_changed", "E", "3"), ("winner_changed", "D", "3")]
    assert result.findings["message"][0].startswith("It comes first in run 3, ahead of E, the winner of run 2.")


def test_the_criterion_is_the_one_that_did_most_in_the_direction_of_the_change():
    # a adds 3 * 10, b adds 1 * 25, and c, which moves furthest, takes away 1 * 26.
    scores = "run,subject,criterion,score\n1,A,a,0\n1,A,b,0\n1,A,c,26\n2,A,a,10\n2,A,b,25\n2,A,c,0"
    assert changes(audited(scores, rubric(a=3, b=1, c=1)), "criterion") == [("a",)]


def test_a_criterion_that_goes_missing_is_named_when_the_rest_are_renormalised():
    scores = "run,subject,criterion,score\n1,A,a,90\n1,A,b,10\n2,A,a,90\n2,A,b,"
    assert changes(audited(scores, rubric(a=1, b=1)), "criterion") == [("b",)]


def test_separate_judges_are_compared_only_with_themselves():
    scores = "run,judge,subject,criterion,score\n1,x,A,a,10\n2,x,A,a,10\n1,y,A,a,90\n2,y,A,a,80"
    assert changes(audited(scores, rubric('combine = "separate"', a=1)), "kind", "judge") == [("unstable_total", "y")]


def test_runs_are_compared_across_loads_of_one_rubric_only():
    first, second = runs({"A": 10}).as_load(1), runs({"A": 90}).as_load(2, pl.lit("1 (2)"))
    other = runs({"A": 50}, settings=TIERS).as_load(3)
    assert changes(merge([other, second, first])) == [("unstable_total", "A", "1 (2)")]


def test_counting_words_nothing(monkeypatch):
    monkeypatch.delattr(run_pairs, "moved_most")
    assert runs({"A": 10}, {"A": 90}).finding_counts == {"unstable_total": 1}


def test_the_checks_do_not_import_numpy():
    program = "import sys, scoring.audit; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT).returncode == 0


some_runs = st.lists(st.dictionaries(st.sampled_from("ABCDE"), st.integers(0, 6), min_size=1), min_size=2, max_size=4)


@given(some_runs, st.randoms())
def test_changes_follow_the_definition_in_any_order_of_rows(scores, random):
    def place(name, run, shared):
        return sum(run[other] > run[name] for other in shared)

    def fullest(name):
        return max((run for run in scores if name in run), key=len)

    moved, new_winner = set(), False
    pairs = [(run, other) for run in scores for other in (max(scores, key=len), *map(fullest, run))]
    for run, baseline in pairs:
        shared = run.keys() & baseline.keys()
        places = {name: (place(name, baseline, shared), place(name, run, shared)) for name in shared}
        moved |= {name for name, (before, now) in places.items() if before != now}
        new_winner |= any((before == 0) != (now == 0) for before, now in places.values())
    totals = {name: [run[name] for run in scores if name in run] for run in scores for name in run}

    result = runs(*scores)
    found = changes(result, "kind", "subject")
    assert [name for kind, name in found if kind == "rank_changed"] == sorted(moved)
    assert result.finding_counts.get("winner_changed", 0) == new_winner
    unstable = [name for name, each in sorted(totals.items()) if max(each) - min(each) >= 5]
    assert [name for kind, name in found if kind == "unstable_total"] == unstable
    assert result.findings["criterion"].null_count() == 0

    rows = [f"{run},{name},a,{score}" for run, each in enumerate(scores, 1) for name, score in each.items()]
    random.shuffle(rows)
    shuffled = audited("\n".join(["run,subject,criterion,score", *rows]), rubric(a=1))
    assert shuffled.findings.drop("card").equals(result.findings.drop("card"))
