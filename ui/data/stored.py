"""The loads that the store holds, where each came from, and removing one."""

import shlex
from pathlib import PurePath

import polars as pl
import streamlit as st

from scoring.errors import InputError
from scoring.summary import counted
from store import loads
from store.loads import Load
from ui import access, links, text, widgets
from ui.view import View


def show(view: View) -> None:
    text.heading("Loads")
    rows = [
        {
            "No.": each.id,
            "Name": each.name,
            "Loaded (UTC)": each.loaded_at[:16].replace("T", " "),
            "Judgements": each.judgements,
            "Add up": each.reconciled,
            "Do not add up": each.mismatch,
            "Unchecked": each.unchecked,
            "Source": ", ".join(_short(source.name) for source in each.sources),
        }
        for each in view.loads
    ]
    counts = dict.fromkeys(
        ("Judgements", "Add up", "Do not add up", "Unchecked"), st.column_config.NumberColumn(format="localized")
    )
    widgets.table(pl.DataFrame(rows), "loads", column_config=counts)

    by_number = {str(each.id): each for each in reversed(view.loads)}
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            load = by_number[
                widgets.choose(
                    "Sources of", list(by_number), "load", lambda number: f"{number} · {by_number[number].name}"
                )
            ]
            if view.can_change and st.button("Remove this load", icon=":material/delete:"):
                _confirm(view, load)
        _sources(load)


def _short(name: str) -> str:
    """The server's folders are no business of a visitor's."""
    return name if name.startswith("s3://") else PurePath(name).name


def _sources(load: Load) -> None:
    files = [
        {"File": _short(each.name), "Holds": each.role.capitalize(), "SHA-256": each.sha256} for each in load.sources
    ]
    st.dataframe(files, hide_index=True, column_config={"SHA-256": st.column_config.TextColumn(width=500)})
    for note in [*([f"Read with {shlex.join(load.options)}"] if load.options else []), *load.notes[:20]]:
        text.note(note)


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
