"""Parquet, with its typed columns written out as text.

pyarrow reads it, because it raises an error on a damaged file where polars panics.
"""

from dataclasses import replace

import polars as pl
import pyarrow
import pyarrow.parquet
from pyarrow import types

from scoring import limits
from store.readers.grid import Grid, Wanted, collect, column_names, name_key, too_many
from store.readers.json_files import NESTS, as_text, from_records
from store.readers.json_values import documents
from store.readers.sources import Content, check_size, damaged


def read_parquet(content: Content, wanted: Wanted) -> Grid:
    try:
        table = _within_limits(content)
        headers = column_names(table.column_names, content.name)
        frame = pl.DataFrame(dict(zip(headers, map(_series, table.columns), strict=True)))
        if any(dtype.is_nested() and name_key(name) in NESTS for name, dtype in frame.schema.items()):
            grid = from_records(content, documents(frame.write_ndjson(), content.name), wanted)
        else:
            grid = collect(content, frame.lazy().select(map(as_text, headers, frame.dtypes)), headers, 1, wanted)
    except (pyarrow.ArrowException, pl.exceptions.PolarsError, OSError, ValueError):
        raise damaged(content.name, "Parquet file") from None
    return replace(grid, typed=True, form="Parquet")


def _within_limits(content: Content) -> pyarrow.Table:
    unpacked = f"{content.name}, unpacked,"
    with pyarrow.BufferReader(content.read()) as stream:
        metadata = pyarrow.parquet.read_metadata(stream)
        groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
        rows = max(metadata.num_rows, sum(group.num_rows for group in groups))
        if rows > limits.JUDGEMENTS:
            raise too_many(content.name)
        check_size(sum(group.total_byte_size for group in groups), content.limit, unpacked)
        # One long text may be stored once and used in every row, so texts stay shared until they have been measured.
        texts = [column.path for column in metadata.schema if column.physical_type == "BYTE_ARRAY"]
        file = pyarrow.parquet.ParquetFile(stream, read_dictionary=texts)
        # A cell takes room once it is read, however well it was packed.
        check_size(4 * _cells(file, rows), content.limit, unpacked)
        table = pyarrow.concat_tables([file.read_row_group(index) for index in range(len(groups))] or [file.read()])
    table.validate(full=True)
    check_size(sum(_text_bytes(chunk) for column in table.columns for chunk in column.chunks), content.limit, unpacked)
    return table


def _cells(file: pyarrow.parquet.ParquetFile, rows: int) -> int:
    """Each item of a list counts as one."""
    lists = {index: column.path for index, column in enumerate(file.schema) if column.max_repetition_level}
    if lists:
        # Asking a damaged column for its count ends the process. A scan, which keeps nothing, raises an error first.
        file.scan_contents(list(lists.values()))
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    items: int = sum(group.column(index).num_values for group in groups for index in lists)
    return items + rows * (len(file.schema) - len(lists))


def _text_bytes(array: pyarrow.Array) -> int:
    if isinstance(array, pyarrow.DictionaryArray):
        sizes = pl.Series(array.dictionary).cast(pl.Binary).bin.size().cast(pl.UInt64)
        return int(sizes.gather(pl.Series(array.indices)).sum())
    if isinstance(array, pyarrow.StructArray):
        return sum(_text_bytes(array.field(index)) for index in range(array.type.num_fields))
    return _text_bytes(array.values) if hasattr(array, "values") else 0


def _series(column: pyarrow.ChunkedArray) -> pl.Series:
    chunks = map(_plain, column.chunks or [pyarrow.nulls(0)])
    if column.num_chunks and types.is_dictionary(column.type):
        return pl.concat(pl.Series(chunk.dictionary).gather(pl.Series(chunk.indices)) for chunk in chunks)
    return pl.concat(map(pl.Series, chunks))


def _plain(array: pyarrow.Array) -> pyarrow.Array:
    """With text, at any depth, in place of what polars panics on: bytes, far dates and very wide decimals."""
    kind = array.type
    if isinstance(array, pyarrow.ExtensionArray):
        return _plain(array.storage)
    if types.is_dictionary(kind):
        return pyarrow.DictionaryArray.from_arrays(array.indices, _plain(array.dictionary))
    if types.is_struct(kind):
        names = [field.name for field in kind]
        return pyarrow.StructArray.from_arrays([*map(_plain, array.flatten())], names, mask=array.is_null())
    if types.is_map(kind):
        keys = _plain(array.keys).cast(pyarrow.string())
        return pyarrow.MapArray.from_arrays(array.offsets, keys, _plain(array.items), mask=array.is_null())
    if types.is_nested(kind):
        lists = array.cast(pyarrow.large_list(kind.value_type))
        return pyarrow.LargeListArray.from_arrays(lists.offsets, _plain(lists.values), mask=array.is_null())
    if types.is_binary(kind) or types.is_large_binary(kind) or types.is_binary_view(kind):
        return pyarrow.array([_readable(value) for value in array.to_pylist()], pyarrow.large_string())
    if types.is_fixed_size_binary(kind):
        return pl.Series(array).bin.encode("hex").to_arrow()
    if types.is_timestamp(kind) or types.is_date(kind) or types.is_time(kind) or types.is_decimal256(kind):
        return array.cast(pyarrow.large_string())
    return array


def _readable(value: bytes | None) -> str | None:
    """Hive and Impala write text as bytes, without saying that it is text."""
    if value is None:
        return None
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.hex()
