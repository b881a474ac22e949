"""The rows and columns of text that every kind of table is read into, and how its header is found."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from unicodedata import normalize

import polars as pl

from scoring import limits
from scoring.errors import InputError
from scoring.keys import distinct
from scoring.names import fold
from scoring.rubric import Rubric
from store.readers.sources import Content, check_size

#: How far down a header is looked for.
HEAD_ROWS = 60
#: As many as a spreadsheet has.
MAX_COLUMNS = 16_384
_LARGE_BYTES = 2**29


class NoRows(InputError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} has no rows below its header. Export it again with its rows.")


class SheetNeeded(InputError):
    def __init__(self, name: str, sheets: Sequence[str]) -> None:
        super().__init__(f"{name} has several sheets that could be meant: {listed(sheets)}. Choose one with --sheet.")
        self.sheets = tuple(sheets)


def name_key(name: str) -> str:
    """`Reported total`, `reported_total` and `reportedTotal` are one header, and so is an export's inert one."""
    return fold(normalize("NFKC", name)).replace("_", "").strip("\ufeff\u200b").lstrip("'")


@dataclass(frozen=True)
class Wanted:
    """The headers to look for, and those whose cells are needed (None for all), as `name_key` gives them."""

    known: frozenset[str]
    kept: frozenset[str] | None
    criteria: frozenset[str] = frozenset()
    #: For a preview, which needs no nested object whole.
    glance: bool = False

    @classmethod
    def of(cls, known: Collection[str], kept: Collection[str] | None = None) -> "Wanted":
        keys = None if kept is None else frozenset(map(name_key, kept))
        return cls(frozenset(map(name_key, known)), keys)

    def judgements_in_a_row(self, headers: Iterable[str]) -> int:
        keys = set(map(name_key, headers))
        return 1 if "criterion" in keys else max(1, len(keys & self.criteria))

    def keeps(self, header: str) -> bool:
        return self.kept is None or name_key(header) in self.kept

    def count(self, row: Iterable[str | None]) -> int:
        return len(self.known.intersection(name_key(cell) for cell in row if cell and len(cell) < 500))


@dataclass(frozen=True)
class Grid:
    name: str
    #: Text columns, with null for an empty cell and no blank rows.
    frame: pl.DataFrame
    #: Each column's name and its header as typed, also for columns whose cells were not needed.
    headers: dict[str, str]
    #: Each row's number as a spreadsheet would show it.
    rows: pl.Series
    #: Whether numbers were stored as numbers, so that a point in one is certain to be a decimal point.
    typed: bool = False
    #: How the file was read, for a preview: its form, encoding and separator or sheet.
    form: str = ""
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    #: The program that wrote the file, where its reader has already put the columns in long form.
    tool: str = ""
    #: The rubric of each group, from a file that brings its own weights.
    rubrics: Mapping[str, Rubric] | None = None

    def place(self, where: pl.Expr) -> str:
        """The file and the first row at which this holds."""
        return f"{self.name}, row {self.rows[self.frame.select(where.arg_true().first()).item()]}"

    def without(self, where: pl.Expr) -> "Grid":
        kept = self.frame.select(~where.fill_null(False)).to_series()
        return self if kept.all() else replace(self, frame=self.frame.filter(kept), rows=self.rows.filter(kept))


def header_row(rows: Sequence[Sequence[str | None]], wanted: Wanted) -> int:
    """The row with the most known names. Failing that, the first that is about as wide as the table."""
    counts = [wanted.count(row) for row in rows]
    if max(counts) >= 2:
        return counts.index(max(counts))
    widths = [sum(1 for cell in row if cell and cell.strip()) for row in rows]
    return next(index for index, width in enumerate(widths) if width >= 0.7 * max(widths))


def column_names(header: Sequence[str | None], name: str) -> dict[str, str]:
    """A name of its own for each column, and its header as typed. A second `Score` is `Score (2)`."""
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{name} has {len(header):,} columns, and the limit is {MAX_COLUMNS:,}. Remove some.")
    names: dict[str, str] = {}
    copies: dict[str, int] = {}
    for place, cell in enumerate(header, 1):
        typed = " ".join((cell or "").split())
        # polars would take `*` and `^...$` for patterns.
        stem = f"column {place}" if typed in ("", "*") else typed.removeprefix("^") or f"column {place}"
        unique = stem
        while unique in names:
            copies[stem] = copies.get(stem, 1) + 1
            unique = f"{stem} ({copies[stem]})"
        names[unique] = typed
    return names


def check_count(content: Content, head: str, rows: pl.LazyFrame, each: int) -> None:
    """Count the rows of a text that may be past the limit, since reading them all could fill the memory."""
    likely = content.size * head.count("\n") * each // max(len(head), 1)
    # The first rows may be longer than the rest, so a large file is counted whatever they suggest.
    in_doubt = 4 * likely > limits.JUDGEMENTS or content.size > _LARGE_BYTES
    if in_doubt and rows.select(pl.len()).collect().item() * each > limits.JUDGEMENTS:
        raise too_many(content.name)


