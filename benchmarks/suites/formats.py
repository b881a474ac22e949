"""`audit` on each kind of file, beside the same judgements as clean CSV."""

import subprocess
import sys
from collections.abc import Iterator

from benchmarks.comparison import audit
from benchmarks.harness import Bench, Row
from benchmarks.shapes import HERE, Dataset, Shape, dataset

#: Each format's name in the table, and the size of its large input.
FORMATS = {
    "tsv": ("TSV", 1_000_000),
    "gzip": ("CSV in gzip", 1_000_000),
    "european": ("UTF-16 with semicolons and decimal commas", 1_000_000),
    "wide": ("wide CSV", 1_000_000),
    "jsonl": ("JSON Lines", 1_000_000),
    "nested": ("nested JSON Lines", 1_000_000),
    "parquet": ("Parquet", 1_000_000),
    "xlsx": ("xlsx", 100_000),
    "promptfoo": ("promptfoo", 100_000),
    "inspect": ("Inspect `.eval`", 100_000),
    "langfuse": ("Langfuse", 100_000),
}


def rows(bench: Bench) -> Iterator[Row]:
    for kind, (name, large) in FORMATS.items():
        for data, size in (dataset(Shape(1000)), 1000), (bench.data(Shape(large)), large * bench.judgements // 10**6):
            file = bench.scratch / f"{size}.{kind}"
            command = [sys.executable, "-m", "benchmarks.formats", kind, data.judgements, file]
            subprocess.run(command, check=True, cwd=HERE.parent)
            ours = bench.crossfoot("audit", file, *_options(kind, data), "--json")
            file.unlink()
            yield Row(f"`audit --json`, {size:,} judgements as {name}", ours, "clean CSV", audit(bench, data))


def _options(kind: str, data: Dataset) -> list:
    if kind in ("promptfoo", "inspect"):
        return []
    mapping = ["--map", "group=traceName", "--map", "run=datasetRunId"] if kind == "langfuse" else []
    return [*data.arguments[1:], *mapping]
