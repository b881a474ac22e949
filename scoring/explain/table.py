"""The scorecards as a matrix of parts beside their totals, tied to the frames that the core decides on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring import core, reconcile
from scoring.rubric import FULL_BP, Missing, Rubric
from scoring.rules import Rules
from scoring.values import MICRO, NANO, decimals

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

#: The share of the rows that a formula must reconcile, in percent.
ENOUGH = 95
#: Whole scores up to this are exact. Half a point of slack on so short a scale would let anything fit.
_SHORT_SCALE = 10


@dataclass(frozen=True, eq=False)
class Table:
    #: How the scores were read and combined. Its weights are the stated ones, or placeholders.
    rubric: Rubric
    cards: pl.DataFrame
    cells: pl.DataFrame
    judgements: pl.DataFrame
    #: One valid score with as many decimals as any has.
    finest: pl.DataFrame
    #: How far rounding may have moved each part, as a share of its scale. All 0 where the parts are exact.
    part_slack: Floats
    #: The places in `cards` of the eligible ones with a reported total. The arrays below have a row for each.
    rows: NDArray[np.int64]
    #: Each part as a share of the top of its scale, and NaN where it is missing.
    parts: Floats
    totals: Floats
    #: Half a unit of the last decimal that each total was printed to.
    half_unit: Floats

    @classmethod
    def of(cls, cards: pl.DataFrame, judgements: pl.DataFrame, rubric: Rubric) -> "Table":
        valid = judgements.select("card", "order", "value", "quote_found", "score", "state").filter(state="valid")
        cards = cards.with_columns(rubric_sha256=pl.lit(rubric.sha256))
        cells = core.combine(cards, valid, Rules.of([rubric]))
        parts = (cells["raw_micro"] / (FULL_BP * MICRO)).to_numpy().reshape(cards.height, -1)
        totals = (cards["reported_nanos"] / NANO).to_numpy()
        rows = np.flatnonzero(cards["eligible"].to_numpy() & ~np.isnan(totals))
        # Sorted by content, so that a sample of the rows does not depend on their order in the file.
        rows = rows[np.lexsort((np.nansum(parts[rows] * np.sqrt(np.arange(parts.shape[1]) + 2), 1), totals[rows]))]
        printed = valid.select(pl.col("score").unique(), state=pl.lit("valid")).with_columns(
            places=decimals(pl.col("score"))
        )
        finest = printed.top_k(1, by="places")
        half_unit = 0.5 / 10.0 ** cards["reported_decimals"].fill_null(0).to_numpy()
        slack = _part_slack(valid, int(finest["places"].sum()), rubric)
        return cls(rubric, cards, cells, judgements, finest, slack, rows, parts[rows], totals[rows], half_unit[rows])

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.rubric.criteria)

    @cached_property
    def tops(self) -> Floats:
        return np.array([float(self.rubric.scale_of(each)[1]) for each in self.rubric.criteria])

    @cached_property
    def filled(self) -> Floats:
        return np.nan_to_num(self.parts)

    @cached_property
    def present(self) -> Floats:
        return (~np.isnan(self.parts)).astype(np.float64)

    @cached_property
    def complete(self) -> Mask:
        return np.asarray(self.present.all(axis=1))

    @property
    def judges_differ(self) -> bool:
        return bool((self.cells["lowest"] != self.cells["highest"]).any())

    @cached_property
    def rough_total_max(self) -> float:
        """What full marks would total, to within a factor of two or so."""
        means = self.filled.sum(axis=1) / np.maximum(self.present.sum(axis=1), 1)
        both = (means > 0) & (self.totals > 0)
        return float(np.median(self.totals[both] / means[both])) if both.any() else 1.0

    @cached_property
    def tolerance(self) -> Floats:
        """About as far as the core ever lets a total lie from its formula."""
        return self.half_unit + self.rough_total_max * (2 / FULL_BP + float(self.part_slack.max()))

    def enough(self, count: int) -> bool:
        return 100 * count >= ENOUGH * len(self)

    def only(self, which: Mask | NDArray[np.int64]) -> "Table":
        arrays = {name: getattr(self, name)[which] for name in ("rows", "parts", "totals", "half_unit")}
        return replace(self, **arrays)

    def column(self, name: str) -> pl.Series:
        return self.cards[name].gather(self.rows)

    def mean(self, values: Floats, weights: Floats, missing: Missing) -> Floats:
        """Each row's weighted mean of `values`, which is NaN where no weight is left."""
        if missing == "zero":
            return np.asarray(values @ weights / weights.sum())
        divisor = self.present @ weights
        return np.asarray(values @ weights / np.where(divisor > 0, divisor, np.nan))

    def audited(self, rubric: Rubric) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The cards and cells as an audit has them, under a rubric that reads the scores as this table's does."""
        weight = pl.Series(rubric.whole_weights, dtype=pl.Int64).gather(self.cells["order"])
        cards = self.cards.with_columns(rubric_sha256=pl.lit(rubric.sha256))
        cards, cells = core.total(cards, self.cells.with_columns(weight=weight), rubric)
        cards = cards.with_columns(parts_slack=reconcile.parts_slack(self.finest, cells, Rules.of([rubric])))
        return reconcile.reconcile_totals(cards, rubric), cells

    def reconciled(self, rubric: Rubric) -> Mask:
        return (self.audited(rubric)[0]["status"] == "reconciled").to_numpy()[self.rows]


def _part_slack(valid: pl.DataFrame, places: float, rubric: Rubric) -> Floats:
    value = pl.col("value")
    columns = valid.group_by("order").agg(whole=(value % NANO == 0).all(), short=value.max() <= _SHORT_SCALE * NANO)
    if columns["whole"].all() and columns["short"].any():
        return np.zeros(len(rubric.criteria))
    return np.array(
        [0.5 / 10**places / float(rubric.scale_of(each)[1]) * (each.kind == "judged") for each in rubric.criteria]
    )
