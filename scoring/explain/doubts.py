"""Why the rows may not settle the weights, and the one proof that needs no fit."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from scoring.explain.readings import Reading
from scoring.explain.search import USUAL_TOTALS, Formula, Search, search
from scoring.explain.table import Floats, Table
from scoring.explain.wording import named, percent, shares_text, subject_at, total_text
from scoring.summary import counted

#: Distinct rows needed beyond one for each weight: as many rows as weights fit almost any totals.
_SPARE_ROWS = 3
#: Ranges up to the first settle any weights. Up to the second, they settle round weights that have no rival.
_NARROW, _WIDE = 0.02, 0.15
#: What a row that does not reconcile counts against a formula, in the units of its cost.
_MISFIT = 8
_ODDS = 12


@dataclass(frozen=True)
class Doubt:
    #: The places of the criteria whose weights are left open.
    places: tuple[int, ...]
    reason: str


@dataclass(frozen=True)
class Twins:
    """Rows that have the same parts and different totals."""

    #: The fewest that any formula must get wrong.
    lost: int
    proof: str


def before_fitting(table: Table) -> list[Doubt]:
    highest, lowest = (pick.reduce(table.parts, initial=np.nan) for pick in (np.fmax, np.fmin))
    empty, constant, varying = (
        tuple(np.flatnonzero(which).tolist()) for which in (np.isnan(highest), highest == lowest, highest > lowest)
    )
    needed, distinct = table.width + _SPARE_ROWS, _distinct(table)
    doubts = []
    if distinct < needed:
        reason = f"It takes {needed} rows with different parts to test {counted(table.width, 'weight')}"
        doubts.append(Doubt(tuple(range(table.width)), f"{reason}, and this has {distinct}."))
    if empty:
        doubts.append(Doubt(empty, f"No row has a score for {named(table, empty)}."))
    if constant and len(table) > 1:
        doubts.append(Doubt(constant, f"The score never varies for {named(table, constant)}."))
    for places in _collinear(table, list(varying)) if distinct >= len(varying) else ():
        others = "other" if len(places) == 2 else "others"
        doubts.append(Doubt(places, f"{named(table, places)} move together: one follows from the {others}."))
    return doubts


def _distinct(table: Table) -> int:
    return pl.DataFrame(table.parts, orient="row").n_unique()


def _collinear(table: Table, varying: list[int]) -> list[tuple[int, ...]]:
    """Sets of columns of which a weighted sum is the same as another's, in every row."""
    if len(varying) < 2:
        return []
    columns = table.filled[:, varying]
    sizes, directions = np.linalg.svd(np.linalg.qr(columns / np.linalg.norm(columns, axis=0), mode="r"))[1:]
    idle = directions[sizes < 1e-7]
    linked = abs(idle.T @ idle) > 1e-6
    reached = np.linalg.matrix_power(linked.astype(np.float64), len(varying)) > 0
    return sorted({tuple(np.array(varying)[row].tolist()) for row in reached if row.any()})


def twins(table: Table) -> Twins | None:
    parts = pl.DataFrame(table.parts, orient="row")
    # Parts that were rounded for display may hide a difference between two rows.
    apart = float(4 * table.tolerance.max()) if table.part_slack.any() else 0
    rows = parts.select(twin=pl.struct(pl.all()), total=table.totals).with_row_index("row")
    total = pl.col("total")
    rows = rows.filter(parts.is_duplicated()).with_columns(twin=pl.col("row").min().over("twin"))
    rows = rows.filter((total.max() - total.min()).over("twin") > apart)
    if rows.is_empty():
        return None
    along = total.search_sorted(total + apart, side="right") - pl.int_range(pl.len())
    sets = rows.group_by("twin").agg(
        lost=pl.len() - along.max(), low=pl.first("row"), high=pl.last("row"), spread=total.max() - total.min()
    )
    low, high = sets.sort("spread", "twin").select("low", "high").row(-1)
    proof = (
        f"{rows.height:,} of {counted(len(table), 'row')} have the same parts as a row with another total. "
        f"{subject_at(table, low)} and {subject_at(table, high)} have the same parts, and totals of "
        f"{total_text(table.totals[low])} and {total_text(table.totals[high])}."
    )
    return Twins(int(sets["lost"].sum()), proof)


