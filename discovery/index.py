"""HNSW indexes over one model's vectors, kept between runs.

A search takes the kept index that best covers its texts and adds what is new, so an edited file costs only its edits.
An index file is written once, under a new name, and never changed: a kill or a second process cannot leave half of one.
"""

import os
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

# usearch exports its own copy of the C++ library. The ONNX runtime, which MiniLM runs on, binds to that copy and
# crashes the process unless it was loaded first, and the app may use MiniLM after a search with Titan.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
with suppress(ImportError):
    import_module("onnxruntime")

from usearch.index import Index

if TYPE_CHECKING:
    from discovery.embedders import Vectors

Keys = NDArray[np.uint64]

_KEPT_FILES = 6
#: An index is built afresh once more than this share of it is texts that the search does not have.
_STALE_SHARE = 0.2
_CHUNK = 10_000
_EXPANSION_SEARCH = 256


@dataclass(frozen=True)
class OpenIndex:
    index: Index
    #: Keys in the index that are no part of this search.
    stale: Keys

    def nearest(self, vector: "Vectors", count: int) -> Keys:
        """The keys of up to `count` vectors, nearest first."""
        reach = count + len(self.stale)
        # A walk of the graph can miss a vector, which must not happen when all of them are asked for.
        everything = reach >= len(self.index)
        keys: Keys = self.index.search(vector, min(reach, len(self.index)), exact=everything).keys
        return keys[~np.isin(keys, self.stale)][:count]


def open_index(folder: Path, keys: Keys, vectors_of: Callable[[Iterable[int]], "Vectors"]) -> OpenIndex:
    """An index of these keys, which are distinct."""
    folder.mkdir(exist_ok=True)
    path, index = _best_kept(folder, keys)
    held = _keys(index) if index else keys[:0]
    missing = np.setdiff1d(keys, held, assume_unique=True)
    if index is None or len(missing):
        if index is None:
            index = Index(ndim=vectors_of(keys[:1].tolist()).shape[1], metric="cos", dtype="f32")
        for start in range(0, len(missing), _CHUNK):
            chunk = missing[start : start + _CHUNK]
            # Threads that add at once now and then leave a vector that no search can reach.
            index.add(chunk, vectors_of(chunk.tolist()), threads=1)
        _save(index, folder, replaces=path)
    elif path:
        with suppress(OSError):
            os.utime(path)
    index.expansion_search = _EXPANSION_SEARCH  # type: ignore[misc]  # mypy misses the setter.
    return OpenIndex(index, np.setdiff1d(held, keys, assume_unique=True))


def _keys(index: Index) -> Keys:
    return np.asarray(index.keys, dtype=np.uint64)


def _best_kept(folder: Path, keys: Keys) -> tuple[Path | None, Index | None]:
    """The kept index with most of these keys: mapped if it has them all, or else loaded, to be added to."""
    best: tuple[Path | None, Index | None] = None, None
    most = 0
    for path in folder.glob("*.usearch"):
        # A file that is damaged, or that another process has just replaced, is only an index that we do not have.
        with suppress(OSError, RuntimeError, ValueError):
            if index := Index.restore(path, view=True):
                shared = int(np.isin(_keys(index), keys, assume_unique=True).sum())
                if shared > most and shared >= (1 - _STALE_SHARE) * len(index):
                    if shared == len(keys):
                        return path, index
                    best, most = (path, Index.restore(path)), shared
    return best


def _save(index: Index, folder: Path, replaces: Path | None) -> None:
    partial = folder / f"{uuid.uuid4().hex}.partial"
    try:
        index.save(partial)
    except RuntimeError as error:
        partial.unlink(missing_ok=True)
        raise OSError(str(error)) from error
    with partial.open("rb+") as file:
        os.fsync(file.fileno())
    partial.rename(partial.with_suffix(".usearch"))
    with suppress(OSError):
        if replaces:
            replaces.unlink()
        for old in sorted(folder.iterdir(), key=os.path.getmtime)[:-_KEPT_FILES]:
            old.unlink()
