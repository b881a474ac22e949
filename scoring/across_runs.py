"""Checks that compare the runs of a group."""

import polars as pl

from scoring.findings import finding


def findings(scorecards: pl.DataFrame, cells: pl.DataFrame) -> pl.LazyFrame:
    return finding(scorecards.lazy().clear(), "winner_changed", pl.lit(""))
