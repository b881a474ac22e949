"""The form that starts a supplier search.

A search rests on uploads and may be paid for, so a link cannot run it again. The server keeps the latest results, and
the URL names one.
"""

import secrets
from collections import deque
from dataclasses import replace
from typing import TYPE_CHECKING

import streamlit as st

from discovery.embedders import EMBEDDERS, Embedder, default_embedder
from store.inputs import SourceFile
from store.samples import FOLDER
from ui import text, uploads

if TYPE_CHECKING:
    from discovery.search import Search

_SAMPLES = FOLDER / "discovery"
_PARAM = "search"
_LAST = "supplier search"
_MOST_KEPT = 32
_COLUMNS = "A table with the columns supplier and description."


def ask(can_search: bool) -> "Search | None":
    last = _last()
    with (
        st.expander("Charter and sources" if last is None else "Change the charter or the sources", last is None),
        st.form("search", border=False),
    ):
        example = (_SAMPLES / "charter.txt").read_text(encoding="utf-8")
        charter = st.text_area(
            "Charter",
            last.charter if last else example,
            height=150,
            key="charter",
            persist_state="session",
            help="What the project needs to buy. Contract terms that any supplier could meet blur the search.",
        )
        left, right = st.columns(2)
        with left:
            history = uploads.one("Your supplier history", "history", _COLUMNS)
        with right:
            network = uploads.one("Reference network", "network", _COLUMNS)
        name = left.selectbox(
            "Embedding model",
            list(EMBEDDERS),
            index=list(EMBEDDERS).index(default_embedder().name),
            format_func=lambda name: _describe(EMBEDDERS[name]),
            key="embedder",
            persist_state="session",
        )
        web = right.checkbox("Also search the web. This sends the charter to Amazon Nova, which is paid for.")
        with right:
            text.note("With no file and no web search, the synthetic sample suppliers are searched.")
        asked = st.form_submit_button("Search", type="primary", icon=":material/search:", disabled=not can_search)
    if not can_search:
        text.note("Your account may look but not search, since a search stores embeddings and may be paid for.")
    elif asked:
        # If this search fails, the last one's results must not pass for its own.
        st.session_state.pop(_LAST, None)
        st.query_params.pop(_PARAM, None)
        given = {source: file for source, file in (("history", history), ("network", network)) if file}
        st.session_state[_LAST] = made = secrets.token_hex(8), _search(charter, given, EMBEDDERS[name], web)
        _kept().append(made)
        st.rerun()  # To fold the form away.
    return last


@st.cache_resource(show_spinner=False)
def _kept() -> "deque[tuple[str, Search]]":
    return deque(maxlen=_MOST_KEPT)


def _last() -> "Search | None":
    """The search that the URL names, or else this visitor's latest."""
    own: tuple[str, Search] | None = st.session_state.get(_LAST)
    name = st.query_params.get(_PARAM, own[0] if own else None)
    if name is None:
        return None
    found = dict([*_kept().copy(), *filter(None, [own])]).get(name)
    if found is None:
        text.alert("The search that the link names is no longer kept. Search again.")
    else:
        st.session_state[_LAST], st.query_params[_PARAM] = (name, found), name
    return found


def _describe(embedder: Embedder) -> str:
    return f"{embedder.label}, on Amazon Bedrock (paid)" if embedder.paid else f"{embedder.label}, on this computer"


def _search(charter: str, given: dict[str, SourceFile], embedder: Embedder, web: bool) -> "Search":
    from discovery.search import search
    from discovery.suppliers import read_suppliers

    sample = not given and not web
    if sample:
        given = {source: SourceFile(f"{source}.csv", _SAMPLES / f"{source}.csv") for source in ("history", "network")}
    step = st.empty()
    with st.spinner("Searching", show_time=True):
        try:
            files = [read_suppliers(file, source) for source, file in given.items()]
            found = search(charter, files, embedder, web, progress=step.text)
        finally:
            step.empty()
    if sample:
        return replace(
            found,
            notes=(
                "These suppliers are synthetic samples. Upload a history or a network to search your own.",
                *found.notes,
            ),
        )
    return found
