"""What the drawer's tables have in common."""

import re
from collections.abc import Mapping
from typing import Any

from ui.charts.colours import criterion_colour
from ui.text import Markup, clip, swatch, tag

Row = Mapping[str, Any]


def criterion(row: Row) -> Markup:
    return tag("span", swatch(criterion_colour(row["order"])), clip(row["title"]))


def head(name: str, origin: str = "") -> Markup:
    return tag("th.cf-number", name, tag("small", origin)) if origin else tag("th", name)


def absent(words: str) -> Markup:
    return tag("span.cf-absent", words)


def brief(figure: str) -> str:
    """`2.333333333` as `2.3333…`, and `0.500000000` as `0.5`."""
    if re.fullmatch(r"-?[0-9]*\.[0-9]{5,}", figure):
        figure = figure.rstrip("0").removesuffix(".")
    return clip(re.sub(r"(\.[0-9]{4})[0-9]+$", r"\1…", figure), 24)
