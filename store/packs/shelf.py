"""Giving source files their places under `sources/`."""

import io
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import PurePath

from scoring.results import Audit
from store.inputs import Inputs, SourceFile
from store.packs.contents import Pack, Pieces
from store.packs.manifest import Load, Source, free_path


class Shelf:
    def __init__(self) -> None:
        self.pieces: dict[str, Pieces] = {}
        self._taken: set[str] = set()

    def add(self, files: Sequence[tuple[Source, Pieces]]) -> list[Source]:
        """One load's files, with their paths filled in.

        The folders that they came from are the user's own business, unless it takes those to tell the runs apart.
        """
        scores = [PurePath(file.name.removesuffix(".gz")).name for file, _ in files if file.role == "judgements"]
        alike = len(set(scores)) < len(scores)
        placed = []
        for file, pieces in files:
            path = free_path("sources", file.name, self._taken)
            self._taken.add(path.casefold())
            self.pieces[path] = pieces
            name = file.name if alike and file.role == "judgements" else PurePath(file.name).name
            placed.append(file.model_copy(update={"name": name, "path": path}))
        return placed


def whole_file(file: SourceFile, cut_from: str | None = None) -> tuple[Source, Pieces]:
    return Source(role=file.role, name=file.name, path="", cut_from=cut_from), partial(_pieces, file)


def of_inputs(inputs: Inputs, result: Audit) -> Pack:
    """The pack that a new store would give after loading these inputs."""
    shelf = Shelf()
    sources = shelf.add([whole_file(file) for file in inputs.sources])
    load = Load(id=1, name=inputs.name, rubrics=sorted(result.rubrics), options=list(inputs.options), sources=sources)
    return Pack(result.as_load(1), [load], shelf.pieces)


def _pieces(file: SourceFile) -> Iterator[bytes]:
    with io.BytesIO(file.content) if isinstance(file.content, bytes) else file.content.open("rb") as stream:
        yield from iter(partial(stream.read, 2**20), b"")
