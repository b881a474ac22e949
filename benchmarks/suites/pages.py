"""From a click to a painted page in Chromium, and to a saved download: the large input beside the samples."""

import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Locator, Page

from benchmarks.harness import Bench, BenchmarkError, Row, Timing
from store.first_run import add_samples
from tests.browser.driving import chromium, running_app

_TARGET = "0.3 s"

# It waits for the address to change and for all to be drawn, and then for the frame that shows it.
_CLICK = """(target, title) => new Promise((resolve, reject) => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const drawn = () =>
    location.href !== address &&
    all("h1").some((heading) => heading.innerText === title) &&
    all("[data-test-script-state=notRunning]").length &&
    !all("[data-stale=true], [data-testid=stSkeleton], .cf-list:empty").length &&
    all("[data-testid=stVegaLiteChart], [data-testid=stDataFrame]").every(
      (each) => !each.checkVisibility() || each.querySelector("svg g, canvas"));
  const look = () => {
    if (drawn()) requestAnimationFrame(() => resolve((performance.now() - start) / 1000));
    else if (performance.now() - start > 120000) reject(new Error(`${title} was never drawn`));
    else requestAnimationFrame(look);
  };
  const address = location.href, start = performance.now();
  target.click();
  look();
})"""


def rows(bench: Bench) -> Iterator[Row]:
    samples = bench.scratch / "samples for pages.db"
    add_samples(samples)
    large, small = (seconds_by_task(store, bench.repeats) for store in (bench.store_of(bench.data()), samples))
    for task, seconds in large.items():
        peer = Timing(small[task]) if task in small else None
        yield Row(task, Timing(seconds), "the samples" if peer else "", peer, _TARGET if "Click" in task else "")


def seconds_by_task(store: Path, repeats: int) -> dict[str, float]:
    with running_app("--db", store) as (address, _), chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(120_000)
        start = time.perf_counter()
        page.goto(address)
        page.wait_for_selector("[data-testid=stVegaLiteChart] svg g")
        seconds = {"First Overview after a start": time.perf_counter() - start}
        page.wait_for_selector("[data-test-script-state=notRunning]")
        # The first round fills the caches and fetches each page's scripts.
        first, *rounds = (dict(_clicks(page, turn)) for turn in range(repeats + 1))
        seconds |= {task: min(each[task] for each in rounds) for task in first}
        seconds["Slowest first visit to a page"] = max(first.values())
        return seconds | dict(_downloads(page))


def _clicks(page: Page, turn: int) -> Iterator[tuple[str, float]]:
    """Every page in the sidebar, ending on the first, where it began."""
    sidebar = page.get_by_test_id("stSidebar").get_by_test_id("stPageLink-NavLink")
    titles = sidebar.locator("p").all_inner_texts()
    for place in [*range(1, len(titles)), 0]:
        yield f"Click to {titles[place]}", _click(page, sidebar.nth(place), titles[place])
        if titles[place] == "Findings":
            finding = page.locator(".cf-list tbody tr").nth(turn)
            yield "Click from a finding to its drawer", _click(page, finding, "Drawer")


def _click(page: Page, target: Locator, title: str) -> float:
    page.wait_for_timeout(500)
    seconds = float(target.evaluate(_CLICK, title))
    if page.get_by_text("a fault of ours").count():
        raise BenchmarkError(f"The {title} page failed.")
    return seconds


def _downloads(page: Page) -> Iterator[tuple[str, float]]:
    for button in page.get_by_test_id("stMain").get_by_test_id("stDownloadButton").get_by_role("button").all():
        start = time.perf_counter()
        with page.expect_download() as download:
            button.click()
        download.value.path()
        yield f"Download `{download.value.suggested_filename}`", time.perf_counter() - start
