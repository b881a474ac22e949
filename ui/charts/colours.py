"""Colours that mean the same on every page, and read on a light or a dark background."""

from collections.abc import Sequence
from itertools import cycle, islice

import altair as alt

_CRITERIA = [
    "#4c78a8",
    "#f2a03d",
    "#54a24b",
    "#b279a2",
    "#4cb5b0",
    "#e0c23c",
    "#9d755d",
    "#ff9da6",
    "#7f8ce0",
    "#8fbf6b",
]

GOOD, BAD, CAUTION, NEUTRAL = "#2e9466", "#d1453b", "#d9901a", "#8a94a0"


def criterion_colours(count: int) -> list[str]:
    """By a criterion's place in its rubric."""
    return list(islice(cycle(_CRITERIA), count))


def criterion_scale(titles: Sequence[str]) -> alt.Scale:
    """For all of a rubric's criteria, in its order."""
    return alt.Scale(domain=list(titles), range=criterion_colours(len(titles)))
