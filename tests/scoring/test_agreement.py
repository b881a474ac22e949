import krippendorff
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.agreement import agreement
from scoring.audit import audit
from scoring.reliability import statistics
from scoring.results import merge
from store.readers.options import ReadOptions
from store.reading import read_inputs
from store.rubric_files import read_rubric
from tests.builders import audited, rubric

LEVELS = ["nominal", "ordinal", "interval"]


def rated(raters, role="judge", settings=""):
    """Each text is one rater's scores for the units in turn, with `.` for none."""
    rows = [
        f"r{rater},s{unit},a,{score}"
        for rater, scores in enumerate(raters)
        for unit, score in enumerate(scores.split())
        if score != "."
    ]
    return audited("\n".join([f"{role},subject,criterion,score", *rows]), rubric(settings, a=1))


def between(kind, result):
    return agreement(result).row(by_predicate=pl.col("between") == kind, named=True)


@pytest.mark.parametrize(("role", "settings"), [("judge", ""), ("judge", 'combine = "separate"'), ("run", "")])
def test_krippendorffs_published_example(role, settings):
    raters = [
        "1 2 3 3 2 1 4 1 2 . . .",
        "1 2 3 3 2 2 4 1 2 5 . 3",
        ". 3 3 3 2 3 4 2 2 5 1 .",
        "1 2 3 3 2 4 4 1 2 5 1 .",
    ]
    row = between(f"{role}s", rated(raters, role, settings))
    assert [round(row[f"alpha_{level}"], 3) for level in LEVELS] == [0.743, 0.815, 0.849]
    assert row["units"] == 11
    assert row["alpha_interval_low"] < 0.849 < row["alpha_interval_high"] < 1
    assert (row["icc_2_1"], row["note"]) == (None, "ICC is undefined, because the table has gaps.")


def test_shrout_and_fleisss_published_example():
    row = between("judges", rated(["9 6 8 7 10 6", "2 1 4 1 5 2", "5 3 6 2 6 4", "8 2 8 6 9 7"]))
    assert [round(row[name], 2) for name in ("icc_1_1", "icc_2_1", "icc_3_1")] == [0.17, 0.29, 0.71]
    assert row["note"] == "Only 6 units: too few to rely on, or to give an interval."


def test_hanna_judges_on_the_first_prompt(outside_data):
    mapping = {"subject": "Story", "judge": "Judge", "run": "Prompt", "reported_total": "Average"}
    inputs = read_inputs(
        [str(outside_data / "hanna_llm_judges.csv")],
        read_rubric(str(outside_data / "hanna.toml")),
        options=ReadOptions(mapping=mapping),
    )
    whole = audit(inputs.records)
    found = agreement(whole.only(run=whole.runs["run"][0])).filter(between="judges")
    assert found["alpha_interval"].round(3).to_list() == [0.289, 0.397, 0.189, 0.122, 0.202, 0.161]


@given(
    st.lists(
        st.lists(st.sampled_from(["0", "1", "2", "2.5", "7", "100", "."]), min_size=6, max_size=6),
        min_size=2,
        max_size=4,
    )
)
def test_alpha_equals_the_krippendorff_package(drawn):
    raters = [["1", "7", *scores] for scores in drawn]
    row = between("judges", rated([" ".join(scores) for scores in raters]))
    table = [[np.nan if score == "." else float(score) for score in scores] for scores in raters]
    for level in LEVELS:
        assert row[f"alpha_{level}"] == pytest.approx(krippendorff.alpha(table, level_of_measurement=level), abs=1e-6)


@pytest.mark.parametrize(("units", "alpha"), [(15, 0.5), (15, 0.9), (100, 0.2), (100, 0.8)])
def test_the_interval_covers_the_true_alpha_more_than_nine_times_in_ten(units, alpha):
    random, tables = np.random.default_rng(0), 1000
    scores = random.normal(0, alpha**0.5, (tables, units, 1)) + random.normal(0, (1 - alpha) ** 0.5, (tables, units, 3))
    table, unit, rater = np.indices(scores.shape).reshape(3, -1)
    ratings = pl.DataFrame({"table": table, "unit": unit, "rater": rater, "value": (scores.ravel() * 1e6).astype(int)})
    found = statistics(ratings, tables)
    assert 0.90 < ((found["low"] < alpha) & (alpha < found["high"])).mean() < 0.98


def test_judges_who_differ_from_each_other_may_each_be_steady():
    rows = [
        f"{run},{judge},{subject},a,{score}"
        for run in "12"
        for judge, scores in {"kind": (90, 80), "harsh": (10, 80)}.items()
        for subject, score in zip("AB", scores, strict=True)
    ]
    found = agreement(audited("\n".join(["run,judge,subject,criterion,score", *rows]), rubric(a=1)))
    assert found.select("between", "judge", "units", "exact_agreement").rows() == [
        ("judges", None, 4, 0.5),
        ("runs", "harsh", 2, 1.0),
        ("runs", "kind", 2, 1.0),
    ]


@pytest.mark.parametrize(
    ("raters", "words"),
    [
        (["1 2 3"], "One judge, so there is nothing to compare."),
        (["1 .", ". 2"], "No subject has valid scores from two judges"),
        (["1 2", "bad 101"], "No subject has valid scores from two judges"),
        (["bad", "n/a"], "No subject has valid scores from two judges"),
        (["0.1 0.1 0.1", "0.1 0.1 0.1"], "Every score is the same"),
        (["1", "2"], "Only one unit"),
    ],
)
def test_an_undefined_statistic_is_empty_and_says_why(raters, words):
    result = rated(raters)
    row = between("judges", result)
    assert [row[f"alpha_{level}"] for level in LEVELS] == [None] * 3
    assert words in row["note"]
    assert agreement(result).filter(between="runs")["note"][0] == "One run, so there is nothing to compare."


def test_perfect_agreement_has_no_interval():
    row = between("judges", rated(["1 2 3 4 5 6 7 8 9 10"] * 3))
    assert (row["alpha_interval"], row["alpha_interval_low"], row["icc_2_1"]) == (1, None, 1)


def test_loads_under_different_rubrics_are_not_pooled():
    first, second = rated(["1 2", "1 2"]), rated(["1 2", "2 1"], settings='missing = "zero"')
    found = agreement(merge([first.as_load(1), second.as_load(2)])).filter(between="judges")
    assert found.select("load", "units", "exact_agreement").rows() == [(1, 2, 1.0), (2, 2, 0.0)]
