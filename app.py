"""Overview: which totals hold, and why the rest do not."""

from functools import partial

import streamlit as st

from store.exports import TABLES
from ui import frame, text, widgets
from ui.overview import ranking, totals
from ui.view import View


def draw(view: View) -> None:
    known = totals.digest(view.stamp, view.audit)
    text.answer(known.answer)
    totals.counts(view.audit)
    if all(each.is_sample for each in view.loads):
        with st.container(horizontal=True, vertical_alignment="center"):
            text.note("These are the samples that come with Crossfoot. Their firms and bids are synthetic.")
            frame.link("pages/data.py", "Load your own scores")

    if known.causes:
        left, right = st.columns([5, 3], gap="large")
        with left:
            totals.scatter(known)
        with right:
            totals.causes(view, known)
    elif known.scatter:
        totals.scatter(known)

    ranking.show(view)

    text.heading("Export", "These tables rebuild every total in a spreadsheet.")
    with st.container(horizontal=True, gap="medium"):
        for name, table in TABLES.items():
            widgets.download(f"{name.title()} CSV", partial(table, view.audit), f"{name}.csv")


frame.show("Overview", draw)
