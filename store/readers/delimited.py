"""CSV and its kin, with any usual separator and any rows above the header.

polars reads a well-formed UTF-8 file straight from its bytes. It stops at a stray quote or a long row without saying
where, so such a file goes through the `csv` module, which reads the first and can name the line of the second.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import polars as pl

from scoring import limits
from scoring.errors import InputError
from store.readers.grid import HEAD_ROWS, Grid, NoRows, Wanted, check_count, collect, column_names, header_row
from store.readers.sources import Content

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}

_HEAD_BYTES = 2**18


def read_delimited(content: Content, wanted: Wanted) -> Grid:
    """Raises `UnicodeDecodeError` if the bytes are not UTF-8."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_BYTES))
    head = content.read(_HEAD_BYTES).decode("utf-8-sig", "ignore")
    if content.size > _HEAD_BYTES and not re.search("[\r\n]", head):
        raise InputError(f"{content.name} has no line end in its first {_HEAD_BYTES // 1024} kB, so it is not a table.")
    separator = _separator(head, wanted)
    top, _ = _top_rows(head, separator)
    if not any(cell.strip() for row in top for cell in row):
        raise InputError(f"{content.name} is empty. Export it again.")
    above = header_row(top, wanted)
    headers = column_names(top[above], content.name)
    grid = None
    if _is_regular(content, head, separator, headers):
        # After a stray quotation mark in the first row, polars gives no rows and no error.
        with suppress(pl.exceptions.PolarsError, NoRows):
            cells = pl.scan_csv(
                content.data,
                separator=separator,
                skip_lines=_top_rows(head, separator, above)[1],
                new_columns=list(headers),
                infer_schema=False,
                glob=False,
            )
            check_count(content, head, cells, wanted.judgements_in_a_row(headers))
            grid = collect(content, cells, headers, above + 2, wanted)
    if grid is None:
        content.check_utf8()
        grid = collect(content, _parse(content, separator, above, list(headers)), headers, above + 2, wanted)
    return replace(grid, form=f"Text separated by {SEPARATORS[separator]}")


def _separator(head: str, wanted: Wanted) -> str:
    if stated := re.match(r'"?sep=([,;\t|])', head, re.IGNORECASE):
        return stated[1]
    counts = {
        separator: max(map(wanted.count, _top_rows(head, separator)[0]), default=0)
        for separator in SEPARATORS
        if separator in head
    }
    best = max(counts, key=counts.__getitem__, default=",")
    if len(counts) < 2 or counts[best] >= 2:
        return best
    import clevercsv

    dialect = clevercsv.Detector().detect(head[:8000].replace("\0", ""), delimiters=list(counts))
    return str(dialect.delimiter) if dialect and dialect.delimiter else best


def _top_rows(head: str, separator: str, count: int = HEAD_ROWS) -> tuple[list[list[str]], int]:
    """The first rows, and how many lines they take."""
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True)
    return list(islice(reader, count)), reader.line_num


def _is_regular(content: Content, head: str, separator: str, header: Collection[str]) -> bool:
    """False for what polars would misread in silence."""
    old_mac_line_ends = re.match(r"[^\n]*\r[^\n]", head)
    begins_like_zlib = head.startswith(("x\x01", "x^"))
    space_before_quote = re.search(rf'[{separator}] +"[^"{separator}\r\n]', head)
    last = _last_line(content)
    cut_short = last and len(_top_rows(last, separator)[0][0]) < len(header)
    return not (old_mac_line_ends or begins_like_zlib or space_before_quote or cut_short or '"' in "".join(header))


def _last_line(content: Content) -> str:
    """What follows the last line end."""
    with content.open() as stream:
        stream.seek(max(0, stream.seek(0, io.SEEK_END) - _HEAD_BYTES))
        return stream.read().replace(b"\r", b"\n").rpartition(b"\n")[2].decode(errors="ignore")


def _parse(content: Content, separator: str, above: int, names: list[str]) -> pl.LazyFrame:
    rows = _checked_rows(content, separator, above, len(names))
    schema = dict.fromkeys(names, pl.String)
    parts = [pl.DataFrame(schema=schema)]
    while block := list(islice(rows, 50_000)):
        parts.append(pl.DataFrame(block, schema=schema, orient="row"))
    return pl.concat(parts).lazy()


def _checked_rows(content: Content, separator: str, above: int, width: int) -> Iterator[list[str]]:
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        with io.TextIOWrapper(content.open(), "utf-8-sig", newline="") as text:
            yield from text
        ended = True

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    line, widths = above + 2, deque([width], maxlen=HEAD_ROWS)
    try:
        for row in islice(reader, above + 1, above + limits.JUDGEMENTS + 2):
            if ended:
                raise InputError(
                    f"{content.name}, line {line}: a quotation mark is never closed. "
                    "The file may be cut short; save or download it again."
                )
            if any(cell.strip() for cell in row[width:]):
                raise InputError(
                    f"{content.name}, line {reader.line_num}: {len(row)} cells, but the header has {width}. "
                    f"Put quotation marks around any cell that holds {SEPARATORS[separator]}."
                )
            line = reader.line_num + 1
            widths.append(len(row))
            yield row[:width] + [""] * (width - len(row))
    except csv.Error:
        raise InputError(
            f"{content.name}, line {reader.line_num}: a cell is longer than 1 MB. "
            "Shorten it, or look above for a quotation mark that is never closed."
        ) from None
    if len(widths) > 1 and 0 < widths.pop() < width <= min(widths) and _last_line(content).strip():
        raise InputError(
            f"{content.name}, line {line - 1}: the file ends in the middle of a row, so it looks cut short. "
            "Save or download it again, or complete the row."
        )
