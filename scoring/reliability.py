"""Krippendorff's alpha, exact agreement and intraclass correlations, for many tables of ratings at once.

Alpha is one less the disagreement within units over the disagreement among all scores. Both come from sums of squares
and from counts, so the work grows with the number of scores and not with the square of the distinct values, as it
does with a coincidence matrix. Ordinal alpha is interval alpha on mid-ranks.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.keys import starts

Floats = NDArray[np.float64]
Index = NDArray[np.intp]

#: With fewer units than this, the jackknife's interval is too unsteady to print.
ENOUGH_UNITS = 10


@dataclass(frozen=True)
class _Layout:
    """Where each score belongs. Scores are sorted by table, unit and value."""

    tables: int
    table: Index
    unit: Index
    table_of_unit: Index

    def per_unit(self, of_scores: Floats) -> Floats:
        return _sums(self.unit, of_scores, len(self.table_of_unit))

    def per_table(self, of_units: Floats) -> Floats:
        return _sums(self.table_of_unit, of_units, self.tables)

    @cached_property
    def size(self) -> Floats:
        """How many scores each unit has."""
        return self.per_unit(np.ones(len(self.unit)))

    @cached_property
    def scores(self) -> Floats:
        return self.per_table(self.size)

    @cached_property
    def units(self) -> Floats:
        return self.per_table(np.ones_like(self.size))


@dataclass(frozen=True)
class _Squares:
    """Each score and each unit's mean, less their table's mean; and sums of squares for each unit and table."""

    centred: Floats
    means: Floats
    within: Floats
    total: Floats


def statistics(ratings: pl.DataFrame, tables: int) -> pl.DataFrame:
    """A row for each table, from a row for each score: `table` (counted from 0), `unit`, `rater` and `value`, all
    whole numbers. A statistic is null where it is undefined.

    `units` counts those with two scores or more, which alone take part. `low` and `high` bound `alpha_interval`.
    """
    lined = ratings.sort("table", "unit", "value").with_columns(first=starts("table", "unit"))
    alone = pl.col("first") & pl.col("first").shift(-1, fill_value=True)
    has_lone_scores = pl.int_range(tables, dtype=pl.Int64).is_in(lined.filter(alone)["table"].cast(pl.Int64).implode())
    lined = lined.filter(~alone)
    first, table = lined["first"].to_numpy(), lined["table"].to_numpy().astype(np.intp)
    layout = _Layout(tables, table, np.cumsum(first) - 1, table[first])
    level, table_of_level = _within_tables(table, lined["value"])
    counts = np.bincount(level).astype(np.float64)
    rater, table_of_rater = _within_tables(table, lined["rater"])

    with np.errstate(divide="ignore", invalid="ignore"):
        values = _squares(layout, lined["value"].to_numpy().astype(np.float64))
        alpha = _alpha(layout, values)
        low, high = _interval(layout, values, alpha)
        unequal_pairs = _unequal_pairs(layout, lined.select(starts("table", "unit", "value")).to_series())
        expected = layout.scores**2 - _sums(table_of_level, counts**2, tables)
        alphas = {
            "alpha_nominal": 1 - (layout.scores - 1) * layout.per_table(unequal_pairs / (layout.size - 1)) / expected,
            "alpha_ordinal": _alpha(layout, _squares(layout, (np.cumsum(counts) - counts / 2)[level])),
            "alpha_interval": alpha,
            "low": low,
            "high": high,
        }
        exact = 1 - layout.per_table(unequal_pairs) / layout.per_table(layout.size * (layout.size - 1))
        correlations = _intraclass(layout, values, rater, table_of_rater)

    varies = pl.Series(np.bincount(table_of_level, minlength=tables) > 1)
    full = pl.Series(layout.scores == layout.units * np.bincount(table_of_rater, minlength=tables))
    complete = pl.select(~has_lone_scores & full).to_series()
    several = pl.Series(layout.units > 1)

    def where(defined: pl.Series, numbers: Floats) -> pl.Expr:
        return pl.when(defined & pl.Series(np.isfinite(numbers))).then(pl.Series(numbers))

    units = pl.DataFrame({"units": layout.units}).cast(pl.Int64)
    return units.with_columns(
        **{name: where(varies & several, numbers) for name, numbers in alphas.items()},
        exact_agreement=pl.Series(exact).fill_nan(None),
        **{name: where(varies & several & complete, numbers) for name, numbers in correlations.items()},
        varies=varies,
        complete=complete,
    )


def _sums(index: Index, terms: Floats, length: int) -> Floats:
    return np.bincount(index, terms, length).astype(np.float64, copy=False)


def _within_tables(table: Index, numbers: pl.Series) -> tuple[Index, Index]:
    """Each row's place among the sorted, distinct pairs of table and number, and the table of each such pair."""
    distinct, place = _distinct(numbers.to_numpy().astype(np.intp, copy=False))
    span = max(len(distinct), 1)
    pairs, place = _distinct(table * span + place)
    return place, pairs // span


