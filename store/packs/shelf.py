"""Giving source files their places under `sources/`."""

import io
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import PurePath

from scoring.results import Audit
from store.inputs import Inputs, SourceFile
from store.packs.contents import Pack, Pieces
from store.packs.manifest import Load, Source, free_path

Given = tuple[str, str, Pieces]


class Shelf:
    def __init__(self) -> None:
        self.pieces: dict[str, Pieces] = {}
        self._taken: set[str] = set()

    def add(self, files: Sequence[Given]) -> list[Source]:
        """One load's files, each a role, a name and its bytes.

        The folders that they came from are the user's own business, unless it takes those to tell the runs apart.
        """
        scores = [PurePath(name.removesuffix(".gz")).name for role, name, _ in files if role == "judgements"]
        alike = len(set(scores)) < len(scores)
        sources = []
        for role, name, pieces in files:
            path = free_path("sources", name, self._taken)
            self._taken.add(path.casefold())
            self.pieces[path] = pieces
            sources.append(
                Source(role=role, name=name if alike and role == "judgements" else PurePath(name).name, path=path)
            )
        return sources


def of_inputs(inputs: Inputs, result: Audit) -> Pack:
    """The pack that a new store would give after loading these inputs."""
    shelf = Shelf()
    sources = shelf.add([(file.role, file.name, partial(_pieces, file)) for file in inputs.sources])
    load = Load(id=1, name=inputs.name, rubrics=sorted(result.rubrics), options=list(inputs.options), sources=sources)
    return Pack(result.as_load(1), [load], shelf.pieces)


def _pieces(file: SourceFile) -> Iterator[bytes]:
    with io.BytesIO(file.content) if isinstance(file.content, bytes) else file.content.open("rb") as stream:
        yield from iter(partial(stream.read, 2**20), b"")
