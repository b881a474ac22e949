"""Saying where two tables first differ."""

from collections.abc import Callable

import polars as pl

_NAMING = ("group", "run", "subject", "judge", "criterion", "kind")
_QUOTED = 80


def first_difference(found: pl.DataFrame, due: pl.DataFrame, place: Callable[[int], str]) -> str | None:
    """Such as `row 7 (subject 'Acme'): total_bp is '9000', but should be '8166'.` `place` names a row of `found`."""
    if found.columns != due.columns:
        return f"header: the columns are {', '.join(found.columns)[:400]}, but should be {', '.join(due.columns)}."
    shared = min(found.height, due.height)
    differs = [ours.head(shared).ne_missing(theirs.head(shared)) for ours, theirs in zip(found, due, strict=True)]
    firsts = [(column.arg_max() or 0, index) for index, column in enumerate(differs) if column.any()]
    row, column = min(firsts, default=(shared, 0))
    if not firsts and found.height == due.height:
        return None
    if found.height < due.height and _is_gap(found, due, row):
        return f"{place(row)}: a row is missing{_named(due, row)}."
    if found.height > due.height and _is_gap(due, found, row):
        return f"{place(row)}{_named(found, row)}: this row should not be there."
    ours, theirs = _excerpts(found[row, column], due[row, column])
    return f"{place(row)}{_named(due, row)}: {found.columns[column]} is {ours}, but should be {theirs}."


def _is_gap(shorter: pl.DataFrame, longer: pl.DataFrame, row: int) -> bool:
    """Whether the shorter table goes on as the longer does after the rows that it lacks."""
    return row == shorter.height or shorter.row(row) == longer.row(row + longer.height - shorter.height)


def _named(frame: pl.DataFrame, row: int) -> str:
    cells = frame.row(row, named=True)
    names = [f"{name} {str(cells[name])[:_QUOTED]!r}" for name in _NAMING if cells.get(name) is not None]
    return f" ({', '.join(names)})" if names else ""


def first_different_line(found: bytes, due: bytes) -> str:
    """For two texts that are known to differ."""
    ours, theirs = ([*text.decode(errors="replace").split("\n"), None] for text in (found, due))
    number = next((index for index, (one, other) in enumerate(zip(ours, theirs, strict=False)) if one != other), 0)
    return "line {}: it has {}, but should have {}.".format(number + 1, *_excerpts(ours[number], theirs[number]))


def _excerpts(one: object, other: object) -> list[str]:
    """Two values, each cut to the stretch where they part."""
    first, second = ("" if value is None else str(value) for value in (one, other))
    parting = next((at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), None)
    parting = min(len(first), len(second)) if parting is None else parting
    start = 0 if parting < _QUOTED - 10 else parting - _QUOTED // 2
    return [
        repr("..." * bool(start) + text[start : start + _QUOTED] + "..." * (len(text) > start + _QUOTED))
        if text
        else "nothing"
        for text in (first, second)
    ]
