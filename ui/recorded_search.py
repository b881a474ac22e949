"""The audit of searches that were recorded with the stored scores."""

import polars as pl
import streamlit as st

from scoring import retrieval
from scoring.results import KEY, Audit
from scoring.values import NANO
from ui import text, widgets
from ui.charts.similarity import totals_by_position
from ui.view import View

_MOST_MARKS = 1_000
_COUNTS = {
    "results": ("Results", "Scorecards that have a position, a source or a similarity."),
    "real_similarity": ("Real similarity", "A cosine was recorded, and is not 0 or the list positions over again."),
    "below_threshold": ("Below threshold", "Listed with a similarity under the rubric's min_similarity."),
    "follows_position": ("Total follows position", "The total is the score for its place in the list, or a blend."),
    "duplicate": ("Duplicates", "One supplier at two positions in a run, or under two spellings."),
    "tier_contradicts": ("Tier contradicts total", "The reported tier is not the one that the rows give."),
}
_FAULTS = {
    "No real similarity": ~pl.col("real_similarity"),
    "Below threshold": pl.col("below_threshold"),
    "Total follows position": pl.col("follows_position"),
    "Duplicate": pl.col("duplicate"),
    "Tier contradicts total": pl.col("tier_contradicts"),
}


def show(view: View) -> None:
    summary = _summary(view.stamp, view.audit) if view.loads else None
    if summary is None:
        text.answer("No search is recorded here.")
        text.note("Load scores that have a position, source or similarity column, or show another load.")
        st.page_link("pages/data.py", label="Load a file of scores", icon=":material/upload:")
        return
    sentence, counts, placed, faulty = summary
    text.answer(sentence)
    if placed.height:
        widgets.chart(totals_by_position(placed.head(_MOST_MARKS)), "positions", cards=placed)
    if placed.height > _MOST_MARKS:
        text.note(f"The chart has a random {_MOST_MARKS:,} of the {placed.height:,} reported totals.")
    names = {load.id: load.name for load in view.loads}
    for (load,), rows in counts.partition_by("load", as_dict=True).items():
        text.heading(names[load])
        widgets.table(
            rows.select(pl.col("source").alias("Source"), *(pl.col(n).alias(_COUNTS[n][0]) for n in _COUNTS)),
            f"search by source, load {load}",
            column_config={title: st.column_config.NumberColumn(help=means) for title, means in _COUNTS.values()},
            placeholder="cannot be checked",
        )
    if faulty.height:
        text.heading("Results to look at")
        text.note("Click one to open its drawer.")
        totals_format = st.column_config.NumberColumn(format="%.2f")
        formats = {"Reported total": totals_format, "Computed total": totals_format}
        widgets.table(faulty.drop("load", *KEY), "search faults", cards=faulty, column_config=formats, placeholder="–")


def _answer(totals: dict[str, int | None]) -> str:
    faults = [
        f"{count:,} {one if count == 1 else many}"
        for name, one, many in (
            ("follows_position", "total follows list position", "totals follow list position"),
            ("duplicate", "is listed twice", "are listed twice"),
            ("tier_contradicts", "tier contradicts its total", "tiers contradict their totals"),
            ("below_threshold", "is below the threshold", "are below the threshold"),
        )
        if (count := totals[name])
    ]
    real = f"{totals['real_similarity']:,} of {totals['results']:,} results have a real similarity"
    return "; ".join([real, *faults]) + "."


@st.cache_resource(show_spinner=False, max_entries=4)
def _summary(stamp: tuple[object, ...], _audit: Audit) -> tuple[str, pl.DataFrame, pl.DataFrame, pl.DataFrame] | None:
    """The answer, the counts by source, the totals that have a position, and the results with a fault."""
    listed = retrieval.results(_audit)
    if listed.is_empty():
        return None
    placed = listed.drop_nulls(["follows_position", "reported_bp"]).select(
        "card", "load", *KEY, "source", "position", "reported_bp", "total_bp", "follows_position"
    )
    faults = [pl.when(found).then(pl.lit(name)) for name, found in _FAULTS.items()]
    faulty = (
        listed.filter(pl.any_horizontal(_FAULTS.values()))
        .sort(-pl.sum_horizontal(_FAULTS.values()).cast(pl.Int64), "load", "group", "run", "position", *KEY[2:])
        .select(
            "load",
            *KEY,
            pl.col("subject").alias("Supplier"),
            pl.concat_str(faults, separator="; ", ignore_nulls=True).alias("What is wrong"),
            pl.col("source").alias("Source"),
            pl.col("position").alias("Position"),
            (pl.col("similarity") / NANO).alias("Similarity"),
            (pl.col("reported_bp") / 100).alias("Reported total"),
            (pl.col("total_bp") / 100).alias("Computed total"),
            pl.col("group").alias("Group"),
            pl.col("run").alias("Run"),
        )
    )
    shuffled = placed.sample(fraction=1, shuffle=True, seed=0)
    return _answer(retrieval.overall(listed)), retrieval.by_source(listed), shuffled, faulty
