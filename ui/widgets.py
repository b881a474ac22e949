"""Controls that the pages share. A choice lives in the URL, so that any view can be sent as a link."""

from collections.abc import Callable, Sequence
from typing import Any

import altair as alt
import polars as pl
import streamlit as st

from store.exports import csv_bytes
from ui import links, text

_MOST_OPTIONS = 500
_MOST_ROWS = 1_000


def choose(label: str, options: Sequence[str] | pl.Series, param: str, name: Callable[[str], str] = str) -> str:
    """One of `options`, the first unless the URL's `param` says otherwise. Of very many, the rest are found by typing."""
    choices = pl.Series(options, dtype=pl.String)
    asked = st.query_params.get(param)
    current = asked if asked is not None and asked in choices else choices[0]
    many = choices.len() > _MOST_OPTIONS
    key = f"choose {param}"

    def remember() -> None:
        typed = st.session_state[key] or ""
        near = choices.filter(choices.str.to_lowercase().str.contains(typed.lower(), literal=True))
        st.query_params[param] = typed if typed in choices or near.is_empty() else near[0]

    offered = choices.head(_MOST_OPTIONS).to_list()
    st.session_state[key] = current
    st.selectbox(
        label,
        offered if current in offered else [current, *offered],
        format_func=name,
        key=key,
        on_change=remember,
        accept_new_options=many,
        help=f"The list has the first {_MOST_OPTIONS} of {choices.len():,}. Type any other's name." if many else None,
    )
    return str(current)


def choose_several(label: str, options: Sequence[str], param: str, name: Callable[[str], str] = str) -> list[str]:
    """Any of `options`; none unless the URL's `param` says otherwise."""
    key = f"choose {param}"

    def remember() -> None:
        st.query_params[param] = st.session_state[key]

    st.session_state[key] = [each for each in st.query_params.get_all(param) if each in options]
    return st.multiselect(label, options, format_func=name, key=key, on_change=remember, placeholder="All")


def download(label: str, frame: Callable[[], pl.DataFrame], file_name: str) -> None:
    """A CSV that is made when it is asked for."""
    st.download_button(
        label, lambda: csv_bytes(frame()), file_name, "text/csv", on_click="ignore", icon=":material/download:"
    )


def table(shown: pl.DataFrame, name: str, *, cards: pl.DataFrame | None = None, **options: Any) -> None:
    """A table with its CSV. With `cards`, a frame of the same height with scorecard keys, a click opens the drawer."""
    if cards is None:
        st.dataframe(shown.head(_MOST_ROWS), hide_index=True, **options)
    else:
        picked = st.dataframe(
            shown.head(_MOST_ROWS),
            hide_index=True,
            on_select="rerun",
            selection_mode="single-cell",
            key=name,
            **options,
        )
        for row, _ in picked.selection.cells:
            links.open_drawer(cards.row(row, named=True))
    if shown.height > _MOST_ROWS:
        text.note(f"The first {_MOST_ROWS:,} of {shown.height:,} rows. The CSV has them all.")
    download("CSV", lambda: shown, f"{name}.csv")


def chart(drawing: alt.Chart | alt.LayerChart, name: str, *, cards: pl.DataFrame | None = None) -> None:
    """A chart. With `cards`, a click on a mark opens the drawer of its `card`; see `ui.charts.picking`."""
    if cards is None:
        st.altair_chart(drawing, width="stretch")
        return
    picked = st.altair_chart(drawing, width="stretch", on_select="rerun", selection_mode="pick", key=name)
    for mark in picked.selection.get("pick", []):
        for row in cards.filter(card=mark["card"]).head(1).iter_rows(named=True):
            links.open_drawer(row)
