"""Colours that mean the same on every page, and read on a light or a dark background."""

from collections.abc import Sequence

import altair as alt

_CRITERIA = [
    *("#3f7cb8", "#eda141", "#55a868", "#a877b8", "#45b5b5", "#d9c24a", "#a3785f", "#ee93a8", "#7f8ce0", "#9cc46b"),
    *("#8fbfe3", "#c9722b", "#2f7d5b", "#d3a6dd", "#2b8494", "#a39223", "#d1ab91", "#b85576", "#5a5fb8", "#6b8f35"),
]

GOOD, BAD, CAUTION, NEUTRAL = "#2e9466", "#d1453b", "#d9901a", "#8a94a0"

#: What code worked out, and what the audited system claimed.
COMPUTED, REPORTED = "#2a7fa5", "#8a63c9"

#: For marks that a chart's theme does not colour.
INK = "#75818e"

#: For words within a chart: the page's own text colour.
TEXT = "currentColor"

CAUSE_COLOURS = {
    "hidden_rows": "#d9901a",
    "missing_as_zero": "#45b5b5",
    "missing_renormalised": "#7f8ce0",
    "invalid_counted": "#d96aa7",
    "clamp_not_applied": "#a3785f",
    "other_combine": "#b5a424",
    "unweighted": "#c9722b",
    "truncated": "#8fbfe3",
    "positional": "#8a63c9",
    "positional_blend": "#3f7cb8",
    "unexplained": BAD,
}


def criterion_colour(order: int) -> str:
    """By a criterion's place in its rubric."""
    return _CRITERIA[order % len(_CRITERIA)]


def criterion_colours(count: int) -> list[str]:
    return [criterion_colour(order) for order in range(count)]


def criterion_scale(titles: Sequence[str]) -> alt.Scale:
    """For all of a rubric's criteria, in its order."""
    return alt.Scale(domain=list(titles), range=criterion_colours(len(titles)))
