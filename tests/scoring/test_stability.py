import pytest

from scoring.panel import Panel, without
from scoring.stability import Stability
from tests.builders import audited, rubric
from tests.scoring.test_across_runs import TIERS, runs


@pytest.mark.parametrize(
    ("scores", "answer"),
    [
        ([{"A": 1}], "There is only one run under this rubric, so there is nothing to compare."),
        ([{"A": 1}, {"B": 1}], "The 2 runs have no subject with a total in common, so there is nothing to compare."),
        (
            [{"A": 9, "B": 1, "C": 2}, {"D": 3, "E": 4, "F": 9}, {"D": 4, "E": 3}],
            "The winner changes: D takes first place among the shared subjects in run 3, on a. In all, A is first "
            "in 1 run, D is first in 1 run and F is first in 1 run. The runs did not all score the same subjects, so "
            "each is compared on those that it shares.",
        ),
        ([{"A": 1}, {"A": 3}], "One subject was scored, in 2 runs; totals move by up to 2.00."),
        ([{"A": 2, "B": 1}] * 2, "The winner is the same in 2 of 2 runs; no rank changes, and no total moves."),
        (
            [{"A": 70, "B": 1}, {"A": 69, "B": 1}],
            "The winner is the same in 2 of 2 runs; no rank changes, and totals move by up to 1.00, "
            "which changes 1 tier.",
        ),
        (
            [{"A": 9, "B": 2, "C": 3}] * 2 + [{"A": 9, "B": 2, "C": 1}],
            "The winner is the same in 3 of 3 runs; C and B swap places in run 3, on a.",
        ),
        (
            [{"A": 9, "B": 8, "C": 3, "D": 2}, {"A": 9, "B": 1, "C": 3, "D": 2}],
            "The winner is the same in 2 of 2 runs; B falls from rank 2 to 4 in run 2, on a, and 2 other ranks change.",
        ),
        (
            [{"A": 3, "B": 4}, {"A": 4, "B": 3}, {"A": 4, "B": 3}],
            "The winner changes: A takes first place in run 2, on a. In all, "
            "A is first in 2 runs and B is first in 1 run.",
        ),
        (
            [{"A": 3, "B": 4}, {"A": 4, "B": 4}],
            "The winner changes: A ties for first place in run 2, on a. In all, "
            "B is first in 2 runs and A is first in 1 run.",
        ),
        (
            [{"A": 9, "B": 2, "C": 1}, {"B": 2, "C": 1}],
            "The winner is the same in 2 of 2 runs; no rank changes, and no total moves. "
            "The runs did not all score the same subjects, so each is compared on those that it shares.",
        ),
    ],
)
def test_the_answer(scores, answer):
    assert Stability(runs(*scores, settings=TIERS)).answer == answer


PANEL = """
    run,judge,subject,criterion,score
    1,x,A,a,5
    1,y,A,a,2
    1,z,A,a,2
    1,x,B,a,3
    1,y,B,a,3
    1,z,B,a,9
    2,x,A,a,4
    2,y,A,a,
"""


def panel(settings=""):
    return audited(PANEL, rubric(f"scale = [0, 5]\n{settings}", a=1))


@pytest.mark.parametrize("settings", ["", 'combine = "separate"'])
def test_each_judge_is_measured_against_the_others_and_against_itself(settings):
    judges = Panel(panel(settings))
    # On A, x gave 100 against 40, and y and z 40 against 70. On B, x and y agree.
    assert judges.profiles().select("judge", "answers", "invalid", "missing", "leniency").rows() == [
        ("x", 3, 0, 0, 30),
        ("y", 3, 0, 1, -15),
        ("z", 2, 1, 0, -30),
    ]
    assert judges.distances("judges")["distance"].to_list() == [30, 15, 30]
    assert judges.distances("runs").select("judge", "distance").rows() == [("x", 20)]
    assert judges.disagreements("judges").select("subject", "run", "spread").rows() == [("A", "1", 60)]


def test_leaving_a_judge_out_says_where_too_few_remain():
    assert without(panel('combine = "mean"').only(run="1"), "z").verdict == "First place goes to A. 1 rank changes."
    assert without(panel("min_valid = 2").only(run="1"), "x").verdict == (
        "First place goes to A. 2 ranks change. Too few judges remain for 1 criterion score, now missing."
    )
    too_few = without(panel("min_valid = 3").only(run="1"), "x")
    assert (too_few.ranks, too_few.verdict) == (None, "Too few judges remain: 2, where the rubric needs 3.")