def after_fitting(found: Search) -> list[Doubt]:
    """A formula reconciles enough rows. Would a quite different one do so too?"""
    best = found.best
    table, widths = best.table, np.ptp(best.ranges, axis=1)
    everything = tuple(range(table.width))
    if could_be_chance(best):
        return [Doubt(everything, "The totals are so few or so alike that a formula could fit them by chance.")]
    if (cut := with_digits_cut_off(best)) and cut.weights != best.weights:
        reason = f"The totals may also be {shares_text(table, cut.shares)}, with their last digits cut off."
        return [Doubt(everything, reason)]
    odds = _odds(found, apart=_NARROW / 2 if widths.max() <= _NARROW else 0.004)
    if (widths.max() <= _NARROW and odds > 1) or (widths.max() <= _WIDE and odds > _ODDS):
        return []
    places = tuple(np.flatnonzero(widths > min(_NARROW, widths.max() / 2)).tolist()) or everything
    widest = int(widths.argmax())
    low, high = map(percent, best.ranges[widest])
    reason = f"The totals allow {named(table, [widest])} any weight from {low} to {high}."
    if widths.max() <= _NARROW:
        reason = f"Fine weights reconcile {counted(best.count, 'row')}, and rounder ones that differ do about as well."
    return [Doubt(places, reason)]


def with_digits_cut_off(formula: Formula) -> Formula | None:
    """A factor just under 1 can pass for totals that were cut off instead of rounded, and then it bends the weights."""
    table, total_max = formula.table, float(formula.total_max)
    usual = (*USUAL_TOTALS, float(table.rubric.scale[1]))
    if not any(0 < each - total_max < 4 * table.half_unit.max() for each in usual):
        return None
    other = search([Reading(replace(table, totals=table.totals + table.half_unit))]).formulas[0]
    return other if other.estimate >= formula.estimate and other.cost < formula.cost else None


def could_be_chance(formula: Formula) -> bool:
    """Whether totals drawn at random from the same spread would be fitted once in ten thousand tries."""
    table = formula.table.only(formula.holds)
    slack = table.tolerance if formula.parts_rounded else table.half_unit + float(formula.total_max) * 2e-4
    window = 2 * float(slack.mean())
    hit = window / (np.ptp(table.totals) + window)
    # A simple formula was chosen from few, and a fitted one has used up a row for each weight.
    distinct = _distinct(table)
    surprise = max((distinct - table.width) * -math.log(hit), distinct * -math.log(hit) - formula.cost - 3)
    return bool(surprise < math.log(10_000))


def rounder(found: Search) -> Formula | None:
    """Far simpler weights that reconcile nearly as many rows. The best may only have bent to reach a small misprint."""
    best = found.best
    simpler = max(found.formulas, key=partial(_likelihood, best))
    return (
        simpler
        if simpler.weights != best.weights and best.table.enough(simpler.count) and simpler.count < best.count
        else None
    )


def _likelihood(best: Formula, formula: Formula) -> float:
    return math.exp(min(_MISFIT * (formula.estimate - best.estimate) - formula.cost + best.cost, 100))


def _odds(found: Search, apart: float) -> float:
    """Of the best formula against all those with other weights, each the likelier the simpler it is."""
    best = found.best

    likelihood = partial(_likelihood, best)

    def differs(shares: Floats) -> bool:
        return bool(abs(shares - best.shares).max() > apart)

    rivals: dict[tuple[int, ...], Formula] = {}
    for formula in sorted(found.formulas, key=likelihood):
        if np.array_equal(formula.table.tops, best.table.tops) and differs(formula.shares):
            rivals[formula.weights] = formula
    against = sum(map(likelihood, rivals.values()))
    return 1 / against if against else math.inf
