"""Controls that the pages share. A choice lives in the URL, so that any view can be sent as a link."""

import re
from collections.abc import Callable, Sequence
from typing import Any, BinaryIO

import polars as pl
import streamlit as st

from scoring.rubric import Rubric
from store.exports import csv_bytes
from store.rubric_files import rubric_to_toml
from ui import links, text
from ui.charts.specs import Drawing, Spec, spec_of

_MOST_OPTIONS = 500
_MOST_ROWS = 1_000

Options = Sequence[str] | pl.Series


def select(
    label: str,
    options: Options,
    current: str,
    chosen: Callable[[str], None],
    name: Callable[[str], str] = str,
    key: str = "",
) -> None:
    """A select box that stands at `current` and calls `chosen` on a change. Of very many, the rest are typed."""
    choices, key = pl.Series(options, dtype=pl.String), key or f"select {label}"

    def changed() -> None:
        if (found := _nearest(choices, st.session_state[key])) is not None:
            chosen(found)
        else:
            st.toast("Nothing in the list has that name.")

    st.session_state[key] = current
    st.selectbox(label, format_func=name, key=key, on_change=changed, **_offer(choices, [current]))


def _offer(choices: pl.Series, current: list[str]) -> dict[str, Any]:
    many = choices.len() > _MOST_OPTIONS
    return {
        "options": list(dict.fromkeys([*choices.head(_MOST_OPTIONS), *current])),
        "accept_new_options": many,
        "help": f"The list has the first {_MOST_OPTIONS} of {choices.len():,}. Type any other." if many else None,
    }


def _nearest(choices: pl.Series, typed: str) -> str | None:
    if typed in choices:
        return typed
    near = choices.filter(choices.str.to_lowercase().str.contains(typed.strip().lower(), literal=True))
    return None if near.is_empty() else str(near[0])


def choose(label: str, options: Options, param: str, name: Callable[[str], str] = str) -> str:
    """One of `options`, the first unless the URL's `param` says otherwise."""
    choices = pl.Series(options, dtype=pl.String)
    asked = st.query_params.get(param)
    current = asked if asked is not None and asked in choices else str(choices[0])
    select(label, choices, current, lambda option: st.query_params.update({param: option}), name, f"choose {param}")
    return current


def choose_several(label: str, options: Options, param: str, name: Callable[[str], str] = str) -> list[str]:
    """Any of `options`; none unless the URL's `param` says otherwise."""
    choices, key = pl.Series(options, dtype=pl.String), f"choose {param}"

    def remember() -> None:
        found = (_nearest(choices, typed) for typed in st.session_state[key])
        st.query_params[param] = [each for each in found if each is not None]
        st.query_params.pop("page", None)

    current = [each for each in dict.fromkeys(st.query_params.get_all(param)) if each in choices]
    st.session_state[key] = current
    st.multiselect(label, format_func=name, key=key, on_change=remember, placeholder="All", **_offer(choices, current))
    return current


def page_of(rows: pl.DataFrame, size: int, param: str, what: str) -> pl.DataFrame:
    """So many rows at a time. If there are more, it says so and offers the other pages."""
    pages = -(-rows.height // size)
    if pages <= 1:
        return rows
    asked = st.query_params.get(param, "")
    number = int(asked) if re.fullmatch("[1-9][0-9]{0,8}", asked) and int(asked) <= pages else 1
    first, key = (number - 1) * size, f"{param} {number} of {pages}"

    def remember() -> None:
        st.query_params[param] = st.session_state[key]

    with st.container(horizontal=True, vertical_alignment="center"):
        text.note(f"{what} {first + 1:,} to {min(first + size, rows.height):,} of {rows.height:,}")
        with st.container(width=345):
            st.pagination(pages, default=number, key=key, on_change=remember)
    return rows.slice(first, size)


def download(label: str, frame: Callable[[], pl.DataFrame], file_name: str) -> None:
    """A table's CSV, which is made when it is asked for."""
    offer(label, lambda: csv_bytes(frame()), file_name, "text/csv", type="tertiary")


def offer_rubric(label: str, rubric: Rubric, file_name: str = "rubric.toml") -> None:
    offer(label, lambda: rubric_to_toml(rubric), file_name, "application/toml")


def offer(label: str, content: Callable[[], bytes | str] | BinaryIO, file_name: str, mime: str, **options: Any) -> None:
    st.download_button(label, content, file_name, mime, on_click="ignore", icon=":material/download:", **options)


def table(shown: pl.DataFrame, name: str, *, cards: pl.DataFrame | None = None, **options: Any) -> None:
    """A table with its CSV. With `cards`, a frame of the same height with scorecard keys, a click opens the drawer.

    Fractions have two places, unless `column_config` says otherwise.
    """
    two_places = {
        column: st.column_config.NumberColumn(format="%.2f") for column in shown.select(pl.col(pl.Float64)).columns
    }
    options = {"hide_index": True, "placeholder": "–", **options}
    options["column_config"] = two_places | options.get("column_config", {})
    names = (_shortened(pl.col(column)) for column in ("Subject", "Criterion") if column in shown.columns)
    first = shown.head(_MOST_ROWS).with_columns(names)
    if cards is None:
        st.dataframe(first, **options)
    else:
        picked = st.dataframe(first, on_select="rerun", selection_mode="single-cell", key=name, **options)
        for row, _ in picked.selection.cells:
            links.open_drawer(cards.row(row, named=True))
    if shown.height > _MOST_ROWS:
        text.note(f"The first {_MOST_ROWS:,} of {shown.height:,} rows. The CSV has them all.")
    download("CSV", lambda: shown, f"{name}.csv")


def _shortened(name: pl.Expr) -> pl.Expr:
    """A long name would push the figures out of sight. Such names mostly differ at the end, so the middle goes."""
    return name.cast(pl.String).str.replace(r"(?s)^(.{12}).{4,}(.{24})$", "${1}…${2}")


def chart(drawing: Drawing | Spec, name: str, *, cards: pl.DataFrame | None = None) -> None:
    """A chart, or its cached `spec_of`. With `cards`, a click on a mark opens its drawer; see `ui.charts.picking`."""
    spec = drawing if isinstance(drawing, dict) else spec_of(drawing)
    if cards is None:
        st.vega_lite_chart(spec=spec, width="stretch")
        return
    picked = st.vega_lite_chart(spec=spec, width="stretch", on_select="rerun", selection_mode="pick", key=name)
    for mark in picked.selection.get("pick", []):
        for row in cards.filter(card=mark["card"]).head(1).iter_rows(named=True):
            links.open_drawer(row)