def collect(content: Content, cells: pl.LazyFrame, headers: dict[str, str], first_row: int, wanted: Wanted) -> Grid:
    """Read the cells below a header, in one pass. Of a column that is not needed, only the lengths are kept."""
    name = content.name
    kept = [column for column, typed in headers.items() if wanted.keeps(column) or wanted.keeps(typed)]
    lengths = [pl.col(column).str.len_bytes() for column in headers if column not in kept]
    frame = cells.select(*kept, *lengths).collect()
    if frame.height > limits.JUDGEMENTS:
        raise too_many(name)
    sizes = frame.lazy().with_columns(pl.col(kept).str.len_bytes())
    shortest, longest = (end.row(0, named=True) for end in pl.collect_all([sizes.min(), sizes.max()]))
    for column, size in longest.items():
        if (size or 0) > limits.CELL_BYTES:
            row = first_row + sizes.select(pl.col(column).arg_max()).collect().item()
            raise InputError(f"{name}, row {row}, column {column!r}: a cell is longer than 1 MB. Shorten it.")
    if sum(size or 0 for size in longest.values()) * frame.height > content.limit:
        # Parquet can keep one long text once and use it in every row.
        sums = sizes.select(pl.all().cast(pl.UInt64).sum()).collect()
        check_size(sum(sums.row(0)), content.limit, f"{name}, unpacked,")
    rows = pl.int_range(first_row, first_row + frame.height, dtype=pl.UInt32, eager=True)
    headers = {column: typed for column, typed in headers.items() if typed or longest[column]}
    frame = frame.select(
        pl.when(pl.col(column) != "").then(column) if shortest[column] == 0 else pl.col(column)
        for column in kept
        if column in headers
    )
    grid = Grid(name, frame, headers, rows)
    if frame.width and frame.height:
        grid = _without_padding(grid)
    if not grid.rows.len():
        raise NoRows(name)
    return grid


def from_rows(content: Content, names: Sequence[str], rows: Sequence[Sequence[str | None]], wanted: Wanted) -> Grid:
    """A grid of rows that were taken from JSON."""
    headers = column_names([encodable(name) for name in names], content.name)
    columns = list(zip(*rows, strict=True)) or [()] * len(headers)
    frame = pl.DataFrame([text_column(name, cells) for name, cells in zip(headers, columns, strict=True)])
    return replace(collect(content, frame.lazy(), headers, 1, wanted), typed=True)


def text_column(name: str, cells: Sequence[str | None]) -> pl.Series:
    try:
        return pl.Series(name, cells, pl.String)
    except UnicodeEncodeError:
        return pl.Series(name, [cell and encodable(cell) for cell in cells], pl.String)


def encodable(text: str) -> str:
    """JSON can hold half of an emoji, where a program cut a text short. UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def _without_padding(grid: Grid) -> Grid:
    """Leave out blank rows, the header where joined files repeat it, and notes that stand apart below the table."""
    frame = grid.frame
    first = distinct(frame.to_series())
    # Most tables show in their first column alone that they have no such rows.
    if first.null_count() or first.str.contains(r"^\s*$").any():
        grid = grid.without(pl.all_horizontal(pl.all().str.contains(r"\S").fill_null(False).not_()))
    if frame.width > 1 and (first == grid.headers[first.name]).any():
        grid = grid.without(pl.all_horizontal(pl.col(name) == grid.headers[name] for name in frame.columns[:2]))
    if frame.width < 3:
        return grid
    filled = grid.frame.tail(HEAD_ROWS).select(pl.sum_horizontal(pl.all().is_not_null())).to_series().to_list()
    rows = grid.rows.tail(HEAD_ROWS).to_list()
    lone = next((count for count, cells in enumerate(reversed(filled)) if cells > 1), 0)
    if lone and "```" in grid.frame.row(-1):
        # The fence around a table that was copied from a chat.
        return replace(grid, frame=grid.frame.head(-1), rows=grid.rows.head(-1))
    count = next((count for count in range(lone, 0, -1) if rows[-count] > rows[-count - 1] + 1), 0)
    if not count:
        return grid
    note = f"{grid.name}: the text below the table, from row {rows[-count]}, was ignored."
    return replace(grid, frame=grid.frame.head(-count), rows=grid.rows.head(-count), notes=(note,))


def too_many(name: str) -> InputError:
    return InputError(f"{name} has more than {limits.JUDGEMENTS:,} judgements, the limit for one load. Split it.")


def listed(names: Collection[str], most: int = 12) -> str:
    """Names for a message, quoted, and cut short where there are many."""
    shown = ", ".join(repr(name[:60]) for name in list(names)[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
