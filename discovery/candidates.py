"""Candidates as a subjects table: the form that scoring and audits take."""

import polars as pl

from store.exports import csv_bytes
from store.inert import inert_frame
from store.readers.judgements import EXPORT_MARK


def as_subjects(candidates: pl.DataFrame) -> pl.DataFrame:
    """Every column as text."""
    return candidates.with_columns(
        pl.col("position").cast(pl.String),
        pl.col("similarity").cast(pl.Decimal(7, 6)).cast(pl.String),
        pl.col("citations").list.join(" "),
        pl.col("similar_names").list.join("; "),
    ).select(pl.all().replace("", None))


def subjects_csv(candidates: pl.DataFrame) -> bytes:
    subjects = as_subjects(candidates)
    if not inert_frame(subjects).equals(subjects):
        # The mark tells our reader that the apostrophes are ours, and to take them off.
        subjects = subjects.with_columns(pl.lit("discover").alias(EXPORT_MARK))
    return csv_bytes(subjects)
