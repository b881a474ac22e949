"""Verifying a pack: build it again from its sources and rubrics, and hold every file to the result.

The manifest is not trusted. It only says which files to start from, so rewriting it hides nothing.
"""

import hashlib
import json
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import IO

import polars as pl

from scoring.errors import InputError
from scoring.results import Audit, merge
from scoring.rubric import Rubric, parse_rubric
from scoring.summary import counted
from store.inert import restored
from store.packs import contents, manifest, rereading
from store.packs.contents import Pack
from store.packs.differences import first_difference, first_different_line
from store.packs.opening import Opened, opened
from store.packs.verdict import Differs, Verdict, digest_differences, expected_digest, what_was_checked
from store.readers.grid import NoRows, Wanted
from store.readers.sources import unpack


def verify_pack(pack: Path | IO[bytes], name: str, expect: str | None = None) -> Verdict:
    expect = expected_digest(expect)
    with opened(pack, name) as found, ThreadPoolExecutor(1) as pool:
        digest = hashlib.sha256(found.content).hexdigest()
        listed = found.manifest.files
        if gone := [path for path in listed if not (found.folder / path).exists()]:
            return Verdict([f"{gone[0]}: the manifest lists it, but it is not there."], digest=digest)
        hashing = pool.submit(lambda: {path: _sha256(found.folder / path) for path in listed})
        try:
            checked, recomputed = _recompute(found, hashing.result), []
        except Differs as difference:
            checked, recomputed = "", [str(difference)]
        changed = [
            f"{path}: its SHA-256 is not the one in the manifest."
            for path, sha256 in hashing.result().items()
            if sha256 != listed[path]
        ]
    differences = [*digest_differences(digest, expect), *changed[:1], *recomputed]
    return Verdict(differences, checked, digest, _notes(found, bool(recomputed)))


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _recompute(found: Opened, hashes: Callable[[], Mapping[str, str]]) -> str:
    stated = found.manifest
    pack = _rebuilt(found)
    due = contents.files(pack, stated.format)
    _check_names(found, list(due))
    tables = contents.tables(pack, stated.format)
    derived = [path for path in due if path not in pack.sources]
    # Another release of the Parquet writer may lay out the same values differently.
    by_value = set(tables) if stated.format == "parquet" else set()
    with ThreadPoolExecutor(2) as pool:
        rebuilt = {
            path: pool.submit(lambda path=path: contents.sha256_of(due[path]()))
            for path in derived
            if path not in by_value
        }
        for path in derived:
            if path not in by_value and rebuilt[path].result() == hashes()[path]:
                continue
            where = _table_difference(found, path, tables[path]()) if path in tables else None
            if not where and path not in by_value:
                where = first_different_line((found.folder / path).read_bytes(), b"".join(due[path]()))
            if where:
                raise Differs(f"{path}, {where}")
    if found.content != stated.content:
        raise Differs(f"{manifest.NAME}, {first_different_line(found.content, stated.content)}")
    return what_was_checked(counted(len(due), "file"), [pack.audit])


def _check_names(found: Opened, due: list[str]) -> None:
    listed = set(found.manifest.files)
    for path in due:
        if path not in listed:
            raise Differs(f"{path}: it belongs in this pack, but the manifest does not list it.")
    # A folder may hold its owner's other files, as long as none can be taken for a part of the pack.
    posing = [
        path
        for path in found.unlisted
        if found.is_zip or "/" in path or path in (f"{name}.{found.manifest.format}" for name in contents.OPTIONAL)
    ]
    for path in (*sorted(listed - set(due)), *posing):
        raise Differs(f"{path}: it is not a part of this pack.")


def _rebuilt(found: Opened) -> Pack:
    stated = found.manifest
    table = cache(partial(_read_table, found))
    try:
        rubrics = _rubrics(found)
        audits = [_audit(found, load, rubrics, table) for load in stated.loads]
    except InputError as error:
        raise Differs(f"The pack cannot be recomputed: {error}") from None
    sources = {source.path: list[bytes] for load in stated.loads for source in load.sources}
    pack = Pack(merge(audits), stated.loads, sources, stated.limited_to, made_by=stated.made_by)
    _check_scope(pack)
    if not any(f"{name}.{stated.format}" in stated.files for name in contents.DECISIONS):
        return pack
    from store.packs import decisions  # brings in SQLite's library and pandas, which are slow to import

    return replace(pack, decisions=decisions.checked(pack, table, stated.format))


