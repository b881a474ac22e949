"""Ten times the data should take ten times as long, at most."""

from collections.abc import Iterator
from itertools import pairwise

from benchmarks.comparison import audit
from benchmarks.harness import Bench, Row, Timing
from benchmarks.shapes import Shape, dataset


def rows(bench: Bench) -> Iterator[Row]:
    sizes = (bench.judgements // 10, bench.judgements, bench.judgements * 10)
    fresh = Bench(bench.scratch, bench.judgements, bench.repeats, fresh_memory=True)
    for task, measure in {"`audit --json`": audit, "`load`": Bench.load}.items():
        for each, how, target in (fresh, "on fresh memory", "1x"), (bench, "back to back", ""):
            timings = {size: measure(each, dataset(Shape(size))) for size in sizes}
            for small, large in pairwise(sizes):
                tenfold = Timing(timings[small].wall * 10)
                yield Row(
                    f"{task}, {large:,} judgements {how}", timings[large], f"ten times {small:,}", tenfold, target
                )