def _distinct(numbers: Index) -> tuple[Index, Index]:
    """The sorted, distinct numbers and each number's place among them. Small numbers are counted, to spare a sort."""
    if numbers.min(initial=0) < 0 or numbers.max(initial=0) > 8 * len(numbers):
        return np.unique(numbers, return_inverse=True)
    occurs = np.bincount(numbers) > 0
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[numbers]


def _squares(layout: _Layout, values: Floats) -> _Squares:
    centred = values - (layout.per_table(layout.per_unit(values)) / layout.scores)[layout.table]
    means = layout.per_unit(centred) / layout.size
    # From the values themselves, so that a unit whose scores are equal has exactly 0.
    within = layout.per_unit((values - (layout.per_unit(values) / layout.size)[layout.unit]) ** 2)
    return _Squares(centred, means, within, layout.per_table(within + layout.size * means**2))


def _observed(layout: _Layout, squares: _Squares) -> Floats:
    return squares.within * layout.size / (layout.size - 1)


def _alpha(layout: _Layout, squares: _Squares) -> Floats:
    return 1 - (1 - 1 / layout.scores) * layout.per_table(_observed(layout, squares)) / squares.total


def _unequal_pairs(layout: _Layout, new_value: pl.Series) -> Floats:
    """For each unit, the ordered pairs of its scores that differ."""
    stretch = np.cumsum(new_value.to_numpy()) - 1
    return layout.size**2 - layout.per_unit(np.bincount(stretch)[stretch].astype(np.float64))


def _interval(layout: _Layout, squares: _Squares, alpha: Floats) -> tuple[Floats, Floats]:
    """A 95% interval from leaving out each unit in turn, drawn on the scale of log(1 - alpha) to keep it below 1."""
    table, units = layout.table_of_unit, layout.units
    observed, left = _observed(layout, squares), layout.scores[table] - layout.size
    total = squares.total[table] - squares.within - squares.means**2 * layout.size * layout.scores[table] / left
    total[total < squares.total[table] * 1e-9] = np.nan  # all the spread was in that unit
    without = (1 - 1 / left) * (layout.per_table(observed)[table] - observed) / total
    spread = layout.per_table((without - (layout.per_table(without) / units)[table]) ** 2)
    # Student's t at 97.5%, by Fisher's series, which is within 0.005 from ENOUGH_UNITS up.
    t = 1.96 + 2.372 / (units - 1) + 2.823 / (units - 1) ** 2
    stretch = np.exp(np.minimum(t * np.sqrt(spread * (1 - 1 / units)) / (1 - alpha), 50))
    stretch[(units < ENOUGH_UNITS) | (stretch < 1 + 1e-9)] = np.nan
    return np.maximum(1 - (1 - alpha) * stretch, -1), 1 - (1 - alpha) / stretch


def _intraclass(layout: _Layout, squares: _Squares, rater: Index, table_of_rater: Index) -> dict[str, Floats]:
    """Shrout and Fleiss's three correlations for a single rater. They hold only where the table is complete."""
    units, raters = layout.units, layout.scores / layout.units
    within = layout.per_table(squares.within)
    of_raters = _sums(table_of_rater, _sums(rater, squares.centred, 0) ** 2, layout.tables) / units
    between = (squares.total - within) / (units - 1)
    inside = within / (units * (raters - 1))
    error = (within - of_raters) / ((units - 1) * (raters - 1))
    bias = raters * (of_raters / (raters - 1) - error) / units

    def over(share: Floats, whole: Floats) -> Floats:
        return np.where(whole > squares.total / layout.scores * 1e-9, share / whole, np.nan)

    return {
        "icc_1_1": over(between - inside, between + (raters - 1) * inside),
        "icc_2_1": over(between - error, between + (raters - 1) * error + bias),
        "icc_3_1": over(between - error, between + (raters - 1) * error),
    }
