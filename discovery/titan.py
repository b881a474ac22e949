"""Embeddings from Amazon Titan on Bedrock: one text a request, several requests at a time."""

import json
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from threading import Event
from typing import TYPE_CHECKING

import numpy as np

from discovery import bedrock
from discovery.embedders import Embedding, TooLong
from discovery.outages import Unavailable

if TYPE_CHECKING:
    from mypy_boto3_bedrock_runtime import BedrockRuntimeClient

MAX_CHARACTERS = 50_000
_LIMIT = f"{MAX_CHARACTERS:,} characters and 8,192 tokens"
_WORKERS = 8


def embed(model: str, texts: Sequence[str]) -> Generator[list[Embedding], None, None]:
    """After a failure or Ctrl-C, the requests under way are still yielded, since they have been paid for."""
    if len(longest := max(texts, key=len)) > MAX_CHARACTERS:
        raise TooLong(longest, _LIMIT)
    client = bedrock.connect(pool=_WORKERS, read_timeout=20)
    waiting, cancel = iter(texts), Event()
    running: set[Future[Embedding]] = set()
    failure: BaseException | None = None
    with ThreadPoolExecutor(_WORKERS) as pool:
        try:
            while True:
                if failure is None:
                    more = islice(waiting, 2 * _WORKERS - len(running))
                    running |= {pool.submit(_embed_one, client, model, text, cancel) for text in more}
                if not running:
                    break
                try:
                    done, running = wait(running, return_when=FIRST_COMPLETED)
                except KeyboardInterrupt as interrupt:
                    done, failure = set(), interrupt
                if failure := failure or next(filter(None, (call.exception() for call in done)), None):
                    cancel.set()
                yield [call.result() for call in done if not call.exception()]
        finally:
            cancel.set()
    if failure:
        raise failure


def _embed_one(client: "BedrockRuntimeClient", model: str, text: str, cancel: Event) -> Embedding:
    body = json.dumps({"inputText": text, "dimensions": 1024, "normalize": True})

    def call() -> Embedding:
        reply = client.invoke_model(modelId=model, body=body, contentType="application/json", accept="application/json")
        try:
            vector = np.array(json.loads(reply["body"].read())["embedding"], dtype=np.float32)
        except (ValueError, KeyError, TypeError) as error:
            raise Unavailable("its reply held no embedding") from error
        if vector.ndim != 1 or not 0 < np.linalg.norm(vector) < np.inf:
            raise Unavailable("its reply held no usable embedding")
        return Embedding(text, vector)

    try:
        return bedrock.request(call, model, cancel)
    except bedrock.Refused as error:
        # Only Titan can count its tokens.
        if error.code == "ValidationException" and "token" in error.reason.casefold():
            raise TooLong(text, _LIMIT) from error
        raise
