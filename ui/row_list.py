"""A table whose text wraps, so that a sentence can be read whole. `st.dataframe` would cut it off."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any
from zlib import crc32

import polars as pl
import streamlit as st

from scoring.records import DEFAULT_NAMES
from ui import links, text
from ui.text import Markup, tag

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def draw(heads: Sequence[str], rows: Sequence[Sequence[str]], cards: pl.DataFrame, *, ticks: bool) -> pl.DataFrame:
    """A click on a row opens the drawer of that row of `cards`. It gives the rows of `cards` that are ticked."""
    ticked = clickable(heads, rows, lambda row: links.open_drawer_next(cards.row(row, named=True)), ticks=ticks)
    return cards[ticked] if ticked else cards.clear()


def clickable(
    heads: Sequence[str], rows: Sequence[Sequence[str]], clicked: Callable[[int], None], *, ticks: bool = False
) -> list[int]:
    """It gives the places of the rows that are ticked.

    `clicked` is called before the next run, so it has the row that was seen, even if a load has changed the list since.
    """

    def tick(cell: str, label: str) -> Markup | None:
        box = tag("label", tag("input", type="checkbox", **{"aria-label": label}))
        return tag(f"{cell}.cf-tick", box) if ticks else None

    table = text.table(
        filter(None, [tick("th", "Select all on this page"), *(tag("th", head) for head in heads)]),
        (tag("tr", tick("td", "Select"), *(tag("td", cell) for cell in row)) for row in rows),
    )
    mount = st.components.v2.component("row_list", html='<div class="cf-list"></div>', js=_SCRIPT, isolate_styles=False)
    # Other rows get another key, so that a tick never passes to the row that takes its place.
    key = f"rows {crc32(table.encode())}"

    def opened() -> None:
        if (row := st.session_state[key].get("opened")) is not None:
            clicked(row)

    return mount(data=str(table), key=key, on_opened_change=opened, on_ticked_change=lambda: None).ticked or []


def scorecard(row: Mapping[str, Any]) -> Markup:
    """The cell that names a row's scorecard, as a link to its drawer."""
    group = None if row["group"] == DEFAULT_NAMES["group"] else row["group"]
    where = " · ".join(filter(None, [group, row["run"] and f"run {row['run']}", row["judge"]]))
    return tag("div", tag("a", row["subject"], href=links.drawer_address(row)), tag("small", where))
