"""How the uploads were read, with the controls to put that right, and their first rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import streamlit as st

from scoring.summary import counted
from store.inputs import SourceFile
from store.readers.grid import SheetNeeded
from store.readers.options import ReadOptions
from store.readers.preview import Preview, preview
from ui import text
from ui.data.remembered import remembered

_AUTOMATIC = "Automatic"
_ENCODINGS = ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac_roman", "shift_jis", "gb18030", "euc_kr"]
_MARKS: dict[str, Literal["point", "comma"]] = {"Point, as in 1.5": "point", "Comma, as in 1,5": "comma"}


def controls(key: str) -> ReadOptions:
    encoding = st.selectbox(
        "Encoding",
        [_AUTOMATIC, *_ENCODINGS],
        key=f"{key} encoding",
        accept_new_options=True,
        width=200,
        help="Choose or type one if accents look wrong.",
    )
    decimal = st.selectbox(
        "Decimal mark",
        [_AUTOMATIC, *_MARKS],
        key=f"{key} decimal",
        width=200,
        help="Needed only where 1,234 could be either.",
    )
    return ReadOptions(encoding=None if encoding == _AUTOMATIC else encoding, decimal=_MARKS.get(decimal))


def look(files: Sequence[SourceFile], options: ReadOptions, key: str, label: str) -> tuple[list[Preview], str | None]:
    """The files' previews, and the sheet that has to be named to read them so."""

    def read(name: str, sheet: str | None) -> list[Preview]:
        chosen = replace(options, sheet=sheet, decimal=None)
        return remembered(name, (key, chosen), lambda: [preview(file, chosen) for file in files], "Reading")

    def unaided() -> tuple[list[Preview], tuple[str, ...]]:
        try:
            previews = read(label, None)
        except SheetNeeded as error:
            return [], error.sheets
        return previews, next((each.sheets for each in previews if each.sheets), ())

    previews, sheets = remembered(f"{label} sheets", (key, options.encoding), unaided, "Reading")
    if len(sheets) < 2:
        return previews, None
    sheet = st.selectbox(label, [*([_AUTOMATIC] if previews else []), *sheets], key=f"{key} {label}", width=240)
    return (previews, None) if previews and sheet == _AUTOMATIC else (read(f"{label} chosen", sheet), sheet)


def which(previews: Sequence[Preview], key: str) -> Preview:
    if len(previews) == 1:
        return previews[0]
    places = range(len(previews))
    return previews[st.selectbox("Preview", places, format_func=lambda place: previews[place].name, key=key, width=280)]


def first_rows(shown: Preview) -> None:
    text.note(f"{shown.name}: {shown.form}; {counted(shown.rows, 'row')}.")
    if shown.head.width:
        st.dataframe(shown.head.fill_null(""), hide_index=True)
