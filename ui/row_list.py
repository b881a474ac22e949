"""A table whose text wraps, so that a sentence can be read whole. `st.dataframe` would cut it off."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import polars as pl
import streamlit as st

from scoring.records import DEFAULT_NAMES
from ui import links, text
from ui.text import Markup, tag

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


class Response(NamedTuple):
    """By their places, the row that was just clicked and those that are ticked."""

    clicked: int | None
    ticked: list[int]


def draw(heads: Sequence[str], rows: Sequence[Sequence[str]], cards: pl.DataFrame, *, ticks: bool) -> pl.DataFrame:
    """A click on a row opens the drawer of that row of `cards`. It gives the rows of `cards` that are ticked."""
    clicked, ticked = clickable(heads, rows, ticks=ticks)
    if clicked is not None:
        links.open_drawer(cards.row(clicked, named=True))
    return cards[ticked] if ticked else cards.clear()


def clickable(heads: Sequence[str], rows: Sequence[Sequence[str]], *, ticks: bool = False) -> Response:
    def tick(cell: str, label: str) -> Markup | None:
        box = tag("label", tag("input", type="checkbox", **{"aria-label": label}))
        return tag(f"{cell}.cf-tick", box) if ticks else None

    table = text.table(
        filter(None, [tick("th", "Select all on this page"), *(tag("th", head) for head in heads)]),
        (tag("tr", tick("td", "Select"), *(tag("td", cell) for cell in row)) for row in rows),
    )
    mount = st.components.v2.component("row_list", html='<div class="cf-list"></div>', js=_SCRIPT, isolate_styles=False)
    # Other rows get another key, so that a tick never passes to the row that takes its place.
    result = mount(
        data=str(table),
        key=f"rows {crc32(table.encode())}",
        on_opened_change=lambda: None,
        on_ticked_change=lambda: None,
    )
    return Response(result.opened, result.ticked or [])


def scorecard(row: Mapping[str, Any]) -> Markup:
    """The cell that names a row's scorecard, as a link to its drawer."""
    group = None if row["group"] == DEFAULT_NAMES["group"] else row["group"]
    where = " · ".join(filter(None, [group, row["run"] and f"run {row['run']}", row["judge"]]))
    return tag("div", tag("a", row["subject"], href=links.drawer_address(row)), tag("small", where))
