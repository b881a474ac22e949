"""Round weights near a fit, and how simple each set is.

Weights are whole numbers in lowest terms: 35%, 25%, 20%, 12.5% and 7.5% are 14, 10, 8, 5 and 3, which make 40.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from scoring.explain.table import Floats

Weights = tuple[int, ...]

#: Steps of 10%, 5%, 2.5% and so on, as the number of steps in the whole.
_PERCENT_GRIDS = (10, 20, 40, 100, 200)
_FINE_GRIDS = (1000, 10_000, 1_000_000)
_MOST_SETS = 300


@lru_cache(4096)
def cost(weights: Weights) -> float:
    """The logarithm of how many sets of weights are as simple as this one. The less, the rounder."""
    count, whole = len(weights), sum(weights)
    if max(weights) == 1:
        return math.log(math.comb(count, whole))
    costs = [_choices(grid, count) for grid in (4, 5, *_PERCENT_GRIDS, *_FINE_GRIDS) if grid % whole == 0]
    # People also write small ratios such as 3 : 2 : 1, though less often than percentages.
    ratios = min(_choices(whole, count) + math.log(whole), count * math.log(max(weights) + 1) + 2)
    return min([*costs, ratios + (max(weights) > 5)])


def _choices(steps: int, count: int) -> float:
    return math.log(math.comb(steps + count - 1, count - 1))


def near(shares: Floats, covariance: Floats, most: int) -> Iterator[Weights]:
    """Up to `most` sets on each grid that lie within the fit's uncertainty, and the nearest on the finest grids."""
    count = len(shares)
    if count == 1:
        yield (1,)
        return
    free = covariance[:-1, :-1]
    factor = np.linalg.cholesky(free + np.eye(count - 1) * (1e-14 + 1e-9 * free.max()))
    grids = {*range(1, max(60, 10 * count) + 1), *_PERCENT_GRIDS, _FINE_GRIDS[0]}
    found = {each for steps in grids for each in _on_grid(shares, factor, steps, most, reach=3 * count + 15)}
    # Where there are more than this, the rows settle nothing, and the simplest are enough to show it.
    yield from sorted(found, key=lambda each: (cost(each), each))[:_MOST_SETS]
    yield from finest(shares)


def finest(shares: Floats) -> Iterator[Weights]:
    for steps in _FINE_GRIDS:
        yield rounded(shares, steps)


def rounded(shares: Floats, steps: int) -> Weights:
    """By largest remainder."""
    exact = shares / shares.sum() * steps
    whole = np.floor(exact)
    whole[np.argsort(whole - exact)[: round(steps - whole.sum())]] += 1
    return _lowest(whole)


def _on_grid(shares: Floats, factor: Floats, steps: int, most: int, reach: float) -> Iterator[Weights]:
    """Choose one weight after another, each near where the earlier choices put it, and keep the likeliest few."""
    chosen, surprises = np.zeros((1, 0)), np.zeros((1, 0))
    for place in range(len(shares) - 1):
        expected = shares[place] + surprises @ factor[place, :place]
        options = np.maximum(np.round(expected * steps), 0)[:, None] + np.arange(-2, 3)
        surprise = (options / steps - expected[:, None]) / factor[place, place]
        distance = (surprises**2).sum(axis=1)[:, None] + surprise**2
        distance[(options < 0) | (chosen.sum(axis=1)[:, None] + options > steps)] = np.inf
        best = np.argsort(distance, axis=None)[: max(most, 8)]
        parent, option = np.unravel_index(best[distance.flat[best] <= reach], distance.shape)
        if not len(parent):
            return
        chosen = np.column_stack([chosen[parent], options[parent, option]])
        surprises = np.column_stack([surprises[parent], surprise[parent, option]])
    for row in chosen[:most]:
        yield _lowest(np.append(row, steps - row.sum()))


def _lowest(whole: Floats) -> Weights:
    numbers = [int(each) for each in whole]
    divisor = math.gcd(*numbers)
    return tuple(number // divisor for number in numbers)
