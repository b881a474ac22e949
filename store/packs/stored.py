"""What the store keeps of a load besides its rows, in the form that a pack gives it."""

import hashlib
import sys
from collections.abc import Iterator

from sqlite_utils import Database

from scoring.errors import InputError
from store import bulk, loads, sources
from store.inputs import SourceFile
from store.packs.manifest import Load, RenamedRun, Role
from store.readers.sources import Fetched
from store.sources import StoredSource

if sys.version_info >= (3, 14):
    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError


def entry(db: Database, load: loads.Load) -> Load:
    """The load as a manifest lists it, before its sources have their places."""
    runs = list(
        db.query(
            'SELECT "group", recorded_as, run, rubric_sha256 FROM run_rows WHERE id BETWEEN ? AND ? ORDER BY 1, 2',
            bulk.id_range(load.id),
        )
    )
    rubrics = sorted({run.pop("rubric_sha256") for run in runs})
    renamed = [RenamedRun(**run) for run in runs if run["run"] != run["recorded_as"]]
    return Load(id=load.id, name=load.name, rubrics=rubrics, options=load.options, renamed_runs=renamed)


def pieces(db: Database, source: StoredSource) -> Iterator[bytes]:
    """A source's bytes. It ends in an error if they are not those that were loaded."""
    digest, size, place = hashlib.sha256(), 0, f"The stored source {source.name!r}"
    try:
        for piece in sources.content(db, source):
            digest.update(piece)
            size += len(piece)
            yield piece
    except (ZstdError, TypeError):
        raise InputError(f"{place} is damaged. Restore the store from a copy.") from None
    if (digest.hexdigest(), size) != (source.sha256, source.size):
        raise InputError(
            f"{place} has {size:,} bytes with the SHA-256 {digest.hexdigest()}, but was loaded as {source.size} bytes "
            f"with {source.sha256}. Restore the store from a copy."
        )


def role_of(source: StoredSource) -> Role:
    return "subjects" if source.role == "subjects" else "judgements"


def in_memory(db: Database, source: StoredSource) -> SourceFile:
    return Fetched(source.name, b"".join(pieces(db, source)), role_of(source))
