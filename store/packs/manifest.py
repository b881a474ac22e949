"""A pack's list of its own files. The SHA-256 of this list is the pack's digest."""

import hashlib
import re
from collections.abc import Collection
from itertools import count
from pathlib import PureWindowsPath
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from scoring.errors import InputError
from scoring.rubric import describe

NAME = "manifest.json"
FOLDERS = ("rubrics", "sources")
MOST_BYTES = 2**26

Format = Literal["csv", "parquet"]
Role = Literal["judgements", "subjects"]
Sha256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]

#: Every path of a pack has this form, which cannot lead out of it on any system.
PATH = re.compile(rf"(?:(?:{'|'.join(FOLDERS)})/)?\w[\w .()-]{{0,119}}")


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Source(_Entry):
    role: Role
    #: What the readers call it, since a run can be named after its file.
    name: str
    path: str
    #: Of the whole file, where this is only one group's lines of it.
    cut_from: Sha256 | None = None


class Withheld(_Entry):
    """A source file that also holds what a limited pack must leave out."""

    role: Role
    sha256: Sha256


class RenamedRun(_Entry):
    group: str
    recorded_as: str
    run: str


class Load(_Entry):
    id: Annotated[int, Field(ge=1, lt=2**31)]
    name: str
    rubrics: list[Sha256]
    #: The command-line words that shaped the reading.
    options: list[str]
    renamed_runs: list[RenamedRun] = []
    #: What `parts_rounded` allowed for in the whole load, where the pack has only one group of it.
    score_decimals: Annotated[int, Field(ge=0, le=9)] | None = None
    sources: list[Source] = []
    withheld: list[Withheld] = []

    def withholds(self, role: str) -> bool:
        return any(each.role == role for each in self.withheld)


class Scope(_Entry):
    load: int | None = None
    group: str | None = None

    @property
    def is_limited(self) -> bool:
        return self.load is not None or self.group is not None


class Manifest(_Entry):
    crossfoot_pack: Literal[1]
    made_by: str
    format: Format
    limited_to: Scope
    loads: Annotated[list[Load], Field(min_length=1)]
    files: dict[str, Sha256]

    @property
    def content(self) -> bytes:
        return self.model_dump_json(indent=2).encode() + b"\n"

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


def parse(content: bytes, pack: str) -> Manifest:
    try:
        manifest = Manifest.model_validate_json(content)
    except ValidationError as error:
        raise InputError(
            f"{pack}: its {NAME} is damaged, or is from a later Crossfoot. {describe(error)} Ask for the pack again."
        ) from None
    for path in (*manifest.files, *(source.path for load in manifest.loads for source in load.sources)):
        if not PATH.fullmatch(path):
            raise points_outside(pack, path)
    return manifest


def points_outside(pack: str, path: str) -> InputError:
    return InputError(f"{pack} is refused: its entry {path[:200]!r} is not a file inside it. Ask for the pack again.")


def free_path(folder: str, name: str, taken: Collection[str]) -> str:
    """A path for any name that a user gave: `sources/bids (2).csv` for a second `C:\\tender\\bids.csv`.

    `taken` holds case-folded paths, because some disks do not tell `A` from `a`.
    """
    tame = re.sub(r"[^\w .()-]", "_", PureWindowsPath(name).name).lstrip(" .()-").rstrip(" .") or "file"
    stem, dot, endings = tame[-60:].lstrip(" .()-").partition(".")
    stem = re.sub(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)$", r"\1_", stem)  # devices, on Windows
    paths = (f"{folder}/{stem}{f' ({number})' if number > 1 else ''}{dot}{endings}" for number in count(1))
    return next(path for path in paths if path.casefold() not in taken)
