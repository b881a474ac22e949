"""Commands whose time is nearly all start-up."""

import sys
from collections.abc import Iterator

from benchmarks.comparison import audit, peer
from benchmarks.harness import Bench, Row
from benchmarks.shapes import Shape, dataset


def rows(bench: Bench) -> Iterator[Row]:
    small = dataset(Shape(100, runs=1, judges=5))
    yield Row("`audit --json`, 100 rows", audit(bench, small), "pandas", peer(bench, "pandas", small), "0.5 s")
    bare = bench.time(sys.executable, "-c", "import argparse")
    yield Row("`--help`", bench.crossfoot("--help"), "Python importing argparse", bare, "0.15 s")
