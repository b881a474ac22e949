"""Files as they were given, and the records that were read from them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from scoring.records import Records


@dataclass(frozen=True)
class SourceFile:
    """One file's bytes, exactly as given: on disk, or in memory."""

    name: str
    content: Path | bytes
    role: Literal["judgements", "subjects"] = "judgements"


@dataclass(frozen=True)
class Inputs:
    """All that one audit or load takes in."""

    name: str
    records: Records
    sources: tuple[SourceFile, ...]
    #: The options that shaped the reading, as command-line words such as `("--map", "subject=tag")`.
    options: tuple[str, ...] = ()
    #: Sentences for the user about how the files were read: what was ignored, what was assumed.
    notes: tuple[str, ...] = ()
