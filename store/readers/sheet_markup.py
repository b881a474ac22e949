"""What a workbook's XML says about its cells, and fastexcel does not.

A cell that holds 0.85 may show `85%`, and one that holds 7 may show `007`. openpyxl knows this too, but takes twenty
times as long. The same look at the XML refuses a sheet that would not fit in memory, before it is loaded.
"""

import posixpath
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, fromstring

import polars as pl

from scoring import limits
from scoring.errors import InputError
from store.readers.sources import Content, check_size, damaged, member

if TYPE_CHECKING:
    from store.readers.sources import ZipFile

#: The formats that a workbook uses by number without spelling them out, as far as they fix a number's digits.
_BUILT_IN = {"9": "0%", "10": "0.00%"} | dict.fromkeys(("2", "4", "7", "8", "39", "40", "43", "44"), "0.00")

_OPEN = r"<(?:\w+:)?"
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")


@dataclass(frozen=True)
class NumberFormat:
    percent: bool
    digits: int
    decimals: int

    @classmethod
    def of(cls, code: str) -> "NumberFormat | None":
        """None for a format that shows the number much as it is stored, or as a date."""
        code = re.sub(r'"[^"]*"|\[[^\]]*\]|[\\_*].', "", code).partition(";")[0]
        zeros = re.search(r"(0*)(?:\.(0*)|$|[^0#,])", code.lstrip("#, $€£("))
        if not zeros or re.search("[a-zA-Z]", code):
            return None
        shape = cls("%" in code, len(zeros[1]), len(zeros[2] or ""))
        return shape if shape.percent or shape.digits > 1 or shape.decimals else None

    def show(self, stored: str) -> str:
        """With the format's zeros added. No digit is taken away, since totals were worked from the stored value."""
        if not _PLAIN_NUMBER.fullmatch(stored):
            return stored
        whole, _, fraction = (f"{Decimal(f'{stored}e2'):f}" if self.percent else stored).partition(".")
        number = f"{whole.zfill(self.digits)}.{fraction.ljust(self.decimals, '0')}".rstrip(".")
        return f"{number}%" if self.percent else number


@dataclass(frozen=True)
class Sheet:
    has_cells: bool
    #: `row`, `column`, and either the `error` that the cell shows or its `style`.
    marked: pl.DataFrame
    #: `row`, `last_row` and `column` of each merged range.
    merged: pl.DataFrame
    formats: dict[str, NumberFormat]

    def as_shown(self, frame: pl.DataFrame) -> pl.DataFrame:
        columns = {column.name: column for column in frame}
        for (place, style), cells in self.marked.filter(pl.col("row") < frame.height).group_by("column", "style"):
            if (column := columns.get(str(place))) is not None:
                values = cells["error"]
                if style is not None:
                    stored = column.gather(cells["row"])
                    show = self.formats[str(style)].show
                    values = stored.replace({each: show(each) for each in stored.drop_nulls().unique()})
                column.scatter(cells["row"], values)
        for (place,), ranges in self.merged.filter(pl.col("row") < frame.height).group_by("column"):
            if (column := columns.get(str(place))) is not None:
                # A name merged down several rows stands for each of them.
                starts = pl.DataFrame({"at": range(frame.height)}).join_asof(
                    ranges.sort("row"), left_on="at", right_on="row"
                )
                source = pl.when(pl.col("at") <= pl.col("last_row")).then("row").otherwise("at")
                columns[str(place)] = column.gather(starts.select(source).to_series())
        return pl.DataFrame(columns)


