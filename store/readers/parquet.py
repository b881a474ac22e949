"""Parquet, with its typed columns written out as text."""

from dataclasses import replace

import polars as pl
import pyarrow
import pyarrow.parquet

from scoring import limits
from store.readers.grid import Grid, Wanted, collect, column_names, name_key, too_many
from store.readers.json_files import NESTS, as_text, from_records
from store.readers.json_values import documents
from store.readers.sources import Content, check_size, damaged


def read_parquet(content: Content, wanted: Wanted) -> Grid:
    try:
        _check_limits(content)
        cells = pl.scan_parquet(content.data, glob=False, hive_partitioning=False)
        schema = cells.collect_schema()
        if any(dtype.is_nested() and name_key(name) in NESTS for name, dtype in schema.items()):
            grid = from_records(content, documents(cells.collect().write_ndjson(), content.name), wanted)
        else:
            headers = column_names(schema.names(), content.name)
            cells = cells.select(pl.nth(index).alias(name) for index, name in enumerate(headers))
            grid = collect(content, cells.select(map(as_text, headers, schema.dtypes())), headers, 1, wanted)
    except (pyarrow.ArrowException, pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError):
        raise damaged(content.name, "Parquet file") from None
    return replace(grid, typed=True, form="Parquet")


def _check_limits(content: Content) -> None:
    with content.open() as stream:
        metadata = pyarrow.parquet.read_metadata(stream)
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    if max(metadata.num_rows, sum(group.num_rows for group in groups)) > limits.JUDGEMENTS:
        raise too_many(content.name)
    # A cell takes room once it is read, however well it was packed.
    size = max(sum(group.total_byte_size for group in groups), metadata.num_rows * metadata.num_columns)
    check_size(size, content.limit, f"{content.name}, unpacked,")
