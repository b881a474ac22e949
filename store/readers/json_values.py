"""JSON as Python values, with every number kept as the text that was written."""

import json
import re
from collections.abc import Iterator
from typing import Any
from unicodedata import normalize

from scoring import limits
from scoring.errors import InputError
from store.readers.grid import encodable

_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)
_VALUE = re.compile(r"[^\s\ufeff\x1e]")


def documents(text: str, name: str) -> Iterator[Any]:
    """Each value in turn, so that one document and JSON Lines are read alike."""
    end = 0
    while start := _VALUE.search(text, end):
        try:
            value, end = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            cut = error.msg.startswith("Unterminated") or not _VALUE.search(text, error.pos)
            problem = "it is cut short" if cut else error.msg.lower().removesuffix(" at")
            raise InputError(
                f"{name}, line {error.lineno}, column {error.colno} is not valid JSON: {problem}. Export it again."
            ) from None
        except RecursionError:
            raise _too_deep(name) from None
        if text.count("{", start.start(), end) + text.count("[", start.start(), end) > limits.JSON_DEPTH:
            _check_depth(value, name)
        yield value


def _check_depth(value: Any, name: str) -> None:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(limits.JSON_DEPTH):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if type(outer) is dict else outer)
            if type(inner) is dict or type(inner) is list
        ]
        if not level:
            return
    raise _too_deep(name)


def _too_deep(name: str) -> InputError:
    return InputError(f"{name} nests JSON more than {limits.JSON_DEPTH} deep, which is the limit. Flatten it.")


def cell(value: Any) -> str | None:
    """Any value as a table's cell. A list of quotes stays a JSON list."""
    return value if value is None or type(value) is str else json.dumps(value, ensure_ascii=False)


def label(value: Any) -> str | None:
    """A value as a name: on one line, with nothing around it, and None if that leaves nothing."""
    return normalize("NFC", " ".join(encodable(cell(value) or "").split())) or None


def at(value: Any, *path: str) -> Any:
    """What lies at the end of a path of keys, or None if the way is broken."""
    for key in path:
        value = value.get(key) if type(value) is dict else None
    return value


def objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if type(each) is dict] if type(value) is list else []