def _check_scope(pack: Pack) -> None:
    scope, numbers = pack.scope, [load.id for load in pack.loads]
    cut = any(load.withheld or load.score_decimals is not None for load in pack.loads)
    if not scope.is_limited and (cut or any(source.cut_from for load in pack.loads for source in load.sources)):
        raise Differs(f"{manifest.NAME}: it leaves out part of a load, though the pack is not limited.")
    if (scope.load is not None and numbers != [scope.load]) or numbers != sorted(set(numbers)):
        raise Differs(f"{manifest.NAME}: its loads are not those that it is limited to, each once and in order.")
    if scope.group is not None and (pack.audit.scorecards["group"] != scope.group).any():
        raise Differs(f"{manifest.NAME}: it is limited to the group {scope.group!r}, but holds others.")


def _rubrics(found: Opened) -> dict[str, Rubric]:
    paths = [path for path in found.manifest.files if path.startswith("rubrics/")]
    rubrics = {path: _rubric(found, path) for path in paths}
    used = {sha256 for load in found.manifest.loads for sha256 in load.rubrics}
    for path, rubric in rubrics.items():
        if rubric.sha256 not in used:
            raise Differs(f"{path}: its hash is {rubric.sha256}, and no load was audited with that rubric.")
    if lacking := used - {rubric.sha256 for rubric in rubrics.values()}:
        raise Differs(f"rubrics: the rubric {min(lacking)} is not there.")
    return {rubric.sha256: rubric for rubric in rubrics.values()}


def _rubric(found: Opened, path: str) -> Rubric:
    """Not as a user's file is read: a rubric that came with the scores may have no weight at all."""
    try:
        return parse_rubric(json.loads((found.folder / path).read_bytes()), path)
    except (ValueError, RecursionError):
        raise Differs(f"{path}: it is not JSON.") from None


def _audit(found: Opened, load: manifest.Load, rubrics: Mapping[str, Rubric], table: rereading.Tables) -> Audit:
    for source in load.sources:
        if source.path not in found.manifest.files or not source.path.startswith("sources/"):
            raise Differs(f"{source.path}: it is a source of load {load.id}, but not among the pack's sources.")
    files = [found.source(source.name, source.path, source.role) for source in load.sources]
    return rereading.audit_again(load, files, [rubrics[sha256] for sha256 in load.rubrics], table)


def _read(found: Opened, path: str) -> pl.DataFrame:
    file = found.folder / path
    try:
        if found.manifest.format == "parquet":
            if found.is_upload:
                from store.readers.parquet import read_parquet

                with suppress(NoRows):  # It is read this way only for the limits.
                    read_parquet(unpack(found.source(path, path)), Wanted.of([], []))
            return pl.read_parquet(file, glob=False, hive_partitioning=False)
        frame = pl.read_csv(file, infer_schema=False, glob=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, ValueError, OSError):
        raise Differs(f"{path}: it cannot be read as a table.") from None
    names = pl.DataFrame({"name": frame.columns}).select(restored(pl.col("name")))["name"]
    return pl.DataFrame(
        [
            column.to_frame("cell").select(restored(pl.col("cell")).alias(name)).to_series()
            for column, name in zip(frame, names, strict=True)
        ]
    )


def _read_table(found: Opened, name: str) -> pl.DataFrame | None:
    path = f"{name}.{found.manifest.format}"
    return _read(found, path) if path in found.manifest.files else None


def _table_difference(found: Opened, path: str, due: pl.DataFrame) -> str | None:
    if found.manifest.format == "parquet":
        table = _read(found, path)
        if table.columns == due.columns and table.dtypes != due.dtypes:
            return "header: a column has another type."
        return first_difference(table, due, lambda row: f"row {row + 1}")
    try:
        return first_difference(_read(found, path), due.cast(pl.String), lambda row: f"row {row + 2}")
    except Differs:
        return None


def _notes(found: Opened, recomputed_differently: bool) -> list[str]:
    stated, notes = found.manifest, []
    for role in ("judgements", "subjects"):
        if numbers := [str(load.id) for load in stated.loads if load.withholds(role)]:
            notes.append(
                f"The {role} of load{'s' * (len(numbers) > 1)} {', '.join(numbers)} cannot be held to their source, "
                "which is withheld. Only the digest can show that they are unchanged."
            )
    if found.unlisted and not recomputed_differently:
        notes.append(f"Not part of the pack, and not checked: {', '.join(found.unlisted[:10])}.")
    if recomputed_differently and stated.made_by != contents.release():
        notes.append(f"{stated.made_by} made this pack, and this is {contents.release()}. Try again with that release.")
    return notes
