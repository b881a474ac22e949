"""Rubrics for files that are read without one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from scoring.names import fold
from scoring.records import DEFAULT_NAMES
from scoring.rubric import Rubric, parse_rubric
from store.readers.grid import Grid, listed

_TOTAL_NAMES = ("total", "overall", "reported_total")


def unit_rubric(name: str, criteria: Sequence[Mapping[str, Any]], source: str) -> Rubric:
    """Scores and totals from 0 to 1. All implied rubrics share these settings, so that they can share a load."""
    return parse_rubric({"name": name, "scale": [0, 1], "total_max": 1, "criteria": criteria}, source)


def usual_top(highest: float) -> int:
    """The first of the usual scales that holds this score."""
    return next((top for top in (1, 5, 10, 100, 1000) if highest <= top), 10_000)


def with_equal_weights(grid: Grid, total: str | None) -> Grid:
    """A log that states no weights. Its own total is set aside, since equal weights are no test of it."""
    names = grid.frame["criterion"].drop_nulls().unique(maintain_order=True).to_list()
    totals = [name for name in names if fold(name) in ([fold(total)] if total else _TOTAL_NAMES)]
    totals = totals if len(totals) < len(names) else []
    grid = grid.without(pl.col("criterion").is_in(totals))
    number = pl.col("score").str.strip_chars().cast(pl.Float64, strict=False)
    top = usual_top(grid.frame.select(number.filter(number.is_finite()).max()).item() or 0)
    criteria = [{"id": name, "weight": 1, "scale": [0, top]} for name in names if name not in totals]
    group = grid.frame["group"][0] or DEFAULT_NAMES["group"]
    note = (
        f"{grid.name} states no weights, so its criteria have equal weights on a scale of 0 to {top}, and its totals "
        "are unchecked. To check them, give --rubric and --map reported_total=NAME."
    )
    aside = f" {listed(totals)} was taken for a total, and left out." if totals else ""
    rubric = unit_rubric(f"{group}, equal weights", criteria, grid.name)
    frame = grid.frame.with_columns(group=pl.lit(group))
    return replace(grid, frame=frame, rubrics={group: rubric}, notes=(*grid.notes, note + aside))
