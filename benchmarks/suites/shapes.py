"""The commands on inputs of unusual shape."""

from collections.abc import Iterator

from benchmarks.comparison import audit, export, peer
from benchmarks.harness import Bench, Row
from benchmarks.shapes import UNUSUAL


def rows(bench: Bench) -> Iterator[Row]:
    usual = bench.data()
    for name, shape in UNUSUAL.items():
        data = bench.data(shape)
        yield Row(f"`audit --json`, {name}", audit(bench, data), "DuckDB SQL", peer(bench, "duckdb", data))
        yield Row(f"`load`, {name}", bench.load(data), "the usual shape", bench.load(usual))
        yield Row(f"`export`, {name}", export(bench, data), "the usual shape", export(bench, usual))
