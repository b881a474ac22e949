"""A pack of the whole store, or of one load or group.

A limited pack is audited afresh from the rows that it holds, so its findings are those that a reader can repeat.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import polars as pl
from sqlite_utils import Database

from scoring.errors import InputError
from scoring.results import Audit, merge
from store import bulk, exports, loads, replies, sources
from store.packs import rereading
from store.packs.contents import Pack
from store.packs.manifest import Load, RenamedRun, Scope, Withheld
from store.packs.shelf import Given, Shelf
from store.sources import StoredSource


@dataclass(frozen=True)
class _Chosen:
    stored: loads.Load
    #: Whether the load has scores of a group that the pack leaves out.
    is_cut: bool


def of_store(db: Database, scope: Scope) -> Pack:
    """The sources are read as the pack is written, so `db` must stay open until then."""
    stored = loads.all_loads(db)
    chosen = _choose(db, stored, scope)
    whole = {each.stored.id for each in chosen if not each.is_cut}
    inside = {each.stored.id for each in chosen}
    elsewhere = {source.sha256 for each in stored if each.id not in inside for source in each.sources}
    elsewhere |= {
        source.sha256 for each in stored if each.id not in whole for source in each.sources if source.role != "subjects"
    }
    shelf = Shelf()
    packed = [_pack_load(db, each, scope, elsewhere, shelf) for each in chosen]
    return Pack(merge([result for _, result in packed]), [load for load, _ in packed], shelf.pieces, scope)


def _choose(db: Database, stored: list[loads.Load], scope: Scope) -> list[_Chosen]:
    if not stored:
        raise InputError("The store is empty, so there is nothing to export. Load a file first.")
    if scope.load is not None:
        stored = [loads.find(db, scope.load)]
    if scope.group is None:
        return [_Chosen(each, False) for each in stored]
    query = 'SELECT id >> 32, min("group" = ?1) FROM run_rows GROUP BY 1 HAVING max("group" = ?1)'
    alone = dict(db.execute(query, [scope.group]).fetchall())
    chosen = [_Chosen(each, not alone[each.id]) for each in stored if each.id in alone]
    if not chosen:
        query = 'SELECT DISTINCT "group" FROM run_rows WHERE ?1 IS NULL OR id >> 32 = ?1 ORDER BY 1 LIMIT 5'
        some = ", ".join(repr(name) for (name,) in db.execute(query, [scope.load]))
        where = "The store" if scope.load is None else f"Load {scope.load}"
        raise InputError(f"{where} has no group {scope.group!r}. Give --group a name such as {some}.")
    return chosen


def _pack_load(db: Database, chosen: _Chosen, scope: Scope, elsewhere: set[str], shelf: Shelf) -> tuple[Load, Audit]:
    stored = chosen.stored
    result = loads.open_load(db, stored.id)
    groups = result.scorecards["group"].unique() if scope.group is None else pl.Series([scope.group])
    ours = pl.col("group").is_in(groups.implode()).fill_null(False)
    others_listed = any(not rows.select(ours.all()).item() for rows in result.subjects.values())

    held: list[Given] = []
    withheld = []
    for source in stored.sources:
        if scope.is_limited and (source.sha256 in elsewhere or (source.role == "subjects" and others_listed)):
            withheld.append(Withheld(role=source.role, sha256=source.sha256))
            if chosen.is_cut and len(stored.sources) <= 2 and _is_replies(db, source):
                held.append((source.role, source.name, partial(_replies_of, db, source, scope.group)))
        else:
            held.append((source.role, source.name, partial(sources.content, db, source)))

    if withheld:
        part = result.only(group=scope.group) if chosen.is_cut else result
        subjects = exports.subjects(result).filter(ours) if result.subjects else None
        result = rereading.audit_again(
            rereading.from_tables(stored.id, exports.judgements(part), subjects, result.rubrics), stored.id
        )
    load = Load(
        id=stored.id,
        name=f"Load {stored.id}" if chosen.is_cut else stored.name,
        rubrics=sorted(result.rubrics),
        options=stored.options if held else [],
        renamed_runs=[run for run in renamed_runs(db, stored.id) if scope.group in (None, run.group)],
        sources=shelf.add(held),
        withheld=withheld,
    )
    return load, result


def renamed_runs(db: Database, load: int) -> list[RenamedRun]:
    query = (
        'SELECT "group", recorded_as, run FROM run_rows WHERE id BETWEEN ? AND ? AND run != recorded_as ORDER BY 1, 2'
    )
    return [RenamedRun(**row) for row in db.query(query, bulk.id_range(load))]


def _is_replies(db: Database, source: StoredSource) -> bool:
    return next(sources.content(db, source), b"").startswith(replies.OPENING)


def _replies_of(db: Database, source: StoredSource, group: str | None) -> Iterator[bytes]:
    """Each line of stored replies is about one group, so this source alone can be cut without being rewritten."""
    for line in b"".join(sources.content(db, source)).splitlines(keepends=True):
        if line.strip() and json.loads(line)["group"] == group:
            yield line
