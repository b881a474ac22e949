"""How names typed by people are matched and ordered."""

import re


def fold(name: str) -> str:
    """The form in which headers and criteria are compared: `Regional Fit`, `regional-fit` and `regional_fit` agree."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def natural(name: str) -> list[tuple[int, str]]:
    """A sort key that puts `run 2` before `run 10`."""
    parts = re.split(r"([0-9]+)", name)
    return [(len(part.lstrip("0")) if index % 2 else 0, part) for index, part in enumerate(parts)]
