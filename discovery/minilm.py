"""Embeddings from MiniLM, on this computer. The model is downloaded on first use, to the user's cache folder."""

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import platformdirs

from discovery.embedders import Embedding
from scoring.errors import InputError, OutageError

if TYPE_CHECKING:
    from fastembed import TextEmbedding

#: Left to itself, the model drops the end of a long text without a word.
MAX_TOKENS = 256
_BATCH = 64


def embed(model: str, texts: Sequence[str]) -> Generator[list[Embedding], None, None]:
    """A long text is read in parts, and its vector is their mean, weighted by length."""
    loaded = _load(model)
    # Texts of like length need little padding.
    ordered = sorted(texts, key=len)
    for start in range(0, len(ordered), _BATCH):
        batch = {text: split(text, loaded.token_count) for text in ordered[start : start + _BATCH]}
        vectors = iter(loaded.embed([part for parts in batch.values() for part in parts]))
        yield [
            Embedding(text, np.sum([next(vectors) * len(part) for part in parts], axis=0, dtype=np.float32), len(parts))
            for text, parts in batch.items()
        ]


def split(text: str, count_tokens: Callable[[str], int]) -> list[str]:
    """The text, halved between words until every part fits the model."""
    if count_tokens(text) <= MAX_TOKENS:
        return [text]
    middle = len(text) // 2
    cut = max(middle, text.find(" ", middle, middle * 3 // 2))
    return split(text[:cut], count_tokens) + split(text[cut:], count_tokens)


@cache
def _load(model: str) -> "TextEmbedding":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType
    except ImportError as error:
        raise InputError(
            "The local embedder is not installed. Install Crossfoot's `local` extra (pip install fastembed), "
            "or choose the Titan embedder."
        ) from error
    with suppress(ValueError):  # An earlier attempt has registered it.
        TextEmbedding.add_custom_model(model, PoolingType.MEAN, True, ModelSource(hf=model), dim=384)
    folder = platformdirs.user_cache_path("crossfoot") / "models"
    try:
        return TextEmbedding(model, cache_dir=str(folder))
    # The hub's client, the tokenizer and the ONNX runtime share no narrower class of error.
    except Exception as error:
        raise OutageError(
            f"MiniLM could not be downloaded from Hugging Face into {folder}, so nothing was searched ({error}). "
            "Check the connection and try again, or choose the Titan embedder."
        ) from error
