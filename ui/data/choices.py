"""From uploads to a rubric and reading options, with every proposal open to correction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

import streamlit as st

from scoring.errors import InputError
from scoring.names import fold
from scoring.presets import PRESETS, preset
from scoring.records import ROW_ROLES
from scoring.rubric import Rubric
from store.inputs import SourceFile
from store.readers import preview
from store.readers.columns import USUAL_NAMES
from store.readers.options import ReadOptions
from store.readers.preview import OWN_CRITERION, Column, Preview
from store.reading import subject_roles
from ui import rubric_choice, text
from ui.data import reading, roles, rubric_table

_FILL_IN = "Fill in a table"
_WITHOUT = {"promptfoo": "The weights in the file", "Inspect": "Equal weights, with totals unchecked"}


@dataclass(frozen=True)
class Choices:
    #: None for files that are read without one.
    rubric: Rubric | None
    options: ReadOptions


def ask(
    files: Sequence[SourceFile], subjects: SourceFile | None, stored: Sequence[Rubric], key: str, subjects_key: str
) -> Choices | None:
    """None while a rubric file is awaited. What cannot be read as it stands raises `InputError`."""
    with st.container(horizontal=True):
        bar = st.container(horizontal=True, width="content")
        options = reading.controls(key)
    with bar:
        previews, sheet = reading.look(files, options, key, "Sheet")
        listed, subjects_sheet = (
            reading.look([subjects], options, subjects_key, "Subjects sheet") if subjects else ([], None)
        )
        shown = reading.which([*previews, *listed], f"{key} {subjects_key} shown")
    reading.first_rows(shown)

    tables = [each for each in previews if not each.tool]
    columns = preview.all_columns(tables or previews)
    left, right = st.columns(2, gap="large")
    with right:
        text.heading("Weights")
        choice, rubric = _choose_rubric(previews, columns, stored, key)
    if rubric is None and choice not in (_FILL_IN, *_WITHOUT.values()):
        return None
    with left:
        text.heading("Columns")
        given, mapping = _table_roles(columns, rubric, key) if tables else _tool_roles(previews, columns, choice, key)
    if choice == _FILL_IN:
        with right:
            rubric = _filled_in(files[0].name, columns, given, mapping.get("reported_total"), key)
    if listed:
        with right:
            mapping |= _subject_roles(listed[0], rubric, mapping, subjects_key)
    return Choices(rubric, replace(options, mapping=mapping, sheet=sheet, subjects_sheet=subjects_sheet))


def _choose_rubric(
    previews: Sequence[Preview], columns: Mapping[str, Column], stored: Sequence[Rubric], key: str
) -> tuple[str, Rubric | None]:
    without = [_WITHOUT[previews[0].tool]] if all(each.tool in _WITHOUT for each in previews) else []
    fits = None if without else preview.fitting([*map(preset, PRESETS), *stored], columns)
    rubric = rubric_choice.choose(f"{key} rubric", stored, [*without, _FILL_IN], fits)
    if rubric:
        whole = sum(each.stated_weight for each in rubric.criteria) or 1
        weights = ", ".join(f"{each.title} {each.stated_weight / whole:.1%}" for each in rubric.criteria[:12])
        text.note(f"{weights.replace('.0%', '%')}{', and more' if rubric.criteria[12:] else ''}.")
    return st.session_state[f"{key} rubric"], rubric


def _table_roles(
    columns: Mapping[str, Column], rubric: Rubric | None, key: str
) -> tuple[dict[str, str], dict[str, str]]:
    proposed = preview.propose(columns, rubric)
    offered = roles.offered(rubric, proposed)
    criteria = [criterion.id for criterion in rubric.judged] if rubric else []
    given = roles.correct(columns, proposed, offered, f"{key} roles {hash((*columns, *offered))}", criteria)
    text.note("Double-click a role to change it. Two Subject columns are joined.")
    if problem := roles.problem(given, criteria):
        raise InputError(problem)
    # A reason or quote goes with a criterion's column, and has no role once that column is ignored.
    parts = {f"{name} {role}" for name in columns if given.get(name) != OWN_CRITERION for role in ROW_ROLES}
    return given, preview.as_mapping(columns, given, [role for role in offered if rubric or role not in parts])


def _tool_roles(
    previews: Sequence[Preview], columns: Mapping[str, Column], choice: str, key: str
) -> tuple[dict[str, str], dict[str, str]]:
    """Another tool's columns are known. Only which of its scores is the total may be open."""
    given = {name: name for name in columns}
    text.note(f"{previews[0].tool} wrote this, so the role of each column is known.")
    if "reported_total" in columns or "criterion" not in columns or choice in _WITHOUT.values():
        return given, {}
    names = columns["criterion"].values
    usual = [place for place, name in enumerate(names) if fold(name) in map(fold, USUAL_NAMES["reported_total"])]
    total = st.selectbox(
        "The score that is the reported total",
        names,
        usual[0] if usual else None,
        key=f"{key} total row",
        placeholder="None of them",
    )
    return given, {"reported_total": total} if total else {}


def _filled_in(
    file: str, columns: Mapping[str, Column], given: Mapping[str, str], total: str | None, key: str
) -> Rubric:
    def highest(*wanted: str) -> float:
        return max((columns[name].highest or 0 for name, role in given.items() if role in wanted), default=0)

    criteria = [name for name in preview.criteria_in(columns, given) if name != total]
    has_judges = any(role == "judge" and columns[name].values[1:] for name, role in given.items())
    name = PurePath(file).name.partition(".")[0] or "Rubric"
    return rubric_table.fill_in(
        name, criteria, highest("score", OWN_CRITERION), highest("reported_total"), has_judges, key
    )


def _subject_roles(listed: Preview, rubric: Rubric | None, others: Mapping[str, str], key: str) -> dict[str, str]:
    text.heading("Columns of the subjects file")
    offered = subject_roles(rubric)
    proposed = preview.match_roles(listed.columns, offered)
    given = roles.correct(listed.columns, proposed, offered, f"{key} roles {hash((*listed.columns, *offered))}")
    return preview.subjects_mapping(listed.columns, given, offered, others)
