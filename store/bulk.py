"""Moving a load's frames in and out of SQLite, without a Python call for each row."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import polars as pl
from sqlite_utils import Database

_IDS_PER_LOAD = 2**32
#: Rows at a time: few enough that each batch reuses the memory of the last.
_WRITTEN, _FETCHED = 2_000, 20_000


def first_id(load: int) -> int:
    return load * _IDS_PER_LOAD


def id_range(load: int) -> list[int]:
    """For `id BETWEEN ? AND ?`."""
    return [first_id(load), first_id(load + 1) - 1]


def row_id(load: int, number: pl.Expr | pl.Series) -> pl.Expr:
    return pl.lit(first_id(load), pl.Int64) + number


def append(db: Database, table: str, load: int, frame: pl.DataFrame) -> None:
    """Add rows to a load's range of a table. They are numbered on from the last one there, the first being 0."""
    start = db.execute(f"SELECT max(id) + 1 FROM {table} WHERE id BETWEEN ? AND ?", id_range(load)).fetchone()[0]
    start = start or first_id(load)
    frame = frame.select(column for column in frame if column.count())
    is_last = db.execute(f"SELECT NOT EXISTS (SELECT 1 FROM {table} WHERE id >= ?)", [start]).fetchone()[0]
    # After the first row of a table's last range, SQLite's own numbering gives the ids, which spares binding them.
    explicit = 1 if is_last else frame.height
    _insert(db, table, frame.head(explicit).with_columns(id=pl.int_range(pl.len(), dtype=pl.Int64) + start))
    _insert(db, table, frame.slice(explicit))


def _insert(db: Database, table: str, frame: pl.DataFrame) -> None:
    if frame.is_empty():
        return
    # sqlite3 binds None slowly, so an absent value travels as one that no cell holds.
    absent = {column.name: -(2**62) if column.dtype.is_integer() else "" for column in frame if column.has_nulls()}
    filled = [pl.col(name).fill_null(mark) for name, mark in absent.items()]
    row = ", ".join(f"nullif(?, {absent[name]!r})" if name in absent else "?" for name in frame.columns)
    names = ", ".join(f'"{name}"' for name in frame.columns)
    width, step = frame.width, 250 * frame.width
    for batch in frame.iter_slices(_WRITTEN):
        values: list[object] = [None] * (batch.height * width)
        for index, column in enumerate(batch.cast({pl.Enum: pl.String}).with_columns(filled)):
            values[index::width] = column.to_list()
        for start in range(0, len(values), step):
            some = values[start : start + step]
            # OR FAIL spares each statement a journal of its own. The whole transaction is rolled back anyway.
            rows = ", ".join([f"({row})"] * (len(some) // width))
            db.conn.execute(f"INSERT OR FAIL INTO {table} ({names}) VALUES {rows}", some)


def fetch(db: Database, table: str, load: int, columns: Mapping[str, pl.DataType | type[pl.DataType]]) -> pl.DataFrame:
    """A load's rows of a table, in order, with their `id`."""
    schema = {"id": pl.Int64, **columns}
    last = db.execute(f"SELECT max(id) FROM {table} WHERE id BETWEEN ? AND ?", id_range(load)).fetchone()[0] or 0

    def typed(blobs: Sequence[bytes | None]) -> pl.DataFrame:
        cells = [(blob or b"").split(b"\xff") if blobs[0] else [] for blob in blobs]
        text = pl.DataFrame(cells, schema=dict.fromkeys(schema, pl.Binary), orient="col").cast(pl.String)
        return text.select(
            pl.when(pl.col(name) != "").then(name).cast(dtype, strict=False) for name, dtype in schema.items()
        )

    # SQLite gathers the next rows on one core while the last are typed on another.
    with ThreadPoolExecutor(1) as beside:
        parts = [
            beside.submit(typed, blobs)
            for start in range(first_id(load), last + 1, _FETCHED)
            for blobs in _joined(db, table, list(schema), start, min(start + _FETCHED - 1, last))
        ]
    rows = pl.concat([pl.DataFrame(schema=schema), *(part.result() for part in parts)])
    return (rows if rows["id"].is_sorted() else rows.sort("id")).rechunk()


def _joined(db: Database, table: str, names: list[str], first: int, last: int) -> Iterator[Sequence[bytes | None]]:
    """Each column of these rows as one value, joined by a byte that UTF-8 never uses."""
    joined = ", ".join(f"""CAST(group_concat(ifnull("{name}", ''), x'ff') AS BLOB)""" for name in names)
    try:
        yield db.execute(f"SELECT {joined} FROM {table} WHERE id BETWEEN ? AND ?", [first, last]).fetchone()
    except sqlite3.DataError:  # past a gigabyte
        middle = (first + last) // 2
        yield from _joined(db, table, names, first, middle)
        yield from _joined(db, table, names, middle + 1, last)
