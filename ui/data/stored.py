"""The loads that the store holds, where each came from, and removing one."""

import shlex
from pathlib import PurePath
from textwrap import shorten

import polars as pl
import streamlit as st

from scoring.errors import InputError
from scoring.summary import counted
from store import loads
from store.loads import Load
from ui import access, links, text, widgets
from ui.data import advice
from ui.text import tag
from ui.view import View

_ROWS_AT_A_TIME = 20
_FILES = ("File", "Holds", "SHA-256")
_COUNTS = ("Judgements", "Totals that hold", "Totals that fail", "Cannot be checked")


def show(view: View) -> None:
    rows = [
        {
            "No.": each.id,
            "Name": each.name,
            "Source": ", ".join(_short(source.name) for source in each.sources),
            "Loaded (UTC)": each.loaded_at[:16].replace("T", " "),
            **dict(zip(_COUNTS, (each.judgements, each.reconciled, each.mismatch, each.unchecked), strict=True)),
        }
        for each in view.loads
    ]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text.heading("Loads")
        widgets.download("CSV", lambda: pl.DataFrame(rows), "loads.csv")
    shown = widgets.page_of(pl.DataFrame(rows), _ROWS_AT_A_TIME, "page", "Loads")
    heads = [
        *(tag("th", head) for head in ("No.", "Load", "Loaded (UTC)")),
        *(tag("th.cf-number", head) for head in _COUNTS),
    ]
    lines = (
        tag(
            "tr",
            tag("td", str(number)),
            tag("td", tag("b", name), None if source == name else tag("small", shorten(source, 200, placeholder=" …"))),
            tag("td", tag("time", loaded)),
            *(tag("td.cf-number", f"{count:,}") for count in counts),
        )
        for number, name, source, loaded, *counts in shown.iter_rows()
    )
    st.html(text.table(heads, lines))

    names = view.load_names
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = widgets.choose("Sources of", list(reversed(names)), "load", names.__getitem__)
            load = next(each for each in view.loads if str(each.id) == chosen)
            if view.can_change and st.button("Remove this load", icon=":material/delete:"):
                _confirm(view, load)
        _sources(load)


def _short(name: str) -> str:
    """The server's folders are no business of a visitor's."""
    return name if name.startswith("s3://") else PurePath(name).name


def _sources(load: Load) -> None:
    files = pl.DataFrame(
        [(_short(each.name), each.role.capitalize(), each.sha256) for each in load.sources], _FILES, orient="row"
    )
    lines = (
        tag("tr", tag("td", name), tag("td", role), tag("td", tag("code", sha256)))
        for name, role, sha256 in widgets.page_of(files, _ROWS_AT_A_TIME, "files", "Files").iter_rows()
    )
    st.html(text.table((tag("th", head) for head in _FILES), lines))
    notes = list(load.notes)
    for source in load.sources:
        notes = [note.replace(source.name, _short(source.name)) for note in notes]
    advice.show([f"Read with {shlex.join(load.options)}", *notes] if load.options else notes)


@st.dialog("Remove this load?")
def _confirm(view: View, load: Load) -> None:
    st.text(
        f"{load.name}\n{counted(load.judgements, 'judgement')} and the stored source files will be deleted.",
        width="stretch",
    )
    text.note("This cannot be undone. Download a pack first if you may need them again.")
    with st.container(horizontal=True):
        if st.button("Remove", type="primary") and access.admit().can_change:
            try:
                loads.remove(view.path, load.id)
            except InputError as error:
                text.alert(str(error), "error")
                return
            st.query_params.pop(links.SCOPE, None)
            st.rerun()
        if st.button("Keep it"):
            st.rerun()
