"""What a supplier search found: the spread of similarities, the candidates, and those that were left out."""

from typing import TYPE_CHECKING

import polars as pl
import streamlit as st

from discovery.candidates import as_subjects, subjects_csv
from discovery.embedders import TOP
from scoring.summary import counted
from ui import links, text, widgets
from ui.charts.similarity import histogram
from ui.score import subjects

if TYPE_CHECKING:
    from discovery.search import Search

# The table wraps its text only in tall rows.
_ROW_HEIGHT = 72
_COLUMNS = {
    "Position": st.column_config.NumberColumn(width=70, help="Retrieval: the place in this list, from 0."),
    "Similarity": st.column_config.NumberColumn(
        format="%.3f", width=80, help="Retrieval: the cosine between the charter and the nearest description."
    ),
    "Similar names": st.column_config.TextColumn(width=150, help="These may be the same firm. They were not merged."),
    "Description": st.column_config.TextColumn(width=350),
}


def cut_offs(found: "Search") -> tuple[float, int]:
    """The threshold, and how many candidates to list."""
    embedder = found.embedder
    wide, narrow = st.columns([3, 1], gap="large")
    threshold = wide.slider(
        "Similarity threshold",
        -1.0,
        1.0,
        embedder.threshold,
        0.01,
        key=f"{embedder.name}_threshold",
        bind="query-params",
        persist_state="session",
        help=f"It applies to every source. The default for {embedder.label} is {embedder.threshold}.",
    )
    top = narrow.number_input(
        "Most candidates", 1, 1000, TOP, 5, key="top", bind="query-params", persist_state="session"
    )
    return round(threshold, 2), top


def spread(found: "Search", threshold: float) -> None:
    text.heading("How near the suppliers are", "Each bar counts the suppliers of that similarity to the charter.")
    widgets.chart(histogram(found.nearest["similarity"], threshold), "spread")
    if found.nearest.height < found.searched:
        text.note(f"The chart has the nearest {found.nearest.height:,} of {found.searched:,} suppliers.")


def choose(candidates: pl.DataFrame) -> pl.DataFrame:
    """The rows that are ticked, which to begin with are all of them."""
    text.heading(
        "Candidates", "Position and similarity are retrieval. They order this list, and never enter a score or a tier."
    )
    ticked = st.dataframe(
        _readable(candidates),
        hide_index=True,
        column_config=_COLUMNS,
        row_height=_ROW_HEIGHT,
        height=580 if candidates.height > 7 else "content",
        on_select="rerun",
        selection_mode="multi-row",
        selection_default={"selection": {"rows": list(range(candidates.height))}},
        # Ticks are row numbers, so they must not outlive the list that they were made on.
        key=f"candidates {hash(tuple(candidates['subject']))}",
    )
    return candidates[sorted(ticked.selection.rows)]


def send_to_score(chosen: pl.DataFrame, charter: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = charter.splitlines()[0][:60].strip()
        group = st.text_input("Project name", title, width=380, help="The scores are kept under this name.").strip()
        label = f"Score {counted(chosen.height, 'candidate')}"
        sent = st.button(label, key="send", type="primary", icon=":material/gavel:", disabled=chosen.is_empty())
        widgets.offer(
            "Subjects CSV", lambda: subjects_csv(chosen), "subjects.csv", "text/csv", disabled=chosen.is_empty()
        )
    if sent:
        st.session_state[subjects.REQUEST] = {
            "rubric": "supplier-match",
            "group": group or title,
            "subjects": as_subjects(chosen).drop("citations", "similar_names"),
            "charter": charter,
        }
        st.switch_page("pages/score.py", query_params=links.scope())


def citations(candidates: pl.DataFrame) -> None:
    cited = candidates.select(Supplier="subject", Page="citations").explode("Page").drop_nulls()
    if cited.height:
        text.heading(
            "Web citations",
            "A description from the web is in Nova's words. These are the pages that it cited for them.",
        )
        widgets.table(cited, "citations", column_config={"Page": st.column_config.LinkColumn()})


def left_out(found: "Search", threshold: float, top: int) -> None:
    above = found.above(threshold)
    for name, label, rows in (
        ("beyond the list", f"Above the threshold, but beyond the first {top}", above.slice(top)),
        ("cut", "Cut by the threshold", found.nearest.slice(above.height)),
    ):
        if rows.height:
            with st.expander(f"{label}: {rows.height:,}"):
                widgets.table(_readable(rows), name, column_config=_COLUMNS, row_height=_ROW_HEIGHT)


def _readable(rows: pl.DataFrame) -> pl.DataFrame:
    shown = rows.select(
        Position="position",
        Similarity="similarity",
        Supplier="subject",
        Sources=pl.col("source").str.replace_all("|", ", ", literal=True),
        **{"Similar names": pl.col("similar_names").list.join("; ")},
        Description="description",
    )
    return shown if rows["similar_names"].list.len().sum() else shown.drop("Similar names")
