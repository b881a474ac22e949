"""Repeats: would the result survive another run, or another judge?"""

import streamlit as st

from ui import frame, text, widgets
from ui.repeats import compare, disagreements, judges, runs, series
from ui.view import View

RUNS, JUDGES, DISAGREEMENTS, COMPARE = "Runs", "Judges", "Widest disagreements", "Compare two"


def draw(view: View) -> None:
    headline = st.container()
    with st.container(horizontal=True):
        chosen = series.choose(view)
        separate = chosen.separate_judges
        judge = widgets.choose("Judge", separate, "judge") if separate.len() else None
    series.say_of_all(view)

    section = st.segmented_control(
        "Show",
        [RUNS, JUDGES, DISAGREEMENTS, COMPARE],
        default=RUNS,
        required=True,
        key=series.SECTION,
        bind="query-params",
        label_visibility="collapsed",
    )
    parts = {JUDGES: judges.show, DISAGREEMENTS: disagreements.show, COMPARE: compare.show}
    answer = parts[section](chosen) if section in parts else runs.show(chosen, judge)
    with headline:
        text.answer(answer, about="" if section == COMPARE else chosen.group)


frame.show("Repeats", draw)
