"""Who judges: a bare `bedrock:MODEL` or `openai:MODEL`, or a name from the user's settings file.

    [judges.local]
    model = "openai:qwen3-8b"
    endpoint = "http://127.0.0.1:8080/v1"
    temperature = 0.7

What a judge leaves unsaid comes from a table of model families, since no one way of asking works on every model.
"""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self, cast
from urllib.parse import urlsplit

from platformdirs import user_config_path
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from scoring.errors import InputError
from scoring.rubric import describe
from store.replies import Provider

_SPEC = re.compile(r"(bedrock|openai):[^\s]+")

#: OpenAI's reasoning models refuse a temperature, and count their thinking against `max_completion_tokens`.
REASONING = r"^openai:(o[0-9]|gpt-[5-9])"

#: Every row that matches applies, and a later one wins.
_FAMILIES: list[tuple[str, dict[str, Any]]] = [
    (r"^openai:", {"mode": "schema"}),
    (REASONING, {"temperature": "default", "max_tokens": 16_384}),
    (r"^bedrock:.*(amazon\.nova|anthropic\.claude)", {"mode": "tool"}),
    (r"^bedrock:.*meta\.llama", {"max_tokens": 2048}),
    (r"^bedrock:.*meta\.llama(3-[13]|3-2-(11|90)b|4)", {"mode": "auto"}),
    (r"^bedrock:.*mistral-large", {"mode": "any"}),
    (r"claude-(opus-4[-.][7-9]\b|[a-z]+-[5-9]\b)", {"temperature": "default"}),
    (r"^bedrock:.*claude-[a-z]+-(5-[5-9]|[6-9])\b", {"mode": "schema"}),
]


def _spec(model: str) -> str:
    if not _SPEC.fullmatch(model):
        raise ValueError('write it as "bedrock:MODEL" or "openai:MODEL"')
    return model


def checked_endpoint(url: str) -> str:
    """An endpoint is stored with every reply, so it must hold no secret."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or not url.isprintable():
        raise ValueError("give an address such as http://127.0.0.1:8080/v1")
    if "@" in parts.netloc or parts.query:
        raise ValueError("take the password or query out of the address; keys come from the environment")
    return url


class Judge(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    name: Annotated[str, Field(pattern=r"^\S(.*\S)?$")]
    model: Annotated[str, AfterValidator(_spec)]
    #: How the answer is asked for: a forced tool, any tool, a tool if the model likes, a JSON schema, or in words.
    mode: Literal["tool", "any", "auto", "schema", "text"] = "text"
    #: `default` sends none.
    temperature: Annotated[float, Field(ge=0, le=2)] | Literal["default"] = 0.0
    max_tokens: Annotated[int, Field(gt=0, le=10**7, strict=True)] = 4096
    endpoint: Annotated[str, AfterValidator(checked_endpoint)] | None = None
    region: str | None = None
    #: The environment variable that holds the key.
    key_variable: Annotated[str, Field(pattern=r"^[A-Z_][A-Z0-9_]*$")] | None = None
    timeout: Annotated[float, Field(gt=0, le=86_400, strict=True)] = 60.0

    @model_validator(mode="after")
    def _suits_its_provider(self) -> Self:
        if self.provider == "bedrock" and self.key_variable:
            raise ValueError("key_variable is for openai judges; Bedrock takes AWS's own credentials")
        if self.provider == "openai" and self.region:
            raise ValueError("region is for bedrock judges; give an openai judge an endpoint")
        return self

    @property
    def provider(self) -> Provider:
        return cast(Provider, self.model.partition(":")[0])

    @property
    def model_id(self) -> str:
        return self.model.partition(":")[2]


def settings_path() -> Path:
    return Path(os.environ.get("CROSSFOOT_JUDGES") or user_config_path("crossfoot", appauthor=False) / "judges.toml")


def configured_judges() -> dict[str, Judge]:
    path = settings_path()
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read as TOML: {error}.") from None
    tables = settings.pop("judges", {})
    if settings or not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise InputError(f'{path}: give each judge a table, [judges.NAME], with model = "openai:MODEL" or the like.')
    return {name: _judge(name, table, f"{path}, judge {name!r}") for name, table in tables.items()}


def find_judge(spec: str) -> Judge:
    if _SPEC.fullmatch(spec):
        return _judge(spec, {"model": spec}, spec)
    judges = configured_judges()
    if spec not in judges:
        raise InputError(
            f"There is no judge {spec!r}. Give bedrock:MODEL, openai:MODEL, or a name from {settings_path()} "
            f"(it has {', '.join(judges) or 'none'})."
        )
    return judges[spec]


def _judge(name: str, table: dict[str, Any], place: str) -> Judge:
    usual: dict[str, Any] = {}
    for pattern, settings in _FAMILIES:
        if re.search(pattern, str(table.get("model"))):
            usual |= settings
    try:
        return Judge.model_validate({**usual, **table, "name": name})
    except ValidationError as error:
        raise InputError(f"{place}: {describe(error)}") from None
