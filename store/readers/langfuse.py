"""Langfuse's export of scores: a row for each score, on a trace, a session or a dataset run."""

from dataclasses import replace

import polars as pl

from store.readers.columns import JOINER, Columns
from store.readers.grid import Grid, name_key
from store.readers.options import ReadOptions

_MARKS = ("traceId", "name", "dataType", "value")
HEADERS = (
    *_MARKS,
    "stringValue",
    "comment",
    "sessionId",
    "datasetRunId",
    "observationId",
    "authorUserName",
    "authorUserId",
)


def is_export(grid: Grid) -> bool:
    return set(map(name_key, _MARKS)) <= set(map(name_key, grid.headers))


def in_long_form(grid: Grid, options: ReadOptions) -> Grid:
    """--map may still choose the columns for group, run, subject and judge."""
    own = Columns(grid, {})

    def first(*names: str) -> pl.Expr:
        found = (cells for name in names if (cells := own.cells(name)) is not None)
        return pl.coalesce(*(pl.when(cells != "null").then(cells) for cells in found), pl.lit(None, pl.String))

    kind = first("dataType").str.to_uppercase()
    scores = grid.without(kind.is_in(["TEXT", "CORRECTION"]))
    cells = {
        "subject": first("traceId", "sessionId", "datasetRunId"),
        "judge": first("authorUserName", "authorUserId", "source"),
        "criterion": first("name"),
        # The number beside a category is only its place in a list.
        "score": pl.when(kind == "CATEGORICAL").then(first("stringValue")).otherwise(first("value")),
        "reason": first("comment"),
    }
    steps = first("observationId")
    if own.find("observationId") and not scores.frame.is_empty():
        named = scores.frame.select(steps=steps, **cells)
        if named.select(pl.col("steps").n_unique().over("subject", "judge", "criterion").max()).item() > 1:
            # One name scored on several steps of a trace makes each step a subject.
            cells["subject"] = pl.concat_str(cells["subject"], steps, separator=JOINER, ignore_nulls=True)
    mapped = {name_key(name) for column in options.mapping.values() for name in (column, *column.split("+"))}
    others = [name for name in scores.frame.columns if name_key(name) in mapped and name not in cells]
    frame = scores.frame.select(*others, **cells)
    texts = grid.frame.height - frame.height
    note = f"{grid.name}: left out {texts:,} of its rows, which hold text and no score."
    return replace(
        scores,
        frame=frame,
        headers={name: name for name in frame.columns},
        typed=True,
        form="Langfuse scores",
        tool="Langfuse",
        notes=(*grid.notes, *([note] if texts else [])),
    )
