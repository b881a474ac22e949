"""The audit of searches that were recorded with the stored scores."""

import polars as pl
import streamlit as st

from scoring import retrieval
from scoring.results import KEY, Audit
from scoring.values import NANO
from ui import text, widgets
from ui.view import View

_COUNTS = {
    "results": ("Results", "Scorecards that have a position, a source or a similarity."),
    "real_similarity": ("Real similarity", "A cosine was recorded, and is not 0 or the list positions over again."),
    "below_threshold": ("Below threshold", "Listed with a similarity under the rubric's min_similarity."),
    "follows_position": ("Total follows position", "The total is the score for its place in the list, or a blend."),
    "duplicate": ("Duplicates", "One supplier at two positions in a run."),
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
    counts, totals, faulty = _audited(view.stamp, view.audit) if view.loads else (pl.DataFrame(), {}, pl.DataFrame())
    if counts.is_empty():
        text.answer("No search is recorded here.")
        text.note("Load scores that have a position, source or similarity column, or show another load.")
        st.page_link("pages/data.py", label="Load a file of scores", icon=":material/upload:")
        return
    text.answer(answer(totals))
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


def answer(totals: dict[str, int | None]) -> str:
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
def _audited(stamp: tuple[object, ...], _audit: Audit) -> tuple[pl.DataFrame, dict[str, int | None], pl.DataFrame]:
    listed = retrieval.results(_audit)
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
    return retrieval.by_source(listed), retrieval.overall(listed), faulty
