"""Explain: recover the formula behind reported totals, or show that there is none."""

import streamlit as st

from ui import frame, text
from ui.explain import asking, showing
from ui.view import View


def draw(view: View) -> None:
    headline, steps = st.empty(), st.container()
    with headline:
        text.answer("Give the parts and the totals, and find the formula that joins them.")
    answered = asking.ask(view)
    if answered is None:
        return
    explanation = answered.explanation
    with headline:
        text.answer(explanation.sentence, showing.VERDICTS[explanation.verdict])
    with steps:
        showing.next_steps(view, answered)
    if not answered.is_whole and explanation.stated:
        text.note(f"These totals have several rubrics, and this is about {explanation.stated.name}.")
    if explanation.formula:
        showing.pictures(answered)
    showing.evidence(explanation)
    if explanation.formula:
        showing.tables(answered)


frame.show("Explain", draw, needs_data=False)