class Markup:
    def __init__(self, content: Content, members: "ZipFile") -> None:
        self._content, self._members = content, members
        targets = {link.get("Id"): link.get("Target", "") for link in self._tree("xl/_rels/workbook.xml.rels")}
        sheets = self._tree("xl/workbook.xml").findall("{*}sheets/{*}sheet")
        paths = {
            sheet.get("name", ""): posixpath.join("/xl", targets[value]).lstrip("/")
            for sheet in sheets
            for key, value in sheet.items()
            if key.endswith("}id")
        }
        self.sheets = {name: path for name, path in paths.items() if "chartsheets" not in path}
        hidden = {sheet.get("name") for sheet in sheets if sheet.get("state", "visible") != "visible"}
        self.visible = [name for name in self.sheets if name not in hidden] or list(self.sheets)
        self._texts = self._shared_texts()

    def sheet(self, name: str) -> Sheet:
        xml = self._text(self.sheets[name])
        # Of each cell that is not empty: its opening tag, its formula and its value.
        cell = pl.col("xml").str.extract_all(
            rf"{_OPEN}c(?:\s[^>]*[^/>])?>(?:{_OPEN}f[^<]*(?:</[^>]*>)?)?(?:{_OPEN}v>[^<]*)?"
        )
        cells = xml.select(cell.explode().drop_nulls()).with_columns(_attribute("r").alias("place"))
        cells = cells.with_columns(row=_row(pl.col("place")), column=_column(pl.col("place")))
        self._check_size(cells, name)
        unworked = cells.filter(
            pl.col("xml").str.contains(f"{_OPEN}f[ >/]") & _value().is_null() & _attribute("t").ne_missing("str")
        )
        if not unworked.is_empty():
            raise InputError(
                f"{self._content.name}, sheet {name!r}, cell {unworked['place'][0]}: the formula has never been worked "
                "out. Open the workbook in a spreadsheet program and save it again."
            )
        errors = cells.filter(pl.col("xml").str.contains("""t=["']e["']""")).select("row", "column", error=_value())
        styled = cells.filter(_attribute("s").is_in(list(self._formats))) if self._formats else cells.clear()
        styled = styled.filter(_attribute("t").fill_null("n") == "n").select("row", "column", style=_attribute("s"))
        marked = pl.concat([errors, styled], how="diagonal")
        if marked["row"].null_count():
            raise damaged(self._content.name, "workbook")
        merged = xml.select(pl.col("xml").str.extract_all(f"{_OPEN}mergeCell [^>]*").explode().drop_nulls())
        first, last = (_attribute("ref").str.split(":").list.get(end, null_on_oob=True) for end in (0, 1))
        merged = merged.select(row=_row(first), last_row=_row(last), column=_column(first))
        return Sheet(not cells.is_empty(), marked, merged.filter(pl.col("last_row") > pl.col("row")), self._formats)

    def _check_size(self, cells: pl.DataFrame, name: str) -> None:
        """A sheet is loaded as a full rectangle, with each shared text copied to every cell that uses it."""
        area = cells.select((pl.col("row").max() + 1) * (pl.col("column").max() + 1)).item() or 0
        if area > max(limits.JUDGEMENTS, 2 * cells.height):
            raise InputError(
                f"{self._content.name}, sheet {name!r} spans {area:,} cells, nearly all of them empty. "
                "Delete the stray cells far below or beside the table."
            )
        if (self._texts.select(pl.max("size")).item() or 0) * cells.height > self._content.limit:
            used = cells.filter(_attribute("t") == "s").select(index=_value().cast(pl.UInt32, strict=False))
            size = used.join(self._texts, on="index")["size"].sum()
            check_size(int(size), self._content.limit, f"{self._content.name}, unpacked,")

    def _shared_texts(self) -> pl.DataFrame:
        xml = self._text("xl/sharedStrings.xml")
        # The loader sets memory aside for as many texts as the file claims to have.
        claimed = _attribute("uniqueCount").cast(pl.Float64, strict=False) > pl.col("xml").str.len_bytes() + 10**6
        if xml.select(claimed).item():
            raise damaged(self._content.name, "workbook")
        texts = pl.col("xml").str.replace_all(r"</\w+:si>", "</si>").str.split("</si>").explode()
        return xml.select(size=texts.str.len_bytes().cast(pl.Int64)).with_row_index()

    @cached_property
    def _formats(self) -> dict[str, NumberFormat]:
        if "xl/styles.xml" not in self._members.namelist():
            return {}
        styles = self._tree("xl/styles.xml")
        codes = _BUILT_IN | {
            each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.findall("{*}numFmts/{*}numFmt")
        }
        used = (codes.get(style.get("numFmtId", ""), "") for style in styles.findall("{*}cellXfs/{*}xf"))
        return {str(index): shape for index, code in enumerate(used) if (shape := NumberFormat.of(code[:255]))}

    def _tree(self, path: str) -> Element:
        check_size(self._members.getinfo(path).file_size, 50 * 10**6, f"{self._content.name}, part {path},")
        return fromstring(member(self._members, path))

    def _text(self, path: str) -> pl.DataFrame:
        actual = next((name for name in self._members.namelist() if name.lower() == path.lower()), None)
        return pl.DataFrame({"xml": [member(self._members, actual) if actual else b""]}).cast(pl.String)


def _attribute(name: str) -> pl.Expr:
    return pl.col("xml").str.extract(rf"""\s{name}\s*=\s*["']([^"']*)""")


def _value() -> pl.Expr:
    return pl.col("xml").str.extract(f"{_OPEN}v>([^<]+)$")


def _row(place: pl.Expr) -> pl.Expr:
    return (
        place.str.to_uppercase().str.strip_chars_start("ABCDEFGHIJKLMNOPQRSTUVWXYZ").cast(pl.UInt32).cast(pl.Int64) - 1
    )


def _column(place: pl.Expr) -> pl.Expr:
    """From 0: `A1` is 0 and `AA1` is 26."""
    letters = place.str.strip_chars_end("0123456789").str.to_integer(base=36, dtype=pl.Int32).cast(pl.Int64)
    digits = (letters // 36**power % 36 for power in range(6))
    return pl.sum_horizontal((digit - 9).clip(0) * 26**power for power, digit in enumerate(digits)) - 1
