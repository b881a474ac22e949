"""Finding the reported total where it is not simply a column of numbers."""

import polars as pl

from scoring import limits
from scoring.errors import InputError
from scoring.names import fold
from scoring.rubric import Rubric
from store.readers.columns import USUAL_NAMES, Columns
from store.readers.grid import listed


def total_from_rows(frame: pl.DataFrame, criterion: str, name: str) -> pl.DataFrame:
    """Where the total is recorded as one more criterion, make it the reported total of its scorecard."""
    names = frame["criterion"].unique(maintain_order=True).to_list()
    is_total = pl.col("criterion").is_in([each for each in names if fold(each) == fold(criterion)])
    totals, parts = frame.filter(is_total), frame.filter(~is_total)
    if totals.is_empty() or parts.is_empty():
        problem = "no column or score" if totals.is_empty() else "no score other than the one"
        raise InputError(
            f"{name} has {problem} called {criterion!r}, which --map names for reported_total. "
            f"Its scores are {listed(names, 30)}."
        )
    key: list[str] = [role for role in ("group", "run", "subject") if role in frame.columns]
    if "judge" in frame.columns and totals.select(pl.col("judge").n_unique().over(key).max()).item() > 1:
        key.append("judge")
    claims = totals.select(*key, reported_total="score").drop_nulls("reported_total").unique(maintain_order=True)
    # A total with no parts still needs a row to stand on.
    joined = parts.join(claims, on=key, how="full", coalesce=True, nulls_equal=True, maintain_order="left_right")
    return joined.with_columns(pl.col("criterion").fill_null(parts["criterion"].min()))


def likely_total(columns: Columns, frame: pl.DataFrame, rubric: Rubric) -> str | None:
    usual = set(map(fold, USUAL_NAMES["reported_total"])) - {fold(criterion.id) for criterion in rubric.criteria}
    in_rows = (name for name in frame["criterion"].head(limits.CRITERIA) if fold(name) in usual)
    return columns.likely("reported_total") or next(in_rows, None)


def with_whole_totals(frame: pl.DataFrame) -> pl.DataFrame:
    """pandas writes whole numbers as `74.0`. Many totals that all end so were rounded to no decimals, not to one."""
    if "reported_total" not in frame.columns or not frame["reported_total"].str.ends_with(".0").all():
        return frame
    if frame["reported_total"].n_unique() < 8:
        return frame
    return frame.with_columns(pl.col("reported_total").str.strip_suffix(".0"))
