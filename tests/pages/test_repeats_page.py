import pytest

from store import loads
from tests.builders import inputs, open_page, page_text, rubric

SECTIONS = ["Runs", "Judges", "Widest disagreements", "Compare two"]

AWKWARD = {
    "one score": ("subject,a\nA,1", ""),
    "no valid score": ("run,judge,subject,a\n1,x,A,bad\n2,y,A,", ""),
    "all equal": ("run,judge,subject,a\n1,x,A,1\n1,y,A,1\n2,x,A,1\n2,y,A,1", ""),
    "separate judges": ("run,judge,subject,a\n1,x,A,1\n1,y,A,9\n2,x,A,7\n2,x,B,8", 'combine = "separate"'),
    "names like columns": ("run,judge,subject,a\nrun 1,rank,Range,1\n1,rank,Range,9\nRun 1,^x$,*,3\n1,^x$,*,5", ""),
}


def repeats(**params):
    return open_page("pages/repeats.py", **params)


def test_it_opens_with_the_answer(samples):
    assert "The winner changes: Farrowgate Digital takes first place in run 2" in page_text(
        repeats(group="Library Wi-Fi")
    )
    assert (
        "The winner is the same in 3 of 3 runs; Corvane Contracts and Brackwell Builders swap places in run 3, "
        "on methodology." in page_text(repeats(group="Depot roof renewal"))
    )


def test_two_judges_cannot_lose_one_where_two_are_needed(samples):
    shown = page_text(repeats(group="Depot roof renewal", show="Judges"))
    assert shown.count("Too few judges remain: 1, where the rubric needs 2.") == 2


def test_one_judge_and_one_run_have_nothing_to_compare(samples):
    shown = page_text(repeats(group="Cold-chain haulage", show="Judges", over="load"))
    assert "With one judge, there is nothing to compare" in shown
    assert "With one run, there is nothing to compare" in shown


def test_two_loads_under_different_rubrics_are_compared(samples):
    page = repeats(group="Cold-chain haulage", show="Compare two", compare="loads")
    assert "findings are fixed and 0 new" in page_text(page)
    assert "± Capability" in page.dataframe[0].value


def test_runs_of_other_loads_are_shown_whichever_load_is_chosen(store):
    for scores in ("A,1\nB,2", "A,2\nB,1"):
        number = loads.load(store, inputs(f"subject,a\n{scores}", rubric(a=1))).load.id
    assert "The winner changes" in page_text(repeats(data=str(number)))


@pytest.mark.parametrize("case", AWKWARD)
def test_every_section_answers_for_awkward_data(store, case):
    scores, settings = AWKWARD[case]
    loads.load(store, inputs(scores, rubric(settings, a=1, b=1)))
    for section in SECTIONS:
        assert "cf-answer" in page_text(repeats(show=section))
    assert "cf-answer" in page_text(open_page("pages/what_if.py", weights="0-1", missing="zero", without="x"))
