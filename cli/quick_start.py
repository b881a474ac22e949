"""Keeping a command's start short."""

import sys
from importlib import import_module
from typing import Any


def import_sqlite_utils() -> None:
    """Call this before importing the store. Left alone, sqlite-utils loads pandas, only to learn its types' names."""
    modules: dict[str, Any] = sys.modules
    unused = [name for name in ("pandas", "numpy") if name not in modules]
    # A None there makes the import fail, which sqlite-utils takes to mean that the library is not installed.
    modules.update(dict.fromkeys(unused))
    try:
        import_module("sqlite_utils")
    finally:
        for name in unused:
            del modules[name]
