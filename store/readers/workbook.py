"""xlsx workbooks: which sheet to read, and its cells as the spreadsheet shows them."""

from dataclasses import replace
from typing import TYPE_CHECKING
from xml.etree.ElementTree import ParseError

import fastexcel
import polars as pl

from scoring.errors import InputError
from scoring.names import fold
from store.readers.grid import HEAD_ROWS, Grid, SheetNeeded, Wanted, collect, column_names, header_row, listed
from store.readers.sheet_markup import Markup
from store.readers.sources import Content, damaged

if TYPE_CHECKING:
    from store.readers.sources import ZipFile


def read_workbook(content: Content, members: "ZipFile", wanted: Wanted, sheet: str | None) -> Grid:
    try:
        markup = Markup(content, members)
        book = fastexcel.read_excel(content.data)
        names = [name for name in markup.sheets if fold(name) == fold(sheet)] if sheet else markup.visible
        if not names:
            raise InputError(f"{content.name} has no sheet {sheet!r}. Its sheets are {listed(markup.sheets)}.")
        tables = {name: cells for name in names if not (cells := _cells(book, markup, name)).is_empty()}
    except (fastexcel.FastExcelError, ParseError, pl.exceptions.PolarsError):
        raise damaged(content.name, "workbook") from None
    if not tables:
        raise InputError(f"{content.name}{f', sheet {sheet!r},' if sheet else ''} is empty. Export it again.")
    name = _best(tables, wanted, content.name)
    cells = tables[name]
    above = header_row(cells.head(HEAD_ROWS).rows(), wanted)
    headers = column_names(cells.row(above), content.name)
    cells.columns = list(headers)
    grid = collect(content, cells.slice(above + 1).lazy(), headers, above + 2, wanted)
    others = [each for each in tables if each != name]
    note = f"{content.name}: read the sheet {name!r}, and not {listed(others)}. Choose another with --sheet."
    return replace(
        grid,
        typed=True,
        form=f"Workbook, sheet {name}",
        sheets=tuple(markup.sheets),
        notes=(*grid.notes, *([note] if others else [])),
    )


def _cells(book: fastexcel.ExcelReader, markup: Markup, name: str) -> pl.DataFrame:
    """A sheet from its first row. Each column is named by its place, from 0."""
    sheet = markup.sheet(name)
    if not sheet.has_cells:
        return pl.DataFrame()
    loaded = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    frame = loaded.to_polars()
    frame.columns = [str(column.absolute_index) for column in loaded.selected_columns]
    return sheet.as_shown(frame)


def _best(tables: dict[str, pl.DataFrame], wanted: Wanted, name: str) -> str:
    """The sheet with the most known headers. Between equals, only the user can say."""
    counts = {sheet: max(map(wanted.count, cells.head(HEAD_ROWS).rows())) for sheet, cells in tables.items()}
    best = [sheet for sheet in tables if counts[sheet] == max(counts.values())]
    if len(best) > 1:
        raise SheetNeeded(name, best)
    return best[0]
