"""The one way in for users' files.

    inputs = read_inputs(["runs/", "s3://bucket/monday.csv"], rubric, subjects="bids.xlsx")

A `str` is a path, folder or S3 address from the command line. A `SourceFile` with bytes is an upload, and nothing
in its name or content is ever looked up.
"""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import PurePath

import polars as pl

from scoring import limits
from scoring.errors import InputError
from scoring.records import JUDGEMENT_ROLES, KEY_ROLES, ROW_ROLES, SUBJECT_ROLES, Records
from scoring.rubric import Rubric
from store.inputs import Inputs, SourceFile
from store.readers.columns import Columns, mapped_names, tidy_names
from store.readers.grid import Grid, Wanted, listed, name_key, too_many
from store.readers.judgements import EXPORT_MARK, NUMBER_ROLES, read_judgements, unguarded, wanted_for
from store.readers.merging import merge, own_rubrics
from store.readers.numbers import with_points
from store.readers.options import SUBJECTS_ONLY, ReadOptions
from store.readers.sources import gather, identity, one
from store.readers.tables import read_grid

__all__ = ["ReadOptions", "Table", "read_inputs", "read_subjects", "read_table", "subject_roles"]

_AS_IT_COMES = ReadOptions()
_TEXT_ROLES = {*JUDGEMENT_ROLES, *SUBJECT_ROLES, "supplier", "description"} - set(NUMBER_ROLES)


@dataclass(frozen=True)
class Table:
    name: str
    source: SourceFile
    #: Text columns, with null for an empty cell.
    frame: pl.DataFrame
    notes: tuple[str, ...] = ()
    #: The roles that --map gave to one of its columns.
    mapped: tuple[str, ...] = ()


def read_inputs(
    files: Sequence[str | SourceFile],
    rubric: Rubric | None,
    subjects: str | SourceFile | None = None,
    options: ReadOptions = _AS_IT_COMES,
    words: bool = True,
) -> Inputs:
    """Read all of these files, or raise `InputError`. Without `words`, the judges' reasons are not kept."""
    _check_roles(options, rubric)
    for_subjects = replace(options, sheet=options.subjects_sheet)
    subjects_file = None if subjects is None else one(subjects)
    sources = gather(files)
    if subjects_file and len(sources) > 1:
        # The subjects file may lie in the folder that holds the judgements.
        sources = [source for source in sources if identity(source) != identity(subjects_file)]
    if not sources:
        raise InputError("Give at least one file of scores.")
    wanted = wanted_for(rubric, options, words)
    parts = []
    unmatched = list(options.mapping)
    with ThreadPoolExecutor(1) as pool:
        beside = subjects_file and pool.submit(read_subjects, subjects_file, rubric, for_subjects, alone=False)
        for source in sources:
            columns = Columns(read_grid(source, wanted, options, rubric), options.mapping)
            parts.append(read_judgements(columns.grid, rubric, options))
            unmatched = columns.unmatched(unmatched)
            if sum(part.frame.height for part in parts) > limits.JUDGEMENTS:
                raise too_many(f"{source.name}, with the files before it," if parts[1:] else source.name)
    table = beside.result() if beside else None
    unmatched = [role for role in unmatched if not table or role not in table.mapped]
    if unmatched:
        raise columns.has_no(options.mapping[unmatched[0]], unmatched[0])
    parts, rubrics = (parts, rubric) if rubric else own_rubrics(parts)
    judgements, notes = merge(parts, table.frame if table else None)
    name = PurePath(sources[0].name).name + (f" and {len(sources) - 1:,} more" if sources[1:] else "")
    records = Records(judgements, rubrics, judgements_name=name if sources[1:] else sources[0].name)
    if table:
        records = replace(records, subjects=table.frame, subjects_name=table.name)
    notes = [*(note for part in parts for note in part.notes), *(table.notes if table else ()), *notes]
    return Inputs(name, records, (*sources, *([table.source] if table else [])), options.words(), tuple(notes))


