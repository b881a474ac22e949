"""Suppliers: search from a charter, or see whether a recorded search really searched."""

import streamlit as st

from ui import frame, recorded_search, supplier_results, supplier_search, text
from ui.view import View

FIND, RECORDED = "Find suppliers", "Recorded searches"


def find(view: View) -> None:
    headline = st.empty()
    with headline:
        text.answer("Give a project's charter, and find the suppliers whose work is nearest to it in meaning.")
    found = supplier_search.ask(view.can_change)
    if found is None:
        return
    for note in found.notes:
        text.alert(note, "warning")
    threshold, top = supplier_results.cut_offs(found)
    with headline:
        text.answer(found.summary(threshold, top))
    supplier_results.spread(found, threshold)
    candidates = found.candidates(threshold, top)
    if candidates.height:
        chosen = supplier_results.choose(candidates)
        supplier_results.send_to_score(chosen, found.charter)
        supplier_results.citations(candidates)
    supplier_results.left_out(found, threshold, top)


def draw(view: View) -> None:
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
        recorded_search.show(view)
    else:
        find(view)


frame.show("Suppliers", draw, needs_data=False)
