"""What is recovered besides the weights."""

from decimal import Decimal

import numpy as np
import polars as pl
import pytest

from scoring.explain.verdict import explain
from tests import builders
from tests.scoring.explain.drawn import blank, explained, frame_of, parts_of, totals_of

SHARES = np.array([0.4, 0.3, 0.2, 0.1])


@pytest.fixture
def random():
    return np.random.default_rng(0)


def said(result):
    assert result.verdict == "found"
    assert result.formula.shares == pytest.approx(SHARES)
    return " ".join(result.evidence)


@pytest.mark.parametrize(("missing", "words"), [("zero", "counts as 0"), ("renormalise", "is left out")])
def test_a_few_rows_settle_how_missing_parts_count(random, missing, words):
    parts = parts_of(random, 200, 4).round(1)
    parts[:3, 2] = np.nan
    result = explained(frame_of(parts, totals_of(parts, SHARES, missing)))
    assert words in said(result) and "197 of the totals" in said(result)
    assert result.rubric.missing == missing


@pytest.mark.parametrize("rounded", [False, True])
def test_whether_the_parts_were_rounded_for_display(random, rounded):
    parts = parts_of(random, 200, 4)
    result = explained(frame_of(parts, (parts if rounded else parts.round()) @ SHARES, 0, 2))
    assert ("rounded for display" in said(result)) == result.rubric.parts_rounded == rounded


@pytest.mark.parametrize(("top", "verdict"), [(10, "no_formula"), (100, "found")])
def test_whole_parts_on_a_short_scale_are_never_taken_as_rounded(random, top, verdict):
    parts = random.uniform(0, top, (300, 4))
    assert explained(frame_of(parts, parts @ SHARES, 0, 2)).verdict == verdict


def test_totals_rescaled_so_that_the_best_is_100(random):
    parts = parts_of(random, 200, 4).round(1)
    totals = parts @ SHARES
    result = explained(frame_of(parts, totals * 100 / totals.max()))
    assert "rescaled so that the best is 100" in said(result)
    assert float(result.rubric.total_max) == pytest.approx(100 * 100 / totals.max(), abs=0.05)


@pytest.mark.parametrize(
    ("low", "top", "total_max"), [(1, 5, 5), (1, 5, 100), (0, 4, 100), (0, 10, 1), (0, 20, 20), (1, 5, 50)]
)
def test_the_scale_is_inferred(random, low, top, total_max):
    parts = random.integers(low, top + 1, (80, 4)).astype(float)
    result = explained(frame_of(parts, parts @ SHARES * total_max / top, 0, 2))
    assert f"scale of {low} to {top}" in said(result)
    assert (result.rubric.scale, result.rubric.total_max) == ((low, top), total_max)


def test_a_given_scale_is_kept(random):
    parts = random.integers(1, 6, (80, 4)).astype(float)
    rubric = explained(frame_of(parts, parts @ SHARES, 0, 2), scale=(Decimal(1), Decimal(7))).rubric
    assert (rubric.scale, rubric.total_max) == ((1, 7), 7)


def test_each_part_may_have_its_own_scale(random):
    parts = random.uniform(0, 1, (200, 4))
    result = explained(frame_of(parts * [5, 100, 10, 200], parts @ SHARES * 100, 2, 1))
    assert "0 to 5 for A, 0 to 100 for B, 0 to 10 for C and 0 to 200 for D" in said(result)


def test_a_misprinted_part_does_not_choose_the_scale(random):
    parts = parts_of(random, 200, 4).round(1)
    totals = parts @ SHARES
    parts[5, 1] *= 10
    result = explained(frame_of(parts, totals))
    assert "0 to 100" in said(result) and result.misfits["subject"].to_list() == ["s5"]


def test_scores_above_the_usual_scale_that_were_counted_widen_it(random):
    parts = parts_of(random, 200, 4).round(1)
    parts[:3, 1] = 104
    result = explained(frame_of(parts, parts @ SHARES))
    assert "0 to 120" in said(result) and result.misfits.is_empty()


@pytest.mark.parametrize("mark", [-1, 0, 99])
def test_a_number_that_stands_for_no_score(random, mark):
    parts = random.integers(1, 6, (200, 4)).astype(float)
    blank(random, parts, SHARES, 0.1)
    result = explained(frame_of(np.nan_to_num(parts, nan=mark), totals_of(parts, SHARES, "renormalise"), 0, 2))
    assert f"{mark} stands for no score" in said(result) and result.misfits.is_empty()


@pytest.mark.parametrize(("combine", "rule"), [("mean", np.mean), ("median", np.median), ("separate", None)])
def test_how_several_judges_were_combined(random, combine, rule):
    scores = random.integers(0, 11, (4, 60, 4)).astype(float)
    frames = [
        frame_of(own, (rule(scores, axis=0) if rule else own) @ SHARES, 0, 2, judge=[f"j{judge}"] * 60)
        for judge, own in enumerate(scores)
    ]
    result = explained(pl.concat(frames))
    assert said(result) and result.rubric.combine == combine


def test_a_stated_rubric_is_compared_and_its_other_settings_are_kept(random):
    parts = parts_of(random, 60, 4).round(1)
    stated = builders.rubric('tiers = [{ name = "A", from_bp = 0 }]', a=1, b=1, c=1, d=1)
    result = explain(builders.inputs(frame_of(parts, parts @ SHARES).write_csv(), stated).records, "rubric")
    assert "not the stated weights" in said(result) and "A has 40% for a stated 25%" in said(result)
    assert result.weights["stated"].to_list() == [0.25] * 4 and result.rubric.tiers == stated.tiers