def read_table(file: str | SourceFile, known: Collection[str], options: ReadOptions = _AS_IT_COMES) -> Table:
    """Any table, whole. A column that has a `known` name, or that --map gives one, is called by that name.

    Numbers in the known columns get a decimal point, and names are trimmed.
    """
    source = one(file)
    grid = unguarded(read_grid(source, Wanted.of([*known, *mapped_names(options.mapping)]), options))
    columns = Columns(grid, options.mapping)
    for role in known:
        if named := columns.unmet(role):
            raise columns.has_no(named, role)
    cells = columns.select(known)
    others = {name: pl.col(name) for name in columns.unused() if name not in cells}
    place = {name: index for index, name in enumerate(grid.frame.columns)}
    ordered = sorted((cells | others).items(), key=lambda item: place[item[1].meta.root_names()[0]])
    grid = _tidied(grid, dict(ordered), [name for name in cells if name not in _TEXT_ROLES], options)
    return Table(source.name, source, grid.frame, grid.notes)


def read_subjects(
    file: str | SourceFile, rubric: Rubric | None, options: ReadOptions = _AS_IT_COMES, *, alone: bool = True
) -> Table:
    """A subjects file: the columns that have a role, and the text fields that the rubric names.

    Unless it is read `alone`, --map may also name columns that only the judgements have.
    """
    source = replace(one(file), role="subjects")
    roles = subject_roles(rubric)
    if alone:
        _check_mapping(options, roles, [SUBJECTS_ONLY + role for role in roles])
    names = [*roles, *mapped_names(options.mapping), EXPORT_MARK]
    grid = unguarded(read_grid(source, Wanted.of(names, names), options), rubric, ["audited_in_load"])
    own = {role.removeprefix(SUBJECTS_ONLY): name for role, name in options.mapping.items() if SUBJECTS_ONLY in role}
    common = {role: name for role, name in options.mapping.items() if name_key(role) in map(name_key, roles)}
    columns = Columns(grid, common | own)
    mapped = [SUBJECTS_ONLY + role for role in own]
    mapped += [role for role in common if role not in own and not columns.unmet(role)]
    for role in common | own if alone else own:
        if named := columns.unmet(role):
            raise columns.has_no(named, role)
    cells = columns.select(roles)
    if "subject" not in cells:
        raise columns.lacks("subject")
    # A role that judgements can have too may be mapped for their sake alone.
    shared = {*JUDGEMENT_ROLES, *(criterion.id for criterion in (rubric.judged if rubric else ()))}
    columns.require_mapped(role for role in roles if role not in shared)
    grid = _tidied(grid, cells, [role for role in cells if role in NUMBER_ROLES], options)
    grid = grid.without(pl.all_horizontal(pl.all().is_null()))
    if grid.frame["subject"].null_count():
        raise InputError(f"{grid.place(pl.col('subject').is_null())}: the subject is blank. Fill it in.")
    no_groups = "group" in cells and grid.frame["group"].null_count() == grid.frame.height
    ignored = [f"{source.name}: ignored {listed(columns.unused())}."] if columns.unused() else []
    return Table(
        source.name, source, grid.frame.drop(["group"] if no_groups else []), (*grid.notes, *ignored), tuple(mapped)
    )


def _tidied(grid: Grid, cells: dict[str, pl.Expr], numbers: list[str], options: ReadOptions) -> Grid:
    frame = tidy_names(grid.frame.select(cell.alias(name) for name, cell in cells.items()), KEY_ROLES)
    return with_points(replace(grid, frame=frame), numbers, options.decimal)


def subject_roles(rubric: Rubric | None) -> list[str]:
    fields = (*rubric.subject_columns, *rubric.source_fields) if rubric else ()
    return list(dict.fromkeys((*SUBJECT_ROLES, *fields, "charter", "envelope_sha256")))


def _check_roles(options: ReadOptions, rubric: Rubric | None) -> None:
    criteria = [criterion.id for criterion in rubric.criteria] if rubric else []
    roles = dict.fromkeys((*JUDGEMENT_ROLES, *subject_roles(rubric), *criteria))
    further = [f"{name} {role}" for name in criteria for role in ROW_ROLES]
    further += [SUBJECTS_ONLY + role for role in subject_roles(rubric)]
    _check_mapping(options, roles, further)


def _check_mapping(options: ReadOptions, roles: Collection[str], further: Collection[str]) -> None:
    for role in options.mapping:
        if name_key(role) not in map(name_key, (*roles, *further)):
            raise InputError(f"--map: {role!r} is not a role or a criterion. Use one of {listed(roles, 50)}.")
