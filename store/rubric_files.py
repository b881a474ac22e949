"""Rubrics as TOML and JSON files."""

import json
import tomllib
from collections import Counter
from decimal import Decimal, InvalidOperation
from functools import partial
from pathlib import Path
from typing import Any

import tomli_w

from scoring.errors import InputError
from scoring.presets import PRESETS, preset
from scoring.rubric import Rubric, parse_rubric, shortest
from store.readers.sources import one, unpack


def read_rubric(reference: str) -> Rubric:
    """The preset of that name, or the rubric in that file."""
    if reference in PRESETS:
        return preset(reference)
    if reference.startswith("s3://"):
        return rubric_from_bytes(unpack(one(reference)).read(), reference)
    try:
        return rubric_from_bytes(Path(reference).read_bytes(), reference)
    except OSError as error:
        raise InputError(
            f"{reference}: {error.strerror}. Give a TOML or JSON rubric, or a preset: {', '.join(PRESETS)}."
        ) from None


def rubric_from_bytes(content: bytes, name: str) -> Rubric:
    try:
        text = content.decode("utf-8-sig")
        loads = partial(json.loads, object_pairs_hook=_once_each) if text.lstrip().startswith("{") else tomllib.loads
        settings = loads(text, parse_float=Decimal)
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text. Save the rubric as UTF-8.") from None
    except InvalidOperation:
        raise InputError(f"{name} has a number with too large an exponent. Write it out in digits.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not a TOML or JSON rubric: {error}.") from None
    rubric = parse_rubric(settings, name)
    if not any(rubric.whole_weights):
        raise InputError(f"{name}: every weight is 0, so there is no total. Give a criterion a weight above 0.")
    return rubric


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep the last of two weights, where a reader sees the first."""
    for key, times in Counter(key for key, _ in pairs).items():
        if times > 1:
            raise ValueError(f"the key {key!r} is given twice in one object")
    return dict(pairs)


def rubric_to_toml(rubric: Rubric) -> str:
    """A file that reads back with the same hash."""
    return tomli_w.dumps(_with_numbers(rubric.document()))


_NUMBER_KEYS = {"scale", "weight", "disagreement", "total_max", "min_similarity", "from_score", "clamp_to", "levels"}


def _with_numbers(value: Any, is_number: bool = False) -> Any:
    """The canonical form has its decimals as text, which nobody would write by hand."""
    if isinstance(value, dict):
        return {key: _with_numbers(item, is_number or key in _NUMBER_KEYS) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_numbers(item, is_number) for item in value]
    if is_number:
        return Decimal(value) if "." in shortest(Decimal(value)) else int(value)
    return value
