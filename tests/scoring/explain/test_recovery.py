"""Formulas that were drawn at random come back, and none is found where there is none."""

import numpy as np
import pytest

from scoring.audit import audit
from store.reading import read_inputs
from store.rubric_files import rubric_from_bytes, rubric_to_toml
from tests.scoring.explain.drawn import any_rubric, explained, frame_of, league_table, parts_of, source_of


def assert_recovered(drawn):
    result = explained(drawn.frame)
    assert result.verdict == "found"
    assert result.formula.shares == pytest.approx(drawn.shares)
    assert set(result.misfits["subject"]) == drawn.spoiled
    least, greatest = result.formula.ranges.T
    assert (least <= drawn.shares + 1e-9).all() and (drawn.shares <= greatest + 1e-9).all()

    written = rubric_from_bytes(rubric_to_toml(result.rubric).encode(), "rubric.toml")
    cards = audit(read_inputs([source_of(drawn.frame)], written).records).scorecards
    assert set(cards.filter(status="mismatch")["subject"]) == drawn.spoiled


@pytest.mark.parametrize("seed", range(12))
def test_a_drawn_rubric_is_recovered_and_its_spoiled_rows_are_named(seed):
    assert_recovered(any_rubric(seed))


@pytest.mark.parametrize("seed", range(12))
def test_a_league_table_is_recovered_with_its_misprint(seed):
    assert_recovered(league_table(seed, total_places=seed % 3))


@pytest.mark.parametrize("seed", range(24))
def test_unrelated_totals_are_never_found(seed):
    random = np.random.default_rng(seed)
    rows, top = random.choice([5, 7, 10, 30, 200]), random.choice([1, 3, 5, 100])
    parts = random.uniform(0, top, (rows, random.integers(1, 6)))
    totals = random.uniform(random.choice([0, 0.8]) * top, top, rows)
    result = explained(frame_of(parts, totals, *random.integers(2, size=2)))
    assert result.verdict != "found"
    assert result.rubric is None and "weights" not in result.document()


def test_the_order_of_the_rows_does_not_matter():
    frame = league_table(3).frame
    assert explained(frame).document() == explained(frame.sample(fraction=1, shuffle=True, seed=1)).document()


def test_weights_that_are_not_round_are_found_when_their_ranges_are_narrow():
    parts, shares = parts_of(np.random.default_rng(0), 300, 4).round(1), [0.4137, 0.2911, 0.1769, 0.1183]
    result = explained(frame_of(parts, parts @ shares, total_places=2))
    assert result.formula.shares == pytest.approx(shares, abs=2e-4)
    assert result.misfits.is_empty() and not result.rubric.parts_rounded


def test_rounder_weights_lose_to_those_that_reconcile_more():
    # 50% each gives the 97 rows whose parts are close, and only 49% and 51% gives the other three too.
    first = np.linspace(20, 90, 100).round(1)
    parts = np.column_stack([first, first + np.resize([0.5, -1, 1.5], 100)])
    parts[:3, 1] += 50
    assert explained(frame_of(parts, parts @ [0.49, 0.51])).formula.weights == (49, 51)


@pytest.mark.parametrize(("wrong", "verdict"), [(10, "found"), (11, "no_formula")])
def test_a_formula_needs_95_percent_of_the_rows(wrong, verdict):
    parts = parts_of(np.random.default_rng(0), 200, 3).round(1)
    totals = parts @ [0.5, 0.3, 0.2]
    totals[:wrong] += 9
    result = explained(frame_of(parts, totals))
    assert (result.verdict, result.formula.weights, result.misfits.height) == (verdict, (5, 3, 2), wrong)


def test_more_rows_than_the_fit_samples():
    random = np.random.default_rng(0)
    parts = parts_of(random, 6000, 3).round(1)
    parts[:2, 0] = np.nan
    result = explained(frame_of(parts, np.nan_to_num(parts) @ [0.5, 0.3, 0.2]))
    assert (result.formula.weights, result.rubric.missing, result.formula.count) == ((5, 3, 2), "zero", 6000)


def test_ranges_are_narrow_where_very_many_totals_lean_the_same_way():
    parts = np.random.default_rng(0).integers(0, 6, (25_000, 3)).astype(float)
    result = explained(frame_of(parts, np.floor(parts @ [4001, 3333, 2666] / 5) / 100, 0, 2))
    assert result.verdict == "found" and np.ptp(result.formula.ranges, axis=1).max() < 0.002


def test_a_small_misprint_that_finer_weights_could_hide_is_still_named():
    parts = parts_of(np.random.default_rng(0), 100, 3, correlation=0.9).round(1)
    parts[7] = 90, 20, 50
    totals = parts @ [0.5, 0.3, 0.2]
    totals[7] += 0.2
    result = explained(frame_of(parts, totals))
    assert result.formula.count == 100
    assert result.evidence[0].startswith("Check s7 for a small misprint") and "A 50%, B 30%" in result.evidence[0]
