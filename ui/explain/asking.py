"""Choosing what to explain: an upload, a stored load, or the sample."""

from dataclasses import dataclass, replace
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from scoring.errors import InputError
from scoring.explain.result import Explanation
from scoring.explain.verdict import explain
from store import database, questions, samples
from store.inputs import SourceFile
from store.questions import Question
from store.readers import preview
from store.readers.options import ReadOptions
from ui import rubric_choice, text, uploads, widgets
from ui.data import advice, reading
from ui.data.remembered import forget, remembered
from ui.view import View, version_of

_SAMPLE, _SAMPLE_FILE = "sample", "league_table.csv"
_SAMPLE_PARTS = ["teaching", "research", "employment", "facilities", "outreach"]
_UPLOAD, _NOT_STATED = "explain file", "None is stated"
_MORE = "Scale, stated rubric and other columns"
_ROLES = {"subject": "Subject", "group": "Group", "run": "Run", "judge": "Judge", "position": "List position"}
_LONG_ROLES = {"criterion": "Criterion, if a row is one score", "score": "Score, if a row is one score"}


@dataclass(frozen=True)
class Answered:
    question: Question
    explanation: Explanation
    #: Whether its files can be loaded again under one rubric.
    is_whole: bool = True


def ask(view: View) -> Answered | None:
    """None while a choice is awaited."""
    left, right = st.columns(2, gap="large")
    with right:
        file = uploads.one("Or a file of your own", _UPLOAD, "Parts and totals, long or wide. It is not stored.")
    if file:
        return _upload(view, file, left)
    forget()
    with left:
        return _stored(view)


def _stored(view: View) -> Answered:
    loads = {str(each.id): each for each in view.loads}
    first = [str(view.chosen.id)] if view.chosen else []
    names = {_SAMPLE: "League table (synthetic)", **view.load_names}
    chosen = widgets.choose("Totals to explain", list(dict.fromkeys([*first, *names])), "load", names.__getitem__)
    if chosen == _SAMPLE:
        return _sample()
    version = (view.path, *version_of(loads[chosen]))
    each = _questions(*version)
    place = 0
    if each[1:]:
        groups = [one.inputs.records.judgements["group"].min() for one in each]
        place = int(widgets.choose("Rubric", [*map(str, range(len(each)))], "rubric", lambda n: f"{groups[int(n)]!s}"))
    return Answered(each[place], _explained(version, place, each[place]), is_whole=not each[1:])


@st.cache_resource(show_spinner="Looking for the formula")
def _sample() -> Answered:
    return _answer(questions.from_file(str(samples.FOLDER / _SAMPLE_FILE), _SAMPLE_PARTS, ReadOptions()))


@st.cache_resource(show_spinner="Reading the load", max_entries=2)
def _questions(path: Path, load: int, version: str) -> list[Question]:
    with database.reading(path) as db:
        return questions.by_rubric(questions.from_load(db, load))


@st.cache_resource(show_spinner="Looking for the formula", max_entries=4)
def _explained(version: tuple[Path, int, str], place: int, _question: Question) -> Explanation:
    return explain(_question.inputs.records, _question.known)


def _answer(question: Question) -> Answered:
    first, *others = questions.by_rubric(question)
    return Answered(first, explain(first.inputs.records, first.known), is_whole=not others)


def _upload(view: View, file: SourceFile, main: DeltaGenerator) -> Answered | None:
    key = f"explain {hash(uploads.identity(_UPLOAD))}"
    more = st.expander(_MORE)
    settings = more.container(horizontal=True)
    with settings:
        options = reading.controls(key)
    with main:
        (shown,), sheet = reading.look([file], options, key, "Sheet")
    proposed = {role: name for name, role in preview.propose(shown.columns, None).items()}
    with settings:
        scale = st.text_input("Scale of the parts", key=f"{key} scale", placeholder="Such as 1 to 5", width=200)
        with st.container():
            stated = rubric_choice.choose(f"{key} rubric", rubric_choice.stored(view), [_NOT_STATED])
    with more:
        mapping = {} if shown.tool else _roles(shown, proposed, key)
    criteria: list[str] = []
    # promptfoo's files state their own weights and totals.
    if shown.tool != "promptfoo":
        with main:
            criteria, total = _parts_and_total(shown, mapping, proposed.get("reported_total"), key, stated is None)
            if total is None or not (stated or criteria):
                text.note("Choose the parts, and the total that is said to come from them.")
                return None
        mapping |= {} if total == "reported_total" else {"reported_total": total}
    options = replace(options, mapping=mapping, sheet=sheet)
    try:
        return remembered(
            "explanation",
            (key, criteria, options, scale, stated and stated.sha256),
            lambda: _answer(questions.from_file(file, criteria, options, questions.read_scale(scale), stated)),
            "Looking for the formula",
        )
    except InputError as error:
        raise InputError(f"{advice.for_page(str(error))}\nMore settings are under “{_MORE}”.") from None


def _roles(shown: preview.Preview, proposed: dict[str, str], key: str) -> dict[str, str]:
    """The `--map` options for the columns that name things."""
    names, given = list(shown.columns), {}
    # Names that repeat do not tell a wide file's rows apart, unless a group, run or judge does so.
    named = shown.columns.get(proposed.get("subject", ""))
    alone = not proposed.keys() & {"group", "run", "judge", "criterion"}
    if named and alone and len(named.values) < min(shown.rows, 500) * 0.9:
        proposed = {role: name for role, name in proposed.items() if role != "subject"}
    with st.container(horizontal=True):
        for role, label in (_ROLES | _LONG_ROLES).items():
            start = names.index(proposed[role]) if role in proposed else None
            if column := st.selectbox(label, names, start, key=f"{key} {role}", placeholder="None", width=200):
                given[column] = role
    return preview.as_mapping(shown.columns, given, _ROLES | _LONG_ROLES)


def _parts_and_total(
    shown: preview.Preview, mapping: dict[str, str], total: str | None, key: str, with_parts: bool
) -> tuple[list[str], str | None]:
    roles = preview.propose(shown.columns, None)
    numbers = [name for name, column in shown.columns.items() if column.highest is not None]
    by_role = {role: name for name, role in roles.items()} | mapping
    if by_role.get("criterion"):
        parts = likely = preview.criteria_in(shown.columns, {by_role["criterion"]: "criterion"})
        totals = [*(name for name in numbers if name != by_role.get("score")), *parts]
    else:
        parts = totals = numbers
        likely = [name for name in preview.criteria_in(shown.columns, roles) if name not in mapping.values()]
    start = totals.index(total) if total in totals else None
    total = st.selectbox("Reported total", totals, start, key=f"{key} total {hash(tuple(totals))}")
    parts = [name for name in parts if name != total]
    if not with_parts:
        return [], total
    likely = [name for name in likely if name in parts]
    return st.multiselect("Parts", parts, likely, key=f"{key} parts {hash((*parts, *likely))}", wrap=True), total
