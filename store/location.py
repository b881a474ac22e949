"""Where the store is."""

import os
from pathlib import Path

import platformdirs

VARIABLE = "CROSSFOOT_DB"


def default_path() -> Path:
    return platformdirs.user_data_path("crossfoot", appauthor=False) / "crossfoot.db"


def store_path(given: str | Path | None = None) -> Path:
    """The store that was asked for, or the one in `CROSSFOOT_DB`, or the user's own."""
    return Path(given or os.environ.get(VARIABLE) or default_path()).expanduser()
