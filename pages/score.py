"""Score: ask models to judge subjects afresh, through the same core as every recorded run."""

import streamlit as st

from judges import outcome, runner
from judges.plan import make_plan
from ui import frame, links, text
from ui.score import preview, progress, settings, subjects
from ui.view import View

MOST_REPEATS = 100


def draw(view: View) -> None:
    if progress.JOB in st.query_params:
        progress.show(view, st.query_params[progress.JOB])
        return
    judges = settings.judges(view.visitor)
    if judges:
        text.answer("Ask models to judge bids or suppliers afresh. They give each criterion a score; code adds up.")
    else:
        text.answer("No judge is configured yet.")
        settings.how_to_add_a_judge(view.visitor)
    progress.list_unfinished(view)

    chosen = subjects.choose(view)
    if chosen is None:
        return
    about = "What the project needs. Every judge reads it. Left empty, the subjects' own charter column is used."
    charter = st.text_area("Charter (optional)", chosen.charter or "", height=100, help=about)
    names, repeats = [], 1
    if judges:
        left, right = st.columns([3, 1])
        names = left.multiselect("Judges", judges, list(judges)[: chosen.rubric.min_valid])
        repeats = right.number_input("Repeats", 1, MOST_REPEATS, 1, help="Each repeat is a run of real calls.")
    picked = [judges[name] for name in names]
    plan = make_plan(chosen.name, chosen.rubric, chosen.subjects, picked, repeats, charter, chosen.group, chosen.only)

    if picked:
        if plan.warning:
            text.alert(plan.warning, "warning")
        text.answer(f"{outcome.calls(plan)}.")
        start = st.button("Start scoring", type="primary", icon=":material/play_arrow:", disabled=not view.can_change)
        if not view.can_change:
            text.note("You may look, but not start a job.")
        elif start:
            st.session_state[progress.JOB] = number = runner.in_background(view.path, plan)
            st.session_state.pop(subjects.REQUEST, None)
            # The sidebar's choice of an older load would hide the new one.
            st.query_params.pop(links.SCOPE, None)
            st.query_params[progress.JOB] = str(number)
            st.rerun()
    preview.show(plan)


frame.show("Score", draw, needs_data=False)
