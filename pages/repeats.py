"""Repeats: would the result survive another run, or another judge?"""

import streamlit as st

from ui import frame, text
from ui.repeats import compare, disagreements, judges, runs, series
from ui.view import View

#: Each draws its part of the page, and gives its answer.
SECTIONS = {
    "Runs": runs.show,
    "Judges": judges.show,
    "Widest disagreements": disagreements.show,
    "Compare two": compare.show,
}


def draw(view: View) -> None:
    headline = st.container()
    with st.container(horizontal=True):
        chosen = series.choose(view)
    series.say_of_all(view)

    section = st.segmented_control(
        "Show",
        list(SECTIONS),
        default="Runs",
        required=True,
        key=series.SECTION,
        bind="query-params",
        label_visibility="collapsed",
    )
    answer = SECTIONS[section](chosen)
    with headline:
        text.answer(answer)


frame.show("Repeats", draw)
