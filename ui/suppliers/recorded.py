"""The audit of searches that were recorded with the stored scores."""

import polars as pl
import streamlit as st

from scoring import retrieval
from scoring.results import KEY, Audit
from scoring.values import NANO, points
from ui import frame, row_list, text, widgets
from ui.charts.similarity import totals_by_position
from ui.text import badge, tag
from ui.view import View

_MOST_MARKS = 1_000
_ROWS_AT_A_TIME = 20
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


def show(view: View) -> str:
    """Draws the audit, and gives its answer."""
    summary = _summary(view.stamp, view.audit) if view.loads else None
    if summary is None:
        text.note("Load scores that have a position, source or similarity column, or show another load.")
        frame.link("pages/data.py", "Load a file of scores")
        return "No search is recorded here."
    sentence, counts, placed, faulty = summary
    if placed.height:
        about = "A total that follows position comes from the list, not the judge. Click a mark to open its drawer."
        text.heading("Reported totals by list position", about)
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
        text.heading("Results to look at", "Click a row to open its drawer.")
        _list(widgets.page_of(faulty, _ROWS_AT_A_TIME, "page", "Results"))
        widgets.download("CSV", lambda: _exported(faulty), "search faults.csv")
    return sentence


def _list(faulty: pl.DataFrame) -> None:
    rows = [
        [
            row_list.scorecard(row),
            tag("div", *(badge(fault, "warning") for fault in row["faults"].split("; "))),
            row["source"] or "–",
            tag("div.cf-number", "–" if row["position"] is None else str(row["position"])),
            tag("div.cf-number", "–" if row["similarity"] is None else f"{row['similarity'] / NANO:.3f}"),
            *(tag("div.cf-number", points(row[total])) for total in ("reported_bp", "total_bp")),
        ]
        for row in faulty.iter_rows(named=True)
    ]
    figures = (tag("div.cf-number", name) for name in ("Position", "Similarity", "Reported", "Computed"))
    row_list.draw(["Supplier", "What is wrong", "Source", *figures], rows, faulty, ticks=False)


def _exported(faulty: pl.DataFrame) -> pl.DataFrame:
    return faulty.select(
        pl.col("subject").alias("Supplier"),
        pl.col("faults").alias("What is wrong"),
        pl.col("source", "position").name.map(str.capitalize),
        (pl.col("similarity") / NANO).alias("Similarity"),
        (pl.col("reported_bp") / 100).alias("Reported total"),
        (pl.col("total_bp") / 100).alias("Computed total"),
        pl.col("group", "run").name.map(str.capitalize),
    )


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
            *("source", "position", "similarity", "reported_bp", "total_bp"),
            faults=pl.concat_str(faults, separator="; ", ignore_nulls=True),
        )
    )
    shuffled = placed.sample(fraction=1, shuffle=True, seed=0)
    return _answer(retrieval.overall(listed)), retrieval.by_source(listed), shuffled, faulty
