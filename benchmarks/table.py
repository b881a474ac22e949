"""The Markdown table of one run."""

import os
import platform
from collections.abc import Iterable
from pathlib import Path

from benchmarks.harness import Bench, BenchmarkError, Row, Timing

START, END = "<!-- benchmark:start -->", "<!-- benchmark:end -->"
HEADINGS = ("Task", "Wall", "CPU", "Peak", "Compared with", "Its wall", "Its CPU", "Its peak", "Speed-up", "Target")


def markdown(rows: Iterable[Row], bench: Bench) -> str:
    lines = [HEADINGS, ("---", *["--:"] * 3, "---", *["--:"] * 4, "---"), *map(_cells, rows)]
    setting = (
        f"{bench.judgements:,} judgements unless stated; the fastest of {bench.repeats} runs; "
        f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}."
    )
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines) + f"\n{setting}\n"


def around_table(page: Path) -> tuple[str, str]:
    """The page up to its start marker, and from its end marker."""
    before, _, rest = (page.read_text(encoding="utf-8") if page.exists() else "").partition(START)
    _, end, after = rest.partition(END)
    if not end:
        raise BenchmarkError(f"{page} needs the lines {START} and {END}, to put the table between.")
    return f"{before}{START}\n", f"{END}{after}"


def _cells(row: Row) -> tuple[str, ...]:
    speed_up = f"{row.peer.wall / row.ours.wall:.2f}x" if row.peer else ""
    return (row.task, *_figures(row.ours), row.peer_name, *_figures(row.peer), speed_up, row.target)


def _figures(timing: Timing | None) -> tuple[str, str, str]:
    if timing is None:
        return "", "", ""
    return _seconds(timing.wall), _seconds(timing.cpu), f"{timing.peak / 2**20:,.0f} MiB" if timing.peak else ""


def _seconds(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1000:.{1 if seconds < 0.01 else 0}f} ms"
