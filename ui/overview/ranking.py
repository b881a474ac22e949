"""One run's totals as ranked bars, each split into its criteria."""

import polars as pl
import streamlit as st

from scoring.results import Audit
from ui import card_choice, text, ties, widgets
from ui.card_choice import Choices
from ui.charts import overview
from ui.charts.specs import Spec, spec_of
from ui.view import View

_BARS_AT_A_TIME = 30


def show(view: View) -> None:
    runs = _runs(view.stamp, view.audit)
    text.heading("What each total is made of", f"{overview.BARS_KEY} Click a bar to open its drawer.")
    card = card_choice.run(view, runs)
    rivals = card_choice.ranked(view.stamp, card["contest"], runs.cards)
    shown = widgets.page_of(rivals, _BARS_AT_A_TIME, "page", "Places")
    bars, chart = _bars(view.stamp, tuple(shown["card"]), view.audit)
    widgets.chart(chart, "ranking", cards=shown)
    ties.explain(bars)


@st.cache_resource(show_spinner=False, max_entries=32)
def _bars(stamp: tuple[object, ...], cards: tuple[int, ...], _audit: Audit) -> tuple[pl.DataFrame, Spec]:
    bars, parts = overview.ranked_parts(_audit.only(pl.col("card").is_in(cards)))
    return bars, spec_of(overview.ranked_bars(bars, parts))


@st.cache_resource(show_spinner=False, max_entries=4)
def _runs(stamp: tuple[object, ...], _audit: Audit) -> Choices:
    return Choices.of(_most_telling_first(_audit.scorecards), card_choice.RUN)


def _most_telling_first(cards: pl.DataFrame) -> pl.DataFrame:
    """By how many kinds of fault a run's bars would show, then by how many are wrong, and then by their number."""
    clamped = (pl.col("total_bp") != pl.col("unclamped_bp")).fill_null(False)
    scores = cards.group_by("contest").agg(
        faults=pl.col("cause").n_unique() + 3 * clamped.any(), wrong=pl.count("cause"), bars=pl.len()
    )
    most = (-pl.col(name).cast(pl.Int64) for name in ("faults", "wrong", "bars"))
    return cards.join(scores, on="contest").sort(*most, "load", "group", "run", "judge")
