"""Totals that no one formula gives, and rows that leave the weights open."""

import numpy as np
import pytest

from tests.scoring.explain.drawn import explained, frame_of, parts_of

SHARES = np.array([0.4, 0.3, 0.2, 0.1])
ROW = np.arange(200)


@pytest.fixture
def parts():
    return parts_of(np.random.default_rng(0), 200, 4).round(1)


def said(result, verdict):
    assert result.verdict == verdict
    assert result.rubric is None and "weights" not in result.document()
    return " ".join([result.sentence, *result.evidence])


def test_too_few_rows(parts):
    assert "It takes 7 rows" in said(explained(frame_of(parts[:6], parts[:6] @ SHARES)), "undetermined")


def test_a_constant_column(parts):
    parts[:, 3] = 50
    result = explained(frame_of(parts, parts @ SHARES))
    assert "never varies for D" in said(result, "undetermined") and result.undecided == ["d"]


def test_collinear_columns(parts):
    parts[:, 3] = (parts[:, 0] + parts[:, 1]) / 2
    result = explained(frame_of(parts, parts @ SHARES, part_places=2))
    assert "A, B and D move together" in said(result, "undetermined") and result.undecided == ["a", "b", "d"]


def test_columns_that_are_collinear_but_for_rounding(parts):
    parts[:, 3] = (parts[:, 0] + parts[:, 1]) / 2
    result = explained(frame_of(parts, parts @ SHARES))
    assert "A, B and D cannot be told apart" in said(result, "undetermined")


def test_collinear_columns_are_undetermined_even_where_nothing_would_fit(parts):
    parts[:, 3] = parts[:, 0]
    assert "A and D move together" in said(explained(frame_of(parts, ROW / 2)), "undetermined")


def test_same_parts_with_different_totals_outrank_too_few_rows():
    parts = np.array([[3.0, 4], [3, 4], [2, 5]])
    result = explained(frame_of(parts, np.array([3, 5, 4]), 0, 0))
    assert "s0 and s1 have the same parts, and totals of 3 and 5" in said(result, "no_formula")


def test_totals_too_coarse_to_tell_weights_apart():
    parts = np.random.default_rng(0).integers(1, 6, (25, 4)).astype(float)
    assert "any weight from" in said(explained(frame_of(parts, parts @ SHARES, 0, 0)), "undetermined")


def test_digits_cut_off_do_not_give_bent_weights(parts):
    result = explained(frame_of(parts, np.floor(parts @ SHARES), 1, 0))
    assert "cut off" in " ".join([result.sentence, *result.evidence])
    assert result.verdict != "found" or result.formula.weights == (4, 3, 2, 1)


@pytest.mark.parametrize("rows_a_run", [5, 40])
def test_a_formula_that_changes_between_runs(parts, rows_a_run):
    totals = np.where(ROW < 120, parts @ SHARES, parts @ SHARES[::-1])
    result = explained(frame_of(parts, totals, run=ROW // rows_a_run + 1))
    assert f"changes at run {120 // rows_a_run + 1}." in said(result, "no_formula")
    assert [each.formula.weights for each in result.regimes] == [(4, 3, 2, 1), (1, 2, 3, 4)]


@pytest.mark.parametrize(
    "rule", [lambda parts: parts.max(axis=1), lambda parts: parts.min(axis=1), lambda parts: parts.prod(axis=1) / 1e6]
)
def test_a_rule_that_is_no_sum_is_not_taken_for_a_hidden_part(rule):
    parts = np.random.default_rng(0).uniform(20, 100, (200, 4)).round(1)
    result = explained(frame_of(parts, rule(parts)))
    assert "but not as a sum" in said(result, "no_formula") and result.hidden_share is None


def test_a_formula_for_each_group(parts):
    shares = np.array([SHARES, SHARES[::-1], [0.25] * 4])
    result = explained(frame_of(parts, (parts * shares[ROW % 3]).sum(axis=1), group=ROW % 3))
    assert "In group 2, 66 of 66 totals follow 4 equal weights" in said(result, "no_formula")
    assert len(result.regimes) == 3


def test_one_small_group_with_its_own_formula_is_named_beside_the_one_found():
    parts, group = parts_of(np.random.default_rng(0), 600, 4).round(1), np.arange(600) // 25
    result = explained(frame_of(parts, np.where(group == 7, parts @ SHARES[::-1], parts @ SHARES), group=group))
    assert result.verdict == "found" and result.regimes[1].names == ["7"]


def test_unrelated_totals_have_no_formula_in_any_group(parts):
    result = explained(frame_of(parts, np.random.default_rng(1).uniform(0, 100, 200), group=ROW // 8, position=ROW % 8))
    assert "little or nothing to do" in said(result, "no_formula")
    assert not result.regimes and result.hidden_share is None and result.position_share is None


@pytest.mark.parametrize(
    "ladder", [np.maximum(30, 85 - 3 * (ROW % 25)), np.maximum(60, 99 - 2.5 * (ROW % 25)), 100 / (1 + ROW % 25)]
)
def test_totals_that_are_list_positions(parts, ladder):
    result = explained(frame_of(parts, ladder, group=ROW // 25, position=ROW % 25))
    assert "200 of 200 totals follow list position" in said(result, "no_formula")


@pytest.mark.parametrize(("ladder", "share"), [(np.maximum(30, 85 - 3 * (ROW % 25)), 0.6), (100 - 2 * (ROW % 25), 0.3)])
def test_totals_that_blend_position_and_parts(parts, ladder, share):
    totals = share * ladder + (1 - share) * parts @ SHARES
    result = explained(frame_of(parts, totals, group=ROW // 25, position=ROW % 25))
    assert f"about {share:.0%} position" in said(result, "no_formula")


@pytest.mark.parametrize("correlation", [0, 0.5])
def test_weight_that_is_not_in_the_file_is_not_mistaken_for_position_in_a_sorted_list(correlation):
    parts = parts_of(np.random.default_rng(0), 400, 5, correlation)
    parts = parts[np.argsort(-parts @ [0.25, 0.2, 0.1, 0.1, 0.35])]
    result = explained(frame_of(parts[:, :4], parts @ [0.25, 0.2, 0.1, 0.1, 0.35], position=np.arange(400)))
    assert "of this total comes from something that is not in the file" in said(result, "no_formula")
    assert result.hidden_share == pytest.approx(0.35, abs=0.05) and result.position_share is None


@pytest.mark.parametrize(
    ("totals", "words"),
    [
        (lambda parts: parts @ SHARES + np.random.default_rng(1).normal(0, 2, 200), "more than rounding"),
        (lambda parts: parts @ SHARES * 1.25 - 25, "a weighted sum less about 25"),
        (lambda parts: parts @ [0.6, 0.4, 0.3, -0.3], "a higher score for D lowers the total"),
        (lambda parts: np.full(200, 75), "200 of 200 totals are 75"),
    ],
)
def test_other_calculations_are_named_and_are_no_hidden_weight(parts, totals, words):
    result = explained(frame_of(parts, totals(parts)))
    assert words in said(result, "no_formula") and result.hidden_share is None


def test_missing_parts_that_were_filled_in(parts):
    totals = parts @ SHARES
    parts[:40, 1] = np.nan
    assert "160 of the 160 totals that have every part" in said(explained(frame_of(parts, totals)), "no_formula")
