"""Findings: all that is wrong or worth a look, worst first."""

import streamlit as st

from store.exports import finding_columns
from ui import frame, reviews, text, widgets
from ui.findings import filters, listing
from ui.view import View

ROWS_AT_A_TIME = 50


def draw(view: View) -> None:
    if not view.audit.finding_counts:
        text.answer("No check found anything wrong.")
        frame.link("pages/data.py", "Load more scores")
        return
    top = st.container()
    with st.container(horizontal=True):
        found = filters.filtered(view)
    counts = listing.kind_counts(found)
    with top:
        text.answer(listing.answer(counts, view.audit.findings.height))
    if found.is_empty():
        return
    listing.picture(counts)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text.heading("Worst first", "Click a row to open its drawer.")
        widgets.download("CSV", lambda: finding_columns(found), "findings.csv")
        reviews.download(view)
    above = st.container()
    ticked = listing.table(widgets.page_of(found, ROWS_AT_A_TIME, "page", "Findings"), ticks=view.can_change)
    with above:
        reviews.mark_selection(view, ticked, found)


frame.show("Findings", draw)
