"""Seeded tables whose formula is known."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from scoring.explain.verdict import explain
from store.inputs import SourceFile
from store.questions import from_file
from store.reading import ReadOptions


@dataclass
class Drawn:
    frame: pl.DataFrame
    shares: np.ndarray
    missing: str
    spoiled: set[str]


def parts_of(random, rows, count, correlation=0.0, centre=60, spread=15):
    """Scores from 0 to 100."""
    shared = random.normal(size=(rows, 1)) * correlation**0.5
    own = random.normal(size=(rows, count)) * (1 - correlation) ** 0.5
    return (centre + spread * (shared + own)).clip(0, 100)


def frame_of(parts, totals, part_places=1, total_places=1, **more):
    """A wide table with the parts `a`, `b` and so on."""
    columns = {"subject": [f"s{row}" for row in range(len(totals))], **more}
    for name, column in zip("abcdefghijklmnopqrst", parts.T, strict=False):
        columns[name] = ["-" if np.isnan(part) else f"{part:.{part_places}f}" for part in column]
    return pl.DataFrame(columns | {"reported_total": [f"{total:.{total_places}f}" for total in totals]})


def source_of(frame):
    return SourceFile("table.csv", frame.write_csv().encode())


def explained(frame, **options):
    criteria = [name for name in frame.columns if len(name) == 1]
    question = from_file(source_of(frame), criteria, ReadOptions(), **options)
    return explain(question.inputs.records, question.known)


def totals_of(parts, shares, missing):
    weight = (~np.isnan(parts)) @ shares if missing == "renormalise" else 1
    return np.nan_to_num(parts) @ shares / weight


def spoil(random, totals, count, least=2, most=15):
    rows = random.choice(len(totals), count, replace=False)
    totals[rows] += random.uniform(least, most, count) * random.choice([-1, 1], count)
    return {f"s{row}" for row in rows}


def blank(random, parts, shares, rate):
    """Blanks cells in place, but never the heaviest part, so that every row has a total."""
    gone = random.random(parts.shape) < rate
    gone[:, shares.argmax()] = False
    parts[gone] = np.nan


def league_table(seed, total_places=None):
    """Correlated parts to one decimal, weights in steps of 2.5%, totals perhaps rescaled, and one misprint."""
    random = np.random.default_rng(seed)
    rows, count = random.integers(100, 501), random.integers(5, 7)
    shares = random.multinomial(40, random.dirichlet(np.full(count, 2.0))) / 40
    parts = parts_of(random, rows, count, random.uniform(0, 0.85), random.uniform(40, 70), random.uniform(10, 22))
    blank(random, parts, shares, random.choice([0, 0.01, 0.05, 0.15]))
    missing = random.choice(["zero", "renormalise"])
    totals = totals_of(parts if random.random() < 0.7 else parts.round(1), shares, missing)
    if random.random() < 0.5:
        totals *= 100 / totals.max()
    spoiled = spoil(random, totals, 1)
    places = random.integers(3) if total_places is None else total_places
    return Drawn(frame_of(parts, totals, 1, places), shares, missing, spoiled)


def any_rubric(seed):
    """Two to eight parts on a usual scale, printed to one or two decimals, some blank, and 2% of the rows spoiled."""
    random = np.random.default_rng(seed)
    rows, count = random.integers(100, 400), random.integers(2, 9)
    steps = random.choice([10, 20, 100, 0])
    whole = random.multinomial(steps, random.dirichlet(np.full(count, 3.0))) if steps else random.integers(1, 6, count)
    shares = whole / whole.sum()
    top = random.choice([5, 10, 100])
    parts = random.uniform(0, top, (rows, count))
    blank(random, parts, shares, random.choice([0.02, 0.1]))
    missing = random.choice(["zero", "renormalise"])
    part_places, total_places = random.integers(1, 3, 2)
    total_max = random.choice([top, 100])
    totals = totals_of(parts if random.random() < 0.5 else parts.round(part_places), shares, missing) * total_max / top
    spoiled = spoil(random, totals, rows // 50, 0.06 * total_max, 0.3 * total_max)
    return Drawn(frame_of(parts, totals, part_places, total_places), shares, missing, spoiled)
