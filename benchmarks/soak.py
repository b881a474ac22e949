"""Ten people use the app while files are being loaded.

    python -m benchmarks.soak [--minutes 10] [--users 10]

Each has a group of their own. It fails on an error, on a figure older than the last finished load, on another person's
group, and on memory that is still climbing at the end.
"""

import argparse
import asyncio
import re
import shutil
import statistics
import sys
import tempfile
import time
from asyncio.subprocess import PIPE
from collections import Counter
from pathlib import Path

import psutil
from playwright.async_api import Page, async_playwright, expect

from benchmarks.shapes import HERE, Dataset, Shape, dataset
from tests.browser.driving import QUIET, running_app

ROWS_A_LOAD = 50
OTHER_PAGES = ["Repeats", "What if", "Explain", "Score", "Suppliers", "Data"]


def unchecked_in(answer: str) -> int:
    said = re.search(r"([0-9,]+) (?:more|computed totals) cannot be checked", answer)
    assert said, answer
    return int(said[1].replace(",", ""))


class Soak:
    def __init__(self, folder: Path, minutes: float) -> None:
        self.folder, self.store, self.minutes = folder, folder / "soak.db", minutes
        self.end = float("inf")
        #: Every load has some unchecked totals, so the Overview's count of them shows how fresh it is.
        self.unchecked = 0
        self.counts: Counter[str] = Counter()
        self.memory: list[int] = []

    async def load(self, *words: str | Path) -> None:
        command = [sys.executable, HERE.parent / "crossfoot.py", "load", *words, "--db", self.store]
        process = await asyncio.create_subprocess_exec(*command, stdout=PIPE, stderr=PIPE)
        said, complaint = await process.communicate()
        assert process.returncode == 0, complaint.decode()
        self.unchecked += unchecked_in(said.decode())
        self.counts["loads"] += 1

    async def keep_loading(self, large: Dataset) -> None:
        """Further runs of every group first, and then a small file now and again."""
        await self.load(*large.arguments)
        while time.monotonic() < self.end:
            file = self.folder / "further.csv"
            rows = (f"Further {self.counts['loads']},Firm {number},{number}" for number in range(ROWS_A_LOAD))
            file.write_text("\n".join(["group,subject,capability", *rows]))
            await self.load(file, "--rubric", "supplier-match")
            await asyncio.sleep(15)

    async def watch(self, server: psutil.Process) -> None:
        while time.monotonic() < self.end:
            self.memory.append(server.memory_info().rss // 2**20)
            await asyncio.sleep(2)

    async def settled(self, page: Page, title: str) -> None:
        await expect(page.locator("h1")).to_have_text(title)
        await page.wait_for_selector("[data-test-script-state=notRunning] .cf-answer")
        await expect(page.locator("[data-stale=true]")).to_have_count(0)
        assert not await page.locator(".cf-alert.cf-error, [data-testid=stException]").count(), f"{title} failed"
        self.counts["pages"] += 1

    async def click(self, page: Page, title: str) -> None:
        await page.get_by_test_id("stSidebar").get_by_role("link", name=title).click()
        await self.settled(page, title)

    async def browse(self, page: Page, address: str, number: int) -> None:
        group, turn = f"Tender {number + 1}", number
        while time.monotonic() < self.end:
            await page.goto(f"{address}/findings?group={group}")
            await self.settled(page, "Findings")
            await page.locator(".cf-list tbody tr").first.click()
            await self.settled(page, "Drawer")
            await expect(page.get_by_role("combobox", name="Group")).to_have_value(group)

            least = self.unchecked
            await self.click(page, "Overview")
            assert unchecked_in(await page.locator(".cf-answer").inner_text()) >= least, "a stale figure"
            turn += 1
            await self.click(page, OTHER_PAGES[turn % len(OTHER_PAGES)])

    async def run(self, users: int, judgements: int) -> None:
        await self.load(*dataset(Shape(judgements)).arguments)
        further = dataset(Shape(judgements, seed=2))
        expect.set_options(timeout=180_000)
        with running_app("--db", self.store) as (address, server):
            async with async_playwright() as playwright:
                browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
                pages = [await browser.new_page() for _ in range(users)]
                for page in pages:
                    page.set_default_timeout(180_000)
                await pages[0].goto(address)
                await self.settled(pages[0], "Overview")
                self.end = time.monotonic() + 60 * self.minutes
                people = (self.browse(page, address, number) for number, page in enumerate(pages))
                await asyncio.gather(self.keep_loading(further), self.watch(psutil.Process(server.pid)), *people)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.soak", description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--users", type=int, default=10)
    parser.add_argument("--judgements", type=int, default=Shape.judgements)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        soak = Soak(Path(folder), args.minutes)
        asyncio.run(soak.run(args.users, args.judgements))
    step = len(soak.memory) // 5
    fifths = [round(statistics.median(soak.memory[part * step : (part + 1) * step])) for part in range(5)]
    print(f"{soak.counts['pages']} pages and {soak.counts['loads']} loads. The server's MiB, by fifths: {fifths}")
    assert fifths[-1] <= 1.1 * fifths[2], "memory is still climbing"


if __name__ == "__main__":
    main()
