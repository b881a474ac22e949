"""The supplier index against exact search, on clustered vectors of MiniLM's length."""

import time
from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import Bench, BenchmarkError, Row, Timing
from discovery.index import open_index

DIMENSIONS, CLUSTERS, QUERIES, TOP = 384, 200, 200, 20
LEAST_RECALL = 0.98


def rows(bench: Bench) -> Iterator[Row]:
    count = max(bench.judgements // 10, 10 * TOP)
    vectors, queries = np.split(clustered(count + QUERIES), [count])
    keys, folder = np.arange(count, dtype=np.uint64), bench.scratch / "indexes"

    def opened() -> Any:
        return open_index(folder, keys, lambda wanted: vectors[list(wanted)])

    _, build = timed(opened)
    index, reopen = timed(opened)
    ours = [timed(index.nearest, query, TOP) for query in queries]
    exact = [timed(lambda query: np.argpartition(vectors @ -query, TOP)[:TOP], query) for query in queries]
    recall = np.mean([np.isin(truth, found).mean() for (found, _), (truth, _) in zip(ours, exact, strict=True)])
    if recall < LEAST_RECALL:
        raise BenchmarkError(f"The index's recall at {TOP} is {recall:.3f}, and should be at least {LEAST_RECALL}.")
    yield Row(
        f"Nearest {TOP} of {count:,} vectors, recall {recall:.3f}",
        Timing(median(seconds for _, seconds in ours)),
        "exact search in NumPy",
        Timing(median(seconds for _, seconds in exact)),
        target=f"20 ms, recall {LEAST_RECALL}",
    )
    yield Row("Opening that index again", Timing(reopen), "building it", Timing(build))


def clustered(count: int) -> NDArray[np.float32]:
    """Unit vectors. Two of one cluster have a cosine of about 0.5, as two suppliers of one trade do."""
    random = np.random.default_rng(0)
    centres = random.standard_normal((CLUSTERS, DIMENSIONS), dtype=np.float32)
    vectors = centres[random.integers(CLUSTERS, size=count)] + random.standard_normal((count, DIMENSIONS), np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def timed(work: Callable[..., Any], *arguments: object) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start
