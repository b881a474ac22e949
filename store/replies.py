"""Calls to models as they are kept: a JSON Lines file with a line for each request and its raw reply.

This file is the source of a freshly scored load. `judgements_from_replies` is the only way from it to judgements, both
when a job finishes and when anyone checks it later.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

import polars as pl
from pydantic import BaseModel, ConfigDict, ValidationError

from scoring.errors import InputError
from scoring.records import KEY_ROLES
from scoring.rubric import Rubric, describe
from store.answers import Answer, read_answers

FILE_NAME = "replies.jsonl"
#: How every line of such a file begins.
OPENING = b'{"crossfoot_reply":1,'

Provider = Literal["bedrock", "openai"]


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    crossfoot_reply: Literal[1] = 1
    group: str
    run: str
    subject: str
    judge: str
    provider: Provider
    model: str
    #: The model that the server says answered. Some servers accept any name.
    served_model: str | None
    settings: dict[str, Any]
    rubric_sha256: str
    bids_sha256: str
    asked_at: str
    seconds: float
    input_tokens: int | None
    output_tokens: int | None
    request: dict[str, Any]
    #: The body of the HTTP response.
    reply: str
    #: Set when the provider reported the model's failure to answer as an error.
    failure: str | None


def read_replies(content: bytes, name: str = FILE_NAME) -> Iterator[Reply]:
    for number, line in enumerate(content.splitlines(), 1):
        try:
            if line.strip():
                yield Reply.model_validate_json(line)
        except ValidationError as error:
            raise InputError(f"{name}, line {number} is not a stored reply: {describe(error)}") from None


def judgements_from_replies(rubric: Rubric, replies: Iterable[Reply]) -> pl.DataFrame:
    """The long form, as text: a row for each reply and judged criterion, valid or not."""
    criteria = [criterion.id for criterion in rubric.judged]
    rows = [
        (reply.group, reply.run, reply.subject, reply.judge, criterion, *answer, reply.rubric_sha256)
        for reply in replies
        for criterion, answer in zip(criteria, _answers(reply, criteria), strict=True)
    ]
    columns = (*KEY_ROLES, *Answer._fields, "rubric_sha256")
    return pl.DataFrame(rows, schema=dict.fromkeys(columns, pl.String), orient="row")


def _answers(reply: Reply, criteria: list[str]) -> list[Answer]:
    if reply.failure:
        return [Answer(invalid=f"The model gave no answer: {reply.failure}")] * len(criteria)
    return read_answers(reply.provider, reply.reply, criteria)
