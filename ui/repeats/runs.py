"""Each subject from run to run."""

from collections.abc import Mapping

import polars as pl
import streamlit as st

from scoring.findings import ACROSS_RUNS, KIND_TITLES
from scoring.stability import Stability
from store.exports import finding_columns
from ui import frame, row_list, text, widgets
from ui.charts.repeats import rank_lines, totals_by_run
from ui.charts.specs import Spec, spec_of
from ui.repeats.series import Series
from ui.text import Markup, tag

_MOST_SUBJECTS = 20
_MOST_MARKS = 600
_FINDINGS_AT_A_TIME = 12


def show(series: Series) -> str:
    judge = None
    if series.separate_judges.len():
        with st.container(width=360):
            judge = widgets.choose("Judge", series.separate_judges, "judge")
    stability = series.stability(judge)
    if stability.runs.height == 1:
        text.note(
            "Load further runs of this group under the same rubric, or score it again, to see what moves. "
            "“Compare two” takes runs under different rubrics."
        )
        frame.link("pages/score.py", "Score subjects with repeats")
        return stability.answer
    wanted = st.query_params.get("subject")
    drawn, totals, ranks = series.kept(("charts", judge, wanted), lambda: _charts(stability, wanted))
    left, right = st.columns(2, gap="large")
    with left:
        text.heading("Totals by run", "Computed. Click a mark to open its drawer.")
        widgets.chart(totals, "totals", cards=stability.cards)
    with right:
        text.heading("Ranks by run", "A heavier, coloured line changes rank.")
        widgets.chart(ranks, "ranks", cards=stability.cards)
    if stability.runs.height > _MOST_MARKS // 2:
        text.note(f"The charts have the first {_MOST_MARKS // 2} runs.")
    if drawn < stability.subjects.height:
        text.note(f"The charts have the best {drawn} eligible subjects, of {stability.subjects.height:,} in all.")

    text.heading("Every total", "An ineligible subject has 0. A dash is one that the run left out or could not total.")
    table, cards = series.kept(("table", judge), lambda: _table(stability))
    widgets.table(table, "totals-by-run", cards=cards)

    found = series.kept(("found", judge), lambda: stability.audit.findings.filter(pl.col("kind").is_in(ACROSS_RUNS)))
    if found.height:
        text.heading("What changes")
        findings_list(found, "changes")
    return stability.answer


def findings_list(found: pl.DataFrame, name: str, labels: Mapping[str, Markup] | None = None) -> None:
    """Findings a page at a time, with their CSV. `labels` marks each by its `change`."""
    some = widgets.page_of(found, _FINDINGS_AT_A_TIME, name, "Findings")
    rows = [
        [
            tag("div", tag("b", KIND_TITLES[row["kind"]]), labels[row["change"]] if labels else None),
            row_list.scorecard(row),
            row["message"],
        ]
        for row in some.iter_rows(named=True)
    ]
    row_list.draw(["Finding", "Scorecard", "What the check found"], rows, some, ticks=False)
    changes = [found["change"]] if labels else []
    widgets.download("CSV", lambda: finding_columns(found).with_columns(changes), f"{name}.csv")


def _charts(stability: Stability, wanted: str | None) -> tuple[int, Spec, Spec]:
    runs = stability.runs["title"].to_list()
    cards = stability.cards.filter("eligible")
    subjects = stability.subjects.join(cards, on="subject", how="semi", maintain_order="left")
    room = max(min(_MOST_SUBJECTS, _MOST_MARKS // len(runs)), 2)
    names = subjects.filter((pl.int_range(pl.len()) < room) | pl.col("subject").eq_missing(wanted))["subject"].to_list()
    runs = runs[: _MOST_MARKS // 2]
    cards = cards.filter(pl.col("subject").is_in(names), pl.col("turn") < len(runs))
    return len(names), spec_of(totals_by_run(cards, names, runs)), spec_of(rank_lines(cards, names, runs))


def _table(stability: Stability) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A column for each run, and for each row the scorecard of its lowest total."""
    title, subjects = pl.col("title"), stability.subjects
    titles = stability.runs.select(title.str.head(1).str.to_uppercase() + title.str.slice(1)).to_series()
    totals = stability.cards.select(
        "subject", title=titles.gather(stability.cards["turn"]), total=pl.col("total_bp") / 100
    )
    by_run = totals.pivot("title", on_columns=titles, index="subject", values="total")
    table = subjects.join(by_run, on="subject", maintain_order="left").select(
        pl.col("subject").alias("Subject"),
        *(pl.nth(subjects.width + turn) for turn in range(titles.len())),
        (pl.col("range_bp") / 100).alias("Range"),
        pl.col("best_rank").alias("Best rank"),
        pl.col("worst_rank").alias("Worst rank"),
    )
    return table, stability.cards[stability.cards["card"].search_sorted(subjects["card"])]
