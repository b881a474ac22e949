"""Keeping the bytes that a load was read from."""

import hashlib
import io
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from sqlite_utils import Database

from store.inputs import SourceFile

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_PIECE_BYTES = 2**24


@dataclass(frozen=True)
class Packed:
    source: SourceFile
    sha256: str
    size: int
    pieces: list[bytes]


@dataclass(frozen=True)
class StoredSource:
    id: int
    name: str
    role: str
    sha256: str
    size: int


def opened(source: SourceFile) -> BinaryIO:
    return io.BytesIO(source.content) if isinstance(source.content, bytes) else source.content.open("rb")


def pack(source: SourceFile) -> Packed:
    digest, size, pieces = hashlib.sha256(), 0, []
    with opened(source) as file:
        while piece := file.read(_PIECE_BYTES):
            digest.update(piece)
            size += len(piece)
            pieces.append(zstd.compress(piece, level=1))
    return Packed(source, digest.hexdigest(), size, pieces)


def keep(db: Database, load: int, packed: Packed) -> None:
    source_id = db.execute(
        "INSERT INTO sources (load_id, name, role, sha256, size) VALUES (?, ?, ?, ?, ?)",
        [load, packed.source.name, packed.source.role, packed.sha256, packed.size],
    ).lastrowid
    pieces = [(source_id, number, piece) for number, piece in enumerate(packed.pieces)]
    db.conn.executemany("INSERT INTO source_pieces VALUES (?, ?, ?)", pieces)


def sources_of(db: Database, load: int) -> list[StoredSource]:
    rows = db.query("SELECT id, name, role, sha256, size FROM sources WHERE load_id = ? ORDER BY id", [load])
    return [StoredSource(**row) for row in rows]


def content(db: Database, source: StoredSource) -> Iterator[bytes]:
    """The file's bytes, a piece at a time."""
    for (piece,) in db.execute("SELECT compressed FROM source_pieces WHERE source_id = ? ORDER BY number", [source.id]):
        yield zstd.decompress(piece)
