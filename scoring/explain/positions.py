"""Totals that follow a subject's place in the list, wholly or as a blend with its parts."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from scoring.causes import positional_bp
from scoring.explain import fitting
from scoring.explain.fitting import Fit
from scoring.explain.readings import usual_top
from scoring.explain.search import Formula
from scoring.explain.table import Floats, Mask, Table
from scoring.explain.wording import about, total_text
from scoring.rubric import FULL_BP
from scoring.summary import counted


@dataclass(frozen=True)
class Positional:
    rows: Mask
    #: How much of these totals comes from position: 1 where the parts play no part.
    share: float
    sentence: str


def wholly(table: Table, among: Mask) -> Positional | None:
    found = _fitted(table, among, np.zeros((len(table), 0)))
    if found is None:
        return None
    rows, _ = found
    position = table.column("position").to_numpy()
    first, last = (np.flatnonzero(rows)[pick(position[rows])] for pick in (np.argmin, np.argmax))
    sentence = (
        f"{rows.sum():,} of {counted(len(table), 'total')} follow list position and not the parts: from "
        f"{total_text(table.totals[first])} at position {position[first]:.0f} to {total_text(table.totals[last])} at "
        f"position {position[last]:.0f}."
    )
    return Positional(rows, 1, sentence)


def blended(table: Table, among: Mask, formula: Formula | None) -> Positional | None:
    """`formula` is the one that the other rows follow, if there is one."""
    if formula:
        parts = np.nan_to_num(table.mean(table.filled, formula.shares, formula.missing))[:, None]
    else:
        parts = table.filled
    found = _fitted(table, among, parts)
    if found is None:
        return None
    rows, from_parts = found
    share = 1 - from_parts / (float(formula.total_max) if formula else usual_top(table.totals[rows].max()))
    mix = f": about {about(share)} position and {about(1 - share)} parts" if 0.01 < share < 0.99 else ""
    return Positional(
        rows, share, f"{rows.sum():,} of {counted(len(table), 'total')} blend list position with the parts{mix}."
    )


def _fitted(table: Table, among: Mask, parts: Floats) -> tuple[Mask, float] | None:
    """The rows that a ladder of positions gives together with `parts`, and the sum of the parts' coefficients."""
    among = among & table.column("position").is_not_null().to_numpy()
    least = 3 * parts.shape[1] + 8
    if among.sum() < least:
        return None
    own, parts = table.only(among), parts[among]
    position = own.column("position").to_numpy().astype(np.float64)
    ones = np.ones(len(own))
    known = pl.select(positional_bp(pl.lit(own.column("position")))).to_series().to_numpy() / FULL_BP
    # Ladders often stop at a floor. The rows are sorted by total, so the first is on it.
    above = position < position[own.totals == own.totals[0]].min()
    tolerance = own.tolerance if parts.size else own.half_unit * 0.8 + 1e-9

    def fit(*columns: Floats) -> Fit:
        return fitting.fit_line(np.column_stack([*columns, parts]), own.totals, tolerance, minority=0)

    fits = [fit(known), fit(ones, position), fit(ones, position * above, ones * above)]
    # Where several lists share their positions, the ladder may have any shape.
    usual = pl.DataFrame({"total": own.totals, "at": position}).select(pl.median("total").over("at")).to_numpy()[:, 0]
    if len(own) >= 3 * len(np.unique(position)) and (usual == own.totals).mean() >= 0.9:
        fits.append(fit(usual))
    best = max(fits, key=lambda each: each.near.sum())
    ladders = best.design.shape[1] - parts.shape[1]
    ladder = np.unique((best.design[:, :ladders] @ best.coefficients[:ladders])[best.near].round(6))
    # A list that was sorted by its totals follows position roughly, whatever made them.
    share, gain = (0.9, 2.0) if _is_sorted(own) else (0.15, 1.5)
    needed = max(least, share * len(own), gain * fit(ones).near.sum())
    if best.near.sum() < needed or len(ladder) < 4 or not _beyond_chance(best, tolerance):
        return None
    rows = among.copy()
    rows[among] = best.near
    return rows, float(best.coefficients[ladders:].sum())


def _beyond_chance(fit: Fit, tolerance: Floats) -> bool:
    """Rows that lie on a line by chance have as many neighbours just off it."""
    beside = (abs(fit.gaps) <= 3.75 * tolerance) & ~fit.near
    return bool(fit.near.sum() > 3 * beside.sum())


def _is_sorted(table: Table) -> bool:
    rows = pl.DataFrame([table.column("contest"), table.column("position"), pl.Series("total", table.totals)])
    rises = rows.sort("position", -pl.col("total")).select(pl.col("total").diff().over("contest") > 0).to_series()
    return 20 * rises.sum() <= rises.count()
