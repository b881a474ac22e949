"""The models that turn text into vectors. Each has its own vectors and its own default threshold."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]

#: How many candidates a search lists unless it is told otherwise.
TOP = 20


class Embedding(NamedTuple):
    text: str
    vector: "Vectors"
    #: More than 1 where the text was too long for the model to read at once.
    parts: int = 1


class TooLong(Exception):
    """The model cannot take this text. The caller knows whose text it is."""

    def __init__(self, text: str, limit: str) -> None:
        super().__init__(limit)
        self.text = text


@dataclass(frozen=True)
class Embedder:
    name: str
    label: str
    #: Vectors are kept under this id, so it changes with anything that changes them.
    model: str
    threshold: float
    paid: bool

    def embed(self, texts: Sequence[str]) -> Generator[list[Embedding], None, None]:
        """Batches of embeddings as they are finished, in any order."""
        if self.name == "titan":
            from discovery.titan import embed
        else:
            from discovery.minilm import embed
        return embed(self.model, texts)


TITAN = Embedder("titan", "Titan v2", "amazon.titan-embed-text-v2:0", threshold=0.2, paid=True)
MINILM = Embedder("local", "MiniLM", "Xenova/all-MiniLM-L6-v2", threshold=0.3, paid=False)
EMBEDDERS = {embedder.name: embedder for embedder in (MINILM, TITAN)}


def default_embedder() -> Embedder:
    return MINILM if find_spec("fastembed") else TITAN
