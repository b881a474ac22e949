"""JSON and JSON Lines: a judgement a line, a scorecard a line, or another tool's output.

A scorecard's criteria may be nested in any of these ways:

    {"subject": "Acme", "criteria": {"plan": 4}}
    {"subject": "Acme", "criteria": {"plan": {"score": 4, "reason": "Dated steps"}}}
    {"subject": "Acme", "criteria": [{"criterion": "plan", "score": 4}]}
    {"subject": "Acme", "plan": {"score": 4}}
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any

import polars as pl

from scoring import limits
from scoring.errors import InputError
from scoring.rubric import Rubric
from store.readers import inspect_logs, promptfoo
from store.readers.grid import (
    Grid,
    Wanted,
    check_count,
    collect,
    column_names,
    encodable,
    name_key,
    text_column,
    too_many,
)
from store.readers.json_values import at, cell, documents, objects
from store.readers.sources import Content

#: The keys under which a scorecard keeps its criteria.
NESTS = {"criteria", "scores", "judgements", "judgments", "breakdown", "dimensions", "criterionscores"}

_HEAD_BYTES = 2**17
_LARGE_BYTES = 2**20
_BLOCK_ROWS = 50_000

_SPACE = r"[ \t\r]*"
_TEXT = r'"(?:[^"\\]|\\.)*"'
_PLAIN = rf"{_TEXT}|[-+.0-9a-zE]+"
_TEXTS = rf"null|\[(?:{_SPACE}{_TEXT}{_SPACE},?)*{_SPACE}\]"

_key = lru_cache(maxsize=4096)(name_key)


def read_json(content: Content, wanted: Wanted, rubric: Rubric | None) -> Grid:
    head = content.read(_LARGE_BYTES)
    if b'"crossfoot_reply"' in head[:32]:
        return _stored_replies(content, wanted, rubric)
    if len(head) == _LARGE_BYTES and (grid := _flat_lines(content, wanted)):
        return grid
    values = documents(content.read().decode(), content.name)
    first = next(values)
    if inspect_logs.is_log(first) or promptfoo.is_output(first):
        if next(values, None) is not None:
            raise InputError(f"{content.name} holds several logs, one after another. Give each as its own file.")
        if inspect_logs.is_log(first):
            return inspect_logs.read_log(content, first, objects(first.get("samples")), wanted, rubric)
        return promptfoo.read_results(content, objects(at(first, "results", "results")), wanted, rubric)
    records = _records(chain([first], values), content.name)
    if promptfoo.is_result(first[0] if first and isinstance(first, list) else first):
        return promptfoo.read_results(content, records, wanted, rubric)
    return replace(from_records(content, records, wanted), form="JSON")


def _stored_replies(content: Content, wanted: Wanted, rubric: Rubric | None) -> Grid:
    from store.replies import judgements_from_replies, read_replies

    if rubric is None:
        raise InputError(f"{content.name} holds models' replies. Give the rubric that they answer, with --rubric.")
    frame = judgements_from_replies(rubric, read_replies(content.read(), content.name))
    grid = collect(content, frame.lazy(), {name: name for name in frame.columns}, 1, wanted)
    return replace(grid, typed=True, form="Stored replies", tool="Crossfoot")


def _flat_lines(content: Content, wanted: Wanted) -> Grid | None:
    """A large file with nothing nested but lists of quotes, which polars reads several times as fast as `json`."""
    with suppress(pl.exceptions.PolarsError):
        head = content.read(_HEAD_BYTES).rpartition(b"\n")[0].decode()
        lines = pl.scan_lines(content.data, glob=False)
        if schema := _flat_schema(head, lines):
            check_count(content, head, lines.filter(pl.col("line") != ""), wanted.judgements_in_a_row(schema))
            with content.open() as stream:
                frame = pl.read_ndjson(stream, schema=schema)
            headers = column_names(frame.columns, content.name)
            frame.columns = list(headers)
            cells = frame.lazy().select(as_text(*column) for column in frame.schema.items())
            return replace(collect(content, cells, headers, 1, wanted), typed=True, form="JSON")
    return None


def _flat_schema(head: str, lines: pl.LazyFrame) -> dict[str, pl.DataType] | None:
    """The keys of every line, if every line is flat. polars would skip a key that it was not told of."""
    unmatched = head
    schema: dict[str, pl.DataType] = {}
    for _ in range(3):
        try:
            records = list(documents(unmatched, ""))
        except InputError:
            return None
        for record in records:
            if not isinstance(record, dict) or any(type(each) is dict or objects(each) for each in record.values()):
                return None
            schema |= {encodable(key): schema.get(key, pl.String()) for key in record}
            schema |= {encodable(key): pl.List(pl.String) for key, value in record.items() if type(value) is list}
        if not schema:
            return None
        pairs = "|".join(
            rf'"{pl.escape_regex(key)}"{_SPACE}:{_SPACE}(?:{_PLAIN if dtype == pl.String else _TEXTS})'
            for key, dtype in schema.items()
        )
        flat = rf"^{_SPACE}(?:\{{(?:{_SPACE}(?:{pairs}){_SPACE},?)*\}}{_SPACE})?$"
        unmatched = "\n".join(lines.filter(~pl.col("line").str.contains(flat)).head(100).collect()["line"])
        if not unmatched:
            return schema
    return None


def as_text(name: str, dtype: pl.DataType) -> pl.Expr:
    """A typed column as the text that a CSV would hold."""
    column = pl.col(name)
    if dtype.is_nested():
        encoded = pl.struct(v=column).struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")
        return pl.when(column.is_not_null()).then(encoded).alias(name)
    if dtype == pl.Duration:
        return column.dt.to_string()
    return column.cast(pl.String).str.strip_suffix(".0") if dtype.is_float() else column.cast(pl.String)


def _records(values: Iterable[Any], name: str) -> Iterator[dict[str, Any]]:
    flat = chain.from_iterable(value if isinstance(value, list) else [value] for value in values)
    for number, record in enumerate(flat, 1):
        if not isinstance(record, dict):
            raise InputError(f'{name}, record {number} is not an object. Write each as {{"subject": ..., ...}}.')
        yield record


def from_records(content: Content, records: Iterable[dict[str, Any]], wanted: Wanted) -> Grid:
    rows: list[dict[str, str | None]] = []
    numbers: list[int] = []
    blocks = []
    for number, record in enumerate(records, 1):
        before = len(rows)
        _flatten(record, {}, rows, wanted)
        numbers += [number] * (len(rows) - before)
        if len(numbers) > limits.JUDGEMENTS:
            raise too_many(content.name)
        if len(rows) >= _BLOCK_ROWS:
            blocks.append(_block(rows, content.name))
            rows = []
    frame = pl.concat([*blocks, _block(rows, content.name)], how="diagonal")
    if not frame.width:
        raise InputError(f"{content.name} holds no records. Export it again.")
    headers = column_names(frame.columns, content.name)
    frame.columns = list(headers)
    grid = collect(content, frame.lazy(), headers, 1, wanted)
    return replace(grid, rows=pl.Series(numbers).gather(grid.rows - 1), typed=True)


def _block(rows: list[dict[str, str | None]], name: str) -> pl.DataFrame:
    keys = list(dict.fromkeys(chain.from_iterable(rows)))
    if len(keys) > 4 * limits.CRITERIA + 100:
        raise InputError(f"{name} has {len(keys):,} different keys, too many for a table of scores.")
    return pl.DataFrame({encodable(key): text_column("", [row.get(key) for row in rows]) for key in keys})


def _flatten(
    record: dict[str, Any], above: dict[str, str | None], rows: list[dict[str, str | None]], wanted: Wanted
) -> None:
    """Add a row for each innermost record, with the plain values of the records around it."""
    row = above | record
    inner: list[dict[str, Any]] = []
    for key, value in record.items():
        if type(value) is str or value is None:
            continue
        del row[key]
        if children := _children(key, value, wanted):
            inner += children
        elif type(value) is dict and "score" in map(_key, value):
            row |= {key if _key(name) == "score" else f"{key} {name}": cell(each) for name, each in value.items()}
        else:
            # Metadata of any size may ride along, so long as nothing needs it.
            row[key] = cell(value) if wanted.keeps(key) and not (wanted.glance and type(value) is dict) else "…"
    for child in inner:
        _flatten(child, row, rows, wanted)
    if not inner:
        rows.append(row)


def _children(key: str, value: Any, wanted: Wanted) -> list[dict[str, Any]]:
    if type(value) is dict and _key(key) in NESTS:
        return [
            {"criterion": name, **each} if type(each) is dict else {"criterion": name, "score": each}
            for name, held in value.items()
            for each in objects(held) or [held]
        ]
    items = objects(value)
    if items and _key(key) in NESTS:
        name = next((name for name in ("criterion", "name", "id") if name in items[0]), "criterion")
        return (
            [{"criterion" if key == name else key: each for key, each in item.items()} for item in items]
            if name != "criterion"
            else items
        )
    return items if items and wanted.count(items[0]) >= 2 else []
