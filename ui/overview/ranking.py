"""One run's totals as ranked bars, each split into its criteria."""

import polars as pl
import streamlit as st

from scoring.results import Audit
from ui import card_choice, text, widgets
from ui.card_choice import Choices
from ui.charts import overview
from ui.charts.specs import Spec, spec_of
from ui.view import View

_BARS_AT_A_TIME = 30


def show(view: View) -> None:
    runs = _runs(view.stamp, view.audit)
    text.heading("What each total is made of", f"{overview.BARS_KEY} Click a bar to open its drawer.")
    card = runs.matching(runs.asked())
    if card is None:
        text.alert("The run that the link asks for is not here. Its load may have been removed; this is another.")
        card = runs.cards.row(0, named=True)
    card_choice.draw(view, runs, card)
    rivals = card_choice.ranked(view.stamp, card["contest"], runs.cards)
    shown = widgets.page_of(rivals, _BARS_AT_A_TIME, "page", "Places")
    widgets.chart(_bars(view.stamp, tuple(shown["card"]), view.audit), "ranking", cards=shown)


@st.cache_resource(show_spinner=False, max_entries=32)
def _bars(stamp: tuple[object, ...], cards: tuple[int, ...], _audit: Audit) -> Spec:
    return spec_of(overview.ranked_bars(*overview.ranked_parts(_audit.only(pl.col("card").is_in(cards)))))


@st.cache_resource(show_spinner=False, max_entries=4)
def _runs(stamp: tuple[object, ...], _audit: Audit) -> Choices:
    return Choices.of(_most_telling_first(_audit.scorecards), ("load", "group", "run", "judge"))


def _most_telling_first(cards: pl.DataFrame) -> pl.DataFrame:
    """By how many kinds of fault a run's bars would show, then by how many are wrong, and then by their number."""
    clamped = (pl.col("total_bp") != pl.col("unclamped_bp")).fill_null(False)
    scores = cards.group_by("contest").agg(
        faults=pl.col("cause").n_unique() + 3 * clamped.any(), wrong=pl.count("cause"), bars=pl.len()
    )
    most = (-pl.col(name).cast(pl.Int64) for name in ("faults", "wrong", "bars"))
    return cards.join(scores, on="contest").sort(*most, "load", "group", "run", "judge")
