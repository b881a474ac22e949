"""Why two equal totals can have different ranks."""

import polars as pl

from ui import text


def explain(cards: pl.DataFrame) -> None:
    """For scorecards in rank order. It says nothing unless a tie among them was broken."""
    total, rank = pl.col("total_bp"), pl.col("rank")
    broken = pl.col("eligible") & (total == total.shift()) & (rank != rank.shift())
    if cards.select(broken.any()).item():
        text.note("Equal totals are ranked by the lower price, and then by the earlier submission.")
