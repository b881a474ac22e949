"""From readings of the scores to the one formula that reconciles the most rows, and is the simplest that does."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

from scoring.explain import fitting, round_weights
from scoring.explain.fitting import Fit
from scoring.explain.readings import Reading
from scoring.explain.round_weights import Weights
from scoring.explain.table import Floats, Mask, Table
from scoring.rubric import FULL_BP, Missing, Rubric

USUAL_TOTALS = (1, 10, 100, 1000, FULL_BP)

# What each departure from a plain weighted mean adds to `round_weights.cost`.
_MISSING_AS_ZERO, _PLAIN_SUM, _PARTS_ROUNDED, _BEST_ON_TOP, _ANY_FACTOR = 0.1, 1.2, 2, 3, 5
_FINALISTS = 4


@dataclass(frozen=True, eq=False)
class Formula:
    table: Table
    weights: Weights
    missing: Missing
    parts_rounded: bool
    total_max: Decimal
    cost: float
    #: How many rows it reconciles, as worked out in floats.
    estimate: int

    @cached_property
    def shares(self) -> Floats:
        return np.asarray(np.divide(self.weights, sum(self.weights)))

    @cached_property
    def rubric(self) -> Rubric:
        whole = sum(self.weights)
        key, unit = ("weight", 1) if FULL_BP % whole else ("weight_bp", FULL_BP // whole)
        criteria = [
            each.model_dump(exclude_defaults=True, exclude={"weight", "weight_bp"}) | {key: weight * unit}
            for each, weight in zip(self.table.rubric.criteria, self.weights, strict=True)
        ]
        return self.table.rubric.changed(
            criteria=criteria,
            missing=self.missing,
            parts_rounded=self.parts_rounded,
            total_max=self.total_max,
            rounding="displayed",
        )

    @cached_property
    def holds(self) -> Mask:
        """The rows that reconcile, by the core."""
        return self.table.reconciled(self.rubric)

    @property
    def count(self) -> int:
        return int(self.holds.sum())

    @cached_property
    def ranges(self) -> Floats:
        """Each weight's least and greatest share that reconciles the same rows."""
        table, total_max = self.table.only(self.holds), float(self.total_max)
        slack = (
            table.half_unit
            + total_max * (2 + _parts_slack(table, self.shares, self.missing, self.parts_rounded)) / FULL_BP
        )
        return fitting.ranges(table, self.shares, total_max, self.missing, slack)


@dataclass(frozen=True)
class Search:
    best: Formula
    #: All that were tried, the best by its estimate first.
    formulas: list[Formula]


def search(readings: Iterable[Reading], stated: Weights | None = None) -> Search:
    fits = [
        (reading, missing, fitting.fit_weights(reading.table, missing))
        for reading in readings
        for missing in _policies(reading.table)
    ]
    fits = [(reading, missing, fit) for reading, missing, fit in fits if _believable(reading, fit)]
    closest = max(fits, key=lambda each: each[2].merit())
    formulas = []
    for each in fits:
        if each is closest or each[2].merit()[0] >= max(0.9 * closest[2].merit()[0], 1):
            formulas += _formulas(*each, stated)
    formulas.sort(key=lambda formula: (-formula.estimate, formula.cost, formula.weights))
    finalists = []
    for formula in formulas[:_FINALISTS]:
        finalists.append(formula)
        if formula.count >= formula.estimate:
            break
    return Search(max(finalists, key=lambda formula: (formula.count, -formula.cost)), formulas)


def _policies(table: Table) -> tuple[Missing, ...]:
    return (table.rubric.missing,) if table.complete.all() else ("renormalise", "zero")


def _believable(reading: Reading, fit: Fit) -> bool:
    return not reading.stretched_from or bool((reading.table.filled[fit.near] > reading.stretched_from).any())


