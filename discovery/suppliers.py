"""Reading what a search takes: a charter, and tables of suppliers."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from scoring import limits
from scoring.errors import InputError
from store.inputs import SourceFile
from store.readers.sources import Content
from store.readers.tables import as_utf8
from store.reading import ReadOptions, read_table

ROWS = pl.Schema([("name", pl.String), ("description", pl.String), ("source", pl.String), ("citations", pl.List(str))])

_NAME_COLUMNS = ("supplier", "supplier_name", "vendor", "vendor_name")
#: How PDF, Word and RTF files begin.
_DOCUMENTS = (b"%PDF", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")


@dataclass(frozen=True)
class Suppliers:
    """What one source holds. A supplier can have many rows, and a row can lack a description."""

    rows: pl.DataFrame
    notes: tuple[str, ...] = ()


def read_charter(path: Path, encoding: str | None = None) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(limits.CELL_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the charter as a text file.") from error
    if not raw:
        return ""
    if raw.startswith(_DOCUMENTS):
        raise InputError(f"The charter {path} is not plain text. Save it as a .txt file.")
    if len(raw) > limits.CELL_BYTES:
        raise InputError(f"The charter {path} is longer than the limit of 1 MB. Keep only what the project needs.")
    content, _ = as_utf8(Content(str(path), raw, limits.FILE_BYTES), encoding)
    return content.read().decode("utf-8-sig")


def read_suppliers(file: str | SourceFile, source: str, options: ReadOptions | None = None) -> Suppliers:
    table = read_table(file, (*_NAME_COLUMNS, "description"), options or ReadOptions())
    columns = table.frame.columns
    named_by = next((column for column in _NAME_COLUMNS if column in columns), None)
    if named_by is None or "description" not in columns:
        raise InputError(
            f"{table.name} has no {'description' if named_by else 'supplier'} column. A supplier file needs the "
            f"columns supplier and description, and this one has: {', '.join(columns[:12])}."
        )
    rows = table.frame.select(
        name=pl.col(named_by).str.replace_all(r"\s+", " ").str.strip_chars().replace("", None),
        description=_wording(pl.col("description")),
        source=pl.lit(source),
        citations=pl.lit([], dtype=ROWS["citations"]),
    )
    nameless = rows.filter(pl.col("name").is_null() & pl.col("description").is_not_null()).height
    rows = rows.drop_nulls("name")
    if not rows["description"].count():
        raise InputError(f"{table.name} has no descriptions. Give each supplier a name, and say what it supplies.")
    left_out = [f"{table.name}: rows left out for naming no supplier: {nameless:,}."] if nameless else []
    return Suppliers(rows, (*table.notes, *left_out))


def _wording(cell: pl.Expr) -> pl.Expr:
    """Null for a placeholder such as `n/a` or `-`, which would get a similarity that means nothing."""
    text = cell.str.replace_all("\r\n", "\n", literal=True).str.normalize("NFC").str.strip_chars()
    return pl.when(text.str.contains(r"\p{L}") & ~text.str.contains(r"(?i)^(?:#?n/a|null|none|nan)$")).then(text)
