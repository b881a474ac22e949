"""The commands, pages and downloads on inputs of unusual shape."""

from collections.abc import Iterator

from benchmarks.comparison import audit, export, peer
from benchmarks.harness import Bench, Row, Timing
from benchmarks.shapes import UNUSUAL, Dataset
from benchmarks.suites.pages import seconds_by_task


def rows(bench: Bench) -> Iterator[Row]:
    usual = bench.data()
    for name, shape in UNUSUAL.items():
        data = bench.data(shape)
        yield Row(f"`audit --json`, {name}", audit(bench, data), "DuckDB SQL", peer(bench, "duckdb", data))
        yield Row(f"`load`, {name}", bench.load(data), "the usual shape", bench.load(usual))
        yield Row(f"`export`, {name}", export(bench, data), "the usual shape", export(bench, usual))
        yield Row(f"`verify`, {name}", _verify(bench, data), "the usual shape", _verify(bench, usual))
        seconds = seconds_by_task(bench.store_of(data), bench.repeats)
        for kind, target in {"First Overview": "", "Slowest first": "", "Click": "0.3 s", "Download": ""}.items():
            worst = max((task for task in seconds if task.startswith(kind)), key=seconds.__getitem__)
            yield Row(f"{worst}, {name}", Timing(seconds[worst]), target=target)


def _verify(bench: Bench, data: Dataset) -> Timing:
    return bench.crossfoot("verify", "--db", bench.store_of(data))
