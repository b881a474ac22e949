"""A first look at some files, before there is a rubric: their columns, and the role that each seems to have."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from scoring import limits
from scoring.presets import PRESETS
from scoring.records import JUDGEMENT_ROLES, ROW_ROLES, SUBJECT_ROLES
from scoring.rubric import Rubric
from store.inputs import SourceFile
from store.readers import langfuse
from store.readers.columns import USUAL_NAMES
from store.readers.grid import Grid, Wanted, name_key
from store.readers.judgements import unguarded
from store.readers.options import SUBJECTS_ONLY, ReadOptions
from store.readers.tables import read_grid
from store.replies import OPENING

#: The role of a column that holds one criterion's scores, while the rubric is still to be written.
OWN_CRITERION = "*"

_LONG_ONLY = ("criterion", "score", "shown", "shown_score")
_COUNTERS = ("", "#", "id", "no", "no.", "nr", "row", "index", "year")


@dataclass(frozen=True)
class Column:
    name: str
    header: str
    #: Its different values in order, up to one more than a rubric may have criteria.
    values: list[str]
    #: The highest of its numbers, or None if it holds mostly other things.
    highest: float | None


@dataclass(frozen=True)
class Preview:
    name: str
    form: str
    tool: str
    sheets: tuple[str, ...]
    rows: int
    head: pl.DataFrame
    columns: dict[str, Column]


def preview(source: SourceFile, options: ReadOptions) -> Preview:
    if isinstance(source.content, bytes) and source.content.startswith(OPENING):
        return Preview(source.name, "Stored replies", "Crossfoot", (), source.content.count(b"\n"), pl.DataFrame(), {})
    known = [
        *JUDGEMENT_ROLES,
        *SUBJECT_ROLES,
        *langfuse.HEADERS,
        *(name for each in USUAL_NAMES.values() for name in each),
    ]
    known += [criterion["id"] for settings in PRESETS.values() for criterion in settings["criteria"]]
    grid = unguarded(read_grid(source, replace(Wanted.of(known), glance=True), options))
    columns = {name: _column(grid, name) for name in grid.frame.columns}
    head = grid.frame.head(6).select(pl.all().str.head(200))
    return Preview(source.name, grid.form, grid.tool, grid.sheets, grid.frame.height, head, columns)


def _column(grid: Grid, name: str) -> Column:
    cells = grid.frame[name].drop_nulls().str.head(200)
    numbers = (
        cells.str.head(40).str.strip_chars(" %").str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    )
    numbers = numbers.filter(numbers.is_finite())
    values = cells.str.strip_chars().unique(maintain_order=True).head(limits.CRITERIA + 1).to_list()
    return Column(
        name, grid.headers[name], values, numbers.sort()[-1] if 2 * numbers.len() >= cells.len() > 0 else None
    )


def all_columns(previews: Sequence[Preview]) -> dict[str, Column]:
    """The columns of several files, as if they were one."""
    merged: dict[str, Column] = {}
    for column in (column for each in previews for column in each.columns.values()):
        first = merged.setdefault(name_key(column.name), column)
        tops = [each.highest for each in (first, column) if each.highest is not None]
        values = list(dict.fromkeys((*first.values, *column.values)))
        merged[name_key(column.name)] = replace(first, values=values, highest=max(tops, default=None))
    return {column.name: column for column in merged.values()}


def match_roles(columns: Mapping[str, Column], roles: Collection[str]) -> dict[str, str]:
    """By column, its role: the one that it is named after, or else one that people call by its name."""
    by_key = {name_key(name): name for name in reversed(list(columns))}
    found = {by_key[name_key(role)]: role for role in reversed(list(roles)) if name_key(role) in by_key}
    for role in (role for role in USUAL_NAMES if role in roles and role not in found.values()):
        usual = (by_key.get(name_key(name)) for name in USUAL_NAMES[role])
        if name := next((name for name in usual if name and name not in found), None):
            found[name] = role
    words = [name for name, column in columns.items() if column.highest is None and name not in found]
    if "subject" not in found.values() and words:
        found[words[0]] = "subject"
    return found


def propose(columns: Mapping[str, Column], rubric: Rubric | None) -> dict[str, str]:
    """The roles of a table of judgements. In wide form, a criterion's column has the criterion's id for its role."""
    roles = match_roles(columns, JUDGEMENT_ROLES)
    if {"criterion", "score"} <= set(roles.values()):
        return roles
    criteria = [criterion.id for criterion in rubric.judged] if rubric else []
    parts = [f"{name} {role}" for name in criteria or columns for role in ROW_ROLES]
    roles = match_roles(columns, [*criteria, *parts, *(role for role in JUDGEMENT_ROLES if role not in _LONG_ONLY)])
    if "reported_total" not in roles.values():
        roles |= {name: "reported_total" for name in columns if name_key(name) == "score" and name not in roles}
    spare = [column for name, column in columns.items() if name not in roles]
    if rubric:
        labelled = {name_key(each.label): each.id for each in rubric.judged if each.label}
        return roles | {each.name: labelled[name_key(each.name)] for each in spare if name_key(each.name) in labelled}
    scores = (each for each in spare if each.highest is not None and each.header.lower() not in _COUNTERS)
    return roles | {each.name: OWN_CRITERION for each in scores}


def criteria_in(columns: Mapping[str, Column], roles: Mapping[str, str]) -> list[str]:
    """What the files call their criteria."""
    long = [value for name, role in roles.items() if role == "criterion" for value in columns[name].values if value]
    names = long or [name for name, role in roles.items() if role == OWN_CRITERION]
    return list({name_key(name): name for name in names}.values())


def fitting(rubrics: Sequence[Rubric], columns: Mapping[str, Column]) -> Rubric | None:
    """The last of these rubrics whose judged criteria are all in the files."""
    names = {name_key(name) for name in (*columns, *criteria_in(columns, propose(columns, None)))}
    fits = (each for each in reversed(rubrics) if each.judged and {name_key(one.id) for one in each.judged} <= names)
    return next(fits, None)


def as_mapping(columns: Collection[str], roles: Mapping[str, str], offered: Collection[str]) -> dict[str, str]:
    """The `--map` options that give these roles: none for a column that is named after its role."""
    mapping = {}
    for role in offered:
        chosen = [name for name in columns if roles.get(name) == role]
        named = [name for name in columns if name_key(name) == name_key(role) and roles.get(name) != OWN_CRITERION]
        if role != OWN_CRITERION and (chosen != named or any(f"{name} (2)" in columns for name in chosen)):
            mapping[role] = "+".join(chosen)
    return mapping


def subjects_mapping(
    columns: Collection[str], roles: Mapping[str, str], offered: Collection[str], others: Mapping[str, str]
) -> dict[str, str]:
    """The same for a subjects file, beside the `others` that are about the judgements."""
    mapping = as_mapping(columns, roles, offered)
    mapping |= {role: name for name, role in roles.items() if role in others and role not in mapping}
    return {
        SUBJECTS_ONLY + role if role in others or role in JUDGEMENT_ROLES else role: name
        for role, name in mapping.items()
    }
