"""Writing and verifying packs. Verifying may take three times as long as the audit."""

from collections.abc import Iterator

from benchmarks.comparison import audit
from benchmarks.harness import Bench, Row


def rows(bench: Bench) -> Iterator[Row]:
    data = bench.data()
    store, audited = bench.store_of(data), audit(bench, data)
    folder, zipped, parquet = (bench.scratch / name for name in ("pack", "pack.zip", "parquet-pack"))
    bench.crossfoot("export", "--out", folder, "--db", store)
    yield Row("`verify`, a pack", bench.crossfoot("verify", folder), "`audit --json`", audited, "0.33x")
    yield Row("`verify`, the store", bench.crossfoot("verify", "--db", store), "`audit --json`", audited, "0.33x")
    yield Row("`export` as a zip", bench.crossfoot("export", "--out", zipped, "--db", store))
    yield Row(
        "`export --format parquet`", bench.crossfoot("export", "--out", parquet, "--format=parquet", "--db", store)
    )
