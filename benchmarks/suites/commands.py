"""The commands on the large input."""

from collections.abc import Iterator

from benchmarks.comparison import audit, export, peer
from benchmarks.harness import Bench, Row


def rows(bench: Bench) -> Iterator[Row]:
    data = bench.data()
    yield Row("`audit --json`", audit(bench, data), "DuckDB SQL", peer(bench, "duckdb", data), "2x; 800 MiB")
    yield Row("`audit --json`", audit(bench, data), "plain pandas", peer(bench, "plain_pandas", data), "13x")
    yield Row("`audit --json`", audit(bench, data), "tuned pandas", peer(bench, "pandas", data))
    loaded = bench.load(data)
    yield Row("`load`", loaded, "plain pandas, sqlite-utils", peer(bench, "plain_sqlite_utils", data), "8x")
    yield Row("`load`", loaded, "tuned pandas, sqlite-utils", peer(bench, "sqlite_utils", data))
    yield Row("`export`", export(bench, data))
