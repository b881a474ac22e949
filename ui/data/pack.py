"""Packs: making one to download, and verifying one, or the store."""

import io

import streamlit as st

from scoring.errors import InputError
from scoring.summary import counted
from store import database
from store.packs import gathering, writing
from store.packs.manifest import Format, Scope
from store.packs.verdict import Verdict
from store.packs.verify_pack import verify_pack
from store.packs.verify_store import verify_store
from ui import text, uploads, widgets
from ui.view import View

_MOST_GROUPS = 500
_FORMATS: dict[str, Format] = {"CSV": "csv", "Parquet": "parquet"}


def panel(view: View) -> None:
    left, right = st.columns(2, gap="large")
    for column, part in ((left, _make), (right, _verify)):
        with column:
            try:
                part(view)
            except InputError as error:
                text.alert(str(error), "error")


def _make(view: View) -> None:
    text.heading("Export a pack", "The tables, rubrics, source files and a printable report, for anyone to check.")
    if not view.loads:
        text.note("Load a file first.")
        return
    names = view.load_names
    start = view.loads.index(view.chosen) if view.chosen else None
    number = st.selectbox("Load", names, start, names.__getitem__, placeholder="All loads")
    load = int(number) if number else None
    with database.reading(view.path) as db:
        groups = gathering.groups(db, load, _MOST_GROUPS + 1)
    many = len(groups) > _MOST_GROUPS
    group = st.selectbox(
        "Group",
        groups[:_MOST_GROUPS],
        None,
        placeholder="All groups",
        accept_new_options=many,
        help=f"The list has the first {_MOST_GROUPS}. Type any other's name." if many else None,
    )
    format = _FORMATS[st.radio("Tables", _FORMATS, horizontal=True)]
    # The pack is offered only until the page next runs, so it is never older than what the page shows.
    if not st.button("Make pack", icon=":material/folder_zip:"):
        return
    buffer = io.BytesIO()
    with st.spinner("Making the pack"), database.reading(view.path) as db:
        pack = gathering.of_store(db, Scope(load=load, group=group))
        digest = writing.write_zip(pack, buffer, format).digest
    name = f"crossfoot-pack-{digest[:12]}.zip"
    widgets.offer("Download pack", buffer, name, "application/zip", type="primary")
    text.note(
        f"It has {counted(pack.audit.scorecards.height, 'scorecard')}. "
        "Keep this digest apart from it: only that can show that the pack was not rebuilt."
    )
    st.code(digest, language=None, wrap_lines=True)


def _verify(view: View) -> None:
    text.heading("Verify", "Checks every hash and computes every figure again. No model is called.")
    upload = uploads.one("A pack, as a zip", "pack to verify")
    expect = st.text_input("Its digest, if you were given one").strip() or None
    with st.container(horizontal=True):
        of_pack = st.button("Verify the pack", icon=":material/verified:", disabled=upload is None)
        of_store = st.button("Verify the store", icon=":material/database:", disabled=not view.loads)
    if of_pack and upload and isinstance(upload.content, bytes):
        with st.spinner("Verifying"):
            _show("The pack", verify_pack(io.BytesIO(upload.content), upload.name, expect))
    elif of_store:
        with st.spinner("Verifying"):
            _show("The store", verify_store(view.path))


def _show(subject: str, verdict: Verdict) -> None:
    text.alert(verdict.headline(subject), "success" if verdict.holds else "error")
    for difference in verdict.differences:
        st.text(difference)
    for note in verdict.notes:
        text.note(note)
    if verdict.holds and verdict.digest:
        st.code(verdict.digest, language=None, wrap_lines=True)
