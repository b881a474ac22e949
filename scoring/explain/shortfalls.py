"""What keeps a weighted sum from the totals: a constant, a negative weight, a curve, or a part not in the file."""

import math
from dataclasses import dataclass

import numpy as np

from scoring.explain import fitting
from scoring.explain.readings import usual_top
from scoring.explain.search import USUAL_TOTALS, Formula
from scoring.explain.table import Floats, Table
from scoring.explain.wording import about, named, total_text
from scoring.summary import counted

#: With fewer rows to spare, a few more columns can halve the scatter by chance.
_SPARE_FOR_A_CURVE = 20


@dataclass(frozen=True)
class Shortfall:
    sentence: str
    #: The share of the total that the parts cannot account for, where it can be estimated.
    hidden: float | None = None


def shortfall(best: Formula) -> Shortfall | None:
    table = best.table
    commonest = float(np.median(table.totals))
    if table.enough(alike := int((table.totals == commonest).sum())):
        return Shortfall(f"{alike:,} of {len(table):,} totals are {total_text(commonest)}, whatever the parts.")
    incomplete = int((~table.complete).sum())
    whole = table.only(table.complete)
    if len(whole) >= 2 * table.width + 6:
        held = int(best.holds[table.complete].sum())
        if incomplete and whole.enough(held):
            return Shortfall(
                f"The best fit gives {held:,} of the {counted(len(whole), 'total')} that have every part. The rest "
                "neither count a missing part as 0 nor leave it out, so some other value was put in its place."
            )
        parts = whole.filled
    else:
        whole = table
        stand_in = np.nan_to_num(table.mean(table.filled, best.shares, best.missing))[:, None]
        parts = np.where(table.present > 0, table.filled, stand_in * (best.missing != "zero"))
    if len(whole) < 2 * table.width + 6:
        return None
    matrix = np.column_stack([parts, np.ones(len(whole))])
    fit = fitting.fit_line(matrix, whole.totals, whole.tolerance)
    if whole.enough(int(fit.near.sum())):
        return _exact_line(whole, fit.coefficients)
    # Most rows on one line, with the rest far off it, are wrong rows and no missing column.
    if fit.near.mean() > 0.5 and (~fit.kept).sum() > 0.5 * (~fit.near).sum():
        return None
    return _scatter(whole, matrix[fit.kept], whole.totals[fit.kept])


def _exact_line(table: Table, coefficients: Floats) -> Shortfall | None:
    slopes, constant = coefficients[:-1], float(coefficients[-1])
    against = np.flatnonzero(slopes < -0.01 * abs(slopes).sum()).tolist()
    if against:
        return Shortfall(
            f"The totals are a sum in which a higher score for {named(table, against)} lowers the total. "
            "A rubric's weights cannot be negative."
        )
    half_unit = float(table.half_unit.max())
    if -1.8 * half_unit < constant < 0:
        return Shortfall("The totals lie just under a weighted sum, as if their last digits were cut off.")
    if abs(constant) < half_unit:
        return None
    share = constant / (constant + slopes.sum())
    sentence = f"The totals are a weighted sum {'plus' if constant > 0 else 'less'} about {abs(constant):.3g}"
    if 0.02 < share < 0.98:
        return Shortfall(f"{_hidden_text(share)} {sentence}, which is the same in every row.", share)
    return Shortfall(f"{sentence}, and a rubric has no constant.")


def _scatter(table: Table, matrix: Floats, totals: Floats) -> Shortfall | None:
    """The totals scatter around their best line."""
    if len(totals) - matrix.shape[1] < 3 or not totals.var():
        return None
    coefficients, noise = _line(matrix, totals)
    explained = max(0, 1 - noise / totals.var(ddof=1))
    # About five standard errors of the share that unrelated columns would seem to explain.
    if explained < max(0.1, 5 * math.sqrt(2 * table.width) / len(totals)):
        return Shortfall("The totals have little or nothing to do with these parts.")
    if _is_curved(matrix, totals, noise):
        return Shortfall(
            "The totals follow these parts, but not as a sum: a row's highest or lowest scores count for more than "
            "their weights, as under a maximum, a minimum or a product."
        )
    top = usual_top(float(np.quantile(totals, 0.98)))
    slopes = np.append(np.ones(table.width), 0)
    unsure = math.sqrt(noise * slopes @ np.linalg.pinv(matrix.T @ matrix) @ slopes) / top
    rescaled = totals[-1] in USUAL_TOTALS and totals[-2] < totals[-1]
    lacking = 1 - coefficients[:-1].sum() / top
    hidden = _hidden_share(matrix[:, :-1], lacking, noise / top**2, math.inf if rescaled else 2 * unsure)
    # Plain noise on top of a full set of weights leaves no weight over, and a hidden part cannot lower a total.
    if 0.025 < hidden < 0.95 and (rescaled or lacking > 2 * unsure) and coefficients[-1] > -0.05 * top:
        return Shortfall(_hidden_text(hidden), hidden)
    return Shortfall(
        f"The parts account for {min(explained, 0.99):.0%} of the variation in the totals. What is left is typically "
        f"{math.sqrt(noise):.2g} either way, which is more than rounding."
    )


def _line(matrix: Floats, totals: Floats) -> tuple[Floats, float]:
    """The coefficients of the best line, and the variance around it."""
    coefficients = fitting.least_squares(matrix, totals)
    return coefficients, float(((totals - matrix @ coefficients) ** 2).sum() / (len(totals) - matrix.shape[1]))


def _is_curved(matrix: Floats, totals: Floats, noise: float) -> bool:
    """Whether the parts themselves account for most of the scatter, which is then no sign of an unseen one."""
    parts = matrix[:, :-1]
    bent = np.column_stack([matrix, parts.max(axis=1), parts.min(axis=1), parts.var(axis=1), parts.mean(axis=1) ** 2])
    return len(totals) - bent.shape[1] >= _SPARE_FOR_A_CURVE and _line(bent, totals)[1] < noise / 2


def _hidden_share(parts: Floats, lacking: float, noise: float, unsure: float) -> float:
    """The weight of an unseen part, taken to vary as much as a seen one does.

    The seen weights fall short of the whole by `lacking`. An unseen part that rises with them has lent them some of
    its weight, and the scatter shows how much: hidden² · spread = noise + (hidden - lacking)² · shared.
    """
    count = parts.shape[1]
    spread, shared = float(parts.var(axis=0).mean()), float(parts.mean(axis=1).var())
    if count == 1 or noise <= max(lacking, 0) ** 2 * spread or shared >= spread:
        return lacking
    own = spread - shared
    hidden = (math.sqrt(lacking**2 * shared * spread + own * noise) - lacking * shared) / own
    # It is not taken to follow the seen parts more closely than they follow each other.
    lent = max(0, (count * shared - spread) / (count - 1)) / shared
    return min(hidden, (lacking + unsure) / (1 - lent))


def _hidden_text(share: float) -> str:
    return f"About {about(share)} of this total comes from something that is not in the file."
