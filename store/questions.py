"""What Explain is asked about: a file whose rubric is not known, or a stored load."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import PurePath
from typing import Any

import polars as pl
from sqlite_utils import Database

from scoring.errors import InputError
from scoring.explain.readings import Known
from scoring.names import fold
from scoring.records import JUDGEMENT_ROLES
from scoring.rubric import Rubric, parse_rubric
from store import loads, rows, sources
from store.inputs import Inputs, SourceFile
from store.packs.rereading import read_options
from store.readers.columns import USUAL_NAMES, Columns, mapped_names
from store.readers.grid import Grid, Wanted, listed
from store.readers.options import ReadOptions
from store.readers.sources import gather
from store.readers.tables import read_grid
from store.reading import read_inputs

_NUMBER = r"^\s*[+\-−]?[0-9][0-9.,]*\s*%?\s*$"


@dataclass(frozen=True)
class Question:
    inputs: Inputs
    known: Known
    #: The number of the stored load that it is about. Its files are then in the store, and not in `inputs`.
    load: int | None = None


@dataclass(frozen=True)
class Outline:
    """A first look at a file, before it is known which columns matter."""

    source: SourceFile
    grid: Grid
    columns: Columns

    @classmethod
    def of(cls, file: str | SourceFile, options: ReadOptions, criteria: Sequence[str] = ()) -> "Outline":
        source, *more = gather([file])
        if more:
            raise InputError(
                f"{file} holds {len(more) + 1:,} files, and Explain takes one. Load them, and give --load."
            )
        usual = [name for names in USUAL_NAMES.values() for name in names]
        grid = read_grid(
            source, Wanted.of([*JUDGEMENT_ROLES, *usual, *criteria, *mapped_names(options.mapping)]), options
        )
        columns = Columns(grid, options.mapping)
        columns.select([*JUDGEMENT_ROLES])
        return cls(source, grid, columns)

    @property
    def is_long(self) -> bool:
        return bool(self.columns.find("criterion"))

    def numbers(self) -> list[str]:
        """What may be a part or a total: a long file's criteria, or a wide file's columns of numbers with no role."""
        if self.is_long:
            names = self.grid.frame[self.columns.find("criterion")[0]].drop_nulls().unique(maintain_order=True)
            return list({fold(name): name.strip() for name in names if name.strip()}.values())
        head = self.grid.frame.head(1000)
        unused = [name for name in self.columns.unused() if name in head]
        return [name for name in unused if 2 * head[name].str.contains(_NUMBER).sum() > head[name].count()]

    def naming_column(self, taken: Sequence[str]) -> str | None:
        """In a file with no subject, a column that has another value in every row."""
        numbers = {fold(name) for name in (*taken, *self.numbers())}
        others = [name for name in self.columns.unused() if fold(name) not in numbers and name in self.grid.frame]
        names = (self.grid.frame[name] for name in (*filter(None, [self.columns.likely("subject")]), *others))
        return next((name.name for name in names if name.drop_nulls().n_unique() == name.len()), None)


def from_file(
    file: str | SourceFile,
    criteria: Sequence[str],
    options: ReadOptions,
    scale: tuple[Decimal, Decimal] | None = None,
    stated: Rubric | None = None,
    subjects: str | None = None,
) -> Question:
    """Without `criteria` or a `stated` rubric, the parts are all the criteria of a long file."""
    criteria = [each.id for each in stated.criteria] if stated else criteria
    outline = Outline.of(file, options, criteria)
    name, columns = outline.source.name, outline.columns
    if outline.grid.rubrics and not (stated or criteria):
        return Question(read_inputs([outline.source], None, options=options), "rubric")
    total = columns.unmet("reported_total")
    if not total and not columns.find("reported_total"):
        raise columns.lacks("reported_total")
    if not criteria and not outline.is_long:
        raise InputError(f"Name the parts with --criteria. The numbers in {name} are {listed(outline.numbers(), 30)}.")
    criteria = criteria or [each for each in outline.numbers() if fold(each) != fold(total or "")]
    total = total or columns.find("reported_total")[0]
    if fold(total) in map(fold, criteria):
        raise InputError(f"{total!r} is the total, so it cannot be one of the parts. Take it out of --criteria.")
    settings = {"scale": scale or [0, 100], "criteria": [{"id": each, "weight": 1} for each in criteria]}
    rubric = stated or parse_rubric(
        {"name": f"Recovered from {PurePath(name).name}", **settings}, "--criteria and --scale"
    )

    source, notes = outline.source, []
    if not outline.is_long and not columns.find("subject") and not columns.unmet("subject"):
        source, options, note = _with_subjects(outline, criteria, options)
        notes.append(note)
    inputs = read_inputs([source], rubric, subjects, options)
    known: Known = "rubric" if stated else "scale" if scale else "criteria"
    return Question(replace(inputs, notes=(*notes, *inputs.notes)), known)


def read_scale(text: str) -> tuple[Decimal, Decimal] | None:
    """`1,5`, `1-5` or `1 to 5`. One number is the highest score, from 0."""
    if not text.strip():
        return None
    number = r"\s*([0-9]+(?:\.[0-9]+)?)\s*"
    ends = re.fullmatch(rf"(?:{number}(?:[,:–-]|to|\.\.))?{number}", text.strip("[] "))
    if not ends:
        raise InputError(f"{text!r} is not a scale. Give the lowest and the highest score, as in 1,5.")
    return Decimal(ends[1] or 0), Decimal(ends[2])


def _with_subjects(
    outline: Outline, criteria: Sequence[str], options: ReadOptions
) -> tuple[SourceFile, ReadOptions, str]:
    """Weights can be recovered from rows that have no names, but an audit needs them."""
    name, grid = outline.source.name, outline.grid
    mapping = {role: column for role, column in options.mapping.items() if fold(role) != "subject"}
    if column := outline.naming_column(criteria):
        note = (
            f"{name} has no subject column, so {column!r} names its rows. An audit needs --map {f'subject={column}'!r}."
        )
        return outline.source, replace(options, mapping={**mapping, "subject": column}), note
    numbered = grid.frame.select(pl.format("row {}", pl.lit(grid.rows)).alias("subject"), pl.exclude("subject"))
    note = f"{name} has no subject column, so its rows go by their numbers. An audit needs a column that names them."
    decimal = "point" if grid.typed else options.decimal
    copy = SourceFile(f"{name}, numbered", numbered.write_csv().encode())
    return copy, ReadOptions(mapping, decimal=decimal), note


def from_load(db: Database, number: int) -> Question:
    load = loads.find(db, number)
    return Question(Inputs(load.name, rows.stored_records(db, number), (), tuple(load.options)), "rubric", number)


def under(rubric: Rubric, question: Question, db: Database) -> Inputs:
    """The same files, read again as an audit under this rubric reads them."""
    files = list(question.inputs.sources)
    for stored in sources.sources_of(db, question.load) if question.load else ():
        role: Any = stored.role
        files.append(SourceFile(stored.name, b"".join(sources.content(db, stored)), role))
    subjects = next((file for file in files if file.role == "subjects"), None)
    scores = [file for file in files if file.role == "judgements"]
    inputs = read_inputs(scores, rubric, subjects, read_options(question.inputs.options))
    return replace(inputs, name=f"{question.inputs.name}, under the recovered rubric")


def by_rubric(question: Question) -> list[Question]:
    """One question for each rubric, the one with most rows first. Some tools give each group its own."""
    records = question.inputs.records
    if isinstance(records.rubric, Rubric):
        return [question]
    each = []
    for sha256, rubric in {rubric.sha256: rubric for rubric in records.rubric.values()}.items():
        groups = [group for group, theirs in records.rubric.items() if theirs.sha256 == sha256]
        own = replace(records, judgements=records.judgements.filter(pl.col("group").is_in(groups)), rubric=rubric)
        each.append(replace(question, inputs=replace(question.inputs, records=own)))
    return sorted(each, key=lambda one: -one.inputs.records.judgements.height)
