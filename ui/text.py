"""Showing text that a user or a model may have written.

Streamlit reads Markdown in nearly every label, caption and alert, where `![x](url)` makes the browser fetch the
address. Such text goes only through here, `st.text`, `st.code`, `st.dataframe` or a select box's options.
"""

from collections.abc import Iterable
from html import escape
from typing import Literal, NamedTuple

import streamlit as st

Tone = Literal["error", "warning", "success", "info", "plain"]


class Markup(str):
    """HTML that `tag` made. Any other text is escaped on its way in."""


def tag(element: str, *children: str | None, **attributes: str) -> Markup:
    """`tag("td.cf-number", "86.66")`. The element's name is followed by its classes."""
    name, *classes = element.split(".")
    listed = "".join(f' {key}="{escape(value)}"' for key, value in {"class": " ".join(classes), **attributes}.items())
    inside = "".join(child if isinstance(child, Markup) else escape(child) for child in children if child)
    return Markup(f"<{name}{listed}>{inside}</{name}>")


def clip(words: str, most: int = 1_500) -> str:
    return words if len(words) <= most else f"{words[:most]}…"


def answer(sentence: str, about: str = "") -> None:
    """The page's answer, straight under its title."""
    st.html(tag("p.cf-answer", tag("b", f"{about}. ") if about else None, sentence))


def heading(words: str, about: str = "") -> None:
    st.html(tag("h3.cf-heading", words) + (tag("p.cf-note", about) if about else ""))


def note(sentence: str) -> None:
    st.html(tag("p.cf-note", sentence))


def alert(sentence: str, tone: Literal["error", "warning", "success", "info"] = "info") -> None:
    st.html(tag(f"div.cf-alert.cf-{tone}", sentence, role="alert" if tone == "error" else "status"))


def badge(words: str, tone: Tone = "plain") -> Markup:
    return tag(f"span.cf-badge.cf-{tone}", words)


def table(heads: Iterable[Markup], lines: Iterable[Markup], *classes: str) -> Markup:
    """Of `th` and `tr` elements. Unlike `st.dataframe` it wraps its text, so nothing is cut off."""
    cells = list(heads)
    head = tag("thead", tag("tr", *cells)) if cells else None
    return tag(".".join(["table.cf-table", *classes]), head, tag("tbody", *lines))


def swatch(colour: str) -> Markup:
    return tag("span.cf-swatch", style=f"background:{colour}")


class Tile(NamedTuple):
    label: str
    figure: str
    about: str = ""
    tone: Tone = "plain"


def tiles(figures: Iterable[Tile]) -> None:
    """A row of headline figures."""
    boxes = (
        tag(f"div.cf-tile.cf-{tone}", tag("span", label), tag("strong", figure), tag("small", about))
        for label, figure, about, tone in figures
    )
    st.html(tag("div.cf-tiles", *boxes))


class Tally(NamedTuple):
    label: str
    number: int
    colour: str
    about: str = ""


def tallies(counts: list[Tally]) -> None:
    """Counts with a bar each, in as many columns as there is room for."""
    most = max((each.number for each in counts), default=1)
    lines = (
        tag(
            "div.cf-tally",
            tag("span", label),
            tag("strong", f"{number:,}"),
            tag("div.cf-bar", tag("i", style=f"width:{number / most:.1%};background:{colour}")),
            tag("small", about) if about else None,
        )
        for label, number, colour, about in counts
    )
    st.html(tag("div.cf-tallies", *lines))
