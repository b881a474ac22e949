"""Drawer: one scorecard as it was shown, beside what it should have been."""

import polars as pl
import streamlit as st

from scoring.drawer import Drawer
from scoring.results import KEY, Audit
from store import exports
from ui import card_choice, frame, links, reviews, text, widgets
from ui.card_choice import Choices
from ui.charts.waterfall import waterfall
from ui.drawer import award, panels, rows
from ui.view import View

ROWS_AT_A_TIME = 25


@st.cache_resource(show_spinner=False, max_entries=4)
def worst_first(stamp: tuple[object, ...], _audit: Audit) -> Choices:
    gap = (pl.col("status") == "mismatch") * pl.col("gap_bp").abs().fill_null(1).clip(1)
    gravest = _audit.findings.select("card", place=pl.int_range(pl.len())).unique("card", keep="first")
    cards = _audit.scorecards.join(gravest, on="card", how="left")
    return Choices.of(cards.sort(-gap, "place", "rank", *KEY, "load", nulls_last=True), links.CARD)


def draw(view: View) -> None:
    choices = worst_first(view.stamp, view.audit)
    card = choices.matching(choices.asked())
    if card is None:
        say_gone(view, choices.asked())
        return
    drawer = Drawer(view.audit.only(card=card["card"]))
    text.answer(drawer.answer, about=card["subject"])
    card_choice.draw(view, choices, card)

    shown = widgets.page_of(drawer.rows, ROWS_AT_A_TIME, "rows", "Criteria")
    judgements = rows.judgements_of(drawer, shown)
    panels.side_by_side(drawer, shown, judgements)
    if len(drawer.steps) > 1:
        text.heading("From the rows to the total", "Every step is computed, except the total that was reported.")
        widgets.chart(waterfall(drawer.steps), "waterfall")
    text.heading("Every point of weight", rows.how_combined(drawer))
    rows.every_row(drawer, shown, judgements)

    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        widgets.download("Rows CSV", lambda: exports.contributions(drawer.audit), "contributions.csv")
        widgets.download("Judgements CSV", lambda: exports.judgements(drawer.audit), "judgements.csv")
        widgets.download("Findings CSV", lambda: exports.findings(drawer.audit), "findings.csv")
        if drawer.rubric.source_fields:
            frame.link("pages/score.py", "Score this again", links.to_card(card))

    if drawer.audit.findings.height:
        text.heading("Findings")
        reviewed = reviews.of(view)
        found = widgets.page_of(reviewed.findings.filter(card=card["card"]), ROWS_AT_A_TIME, "found", "Findings")
        rows.findings(found, reviews.histories(reviewed, found))
        reviews.mark_one(view, found, {each.id: each.title for each in drawer.rubric.criteria})
    award.panel(view, drawer.card)


def say_gone(view: View, asked: dict[str, str]) -> None:
    subject = asked.get("subject", "")
    if view.audit.absent.filter(subject=subject, group=asked.get("group", "")).height:
        text.answer(f"{subject} is in the subjects file and eligible, but no run scored it, so it has no scorecard.")
    else:
        place = "the load that is showing" if view.chosen else "the store"
        text.answer(f"That scorecard is not in {place}. Its load may have been removed.")
        text.note("The link asks for " + ", ".join(f"{name} “{value}”" for name, value in asked.items()) + ".")
    frame.link("pages/drawer.py", "Open the worst scorecard instead")


frame.show("Drawer", draw)
