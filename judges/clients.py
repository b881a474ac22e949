"""What the runner needs of a provider's client."""

from dataclasses import dataclass
from typing import Any, Protocol

from judges.settings import Judge


@dataclass(frozen=True)
class Response:
    body: str
    served_model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    #: Why the model gave no answer, where the provider says so with an error.
    failure: str | None = None


class Client(Protocol):
    #: Where requests go.
    endpoint: str
    #: Whether the server may be one machine that answers one request at a time.
    may_queue: bool

    def send(self, request: dict[str, Any]) -> Response:
        """One attempt. It raises `Unavailable` for an outage, and `InputError` for a fault in the set-up."""

    def close(self) -> None: ...


def connect(judge: Judge, concurrency: int) -> Client:
    # Each library takes half a second to import, so only the one in use is.
    if judge.provider == "bedrock":
        from judges.bedrock import BedrockClient

        return BedrockClient(judge, concurrency)
    from judges.openai_compatible import ChatClient

    return ChatClient(judge)


def token_count(usage: Any, key: str) -> int | None:
    count = usage.get(key) if isinstance(usage, dict) else None
    return count if type(count) is int else None
