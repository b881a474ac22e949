"""Repeats: would the result survive another run, or another judge?"""

import streamlit as st

from ui import frame, text, widgets
from ui.repeats import compare, disagreements, judges, runs, series
from ui.view import View

RUNS, JUDGES, DISAGREEMENTS, COMPARE = "Runs", "Judges", "Widest disagreements", "Compare two"


def draw(view: View) -> None:
    headline = st.empty()
    with st.container(horizontal=True):
        chosen = series.choose(view)
        separate = chosen.separate_judges
        judge = widgets.choose("Judge", separate, "judge") if separate.len() else None
    with headline:
        text.answer(chosen.stability(judge).answer)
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
    if section == JUDGES:
        judges.show(chosen)
    elif section == DISAGREEMENTS:
        disagreements.show(chosen)
    elif section == COMPARE:
        compare.show(chosen)
    else:
        runs.show(chosen, judge)


frame.show("Repeats", draw)
