"""A job as it runs, stops or finishes. All of it is read from the store, so a reload loses nothing."""

import polars as pl
import streamlit as st

from judges import outcome, recipes, runner
from scoring.flags import flags_text
from scoring.summary import counted
from store import database, jobs
from store.jobs import Job
from ui import access, frame, links, text, widgets
from ui.view import View

#: The query parameter that names a job.
JOB = "job"


def show(view: View, number: str) -> None:
    job = _find(view, int(number)) if number.isdecimal() and len(number) < 18 else None
    if job is None:
        text.answer("That job is not in the store. It was discarded, or its load was removed.")
    elif job.load_id is not None:
        _finished(view, job, job.load_id)
    elif jobs.is_running(view.path, job):
        _live(view, job.id)
    elif _find(view, job.id) != job:
        # It ended between the two looks.
        st.rerun()
    else:
        _stopped(view, job)
    frame.link("pages/score.py", "Score something else")


def list_unfinished(view: View) -> None:
    with database.reading(view.path) as db:
        unfinished = jobs.unfinished(db)
    for job in unfinished:
        state = "Running" if jobs.is_running(view.path, job) else "Unfinished"
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            text.note(f"{state}: {job.name}, with {_so_far(job)}.")
            frame.link("pages/score.py", "Open this job", {JOB: str(job.id)})


def _find(view: View, number: int) -> Job | None:
    with database.reading(view.path) as db:
        return jobs.find(db, number)


def _so_far(job: Job) -> str:
    return f"{job.answered:,} of {counted(job.calls, 'call')} answered"


@st.fragment(run_every=0.5)
def _live(view: View, number: int) -> None:
    can_change = access.admit().can_change
    job = _find(view, number)
    if job is None or not jobs.is_running(view.path, job):
        st.rerun()
    text.answer(f"Scoring {job.name}: {_so_far(job)}.")
    st.progress(job.answered / job.calls)
    if job.cancel_asked:
        text.note("Cancelling. The calls that are under way are paid for, so their replies are awaited and kept.")
    else:
        if job.trouble:
            text.alert(f"{job.trouble} Trying again, for about a minute.", "warning")
        text.note("You can leave or reload this page. There are no totals until every call is answered.")
        if st.button("Cancel", icon=":material/stop:", disabled=not can_change) and can_change:
            jobs.cancel(view.path, number)


def _stopped(view: View, job: Job) -> None:
    text.answer(f"Scoring {job.name} stopped with {_so_far(job)}, so it has no totals yet.")
    st.progress(job.answered / job.calls)
    text.alert(job.trouble or "The program that ran it ended first.", "warning")
    with st.container(horizontal=True):
        left = counted(job.calls - job.answered, "call")
        finish = st.button(f"Finish it: {left}", type="primary", disabled=not view.can_change)
        discard = st.button("Discard it and its replies", disabled=not view.can_change)
    if finish and view.can_change:
        with database.reading(view.path) as db:
            recipe = jobs.recipe(db, job.id)
        runner.in_background(view.path, recipes.plan_of(job, recipe))
        st.rerun()
    if discard and view.can_change:
        jobs.discard(view.path, job)
        del st.query_params[JOB]
        st.rerun()


def _finished(view: View, job: Job, load: int) -> None:
    if all(each.id != load for each in view.loads):
        # It finished after the frame listed the loads.
        st.rerun()
    result = view.whole.only(load=load)
    cards = result.scorecards.sort("group", pl.col("run").str.len_chars(), "run", "rank", "subject", nulls_last=True)
    # Without the sidebar's choice of load, so that recorded runs are shown beside the new ones.
    beside = {"group": cards["group"][0], "load": str(load)}
    if "subject" in st.query_params:
        beside["subject"] = st.query_params["subject"]
    if "subject" in beside and st.session_state.pop(JOB, None) == job.id:
        st.switch_page("pages/repeats.py", query_params=beside)
    text.answer(f"{job.name} was scored in {counted(job.calls, 'call')}. {outcome.answers(result)}")
    for reason in outcome.invalid_reasons(result):
        text.alert(reason, "warning")
    with st.container(horizontal=True):
        if st.button("Compare the runs in Repeats", type="primary", icon=":material/repeat:"):
            st.switch_page("pages/repeats.py", query_params=beside)
        if st.button("Open the first drawer", icon=":material/receipt_long:"):
            links.open_drawer(cards.row(0, named=True))
    shown = cards.select(
        pl.col("group", "run", "subject", "rank").name.map(str.capitalize),
        (pl.col("total_bp") / 100).alias("Computed total"),
        flags_text(pl.col("flags")).alias("Flags"),
    )
    total = st.column_config.ProgressColumn(format="%.2f", min_value=0, max_value=100)
    widgets.table(shown, "fresh-totals", cards=cards, column_config={"Computed total": total})
