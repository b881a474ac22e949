"""The pandas totals, stored with the judgements and subjects in SQLite through `insert_all`, in one transaction."""

import sys
from collections.abc import Callable
from pathlib import Path

import sqlite_utils

from benchmarks.peers.with_pandas import read, totals


def load(folder: Path, path: Path, totals: Callable[..., object] = totals) -> None:
    judgements, subjects, rubric = read(folder, None)
    tables = {"judgements": judgements, "subjects": subjects, "totals": totals(judgements, subjects, rubric)}
    database = sqlite_utils.Database(path, recreate=True)
    with database.atomic():
        for name, frame in tables.items():
            database.table(name).insert_all(frame.to_dict("records"), batch_size=10_000)  # type: ignore[arg-type]
    database.close()


if __name__ == "__main__":
    load(Path(sys.argv[1]), Path(sys.argv[2]))
