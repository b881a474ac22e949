"""Agreement beside the audit that it follows, and a moved slider on the What if page, in Chromium."""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from benchmarks.harness import Bench, BenchmarkError, Row, Timing
from benchmarks.shapes import UNUSUAL
from scoring.agreement import agreement
from scoring.audit import audit
from scoring.records import Records
from scoring.rubric import Rubric
from store.reading import read_inputs
from store.rubric_files import read_rubric
from tests.browser.driving import chromium, running_app, settle

_LARGE_GROUP = "one group of 200,000 subjects"

# From letting go of the slider until the script has run, nothing is stale, and the next frame is painted.
_WATCH = """() => {
  const address = location.href;
  window.answered = new Promise((resolve) => addEventListener("pointerup", () => {
    const start = performance.now();
    const done = () => location.href !== address && document.querySelector("[data-test-script-state=notRunning]")
      && !document.querySelector("[data-stale=true]");
    const look = () => requestAnimationFrame(done() ? () => resolve((performance.now() - start) / 1000) : look);
    look();
  }, {once: true, capture: true}));
}"""


def rows(bench: Bench) -> Iterator[Row]:
    data = bench.data()
    rubric = read_rubric(str(data.rubric))
    records = read_inputs([str(data.judgements)], rubric, str(data.subjects)).records
    yield _agreement("Agreement, whole scores", records, bench)
    yield _agreement("Agreement, continuous 0-100 scores", _continuous(records, rubric), bench)
    del records
    for name, shape in (("a group of 20", None), (_LARGE_GROUP, UNUSUAL[_LARGE_GROUP])):
        seconds = _slider(bench.store_of(bench.data(shape)), bench.repeats)
        yield Row(f"What if: a moved slider, {name}", Timing(seconds), target="0.5 s")


def _continuous(records: Records, rubric: Rubric) -> Records:
    """Nearly every score is distinct. No quote is looked for, which makes the audit as quick as it gets."""
    millionths = pl.int_range(pl.len()).hash() % 10**8
    judgements = records.judgements.select("group", "run", "subject", "judge", "criterion", score=millionths / 10**6)
    changed = rubric.changed(scale=[0, 100], whole_scores=False, evidence=None, disagreement=None)
    return replace(records, judgements=judgements.cast(pl.String), rubric=changed)


def _agreement(task: str, records: Records, bench: Bench) -> Row:
    def fastest(work: Callable[[], object]) -> Timing:
        timings = []
        for _ in range(bench.repeats):
            wall, cpu = time.perf_counter(), time.process_time()
            work()
            timings.append(Timing(time.perf_counter() - wall, time.process_time() - cpu))
        return min(timings, key=lambda timing: timing.wall)

    result = audit(records)
    if not agreement(result)["alpha_interval"].count():
        raise BenchmarkError(f"{task}: no alpha was computed.")
    peer = fastest(lambda: audit(records).finding_counts)
    return Row(task, fastest(lambda: agreement(result)), "the audit, without reading", peer, "1x")


def _slider(store: Path, repeats: int) -> float:
    with running_app("--db", store) as (address, _), chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.goto(f"{address}/what_if")
        page.wait_for_selector(".cf-answer", timeout=120_000)
        settle(page)
        seconds = []
        for turn in range(repeats + 2):
            track = page.get_by_test_id("stSlider").first
            page.evaluate(_WATCH)
            track.click(position={"x": 20 + 25 * (turn % 8), "y": 20})
            seconds.append(page.evaluate("window.answered"))
            settle(page)
        if "The scenario changes" not in page.locator(".cf-answer").inner_text():
            raise BenchmarkError("The What if page did not answer a moved slider.")
        return float(statistics.median(seconds))
