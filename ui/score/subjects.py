"""What to score: handed over by the Suppliers page or a drawer, or chosen here."""

from dataclasses import dataclass, replace

import polars as pl
import streamlit as st

from judges.plan import check_rubric
from scoring.errors import InputError
from scoring.presets import preset
from scoring.records import DEFAULT_NAMES
from scoring.rubric import Rubric
from store.inputs import SourceFile
from store.reading import read_subjects
from ui import links, rubric_choice, text, uploads, widgets
from ui.view import View

#: Where the Suppliers page leaves its candidates.
REQUEST = "score_request"


@dataclass(frozen=True)
class Chosen:
    name: str
    rubric: Rubric
    subjects: pl.DataFrame
    group: str | None = None
    charter: str | None = None
    #: The subjects to ask about, if not all.
    only: list[str] | None = None


def choose(view: View) -> Chosen | None:
    if "load" in st.query_params and "group" in st.query_params:
        return _again(view, st.query_params["load"], st.query_params["group"])
    if request := st.session_state.get(REQUEST):
        _handed_over(f"The candidates for {request['group']}, from the Suppliers page, under supplier-match.")
        rubric = preset(request["rubric"])
        return Chosen(request["group"], rubric, request["subjects"], request["group"], request["charter"])
    picked = rubric_choice.choose("score_rubric", list(view.whole.rubrics.values()) if view.loads else [])
    if picked is None:
        return None
    check_rubric(picked)
    stored = [str(each.id) for each in view.loads if _has_texts(view.whole.subjects.get(each.id), picked)]
    ways = [*(["Stored"] if stored else []), "Upload a file", "Type them in"]
    way = st.radio("Subjects", ways, horizontal=True)
    if way != "Stored":
        chosen = _own(picked, way)
        if chosen is None or "group" in chosen.subjects:
            return chosen
        about = "Runs of one group under one rubric are compared. Use a stored group's name to add to it."
        return replace(chosen, group=st.text_input("Name of this tender or project", placeholder="all", help=about))
    left, right = st.columns(2)
    with left:
        load = widgets.choose("From the load", stored, "from", view.load_names.__getitem__)
    subjects = view.whole.subjects[int(load)]
    with right:
        group = widgets.choose("Group", subjects["group"].drop_nulls().unique(maintain_order=True), "of")
    return Chosen(group, picked, subjects.filter(group=group))


def _again(view: View, load: str, group: str) -> Chosen | None:
    number = next((each.id for each in view.loads if str(each.id) == load), None)
    cards = None if number is None else view.whole.scorecards.filter(load=number, group=group)
    name = "this group" if group == DEFAULT_NAMES["group"] else group
    _handed_over(f"Scoring {name} again, under the rubric of its recorded runs.")
    if number is None or cards is None or cards.is_empty():
        raise InputError("The scorecard that this link names is not in the store.")
    rubric, subjects = view.whole.rubrics[cards["rubric_sha256"][0]], view.whole.subjects.get(number)
    check_rubric(rubric)
    if subjects is None or not _has_texts(subjects, rubric):
        text.alert(f"That load does not have the texts that a judge reads: {', '.join(rubric.source_fields)}.")
        own = _own(rubric, st.radio("Subjects", ["Upload a file", "Type them in"], horizontal=True))
        return own and replace(own, group=group)
    chosen = Chosen(group, rubric, subjects.filter(group=group))
    subject = st.query_params.get("subject")
    if subject is None:
        return chosen
    text.note(f"This subject: {subject}")
    about = "Ranks can be compared only when the whole group is scored. Every price counts either way."
    whole = st.radio("Subjects", ["This subject", "The whole group"], horizontal=True, help=about) != "This subject"
    return chosen if whole else replace(chosen, only=[subject])


def _handed_over(sentence: str) -> None:
    def forget() -> None:
        st.session_state.pop(REQUEST, None)
        st.query_params.from_dict(links.scope())

    with st.container(horizontal=True, vertical_alignment="center"):
        text.note(sentence)
        st.button("Score something else", on_click=forget)


def _has_texts(subjects: pl.DataFrame | None, rubric: Rubric) -> bool:
    return subjects is not None and not subjects.is_empty() and all(name in subjects for name in _columns(rubric))


def _columns(rubric: Rubric) -> list[str]:
    return list(dict.fromkeys(("subject", *rubric.subject_columns, *rubric.source_fields)))


def _own(rubric: Rubric, way: str) -> Chosen | None:
    columns = _columns(rubric)
    text.note(f"Columns: {', '.join(columns)}." + (" A price is in whole minor units." if rubric.has_price else ""))
    if way == "Upload a file":
        file = uploads.one("Subjects file", "score_subjects")
        if file is None:
            return None
        return Chosen(file.name, rubric, _read(uploads.identity("score_subjects"), rubric.sha256, file, rubric))
    blank = {column: ["", ""] for column in columns}
    typed = st.data_editor(blank, num_rows="dynamic", hide_index=True, key=f"typed {rubric.sha256}")
    if not any(cell and cell.strip() for cells in typed.values() for cell in cells):
        return None
    # What is typed is read as a file would be, so that `1,200` is the same price in both.
    table = pl.DataFrame(typed, dict.fromkeys(columns, pl.String)).write_csv().encode()
    return Chosen("The typed table", rubric, read_subjects(SourceFile("The typed table", table), rubric).frame)


@st.cache_resource(max_entries=2, show_spinner="Reading the subjects")
def _read(upload: tuple[str, ...], rubric_sha256: str, _file: SourceFile, _rubric: Rubric) -> pl.DataFrame:
    return read_subjects(_file, _rubric).frame
