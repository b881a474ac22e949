"""Recorded scores under other rules. The record is only read, and every total comes from the core.

trial = Trial(audit.only(load=1, group="Depot roof renewal", run="1"), Scenario(missing="renormalise"))
trial.outcome(with_share(trial.recorded_weights, 0, 5500))   # the first criterion at 55%
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from scoring import core
from scoring.results import Audit
from scoring.rubric import FULL_BP, Combine, Missing, Rubric
from scoring.rules import Rules
from scoring.values import MICRO, ceil_div, wide

#: Whole relative weights, in the rubric's order.
Weights = tuple[int, ...]


@dataclass(frozen=True)
class Scenario:
    """What differs from the record, apart from the weights."""

    missing: Missing | None = None
    combine: Combine | None = None
    evidence_clamp: bool = True
    band_clamp: bool = True
    without_judge: str | None = None

    @property
    def settings(self) -> dict[str, Any]:
        chosen = {name: value for name, value in {"missing": self.missing, "combine": self.combine}.items() if value}
        return chosen | ({} if self.evidence_clamp else {"evidence": None}) | ({} if self.band_clamp else {"bands": ()})


def lowest_terms(weights: Sequence[int]) -> Weights:
    divisor = math.gcd(*weights) or 1
    return tuple(weight // divisor for weight in weights)


def with_share(weights: Weights, order: int, share_bp: int) -> Weights:
    """One criterion at this share of the whole, with the others in their exact proportions. They must have weight."""
    rest = sum(weights) - weights[order]
    return lowest_terms(
        [share_bp * rest if place == order else weight * (FULL_BP - share_bp) for place, weight in enumerate(weights)]
    )


def scenario_rubric(rubric: Rubric, scenario: Scenario, weights: Weights) -> Rubric:
    """The rubric that gives the scenario's totals. No rubric can leave a judge out."""
    criteria = [criterion.model_dump(exclude_defaults=True) for criterion in rubric.criteria]
    if weights != rubric.whole_weights:
        in_bp = all(weight * FULL_BP % sum(weights) == 0 for weight in weights)
        for criterion, weight in zip(criteria, weights, strict=True):
            criterion["weight_bp"], criterion["weight"] = (
                (weight * FULL_BP // sum(weights), None) if in_bp else (None, weight)
            )
    changed = rubric.changed(criteria=criteria, **scenario.settings)
    return rubric if changed.sha256 == rubric.sha256 else changed.changed(name=f"{rubric.name} (what if)")


@dataclass(frozen=True, eq=False)
class Trial:
    """Scorecards of one rubric under a scenario. The judges' scores are combined once, whatever weights are tried."""

    audit: Audit
    scenario: Scenario

    @cached_property
    def rules(self) -> Rules:
        return Rules.of(self.audit.rubrics.values()).but(**self.scenario.settings)

    @cached_property
    def recorded_weights(self) -> Weights:
        return self.rules.settings.whole_weights

    @cached_property
    def cards(self) -> pl.DataFrame:
        return self.audit.scorecards.select(
            *("card", "load", "group", "run", "subject", "judge", "rubric_sha256"),
            *("eligible", "price_bp", "contest", "price", "submission_index"),
            recorded_bp="total_bp",
            recorded_rank="rank",
            recorded_tier="tier",
            recorded_place=pl.arg_sort_by("rank", "subject", nulls_last=True).arg_sort(),
        )

    @cached_property
    def cells(self) -> pl.DataFrame:
        counts = pl.col("used").is_not_null() & pl.col("judge").ne_missing(self.scenario.without_judge)
        scores = self.audit.judgements.lazy().filter(counts).select("card", "order", "value", "quote_found")
        return core.combine(self.cards, scores.collect(engine="in-memory"), self.rules)

    def weighted(self, weights: Weights) -> pl.DataFrame:
        return self.cells.with_columns(weight=pl.Series(weights, dtype=pl.Int128).gather(self.cells["order"]))

    def outcome(self, weights: Weights) -> pl.DataFrame:
        """The cards with their `total_bp`, `rank` and `tier`, beside the `recorded_` ones."""
        cards, _ = core.total(self.cards, self.weighted(weights), self.rules.settings)
        return core.rank(core.tier(cards, self.rules.settings))

    def missing_ranges(self, weights: Weights) -> pl.DataFrame:
        """For each card that lacks a criterion: its `row`, the `orders` it lacks, and the `lowest_bp` and `highest_bp`
        that scores for them could bring its total to."""
        lacking = self.cells.filter("missing").group_by("row", maintain_order=True).agg(orders="order")
        if lacking.is_empty():
            return lacking.with_columns(lowest_bp=pl.lit(0, pl.Int64), highest_bp=pl.lit(0, pl.Int64))
        cells = self.weighted(weights).filter(pl.col("row").is_in(lacking["row"].implode()))
        cells = cells.with_columns(row=lacking["row"].search_sorted(cells["row"]))
        lowest = self.rules.criteria.select(ceil_div(wide("low") * (FULL_BP * MICRO), wide("high"))).to_series()

        def total_with(micro: pl.Expr) -> pl.Series:
            on_scale = micro.clip(lowest.gather(cells["order"]), FULL_BP * MICRO).cast(pl.Int64)
            filled = cells.with_columns(raw_micro=pl.when("missing").then(on_scale).otherwise("raw_micro"))
            return core.total(self.cards[lacking["row"]], filled, self.rules.settings)[0]["total_bp"]

        # A higher band may have a lower ceiling, so an extreme can also lie on either side of a band's edge.
        sums = core.per_card(cells, points=wide("weight") * pl.col("raw_micro"), open=wide("weight") * wide("missing"))
        tried = [pl.lit(0, pl.Int128), pl.lit(FULL_BP * MICRO, pl.Int128)]
        for band in self.rules.settings.bands:
            needed = pl.lit(band.below_bp * MICRO * sum(weights), pl.Int128) - pl.col("points")
            edge = sums.select(ceil_div(needed, pl.col("open")).fill_null(0)).to_series().gather(cells["row"])
            tried += [pl.lit(edge), pl.lit(edge) - 1]
        totals = pl.DataFrame({str(place): total_with(micro) for place, micro in enumerate(tried)})
        return lacking.hstack(totals.select(lowest_bp=pl.min_horizontal("*"), highest_bp=pl.max_horizontal("*")))


def winners(cards: pl.DataFrame, rank: str = "rank") -> pl.DataFrame:
    """Those who come first. There are several if they tie, and none if nobody is eligible and has a total."""
    return cards.filter("eligible", pl.col(rank) == 1)
