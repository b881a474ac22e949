"""`explain` on wide tables with blanks and wrong rows, beside an audit of the same file under the rubric it found."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Bench, BenchmarkError, Row
from store.rubric_files import read_rubric


def rows(bench: Bench) -> Iterator[Row]:
    for count, criteria, target in ((1000, 6, "2 s"), (max(bench.judgements // 10, 1000), 20, "10 s")):
        table, rubric = (bench.scratch / f"explain-{criteria}.{ending}" for ending in ("csv", "toml"))
        weights = write_table(table, count, criteria)
        ours = bench.crossfoot("explain", table, "--criteria", ",".join(weights), "--out", rubric)
        found = {each.id: each.weight_bp for each in read_rubric(str(rubric)).criteria} if rubric.exists() else None
        if found != weights:
            raise BenchmarkError(f"On {table}, explain gives the weights {found}, and they are {weights}.")
        audit = bench.crossfoot("audit", table, "--rubric", rubric, "--json")
        yield Row(f"`explain`, {count:,} rows of {criteria} criteria", ours, "`audit` of the same file", audit, target)


def write_table(path: Path, count: int, criteria: int) -> dict[str, int]:
    """Correlated parts to one decimal, with 3% of them blank and 2% of the totals wrong. Gives the weights."""
    random = np.random.default_rng(0)
    weights = 100 * (1 + random.multinomial(100 - criteria, np.full(criteria, 1 / criteria)))
    parts = (60 + 10 * random.normal(size=(count, 1)) + 12 * random.normal(size=(count, criteria))).clip(0, 100)
    present = random.random(parts.shape) > 0.03
    totals = (parts * present) @ weights / (present @ weights)
    totals += (random.random(count) < 0.02) * random.uniform(2, 10, count)
    names = [f"part_{place + 1}" for place in range(criteria)]
    frame = pl.DataFrame(np.where(present, parts, np.nan), names, orient="row").fill_nan(None)
    frame.with_columns(reported_total=totals).with_row_index("subject").write_csv(path, float_precision=1)
    return dict(zip(names, weights.tolist(), strict=True))