def _formulas(reading: Reading, missing: Missing, fit: Fit, stated: Weights | None) -> list[Formula]:
    table, total_max = reading.table, float(fit.coefficients.sum())
    shares = fit.coefficients / total_max

    def tried(sets: Iterable[Weights]) -> list[Formula]:
        return [
            formula
            for weights in dict.fromkeys(sets)
            for formula in _settings(reading, weights, missing, total_max, weights == stated)
        ]

    given = [stated] if stated else []
    if fit.near.mean() < fitting.MINORITY:
        # Nothing fits, so there is no sense in fine weights, or in tuning the rest to a few chance rows.
        factor = _shortest_between(total_max * 0.998, total_max * 1.002)
        rough = Formula(table, round_weights.rounded(shares, 100), missing, False, factor, _ANY_FACTOR, 0)
        return [rough, *(each for each in tried(given) if each.estimate >= fitting.MINORITY * len(table))]
    most = int(np.clip(20_000 // len(table), 1, 48))
    formulas = tried([*given, *round_weights.near(shares, _covariance(table, fit), most)])
    best = max(formula.estimate for formula in formulas)
    if best < fit.near.sum() and table.enough(int(fit.near.sum())):
        formulas += tried(round_weights.finest(fitting.centre(fit, table.tolerance) + 1e-12))
    return formulas


def _covariance(table: Table, fit: Fit) -> Floats:
    """Of the shares. Past some hundreds of rows it stops shrinking, since rounding is not quite random noise."""
    matrix, total_max = fit.design[fit.kept], fit.coefficients.sum()
    printing = np.mean((table.half_unit + total_max / FULL_BP) ** 2) / 3
    noise = max(np.mean(fit.gaps[fit.kept] ** 2), printing) * max(1, len(matrix) / 500)
    # The second term says only that a share lies between 0 and 1, for a column that the rows leave open.
    coefficients = np.linalg.pinv(matrix.T @ matrix / noise + np.eye(table.width) / total_max**2, hermitian=True)
    to_shares = (np.eye(table.width) - fit.coefficients[:, None] / total_max) / total_max
    return np.asarray(to_shares @ coefficients @ to_shares.T)


def _parts_slack(table: Table, shares: Floats, missing: Missing, parts_rounded: bool) -> Floats | float:
    """In basis points, as `scoring.reconcile.parts_slack` has it."""
    judged = table.part_slack > 0
    if not parts_rounded or not shares[judged].any():
        return 0
    if missing == "zero" or np.ptp(table.part_slack[judged]) == 0:
        return FULL_BP * float(np.average(table.part_slack, weights=shares * judged))
    return FULL_BP * np.nan_to_num(table.mean(table.present * table.part_slack, shares * judged, missing))


def _settings(reading: Reading, weights: Weights, missing: Missing, about: float, stated: bool) -> Iterator[Formula]:
    """These weights with exact and with rounded parts, each under the `total_max` that suits it best."""
    table, shares = reading.table, np.array(weights) / sum(weights)
    total_bp = np.floor(table.mean(table.filled, shares, missing) * FULL_BP + 1e-7)
    cost = reading.cost + (-1 if stated else round_weights.cost(weights))
    cost += _MISSING_AS_ZERO * (missing != table.rubric.missing)
    as_printed = 0
    for parts_rounded in (False, True) if table.part_slack.any() else (False,):
        slack = 1 + _parts_slack(table, shares, missing, parts_rounded) + 1e-7
        # Each row reconciles for every total_max between two bounds.
        least = (table.totals - table.half_unit) * FULL_BP / (total_bp + slack)
        greatest = (table.totals + table.half_unit) * FULL_BP / np.maximum(total_bp - slack, 1e-9)
        possible = least <= greatest
        count, extra, total_max = _total_max(
            table, weights, np.sort(least[possible]), np.sort(greatest[possible]), about
        )
        if parts_rounded:
            # Where finer weights spare many rows the allowance, that is no luck, and the parts were exact.
            extra += _PARTS_ROUNDED + min(max(count - as_printed - 8, 0), 14)
        as_printed = count
        yield Formula(table, weights, missing, parts_rounded, total_max, cost + extra, count)


def _total_max(
    table: Table, weights: Weights, least: Floats, greatest: Floats, about: float
) -> tuple[int, float, Decimal]:
    """The most rows that any `total_max` reconciles, and the cost and value of the simplest that does."""

    def counts(values: Floats) -> Floats:
        return np.searchsorted(least, values, "right") - np.searchsorted(greatest, values, "left") + 0.0

    top = table.rubric.scale[1]
    plain = {top * sum(weights): _PLAIN_SUM, Decimal(str(table.tops.sum())): _PLAIN_SUM}
    plain |= dict.fromkeys([top, *map(Decimal, USUAL_TOTALS)], 0)
    options = [
        (extra, value) for value, extra in plain.items() if abs(float(value) / about - 1) < 0.1 and value <= 10**9
    ]
    start = least[counts(least).argmax()] if len(least) else about
    end = greatest[np.searchsorted(greatest, start)] if len(least) else about
    extra = _BEST_ON_TOP if table.totals[-1] in USUAL_TOTALS else _ANY_FACTOR
    options.append((extra, _shortest_between(max(start, about / 2), min(end, about * 2))))
    reconciled = counts(np.array([float(value) for _, value in options]))
    best = min(range(len(options)), key=lambda place: (-reconciled[place], options[place]))
    return int(reconciled[best]), *options[best]


def _shortest_between(low: float, high: float) -> Decimal:
    middle = min(max((low + high) / 2, 1e-9), 1e9)
    places = next((places for places in range(9) if low <= round(middle, places) <= high), 9)
    return Decimal(f"{middle:.{places}f}")
