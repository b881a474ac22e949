"""Time a peer or an export, and hold the peer's totals and ranks to Crossfoot's."""

import csv
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from benchmarks.harness import Bench, BenchmarkError, Timing
from benchmarks.shapes import Dataset

COLUMNS = ("group", "run", "subject", "total_bp", "rank")


def audit(bench: Bench, data: Dataset) -> Timing:
    return bench.crossfoot("audit", *data.arguments, "--json")


def export(bench: Bench, data: Dataset) -> Timing:
    folder = _export_folder(bench, data)
    arguments = ("export", "--out", folder, "--db", bench.store_of(data))
    return bench.crossfoot(*arguments, before=lambda: shutil.rmtree(folder, ignore_errors=True))


def peer(bench: Bench, name: str, data: Dataset) -> Timing:
    """`name` is a module in `benchmarks.peers`, without its `with_`."""
    output = bench.scratch / f"{data.folder.name}-{name}.{'db' if 'sqlite' in name else 'csv'}"
    timing = bench.python(f"benchmarks.peers.with_{name}", data.folder, output)
    export(bench, data)
    ours, theirs = read_totals(_export_folder(bench, data) / "totals.csv"), read_totals(output)
    if ours != theirs or not ours:
        raise BenchmarkError(
            f"On {data.folder}, {name} and Crossfoot disagree. Only Crossfoot has {sorted(ours - theirs)[:3]}; "
            f"only {name} has {sorted(theirs - ours)[:3]}."
        )
    return timing


def read_totals(path: Path) -> set[tuple[str, ...]]:
    if path.suffix == ".db":
        with closing(sqlite3.connect(path)) as database:
            return {tuple(map(str, row)) for row in database.execute("SELECT * FROM totals")}
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {tuple(row[column] for column in COLUMNS) for row in csv.DictReader(file)}


def _export_folder(bench: Bench, data: Dataset) -> Path:
    return bench.scratch / f"{data.folder.name}-export"
