"""Weights, criteria and rows as a sentence names them."""

from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

from scoring.records import DEFAULT_NAMES
from scoring.rubric import shortest
from scoring.stability import and_listed
from scoring.summary import place_text

if TYPE_CHECKING:
    from scoring.explain.table import Floats, Table

_MOST_NAMES = 10


def percent(share: float) -> str:
    """0.125 as `12.5%`."""
    return f"{round(100 * share, 2) + 0:g}%"


def about(share: float) -> str:
    """An estimate, to the nearest 5% unless it is near 0 or 1."""
    return f"{round(share * 20) * 5 if 0.1 < share < 0.9 else round(share * 100)}%"


def total_text(total: float) -> str:
    return f"{total:.9g}"


def scale_text(scale: tuple[Decimal, Decimal]) -> str:
    return " to ".join(map(shortest, scale))


def joined(names: Sequence[str]) -> str:
    return and_listed(names, _MOST_NAMES)


def named(table: "Table", places: Sequence[int]) -> str:
    return joined([table.rubric.criteria[place].title for place in places])


def shares_text(table: "Table", shares: "Floats") -> str:
    if len(shares) > 1 and shares.min() == shares.max():
        return f"{len(shares)} equal weights"
    criteria = table.rubric.criteria
    return joined([f"{each.title} {percent(share)}" for each, share in zip(criteria, shares, strict=True)])


def subject_at(table: "Table", row: int) -> str:
    card = table.cards.select("subject", *DEFAULT_NAMES).row(int(table.rows[row]), named=True)
    return place_text(card)
