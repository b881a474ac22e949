"""Numbering keys, so that the later steps work on integers."""

from collections.abc import Sequence

import polars as pl


def starts(*columns: str) -> pl.Expr:
    """Whether a row differs from the one above it."""
    differs = (pl.col(name).ne_missing(pl.col(name).shift()) for name in columns)
    return pl.any_horizontal(pl.int_range(pl.len()) == 0, *differs)


def stretches(frame: pl.DataFrame, columns: Sequence[str]) -> tuple[pl.Series, pl.DataFrame]:
    """Each row's number among the unbroken stretches of rows that agree in `columns`, and each stretch's values."""
    first = frame.lazy().select(starts(*columns)).collect().to_series()
    return first.cum_sum() - 1, frame.select(columns).filter(first).rechunk()


def numbered(frame: pl.DataFrame, columns: Sequence[str]) -> tuple[pl.Series, pl.DataFrame]:
    """Each row's number among the distinct values of `columns`, and those values, in order of first appearance."""
    # Files keep a scorecard's rows together, and comparing neighbours is far cheaper than hashing every row.
    stretch, heads = stretches(frame, columns)
    values = heads.unique(maintain_order=True)
    if values.height == heads.height:
        return stretch, values
    number = heads.join(values.with_row_index("_number"), on=columns, nulls_equal=True, maintain_order="left")
    return number["_number"].gather(stretch), values


def coded(text: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Like `numbered`, for one column with few distinct values."""
    names = distinct(text)
    codes = text.to_frame().lazy().select(pl.first().cast(pl.Enum(names)).to_physical().cast(pl.UInt32))
    return codes.collect().to_series(), names


def distinct(column: pl.Series) -> pl.Series:
    """As `Series.unique`, which takes three times as long where values repeat."""
    return column.to_frame().lazy().select(pl.first().unique()).collect().to_series()
