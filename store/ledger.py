"""Tables that are only added to. The entries of one group under one rubric are a chain:

    entry   ...   previous_sha256   sha256
    1       ...                     9f2c
    2       ...   9f2c              41d7

An entry's hash covers all its other columns, so an entry that is edited, removed or moved breaks the chain. A chain
for each group lets a pack hold one group and still be checked.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

import polars as pl
from sqlite_utils import Database

from scoring.errors import InputError
from scoring.results import SERIES, Audit

TEXT_CHARS = 10_000

_RUN = [*SERIES, "run"]
_ORIGIN = ["run_in_file", "load_sha256"]
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


@dataclass(frozen=True)
class Ledger:
    table: str
    #: The columns that say what was decided.
    decided: Mapping[str, type[pl.DataType]]

    @property
    def _content(self) -> dict[str, type[pl.DataType]]:
        return {"run": pl.String, **self.decided, **dict.fromkeys(["recorded_by", "recorded_at", *_ORIGIN], pl.String)}

    @property
    def schema(self) -> dict[str, type[pl.DataType]]:
        links = dict.fromkeys(["previous_sha256", "sha256"], pl.String)
        return {**dict.fromkeys(SERIES, pl.String), "entry": pl.Int64, **self._content, **links}

    def append(self, db: Database, rows: pl.DataFrame, by: str) -> None:
        """Add `rows`, which have a group, a rubric, a run and what was decided, within an open transaction."""
        if not (name := typed(by, "name")):
            raise InputError("An entry needs the name of whoever records it.")
        runs = _stored_runs(db)
        rows = rows.join(runs, on=_RUN, how="left", maintain_order="left")
        gone = rows.filter(pl.col("run").is_not_null(), pl.col("load_sha256").is_null())
        if gone.height or rows.join(runs, on=SERIES, how="anti").height:
            raise InputError("That load was removed meanwhile, so nothing was recorded. Load it again first.")
        now = datetime.now(UTC).isoformat(timespec="seconds")
        rows = rows.with_columns(recorded_by=pl.lit(name), recorded_at=pl.lit(now))
        heads = {series: self.head(db, *series) for series in rows.select(SERIES).unique().iter_rows()}
        entries = []
        for group, rubric, *content in rows.select(*SERIES, *self._content).iter_rows():
            number, previous = heads[group, rubric]
            cells = [group, rubric, number + 1, *content, previous]
            heads[group, rubric] = number + 1, (sha256 := _sha256(cells))
            entries.append([*cells, sha256])
        names, marks = ", ".join(f'"{name}"' for name in self.schema), ", ".join("?" * len(self.schema))
        db.conn.executemany(f"INSERT INTO {self.table} ({names}) VALUES ({marks})", entries)

    def head(self, db: Database, group: str, rubric_sha256: str) -> tuple[int, str | None]:
        """The number and hash of a chain's last entry."""
        query = f'SELECT entry, sha256 FROM {self.table} WHERE "group" = ? AND rubric_sha256 = ? ORDER BY entry DESC'
        return db.execute(f"{query} LIMIT 1", [group, rubric_sha256]).fetchone() or (0, None)

    def count(self, db: Database) -> int:
        """How many entries were ever made, which SQLite remembers even if some are deleted."""
        return int(db.execute("SELECT total(seq) FROM sqlite_sequence WHERE name = ?", [self.table]).fetchone()[0])

    def read(self, db: Database, after: int = 0) -> pl.DataFrame:
        """The entries, oldest first, leaving out the first `after`."""
        # SQLite lets anyone put text in a column of numbers, and such an edit must be reported, not tripped over.
        cells = (f'CAST("{name}" AS {"INT" if kind is pl.Int64 else "TEXT"})' for name, kind in self.schema.items())
        rows = db.execute(f"SELECT {', '.join(cells)} FROM {self.table} WHERE id > ? ORDER BY id", [after]).fetchall()
        return pl.DataFrame(rows, schema=self.schema, orient="row")

    def exported(self, db: Database, group: str | None = None, load: Audit | None = None) -> pl.DataFrame:
        """The chains in order, each row with its chain's length, `entries`: all of them, or one group's.

        Given the audit of one load, entries about other loads keep only their place in the chain and their hashes.
        """
        rows = self.read(db)
        if group is not None:
            rows = rows.filter(group=group)
        if load is not None:
            rows = self._withheld_but(db, rows.join(load.runs, on=SERIES, how="semi"), load)
        return rows.with_columns(entries=pl.len().over(SERIES).cast(pl.Int64)).sort(*SERIES, "entry")

    def _withheld_but(self, db: Database, rows: pl.DataFrame, load: Audit) -> pl.DataFrame:
        ours = load.runs.select(*SERIES, run_now="run", is_ours=True)
        shared = _stored_runs(db).join(load.runs, on=_RUN, how="anti").select(*SERIES, is_shared=True).unique()
        rows = with_run_now(db, rows).join(ours, on=[*SERIES, "run_now"], how="left").join(shared, SERIES, "left")
        # An entry with no run is about all the runs of its group.
        kept = pl.col("is_ours").is_not_null() | (pl.col("run").is_null() & pl.col("is_shared").is_null())
        rows = rows.with_columns(kept=kept).filter(pl.col("kept").any().over(SERIES))
        return rows.with_columns(pl.when("kept").then(pl.col(*self._content))).select(*self.schema)

    def first_break(self, exported: pl.DataFrame, *, may_withhold: bool = False) -> str | None:
        """Where a table that `exported` gave has been changed since, as `row 2 (...): ...`. Its cells may be text."""
        if exported.columns != (names := [*self.schema, "entries"]):
            return f"header: the columns should be {', '.join(names)}."
        rows = exported.cast(pl.String).with_columns(length=pl.len().over(SERIES))
        heads: dict[tuple[str, str], tuple[int, str | None]] = {}
        for row, (*cells, sha256, entries, length) in enumerate(rows.iter_rows(), 1):
            group, rubric, entry, *content, previous = cells
            number, before = heads.get((group, rubric), (0, None))
            if entry != str(number + 1):
                fault = f"entry {number + 1} should come here, so one was removed, moved or renumbered"
            elif not (may_withhold and not any(content)) and _sha256(cells) != sha256:
                fault = "it was changed after it was recorded, since it no longer gives its sha256"
            elif (previous or None) != before:
                fault = "it does not follow from the entry before, so that one was replaced"
            elif number + 1 == length and entries != str(length):
                fault = f"the chain ends here, but had {entries} entries"
            else:
                heads[group, rubric] = number + 1, sha256
                continue
            return f"row {row} (group {str(group)[:80]!r}, entry {str(entry)[:20]!r}): {fault}."
        return None

    def first_break_in_store(self, db: Database) -> str | None:
        rows, made = self.exported(db), self.count(db)
        lost = f"holds {rows.height:,} of the {made:,} entries that were made." if rows.height != made else None
        return self.first_break(rows) or lost


