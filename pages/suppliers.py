"""Suppliers: search from a charter, or see whether a recorded search really searched."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ui import frame, text
from ui.suppliers import asking, recorded, results
from ui.view import View

FIND, RECORDED = "Find suppliers", "Recorded searches"


def find(view: View, headline: DeltaGenerator) -> None:
    with headline:
        text.answer("Give a project's charter, and find the suppliers whose work is nearest to it in meaning.")
    found = asking.ask(view.can_change)
    if found is None:
        return
    for note in found.notes:
        text.alert(note, "warning")
    threshold, top = results.cut_offs(found)
    with headline:
        text.answer(found.summary(threshold, top))
    results.spread(found, threshold)
    candidates = found.candidates(threshold, top)
    if candidates.height:
        chosen = results.choose(candidates)
        results.send_to_score(chosen, found.charter)
        results.citations(candidates)
    results.left_out(found, threshold, top)


def draw(view: View) -> None:
    headline = st.empty()
    task = st.segmented_control(
        "Task",
        [FIND, RECORDED],
        default=FIND,
        required=True,
        key="task",
        bind="query-params",
        label_visibility="collapsed",
    )
    if task == RECORDED:
        answer = recorded.show(view)
        with headline:
            text.answer(answer)
    else:
        find(view, headline)


frame.show("Suppliers", draw, needs_data=False)
