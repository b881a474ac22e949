"""One model's embeddings, kept between runs, so that no text is embedded twice.

Each model has a folder of its own. Every batch is one SQLite transaction, so a kill loses only the batch under way.
"""

import hashlib
import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import platformdirs

from discovery.embedders import Embedder, Embedding
from scoring.errors import InputError

if TYPE_CHECKING:
    from discovery.embedders import Vectors

#: Called with a few words on what is being done.
Progress = Callable[[str], object]

_SCHEMA = """
CREATE TABLE IF NOT EXISTS vectors (key INTEGER NOT NULL UNIQUE, parts INTEGER NOT NULL, vector BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS read_in_parts ON vectors (key) WHERE parts > 1;
"""
_AMONG = "key IN (SELECT value FROM json_each(?))"


def key_of(text: str) -> int:
    """63 bits of the text's SHA-256: a key that SQLite and the index can both hold."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> 1


class VectorStore:
    def __init__(self, embedder: Embedder, folder: Path, connection: sqlite3.Connection) -> None:
        self.embedder, self.folder, self._db = embedder, folder, connection

    def fill(self, texts: Mapping[int, str], progress: Progress) -> int:
        """Embed those of the texts, given by key, that are new. Returns how many they were."""
        absent = self._db.execute(
            "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM vectors WHERE vectors.key = value)",
            [json.dumps(list(texts))],
        )
        new, done = [texts[key] for (key,) in absent], 0
        if new:
            progress(f"Embedding with {self.embedder.label}")
            with closing(self.embedder.embed(new)) as batches:
                for batch in batches:
                    self._keep(batch)
                    done += len(batch)
                    progress(f"Embedded {100 * done // len(new)}% of {len(new):,} new texts")
        return len(new)

    def get(self, keys: Iterable[int]) -> "Vectors":
        """Unit vectors, a row for each key."""
        wanted = list(keys)
        found = dict(self._db.execute(f"SELECT key, vector FROM vectors WHERE {_AMONG}", [json.dumps(wanted)]))
        return np.frombuffer(b"".join(found[key] for key in wanted), dtype="<f4").reshape(len(wanted), -1)

    def read_in_parts(self) -> list[int]:
        """The keys of the texts that were too long for the model to read at once."""
        return [key for (key,) in self._db.execute("SELECT key FROM vectors WHERE parts > 1")]

    def _keep(self, batch: list[Embedding]) -> None:
        rows = [
            (key_of(text), parts, (vector / np.linalg.norm(vector)).astype("<f4").tobytes())
            for text, vector, parts in batch
        ]
        with self._db:
            self._db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)
            first = self._db.execute("SELECT length(vector) FROM vectors LIMIT 1").fetchone()
            if any(len(vector) != first[0] for _, _, vector in rows):
                raise InputError(
                    f"{self.embedder.label} gave vectors of different lengths, so they are not all one model's. "
                    f"Check the endpoint. If the earlier ones are wrong, delete {self.folder}."
                )


@contextmanager
def open_vectors(embedder: Embedder) -> Iterator[VectorStore]:
    folder = platformdirs.user_data_path("crossfoot") / "embeddings" / re.sub(r"[^\w.-]", "_", embedder.model)
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with closing(sqlite3.connect(folder / "vectors.sqlite", timeout=60)) as connection:
            connection.executescript(_SCHEMA)
            yield VectorStore(embedder, folder, connection)
    except (OSError, sqlite3.DatabaseError) as error:
        raise InputError(
            f"The embeddings in {folder} cannot be used ({error}). Check that the folder can be written to and that "
            "the disk has room. If it is damaged, delete it, and the texts will be embedded again."
        ) from error
