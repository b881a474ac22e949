from itertools import pairwise

import pytest

from scoring.audit import audit
from scoring.drawer import Drawer
from store.samples import sample_inputs
from tests.builders import audited, rubric

EVIDENCE = """
    scale = [0, 5]
    evidence = { from_score = 2, min_chars = 12, clamp_to = 1 }
    criteria = [{ id = "plan", weight = 1, source_fields = ["text"] }]
"""


def opened(*arguments):
    return Drawer(audited(*arguments).only(subject="A"))


def levels(drawer):
    return [(step.label, step.end_bp) for step in drawer.steps]


def test_a_hidden_row_explains_a_low_total():
    drawer = opened(
        """
        subject,criterion,score,shown,reported_total
        A,plan,80,yes,80
        A,record,20,no,80
        """,
        rubric(plan=3, record=1),
    )
    # (3 * 80 + 20) / 4 = 65
    assert levels(drawer) == [
        ("Shown rows alone", 8000),
        ("Record (hidden)", 6500),
        ("Total (computed)", 6500),
        ("Gap", 8000),
        ("Total (reported)", 8000),
    ]
    assert drawer.answer == (
        "The shown rows come to 80.00, but 1 hidden row with 25% of the weight takes off 15.00, "
        "so the total is 65.00, not the reported 80.00 (hidden rows left out)."
    )


def test_the_band_clamp_is_a_step_of_its_own():
    drawer = opened(
        "subject,criterion,score,reported_total\nA,a,95,4\nA,b,0,4",
        rubric("bands = [{ below_bp = 2000, ceiling_bp = 4000 }]", a=1, b=9),
    )
    assert levels(drawer)[:4] == [("A", 950), ("B", 950), ("Band clamp", 400), ("Total (computed)", 400)]
    assert drawer.rows.select("judged_bp", "used_bp", "contribution_bp").row(0) == (9500, 4000, 400)
    assert drawer.answer.endswith("the band clamp takes off 5.50, so the total is 4.00, as reported.")


def test_the_evidence_clamp_is_a_step_of_its_own():
    drawer = opened(
        "subject,criterion,score,quote\nA,plan,4,words that are not there",
        rubric(EVIDENCE),
        "subject,text\nA,We start in May and finish in June.",
    )
    assert levels(drawer) == [("Plan", 8000), ("Evidence clamp", 2000), ("Total (computed)", 2000)]


def test_each_quote_is_looked_for_even_where_the_rubric_asks_for_none():
    drawer = opened(
        'subject,criterion,score,quote\nA,plan,4,"[""START in  May"", ""start in April""]"',
        rubric('criteria = [{ id = "plan", weight = 1, source_fields = ["text"] }]'),
        "subject,text\nA,We start in May.\nB,We start in April.",
    )
    assert drawer.quotes_found([0]) == {(0, "START in  May"): True, (0, "start in April"): False}


@pytest.mark.parametrize(
    ("settings", "a", "b", "answer"),
    [
        ("", "80", "10", "No weight is hidden; B costs the most, at 10.00 of 100, so the total is 62.50"),
        ("", "100", "100", "No weight is hidden; every score is full marks, so the total is 100.00"),
        ("", "80", "", "25% of the weight has no valid score and is left out; A costs the most, at 80.00 of 100, so"),
        ('missing = "zero"', "80", "", "25% of the weight has no valid score and counts as 0, so the total is 60.00"),
        ("", "", "", "No weighted criterion has a valid score, so there is no total."),
    ],
)
def test_the_answer_with_nothing_hidden(settings, a, b, answer):
    assert opened(f"subject,criterion,score\nA,a,{a}\nA,b,{b}", rubric(settings, a=3, b=1)).answer.startswith(answer)


def test_with_every_row_hidden_no_shown_total_is_made_up():
    drawer = opened("subject,criterion,score,shown\nA,a,80,no\nA,b,40,no", rubric(a=1, b=1))
    assert levels(drawer) == [("A (hidden)", 8000), ("B (hidden)", 6000), ("Total (computed)", 6000)]
    assert drawer.answer.startswith("Every row with a score was hidden, and the total is 60.00")


def test_of_many_rows_the_lightest_share_a_step():
    weights = {f"c{number}": number for number in range(1, 41)}
    drawer = opened("subject,criterion,score\n" + "\n".join(f"A,{name},50" for name in weights), rubric(**weights))
    assert [step.label for step in drawer.steps[:-1]] == [*(f"C{number}" for number in range(31, 41)), "30 other rows"]
    assert drawer.steps[-2].end_bp == 5000


def test_on_the_samples_each_step_starts_where_the_last_one_ended():
    seen = set()
    for inputs in sample_inputs():
        result = audit(inputs.records)
        for card in result.scorecards.unique(["flags", "cause", "missing_weight_bp", "tier"], keep="first")["card"]:
            drawer = Drawer(result.only(card=card))
            seen |= {step.kind for step in drawer.steps}
            for before, step in pairwise(drawer.steps):
                assert before.end_bp == (step.end_bp if step.kind in ("total", "reported") else step.start_bp)
            assert drawer.answer.endswith(".")
    assert seen == {"row", "subtotal", "hidden", "clamp", "total", "gap", "reported"}