def _sha256(cells: Iterable[object]) -> str:
    """Of the cells as a JSON list of texts, which is how they come back from a CSV file."""
    return hashlib.sha256(_encode(["" if cell is None else str(cell) for cell in cells]).encode()).hexdigest()


def typed(words: str, what: str) -> str | None:
    """What somebody typed, trimmed, or None if that leaves nothing to read."""
    if len(words) > TEXT_CHARS:
        raise InputError(f"The {what} has {len(words):,} characters. Shorten it to {TEXT_CHARS:,}.")
    return words.strip() if any(letter.isprintable() and not letter.isspace() for letter in words) else None


def _stored_runs(db: Database) -> pl.DataFrame:
    query = (
        'SELECT "group", rubric_sha256, run, recorded_as, content_sha256 '
        "FROM run_rows JOIN loads ON loads.id = run_rows.id >> 32"
    )
    return pl.DataFrame(db.execute(query).fetchall(), dict.fromkeys([*_RUN, *_ORIGIN], pl.String), orient="row")


def with_run_now(db: Database, entries: pl.DataFrame) -> pl.DataFrame:
    """The entries with `run_now`, since a load that was removed and loaded again may have other names for its runs.

    `is_loaded` says that the store holds the very load that an entry was made on.
    """
    runs = _stored_runs(db).rename({"run": "run_now"})
    found = entries.join(runs, on=[*SERIES, *_ORIGIN], how="left", maintain_order="left")
    return found.with_columns(pl.coalesce("run_now", "run"), is_loaded=pl.col("run_now").is_not_null())
