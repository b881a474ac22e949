"""The core against the plain-Python oracle, on seeded random rubrics and records."""

import functools
import random
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from scoring.audit import audit
from scoring.records import Records
from scoring.results import KEY
from scoring.rubric import Rubric
from tests import oracle
from tests.scoring.random_cases import random_case

SEEDS = range(100)
INJECTION_SUSPECTED = 8


def run_core(case):
    def frame(rows):
        return pl.DataFrame(rows, schema=dict.fromkeys(rows[0], pl.String)) if rows else None

    return audit(Records(frame(case.judgements), case.rubric, frame(case.subjects)), check_total_max=False)


def with_reported_totals(case, rng):
    """Gives most scorecards a total at, or just either side of, the edge of what reconciles. Returns their statuses."""
    rubric, cards = case.rubric, case.expected()
    decimals = rng.choice([0, 1, 2, 4])
    reported = {}
    for key, card in cards.items():
        bp = (rng.choice([card.total, card.before_band]) or 0) + rng.choice(
            [0, 0, 0, -1, 1, 2, -6, 6, 51, 52, 600, 1100]
        )
        reported[key] = (
            f"{max(bp, 0) * Decimal(rubric.total_max) / 10_000:.{decimals}f}" if rng.random() < 0.9 else None
        )
    keys = [(*oracle.contest_of(rubric, row), row["subject"]) for row in case.judgements]
    rows = [{**row, "reported_total": reported[key]} for row, key in zip(case.judgements, keys, strict=True)]
    statuses = {
        key: oracle.status(rubric, card, reported[key] if key in keys else None, decimals, case.score_decimals)
        for key, card in cards.items()
    }
    return replace(case, judgements=rows), statuses


@functools.cache
def audited(seed):
    case, statuses = with_reported_totals(random_case(seed), random.Random(seed))
    return case, statuses, run_core(case)


def by_key(result):
    rows = result.scorecards.iter_rows(named=True)
    return {(row["group"], row["run"], row["judge"] or "", row["subject"]): row for row in rows}


@pytest.mark.parametrize("seed", SEEDS)
def test_the_core_agrees_with_the_oracle(seed):
    case, statuses, result = audited(seed)
    expected, cards = case.expected(), by_key(result)
    assert cards.keys() == expected.keys()
    cells = oracle.grouped(result.contributions.to_dicts(), lambda cell: cell["card"])
    for key, want in expected.items():
        card = cards[key]
        scores = {cell["criterion"]: Fraction(cell["score_micro"] or 0, 10**6) for cell in cells[card["card"]]}
        points = {cell["criterion"]: cell["contribution_bp"] or 0 for cell in cells[card["card"]]}
        assert card["flags"] & ~INJECTION_SUSPECTED == want.flags, key
        assert scores == {name: want.scores.get(name, 0) for name in scores}, key
        assert (card["unclamped_bp"], card["total_bp"]) == (want.before_band, want.total), key
        assert points == {name: want.contributions.get(name, 0) for name in points}, key
        assert sum(points.values()) == (card["total_bp"] or 0), key
        assert (card["tier"], card["rank"], card["status"]) == (want.tier, want.rank, statuses[key]), key


@pytest.mark.parametrize("seed", SEEDS[:20])
def test_the_order_of_rows_changes_nothing(seed):
    case, _, first = audited(seed)
    rng = random.Random(seed)
    shuffled = {name: rng.sample(rows := getattr(case, name), len(rows)) for name in ("judgements", "subjects")}
    second = run_core(replace(case, **shuffled))
    columns = [*KEY, "total_bp", "rank", "tier", "flags", "status", "cause", "hidden_weight_bp", "missing_weight_bp"]
    assert_frame_equal(first.scorecards.select(columns).sort(KEY), second.scorecards.select(columns).sort(KEY))
    assert_frame_equal(first.findings.drop("card"), second.findings.drop("card"))


def test_the_cases_reach_every_setting_and_outcome():
    cases = [random_case(seed) for seed in SEEDS]
    cards = [card for case in cases for card in case.expected().values()]
    statuses = Counter(status for seed in SEEDS for status in audited(seed)[1].values())
    settings = {name for case in cases for name in case.rubric.document()}
    assert set(Rubric.model_fields) - settings == {"min_similarity"}
    assert len({case.rubric.combine for case in cases}) == 5
    assert {0, 1, 3, 5, 16, 32, 64} <= {card.flags for card in cards}
    assert any(card.total is None for card in cards)
    assert any(card.total != card.before_band for card in cards)
    assert any(card.eligible and len(card.bid.get("price") or "") == 30 for card in cards)
    assert len(statuses) == 3
    assert min(statuses.values()) > 100


@pytest.mark.parametrize("seed", SEEDS[:30])
def test_findings_differ_in_more_than_their_words(seed):
    findings = audited(seed)[2].findings
    assert not findings.select(*KEY, "criterion", "kind", "about").is_duplicated().any()
