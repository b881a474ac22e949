"""Findings: all that is wrong or worth a look, worst first."""

import streamlit as st

from store.exports import finding_columns
from ui import findings_parts, frame, reviews, text, widgets
from ui.view import View

ROWS_AT_A_TIME = 50


def draw(view: View) -> None:
    if not view.audit.finding_counts:
        text.answer("No check found anything wrong.")
        frame.link("pages/data.py", "Load more scores")
        return
    top = st.container()
    with st.container(horizontal=True):
        found = findings_parts.filtered(view)
    counts = findings_parts.kind_counts(found)
    with top:
        text.answer(findings_parts.answer(counts, view.audit.findings.height))
    if found.is_empty():
        return
    findings_parts.picture(counts)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text.heading("Worst first", "Click a row to open its drawer.")
        widgets.download("CSV", lambda: finding_columns(found), "findings.csv")
        reviews.download(view)
    above = st.container()
    ticked = findings_parts.table(widgets.page_of(found, ROWS_AT_A_TIME, "page", "Findings"), ticks=view.can_change)
    with above:
        reviews.mark_selection(view, ticked, found)


frame.show("Findings", draw)
