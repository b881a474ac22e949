"""Numbers as people write them, rewritten with a decimal point and nothing between the thousands.

`1.234,5` and `1,234.5` both become `1234.5`. `1,234` could be either, so the file's other numbers decide.
A cell that is no number is left as typed, for the audit to report.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from decimal import Context, Decimal

import polars as pl

from scoring.errors import InputError
from scoring.keys import distinct
from scoring.names import fold
from scoring.rubric import Rubric
from store.readers.grid import Grid

#: These count whole things, so `1,234` in one of them is not a fraction.
_WHOLE = {"price", "delivery_days", "submission_index", "position", "reported_rank", "reported_flags"}

_GAP = "[ \u00a0\u202f\u2009'’]"
_SIGN, _END = r"^\s*[+\-−]?", r"(?:[eE][+-]?[0-9]+)?\s*%?\s*$"
_POINT_OR_THOUSANDS = rf"{_SIGN}[1-9][0-9]{{0,2}}\.[0-9]{{3}}{_END}"
_WRITTEN_WITH = {
    mark: rf"{_SIGN}(?:[0-9]*|[1-9][0-9]{{0,2}}(?:(?:[{other}]|{_GAP})[0-9]{{2,3}})*(?:[{other}]|{_GAP})[0-9]{{3}})"
    rf"(?:[{mark}][0-9]+)?{_END}"
    for mark, other in (".,", ",.")
}
_FULL_WIDTH = "[０-９]"
_EXPONENT = r"^\s*[0-9]+(?:\.[0-9]+)?[eE]\+?[0-9]{1,2}\s*$"
_UNUSUAL = rf"[,−]|{_FULL_WIDTH}|\..*\.|[0-9]{_GAP}[0-9]"
_PERCENT = r"^\s*([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+))\s*%\s*$"


def with_points(grid: Grid, columns: Sequence[str], decimal: str | None) -> Grid:
    """Rewrite the numbers in these columns. `decimal` is the user's word on the mark, if they gave it."""
    cells = {name: distinct(grid.frame[name]).drop_nulls() for name in columns}
    mark = {"point": ".", "comma": ",", None: None}[decimal] or _mark_shown(cells.values())
    changes = []
    for column, values in cells.items():
        doubtful = values.str.contains(_UNUSUAL)
        if not grid.typed and (mark == "," or (mark is None and column in _WHOLE)):
            doubtful |= values.str.contains(_POINT_OR_THOUSANDS)
        if not doubtful.any():
            continue
        typed = values.filter(doubtful)
        narrow = typed.str.normalize("NFKC").zip_with(typed.str.contains(_FULL_WIDTH), typed)
        point, comma = (narrow.str.contains(_WRITTEN_WITH[each]) for each in ".,")
        either = typed.filter(point & comma & typed.str.contains("[.,]"))
        if mark is None and either.len() and (column not in _WHOLE or either.str.contains(r"\.").any()):
            raise _ambiguous(grid, column, either)
        plain = narrow.str.replace_all(_GAP, "").str.replace("−", "-")
        as_point = plain.str.replace_all(",", "", literal=True)
        as_comma = plain.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
        rewritten = as_comma.zip_with(comma if mark == "," else comma & ~point, as_point.zip_with(point, typed))
        changes.append(pl.col(column).replace(typed, rewritten))
    grid = replace(grid, frame=grid.frame.with_columns(changes))
    for column in _WHOLE.intersection(columns):
        if cells[column].str.contains("[^0-9]").any():
            grid = _in_digits(grid, column)
    return grid


def _in_digits(grid: Grid, column: str) -> Grid:
    """Write out `1.2E+10`. A price that is not in digits makes its bid ineligible, so slips of form stop here."""
    values = grid.frame[column].drop_nulls().unique(maintain_order=True)
    if column == "price" and values.str.contains(r"^\s*[^\d\s.,-]+\s*[\d.,\s]+$|^[\d.,\s]+[^\d\s.,]+\s*$").all():
        raise InputError(
            f"{grid.place(pl.col(column).is_not_null())}, price: {values[0][:40]!r} has a unit or currency sign. "
            "Give prices as whole numbers of minor units, such as cents."
        )
    short = values.filter(values.str.contains(_EXPONENT))
    # A spreadsheet writes any number of twelve digits or more like this in a CSV, and the other digits are lost.
    if (cut := short.filter(short.str.contains(r"\.[0-9]{5}E\+(?:1[1-9]|[2-9][0-9])"))).len():
        raise InputError(
            f"{grid.place(pl.col(column) == cut[0])}, {column}: {cut[0]!r} was rounded when the file was saved. "
            "Format the column as text or as a number without decimals, and save it again."
        )
    written = {text: f"{Decimal(text).normalize(Context(prec=len(text))):f}" for text in short}
    return replace(grid, frame=grid.frame.with_columns(pl.col(column).replace(written))) if written else grid


def _mark_shown(columns: Collection[pl.Series]) -> str | None:
    """The decimal mark, if every number that can be read only one way has the same."""
    shown = set()
    for values in columns:
        marked = values.filter(values.str.contains("[.,]"))
        point, comma = (marked.str.contains(_WRITTEN_WITH[mark]) for mark in ".,")
        shown |= {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}
    return shown.pop() if len(shown) == 1 else None


def _ambiguous(grid: Grid, column: str, values: pl.Series) -> InputError:
    where = pl.col(column).is_in(values.implode())
    value = grid.frame.filter(where)[column][0].strip()
    return InputError(
        f"{grid.place(where)}, {column}: {value!r} is ambiguous. It could be {value.replace(',', '.')} or "
        f"{re.sub('[.,]', '', value)}, and the file's other numbers do not settle it. "
        "Say which is the decimal mark, with --decimal point or --decimal comma."
    )


def without_percents(frame: pl.DataFrame, rubric: Rubric) -> pl.DataFrame:
    totals = [role for role in ("reported_total", "pass_threshold") if role in frame.columns]
    frame = frame.with_columns(_from_percent(frame[role], rubric.total_max) for role in totals)
    if not distinct(frame["score"]).str.contains("%", literal=True).any():
        return frame
    top_of = {fold(criterion.id): rubric.scale_of(criterion)[1] for criterion in rubric.judged}
    tops = {name: top_of.get(fold(name)) for name in frame["criterion"].unique()}
    score = frame["score"]
    for top in {top for top in tops.values() if top}:
        on_scale = frame["criterion"].is_in([name for name in tops if tops[name] == top])
        score = _from_percent(score, top).zip_with(on_scale, score)
    return frame.with_columns(score)


def _from_percent(cells: pl.Series, top: Decimal) -> pl.Series:
    """`85%` as 85 where the scale ends at 100, and as 0.85 where it ends at 1. On other scales it is left as typed."""
    if top not in (1, 100):
        return cells
    typed = distinct(cells)
    typed = typed.filter(typed.str.contains(_PERCENT))
    if typed.is_empty():
        return cells
    numbers = typed.str.extract(_PERCENT)
    if top == 1:
        numbers = pl.Series([f"{Decimal(f'{number}e-2'):f}" for number in numbers], dtype=pl.String)
    return cells.replace(typed, numbers)
