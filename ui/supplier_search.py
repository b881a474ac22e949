"""The form that starts a supplier search. The last search is kept for the visit."""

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
_LAST = "supplier search"
_COLUMNS = "A table with the columns supplier and description."


def ask(can_search: bool) -> "Search | None":
    last: Search | None = st.session_state.get(_LAST)
    with (
        st.expander("Charter and sources" if last is None else "Change the charter or the sources", last is None),
        st.form("search", border=False),
    ):
        example = (_SAMPLES / "charter.txt").read_text(encoding="utf-8")
        charter = st.text_area(
            "Charter",
            example,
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
        right.caption("With no file and no web search, the synthetic sample suppliers are searched.")
        asked = st.form_submit_button("Search", type="primary", icon=":material/search:", disabled=not can_search)
    if not can_search:
        text.note("Your account may look but not search, since a search stores embeddings and may be paid for.")
    elif asked:
        # If this search fails, the last one's results must not pass for its own.
        st.session_state.pop(_LAST, None)
        given = {source: file for source, file in (("history", history), ("network", network)) if file}
        st.session_state[_LAST] = _search(charter, given, EMBEDDERS[name], web)
        st.rerun()  # To fold the form away.
    return last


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
