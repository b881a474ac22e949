"""Loads: storing one, listing them, opening them and removing one."""

import hashlib
import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import cast

import polars as pl
from sqlite_utils import Database

from scoring.audit import audit
from scoring.errors import InputError
from scoring.results import SERIES, Audit, merge
from store import bulk, database, rows, sources
from store.inputs import Inputs
from store.sources import Packed, StoredSource

Progress = Callable[[str], None]


def quietly(step: str) -> None:
    """Progress that nobody watches."""


@dataclass(frozen=True)
class Load:
    id: int
    name: str
    loaded_at: str
    content_sha256: str
    is_sample: bool
    options: list[str]
    notes: list[str]
    judgements: int
    reconciled: int
    mismatch: int
    unchecked: int
    sources: list[StoredSource]


@dataclass(frozen=True)
class Loaded:
    load: Load
    audit: Audit
    #: False where the same content was there already.
    is_new: bool
    #: The runs whose names were taken, with the names that they got.
    renamed: dict[str, str]


@dataclass(frozen=True)
class Audited:
    """Inputs that are ready to store."""

    inputs: Inputs
    audit: Audit
    files: list[Packed]

    @property
    def content_sha256(self) -> str:
        files = sorted((packed.source.role, packed.sha256) for packed in self.files)
        content = [files, sorted(self.audit.rubrics), self.inputs.options]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def audited(inputs: Inputs) -> Audited:
    with ThreadPoolExecutor(1) as pool:
        files = pool.map(sources.pack, inputs.sources)
        return Audited(inputs, audit(inputs.records), list(files))


def load(path: Path, inputs: Inputs, progress: Progress = quietly, *, is_sample: bool = False) -> Loaded:
    """Audit these inputs and store them, all or nothing."""
    database.version(path)
    progress("Auditing")
    ready = audited(inputs)
    progress("Storing")
    with database.writing(path) as db:
        return add(db, ready, is_sample=is_sample)


def add(db: Database, ready: Audited, *, is_sample: bool = False) -> Loaded:
    """Store a load within a transaction that is already open."""
    if same := db.execute("SELECT id FROM loads WHERE content_sha256 = ?", [ready.content_sha256]).fetchone():
        return Loaded(find(db, same[0]), ready.audit.as_load(same[0]), False, {})

    number = _add_load_row(db, ready, is_sample)
    for packed in ready.files:
        sources.keep(db, number, packed)
    for sha256, rubric in ready.audit.rubrics.items():
        db.execute(
            "INSERT OR IGNORE INTO rubrics VALUES (?, ?, ?)", [sha256, rubric.name, rubric.canonical_json.decode()]
        )

    earlier = _runs(db).join(ready.audit.runs, on=SERIES, how="semi")
    names, renamed = _free_run_names(ready.audit, earlier)
    result = ready.audit.as_load(number, pl.lit(names))
    frames = rows.record_frames(number, result, ready.audit.scorecards["run"], ready.inputs.records.subjects)
    with ThreadPoolExecutor(1) as pool:
        findings = pool.submit(lambda: result.findings)
        for table, frame in frames.items():
            bulk.append(db, table, number, frame)
    bulk.append(db, "finding_rows", number, rows.finding_frame(findings.result(), bulk.row_id(number, pl.col("card"))))
    if earlier.height:
        _compare_runs_afresh(db, [*earlier["load"].unique(), number], {number: result})
    return Loaded(find(db, number), result, True, renamed)


def _add_load_row(db: Database, ready: Audited, is_sample: bool) -> int:
    inputs, records = ready.inputs, ready.inputs.records
    row = {
        "name": inputs.name,
        "loaded_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "content_sha256": ready.content_sha256,
        "is_sample": is_sample,
        "options": inputs.options,
        "notes": inputs.notes,
        "roles": records.judgements.columns,
        "subject_columns": None if records.subjects is None else records.subjects.columns,
        "judgements": records.judgements.height,
        **ready.audit.status_counts,
    }
    return cast(int, db.table("loads").insert(row).last_pk)


def _runs(db: Database) -> pl.DataFrame:
    stored = db.execute('SELECT id >> 32, "group", rubric_sha256, run FROM run_rows').fetchall()
    return pl.DataFrame(stored, schema={"load": pl.Int64, **dict.fromkeys([*SERIES, "run"], pl.String)}, orient="row")


def _free_run_names(result: Audit, earlier: pl.DataFrame) -> tuple[pl.Series, dict[str, str]]:
    """Each scorecard's run, with a suffix where its group has a run of that name already."""
    clashes = result.runs.join(earlier, on=[*SERIES, "run"], how="semi")
    used = {*earlier["run"], *result.runs["run"]}
    renamed = {
        run: next(name for suffix in count(2) if (name := f"{run} ({suffix})") not in used)
        for run in clashes["run"].unique().sort()
    }
    changes = clashes.select(*SERIES, "run", new=pl.col("run").replace(renamed))
    cards = result.scorecards.select(*SERIES, "run").join(
        changes, on=[*SERIES, "run"], how="left", maintain_order="left"
    )
    return cards.select(pl.coalesce("new", "run")).to_series(), renamed


def _compare_runs_afresh(db: Database, changed: Sequence[int], at_hand: dict[int, Audit]) -> None:
    involved = sorted(_sharing(db, changed))
    whole = merge([at_hand.get(number) or open_load(db, number) for number in involved])
    for number in changed:
        rows.replace_across_runs(db, number, whole.findings)


def _sharing(db: Database, loads: Sequence[int]) -> set[int]:
    """These loads, and those that hold runs of the same groups."""
    runs = _runs(db)
    return set(runs.join(runs.filter(pl.col("load").is_in(loads)), on=SERIES, how="semi")["load"])


def remove(path: Path, number: int) -> None:
    with database.writing(path) as db:
        find(db, number)
        others = _sharing(db, [number]) - {number}
        for table in rows.TABLES:
            db.execute(f"DELETE FROM {table} WHERE id BETWEEN ? AND ?", bulk.id_range(number))
        db.execute("DELETE FROM loads WHERE id = ?", [number])
        db.execute("DELETE FROM rubrics WHERE sha256 NOT IN (SELECT rubric_sha256 FROM run_rows)")
        if others:
            _compare_runs_afresh(db, sorted(others), {})


def all_loads(db: Database) -> list[Load]:
    return [
        Load(
            **{name: row[name] for name in ("id", "name", "loaded_at", "content_sha256")},
            **{name: row[name] for name in ("judgements", "reconciled", "mismatch", "unchecked")},
            is_sample=bool(row["is_sample"]),
            options=json.loads(row["options"]),
            notes=json.loads(row["notes"]),
            sources=sources.sources_of(db, row["id"]),
        )
        for row in db.query("SELECT * FROM loads ORDER BY id")
    ]


def find(db: Database, number: int) -> Load:
    for each in all_loads(db):
        if each.id == number:
            return each
    raise InputError(f"The store has no load {number}. The Data page lists those that it has.")


def open_load(db: Database, number: int) -> Audit:
    """A stored load, audited again from its rows, so that nothing shown rests on a stored total."""
    return audit(rows.stored_records(db, number), check_total_max=False).as_load(number)
