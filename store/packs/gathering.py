"""A pack of the whole store, or of one load or group.

A limited pack is audited afresh from what it holds, so its findings are those that a reader can repeat.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import polars as pl
from sqlite_utils import Database

from scoring.errors import InputError
from scoring.reconcile import score_decimals
from scoring.results import Audit, merge
from store import exports, loads, replies
from store.inputs import SourceFile
from store.packs import decisions, rereading, stored
from store.packs.contents import Pack
from store.packs.manifest import Load, Scope, Source, Withheld
from store.packs.shelf import Shelf, whole_file
from store.readers.sources import Fetched
from store.sources import StoredSource


def of_store(db: Database, scope: Scope) -> Pack:
    """The sources are read as the pack is written, so `db` must stay open until then."""
    everything = loads.all_loads(db)
    chosen = _choose(db, everything, scope)
    shared = {source.sha256 for each in everything if each not in chosen for source in each.sources}
    shelf = Shelf()
    packed = [_pack_load(db, each, scope, shared, shelf) for each in chosen]
    pack = Pack(merge([result for _, result in packed]), [load for load, _ in packed], shelf.pieces, scope)
    return replace(pack, decisions=decisions.of_store(db, pack))


def groups(db: Database, load: int | None, most: int) -> list[str]:
    """The first few groups that a pack of this load, or of any, can be limited to."""
    query = 'SELECT DISTINCT "group" FROM run_rows WHERE ?1 IS NULL OR id >> 32 = ?1 ORDER BY 1 LIMIT ?2'
    return [name for (name,) in db.execute(query, [load, most])]


def _choose(db: Database, everything: list[loads.Load], scope: Scope) -> list[loads.Load]:
    if not everything:
        raise InputError("The store is empty, so there is nothing to export. Load a file first.")
    chosen = everything if scope.load is None else [loads.find(db, scope.load)]
    if scope.group is None:
        return chosen
    holders = {number for (number,) in db.execute('SELECT id >> 32 FROM run_rows WHERE "group" = ?', [scope.group])}
    if chosen := [each for each in chosen if each.id in holders]:
        return chosen
    some = ", ".join(map(repr, groups(db, scope.load, 5)))
    where = "The store" if scope.load is None else f"Load {scope.load}"
    raise InputError(f"{where} has no group {scope.group!r}. Give --group a name such as {some}.")


def _pack_load(db: Database, load: loads.Load, scope: Scope, shared: set[str], shelf: Shelf) -> tuple[Load, Audit]:
    entry, whole = stored.entry(db, load), loads.open_load(db, load.id)
    part = whole if scope.group is None else whole.only(group=scope.group)
    ours = pl.col("group").is_in(part.scorecards["group"].unique().implode()).fill_null(False)
    lists_others = any(not rows.select(ours.all()).item() for rows in whole.subjects.values())
    is_shared = any(source.sha256 in shared for source in load.sources)
    if not scope.is_limited or not (part is not whole or lists_others or is_shared):
        files = [
            (Source(role=stored.role_of(source), name=source.name, path=""), partial(stored.pieces, db, source))
            for source in load.sources
        ]
        return entry.model_copy(update={"sources": shelf.add(files)}), whole

    tables = {"judgements": exports.judgements(part)}
    if whole.subjects:
        tables["subjects"] = exports.subjects(whole).filter(ours)
    if part is not whole:
        runs = [run for run in entry.renamed_runs if run.group == scope.group]
        update: dict[str, object] = {"name": f"Load {load.id}", "rubrics": sorted(part.rubrics), "renamed_runs": runs}
        if any(rubric.parts_rounded for rubric in part.rubrics.values()):
            update["score_decimals"] = score_decimals(whole.judgements)
        entry = entry.model_copy(update=update)
    cut = _Cut(db, entry, whole, part, tables)
    scores = [source for source in load.sources if source.role == "judgements"]
    subjects = [source for source in load.sources if source.role == "subjects"]
    # A workbook can hold both, and then the subjects cannot go without the scores.
    alone = not lists_others and not {each.sha256 for each in subjects} & {*shared, *(each.sha256 for each in scores)}
    held, withheld = ([cut.file(each) for each in subjects], []) if alone else ([], subjects)

    # Some of a load's scores cannot be held to some of its files, so a pack has all that it needs of them or none.
    with suppress(InputError):
        own = cut.own_scores(scores, subjects, shared)
        return cut.audit([*own, *held], withheld, shelf)
    return cut.audit(held, [*scores, *withheld], shelf)


#: A file for the pack, and the hash of the one that it was cut from, if it was.
_Held = tuple[SourceFile, str | None]


@dataclass(frozen=True)
class _Cut:
    """A load that shares a source with something outside the pack."""

    db: Database
    entry: Load
    whole: Audit
    part: Audit
    tables: dict[str, pl.DataFrame]

    def file(self, source: StoredSource) -> _Held:
        return stored.in_memory(self.db, source), None

    def own_scores(self, scores: list[StoredSource], subjects: list[StoredSource], shared: set[str]) -> list[_Held]:
        """The files that score nothing outside the pack."""
        ours = set(self.part.scorecards["group"].unique())
        listed = [stored.in_memory(self.db, source) for source in subjects if len(scores) > 1]
        own: list[_Held] = []
        for source in (source for source in scores if source.sha256 not in shared):
            if self.part is self.whole:
                own.append(self.file(source))
            elif next(stored.pieces(self.db, source)).startswith(replies.OPENING):
                # Each line of stored replies is about one group, so these alone can be cut without being rewritten.
                lines = b"".join(stored.pieces(self.db, source)).splitlines(keepends=True)
                if kept := b"".join(line for line in lines if line.strip() and json.loads(line)["group"] in ours):
                    own.append((Fetched(source.name, kept), source.sha256))
            elif len(scores) > 1:
                file = stored.in_memory(self.db, source)
                records = rereading.from_sources([file, *listed], list(self.whole.rubrics.values()), self.entry.options)
                own += [(file, None)] if set(records.judgements["group"].unique()) <= ours else []
        return own

    def audit(self, held: list[_Held], withheld: list[StoredSource], shelf: Shelf) -> tuple[Load, Audit]:
        """Raises `InputError` if these files do not give the load's judgements."""
        hashes = [Withheld(role=stored.role_of(source), sha256=source.sha256) for source in withheld]
        entry = self.entry.model_copy(update={"withheld": hashes, "options": self.entry.options if held else []})
        files = [file for file, _ in held]
        result = rereading.audit_again(entry, files, list(self.part.rubrics.values()), self.tables.get)
        if not entry.withholds("judgements") and not exports.judgements(result).equals(self.tables["judgements"]):
            raise InputError("These files are not enough.")
        return entry.model_copy(update={"sources": shelf.add([whole_file(*each) for each in held])}), result
