"""Fitting coefficients that a few wrong rows cannot pull, and finding how far the rows let each weight move.

A formula's coefficients are its weights times its `total_max`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog, nnls

from scoring.explain.table import Floats, Mask, Table
from scoring.rubric import Missing

_SAMPLE, _DRAWS, _ROUNDS = 1500, 200, 12
#: A fit that comes near fewer of the rows than this is taken to have done so by chance.
MINORITY = 0.3


@dataclass(frozen=True, eq=False)
class Fit:
    coefficients: Floats
    #: The matrix that turns coefficients near these into totals.
    design: Floats
    #: Reported less fitted.
    gaps: Floats
    #: The rows that it was fitted to, and those that it gives to within their tolerance.
    kept: Mask
    near: Mask

    def merit(self, minority: float = MINORITY) -> tuple[int, float]:
        return int(self.near.sum()) if self.near.mean() >= minority else 0, -float(np.median(abs(self.gaps)))


def design(table: Table, coefficients: Floats, missing: Missing) -> Floats:
    """Leaving missing parts out makes a total a ratio. This is its slope in each coefficient."""
    if missing == "zero":
        return table.filled
    weight = (table.present @ coefficients)[:, None]
    inverse = np.divide(1, weight, out=np.zeros_like(weight), where=weight > 0)
    mean = (table.filled @ coefficients)[:, None] * inverse
    return np.asarray(mean + coefficients.sum() * inverse * (table.filled - mean * table.present))


def fit_weights(table: Table, missing: Missing) -> Fit:
    """Coefficients of 0 or more."""
    equal = np.full(table.width, table.rough_total_max / table.width)

    def solve(matrix: Floats, totals: Floats) -> Floats:
        # The floor keeps some weight in every row's divisor.
        return np.asarray(np.maximum(nnls(matrix, totals, maxiter=100 * table.width)[0], equal * 1e-9))

    sample = table.only(_sample(len(table)))
    starts = _starts(design(sample, equal, missing), sample.totals, sample.tolerance, solve)
    fit = _best_of(lambda at: design(sample, at, missing), sample.totals, sample.tolerance, starts, solve)
    if len(sample) == len(table):
        return fit
    trim = 0 if fit.near.mean() >= MINORITY else 3.5
    return _settle(
        lambda at: design(table, at, missing), table.totals, table.tolerance, fit.coefficients, solve, trim, rounds=0
    )


def fit_line(matrix: Floats, totals: Floats, tolerance: Floats, minority: float = MINORITY) -> Fit:
    """Coefficients of any sign, for any columns."""
    some = _sample(len(totals))
    starts = _starts(matrix[some], totals[some], tolerance[some], least_squares)
    fit = _best_of(lambda _: matrix[some], totals[some], tolerance[some], starts, least_squares, minority)
    return _settle(lambda _: matrix, totals, tolerance, fit.coefficients, least_squares, 3.5, rounds=0)


def least_squares(matrix: Floats, totals: Floats) -> Floats:
    return np.asarray(np.linalg.lstsq(matrix, totals)[0], dtype=np.float64)


_Solve = Callable[[Floats, Floats], Floats]
_Design = Callable[[Floats], Floats]


def _sample(count: int) -> NDArray[np.int64]:
    return np.linspace(0, count - 1, min(count, _SAMPLE)).astype(np.int64)


def _starts(matrix: Floats, totals: Floats, tolerance: Floats, solve: _Solve) -> list[tuple[Floats, float]]:
    """A fit to all the rows, and the best of many fits to a handful, some of which hold no wrong row."""
    handfuls = np.random.default_rng(0).integers(len(totals), size=(_DRAWS, matrix.shape[1] + 2))
    fits = (np.linalg.pinv(matrix[handfuls]) @ totals[handfuls][..., None])[..., 0]
    gaps = abs(fits @ matrix.T - totals)
    typical, most = np.median(gaps, axis=1).argmin(), (gaps <= 1.5 * tolerance).sum(axis=1).argmax()
    first, second = (solve(matrix[handfuls[draw]], totals[handfuls[draw]]) for draw in (typical, most))
    return [(solve(matrix, totals), 3.5), (first, 3.5), (second, 0)]


def _best_of(
    design_at: _Design,
    totals: Floats,
    tolerance: Floats,
    starts: list[tuple[Floats, float]],
    solve: _Solve,
    minority: float = MINORITY,
) -> Fit:
    fits = [_settle(design_at, totals, tolerance, start, solve, trim) for start, trim in starts]
    # Without trimming, a fit clings to whichever few rows it began near.
    return max(fits if fits[-1].near.mean() >= minority else fits[:-1], key=lambda fit: fit.merit(minority))


def _settle(
    design_at: _Design,
    totals: Floats,
    tolerance: Floats,
    coefficients: Floats,
    solve: _Solve,
    trim: float,
    rounds: int = _ROUNDS,
) -> Fit:
    """Fit again and again to the rows that are near, or within `trim` times the median gap."""
    for turn in range(rounds + 1):
        matrix = design_at(coefficients)
        gaps = totals - matrix @ coefficients
        kept = abs(gaps) <= np.maximum(1.5 * tolerance, trim * np.median(abs(gaps)))
        if turn == rounds or not kept.any():
            break
        better = solve(matrix[kept], totals[kept])
        if np.allclose(better, coefficients, rtol=1e-8, atol=0):
            break
        coefficients = better
    return Fit(coefficients, matrix, gaps, kept, abs(gaps) <= 1.25 * tolerance)


def centre(fit: Fit, tolerance: Floats) -> Floats:
    """The coefficients whose worst gap on the near rows is least. Least squares can leave a sound row just outside."""
    scaled = fit.design[fit.near] / tolerance[fit.near, None]
    gaps = (fit.gaps / tolerance)[fit.near]
    width = scaled.shape[1]
    limits = np.column_stack([np.vstack([scaled, -scaled]), -np.ones(2 * len(gaps))])
    bounds = [*((-each, None) for each in fit.coefficients), (0, None)]
    step = _least(np.eye(width + 1)[-1], limits, np.concatenate([gaps, -gaps]), bounds, np.zeros(width + 1))
    return fit.coefficients if step is None else np.maximum(fit.coefficients + step[:-1], 0)


def ranges(table: Table, weights: Floats, total_max: float, missing: Missing, slack: Floats) -> Floats:
    """Each weight's least and greatest share that keeps all these rows within `slack`, whatever the `total_max`."""
    matrix = design(table, weights, missing)
    totals, slack = table.totals / total_max, slack / total_max
    # A row that holds only before or after a clamp is no straight line, and says nothing here.
    straight = abs(totals - matrix @ weights) <= slack
    matrix, totals, slack = matrix[straight], totals[straight], slack[straight]
    # Of many rows, the tightest on each side and a spread of the rest. That can only widen a range, and by little.
    lined = np.argsort(totals - matrix @ weights, kind="stable")
    some = np.unique(np.concatenate([lined[: 2 * _SAMPLE], lined[-2 * _SAMPLE :], _sample(len(lined))]))
    matrix, totals, slack = matrix[some], totals[some], slack[some]
    # The unknowns are small steps: in each share, and last in the factor that scales the totals.
    limits = np.vstack([np.column_stack([matrix, -totals - slack]), np.column_stack([-matrix, totals - slack])])
    room = -(limits @ np.append(weights, 1))
    bounds = [*((-share, 1 - share) for share in weights), (-0.9, 9)]
    balanced = np.append(np.ones(table.width), 0)
    found = np.tile([0.0, 1.0], (table.width, 1))
    for place, share in enumerate(weights):
        for side, sign in enumerate((1, -1)):
            step = _least(sign * np.eye(table.width + 1)[place], limits, room, bounds, balanced, close_enough=2e-4)
            if step is not None:
                found[place, side] = share + step[place]
    return np.asarray(found.clip(0, 1))


def _least(
    cost: Floats,
    limits: Floats,
    room: Floats,
    bounds: Sequence[tuple[float, float | None]],
    balanced: Floats,
    close_enough: float = -1,
) -> Floats | None:
    """Solve a linear programme with many limits, by starting with the tightest and adding those that get broken.

    The unknowns that `balanced` marks add up to 0. A step no longer than `close_enough` is not narrowed further.
    """
    batch = 15 * len(cost)
    active = np.argsort(room)[:batch] if len(room) <= batch else np.argpartition(room, batch)[:batch]
    while True:
        solved = linprog(cost, limits[active], room[active], balanced[None], [0], bounds, options={"presolve": False})
        if solved.x is None:
            return None
        excess = limits @ solved.x - room
        excess[active] = 0
        broken = np.flatnonzero(excess > 1e-7)
        if not len(broken) or abs(cost @ solved.x) <= close_enough:
            return np.asarray(solved.x)
        active = np.append(active, broken[np.argsort(-excess[broken])[:batch]])
