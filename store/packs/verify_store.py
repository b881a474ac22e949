"""Verifying the store: read each load's sources again, audit them, and hold every stored row to the result."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from pathlib import Path

import polars as pl
from sqlite_utils import Database

from scoring.audit import audit
from scoring.errors import InputError
from scoring.records import Records
from scoring.results import Audit, merge
from scoring.rubric import Rubric
from scoring.summary import counted
from store import bulk, database, jobs, loads, rows
from store.inputs import Inputs
from store.packs import contents, decisions, gathering, rereading, stored, stored_rows
from store.packs.differences import first_different_line
from store.packs.manifest import Scope
from store.packs.verdict import Differs, Verdict, digest_differences, expected_digest, what_was_checked
from store.sources import Packed


def verify_store(path: Path, expect: str | None = None) -> Verdict:
    """`expect` is the digest of the pack that `export` wrote of this store, with no options."""
    expect = expected_digest(expect)
    with database.reading(path) as db:
        try:
            checked = _check(db)
        except (Differs, InputError) as difference:
            return Verdict([str(difference)])
        except (ValueError, TypeError, pl.exceptions.PolarsError) as error:
            return Verdict([f"The store holds a value that no load writes: {str(error).splitlines()[0][:300]}"])
        if expect is None:
            return Verdict([], checked)
        pack = gathering.of_store(db, Scope())
        hashes = {path: contents.sha256_of(pieces()) for path, pieces in contents.files(pack, "csv").items()}
        digest = contents.manifest_of(pack, "csv", hashes).digest
    return Verdict(digest_differences(digest, expect), checked, digest)


def _check(db: Database) -> str:
    _check_schema(db)
    rubrics = _rubrics(db)
    everything = loads.all_loads(db)
    _check_owners(db, everything)
    checked = {load.id: _check_load(db, load, rubrics) for load in everything}
    audits = [result for result, _ in checked.values()]
    whole = cache(lambda: merge(audits))
    for number, (_, found) in checked.items():
        stored_rows.check_findings(number, found, whole())
    decisions.check_store(db)
    return what_was_checked(counted(sum(len(load.sources) for load in everything), "source file"), audits)


def _check_schema(db: Database) -> None:
    """A redefined view would show other totals than the rows hold. Further tables and indexes are the user's own."""
    query = "SELECT name, sql FROM sqlite_master WHERE sql NOT NULL AND name NOT LIKE 'sqlite%'"
    with closing(Database(memory=True, execute_plugins=False)) as new:
        database.migrate(new)
        due = dict(new.execute(query).fetchall())
    found = dict(db.execute(query).fetchall())
    for name, sql in due.items():
        if name not in found:
            raise Differs(f"{name}: it is missing from the store.")
        if sql.startswith("CREATE VIEW") and found[name] != sql:
            raise Differs(f"The view {name}, {first_different_line(found[name].encode(), sql.encode())}")


def _rubrics(db: Database) -> dict[str, Rubric]:
    rubrics = rows.stored_rubrics(db)
    for sha256, name in db.execute("SELECT sha256, name FROM rubrics"):
        if (rubrics[sha256].sha256, rubrics[sha256].name) != (sha256, name):
            raise Differs(
                f"rubrics, {name!r}: it is stored as {sha256}, "
                f"but its content is {rubrics[sha256].name!r} with the hash {rubrics[sha256].sha256}."
            )
    return rubrics


def _check_owners(db: Database, everything: Sequence[loads.Load]) -> None:
    """No row may lie between the loads' ranges, where the views would show it and no load would answer for it."""
    ends = [-(2**63), *(end for load in everything for end in bulk.id_range(load.id)), 2**63 - 1]
    for table in rows.TABLES:
        for after, before in zip(ends[::2], ends[1::2], strict=True):
            for (stray,) in db.execute(f"SELECT id FROM {table} WHERE id > ? AND id < ? LIMIT 1", [after, before]):
                raise Differs(f"{table}, id {stray}: the row belongs to load {stray >> 32}, which the store lacks.")


def _check_load(db: Database, load: loads.Load, rubrics: Mapping[str, Rubric]) -> tuple[Audit, stored_rows.Tables]:
    entry = stored.entry(db, load)
    if lacking := set(entry.rubrics) - set(rubrics):
        raise Differs(f"run_rows, load {load.id}: the rubric {min(lacking)} is not in the store.")
    files = [stored.in_memory(db, source) for source in load.sources]
    for (job,) in db.execute("SELECT id FROM jobs WHERE load_id = ?", [load.id]).fetchall():
        source = next((file.content for file in files if file.role == "judgements"), b"")
        if isinstance(source, bytes) and (kept := jobs.replies_file(db, job)) != source:
            raise Differs(f"replies of job {job}, {first_different_line(kept, source)}")

    def recompute() -> tuple[Records, Audit]:
        records = rereading.from_sources(files, [rubrics[sha256] for sha256 in entry.rubrics], load.options)
        return records, audit(rereading.renamed(records, entry.renamed_runs), check_total_max=False).as_load(load.id)

    # SQLite gives the rows on one core while the audit runs on the others.
    with ThreadPoolExecutor(1) as pool:
        recomputed = pool.submit(recompute)
        found = stored_rows.fetch(db, load.id)
        records, result = recomputed.result()
    stored_rows.check(db, entry, found, result, records)

    hashed = [Packed(file, source.sha256, source.size, []) for file, source in zip(files, load.sources, strict=True)]
    if (
        loads.Audited(Inputs(load.name, records, (), tuple(load.options)), result, hashed).content_sha256
        != load.content_sha256
    ):
        raise Differs(f"loads, id {load.id}: its sources, rubrics and options are not those that it was loaded with.")
    return result, {table: found[table] for table in ("run_rows", "scorecard_rows", "finding_rows")}
