"""The Data page: bring files in, see what is stored, and take a load out again."""

import polars as pl
import streamlit as st

from scoring.errors import InputError
from scoring.summary import answer, counted
from store import loads
from store.inputs import Inputs
from ui import frame, links, rubric_choice, text, uploads
from ui.data import advice, checking, choices, pack, remembered, stored
from ui.view import View

KINDS = "CSV, TSV, xlsx, JSON Lines or Parquet, plain or in gzip, or the output of promptfoo, Inspect or Langfuse."


def draw(view: View) -> None:
    judgements = counted(sum(each.judgements for each in view.loads), "judgement")
    text.answer(
        f"The store holds {judgements} in {counted(len(view.loads), 'load')}."
        if view.loads
        else "Nothing is loaded yet."
    )
    if view.can_change:
        try:
            bring_in(view)
        except InputError as error:
            text.alert(advice.for_page(str(error)), "error")
    else:
        text.note("You may look at what is stored, but not load or remove anything.")
    if view.loads:
        stored.show(view)
    pack.panel(view)


def bring_in(view: View) -> None:
    # An uploader is emptied by giving it a new key.
    turn = st.session_state.setdefault("data turn", 0)
    left, right = st.columns(2, gap="large")
    with left:
        files = uploads.several("Recorded scores", f"scores {turn}")
    with right:
        subjects = uploads.one("Subjects, if the rubric needs prices or texts", f"subjects {turn}")
    if not files:
        remembered.forget()
        text.note(f"Drop one or several files: {KINDS} Nothing is stored until you press Load.")
        return just_loaded(view)
    key, subjects_key = (str(hash(uploads.identity(f"{name} {turn}"))) for name in ("scores", "subjects"))
    if chosen := choices.ask(files, subjects, rubric_choice.stored(view), key, f"{subjects_key} subjects"):
        inputs = checking.check(files, subjects, chosen, key + subjects_key)
        if st.button("Load", type="primary", icon=":material/upload:"):
            load(view, inputs)
        checking.command(files, subjects, chosen)
    return None


def load(view: View, inputs: Inputs) -> None:
    with st.spinner("Storing"):
        loaded = loads.load(view.path, inputs)
    said = [f"Loaded {inputs.name}." if loaded.is_new else f"This was already stored, as {loaded.load.name}."]
    said += [f"The run name {old} was taken, so this one is {new}." for old, new in loaded.renamed.items()]
    widest = loaded.audit.scorecards.sort(pl.col("gap_bp").abs(), descending=True, nulls_last=True)
    card = widest.select(links.CARD).row(0, named=True)
    st.session_state["data loaded"] = " ".join([*said, answer(loaded.audit)]), card
    st.session_state["data turn"] += 1
    st.rerun()


def just_loaded(view: View) -> None:
    sentence, card = st.session_state.get("data loaded", (None, {}))
    if any(each.id == card.get("load") for each in view.loads):
        text.alert(sentence, "success")
        scope = {links.SCOPE: str(card["load"])}
        with st.container(horizontal=True):
            frame.link("app.py", "See its chart", scope)
            frame.link("pages/drawer.py", "Open a drawer", links.to_card(card) | scope)


frame.show("Data", draw, needs_data=False)
