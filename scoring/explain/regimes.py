"""A formula that differs between runs, groups, judges or sources, and where it changes."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.explain import doubts
from scoring.explain.readings import Reading
from scoring.explain.search import Formula, search
from scoring.explain.table import Mask, Table
from scoring.explain.wording import joined, shares_text
from scoring.names import natural
from scoring.rubric import shortest

_DIMENSIONS = (("run",), ("group",), ("judge",), ("source",), ("group", "run"))
_MOST_TRIES = 8
#: A level follows a formula that reconciles this much of it. Small levels cannot be held to 95%.
_FOLLOWS = 0.75


@dataclass(frozen=True)
class Regime:
    #: Such as `run`, and the runs that follow this formula.
    by: str
    names: list[str]
    formula: Formula
    #: Whether its rows pin the weights down.
    settled: bool

    @property
    def where(self) -> str:
        return f"{self.by}{'s' if self.names[1:] and ' ' not in self.by else ''} {joined(self.names)}"


def regimes(best: Formula) -> list[Regime]:
    """Two or more formulas that each hold in their own runs (or groups, and so on), or none."""
    found = (_split(best, columns) for columns in _DIMENSIONS)
    return max(found, key=lambda each: sum(regime.formula.count for regime in each))


def _split(best: Formula, columns: tuple[str, ...]) -> list[Regime]:
    table = best.table
    keys = table.cards.select(columns)[table.rows].fill_null("none")
    if any(column.n_unique() == 1 for column in keys):
        return []
    labels = keys.select(pl.concat_str(columns, separator=", ")).to_series()
    names = sorted(labels.unique(), key=natural)
    level = labels.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int64)
    sizes = np.bincount(level)

    formulas, held = [best], [best.holds]
    untried = np.bincount(level, best.holds) < _FOLLOWS * sizes
    failures = 0
    while untried.any() and len(formulas) + 3 * failures < _MOST_TRIES:
        pooled = _first_few(untried, sizes, 4 * table.width + 8)
        untried &= ~pooled
        formula = _own_formula(table.only(pooled[level]))
        if formula is None:
            failures += 1
            continue
        formulas.append(formula)
        held.append(table.reconciled(formula.rubric))
        untried &= np.bincount(level, held[-1]) < _FOLLOWS * sizes

    counts = np.array([np.bincount(level, holds) for holds in held])
    owner = np.where(counts.max(axis=0) >= _FOLLOWS * sizes, counts.argmax(axis=0), -1)
    owners = [each for each in dict.fromkeys(owner.tolist()) if each >= 0]
    if len(owners) < 2:
        return []
    found = []
    for each in owners:
        theirs = owner == each
        own = search([Reading(table.only(theirs[level]))])
        settled = not (doubts.before_fitting(own.best.table) or doubts.after_fitting(own))
        chosen = [name for name, is_theirs in zip(names, theirs, strict=True) if is_theirs]
        found.append(Regime(" and ".join(columns), chosen, own.best, settled))
    # Small levels can each be fitted by chance, and then together they do little better than one formula.
    gained = sum(regime.formula.count for regime in found) - best.count
    return found if gained > table.width and sum(regime.settled for regime in found) else []


def _first_few(untried: Mask, sizes: NDArray[np.int64], rows: int) -> Mask:
    """The first level that is left, with as many after it as it takes to have so many rows."""
    before = np.cumsum(sizes * untried) - sizes
    first = int(untried.argmax())
    return np.asarray(untried & (before < (1 if 2 * sizes[first] >= rows else rows)))


def _own_formula(table: Table) -> Formula | None:
    if doubts.before_fitting(table):
        return None
    formula = search([Reading(table)]).best
    return (
        formula
        if formula.count >= max(len(table) / 2, table.width + 3) and not doubts.could_be_chance(formula)
        else None
    )


def sentences(found: list[Regime]) -> list[str]:
    by = found[0].by
    in_turn = [name for regime in found for name in regime.names]
    opening = f"The formula differs by {by}."
    places = [regime.where for regime in found]
    if by == "run" and in_turn == sorted(in_turn, key=natural):
        places = [f"runs {each.names[0]} to {each.names[-1]}" if each.names[2:] else each.where for each in found]
        opening = f"The formula changes at {joined([f'run {regime.names[0]}' for regime in found[1:]])}."
    return [opening, *(_sentence(each, where, found[0].formula) for each, where in zip(found, places, strict=True))]


def _sentence(regime: Regime, where: str, first: Formula) -> str:
    formula = regime.formula
    words = shares_text(formula.table, formula.shares)
    if formula.total_max != first.total_max:
        words += f", out of {shortest(formula.total_max)} instead of {shortest(first.total_max)}"
    if formula.missing != first.missing and not formula.table.complete.all():
        words += f", with a missing part {'counted as 0' if formula.missing == 'zero' else 'left out'}"
    rough = "" if regime.settled else " These rows are too few to rule out other weights."
    return f"In {where}, {regime.formula.count:,} of {len(formula.table):,} totals follow {words}.{rough}"
