"""Reviews on a page: where each finding stands, and the forms that change it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl
import streamlit as st

from scoring.errors import InputError
from scoring.findings import KIND_TITLES
from scoring.summary import counted
from store import database, reviews
from store.ledger import TEXT_CHARS
from ui import text, widgets
from ui.text import Markup, Tone, badge, tag
from ui.view import View

_TONES: dict[str, Tone] = {reviews.OPEN: "plain", "confirmed": "error", "dismissed": "info", "fixed": "success"}
_BUTTONS = {"confirmed": "Confirm", "dismissed": "Dismiss", "fixed": "Mark fixed", reviews.OPEN: "Reopen"}
_NOTE_IN_A_LIST = 160
_MOST_EARLIER = 5


@dataclass(frozen=True)
class Reviewed:
    #: How many of the store's reviews this takes in.
    entries: int
    history: pl.DataFrame
    #: The view's findings, each with its `row` and the review that stands.
    findings: pl.DataFrame


@st.cache_resource(show_spinner=False, max_entries=4)
def _last_seen(stamp: tuple[object, ...]) -> list[Reviewed]:
    return []


def of(view: View) -> Reviewed:
    """Reviews are only added to, so only the new ones are read."""
    seen, findings = _last_seen(view.stamp), view.audit.findings
    with database.reading(view.path) as db:
        entries = reviews.LEDGER.count(db)
        known = next((each for each in seen if each.entries <= entries), None)
        if known and known.entries == entries:
            return known
        history = reviews.matched(db, findings, reviews.LEDGER.read(db, after=known.entries if known else 0))
    history = pl.concat([known.history, history]) if known else history
    now = Reviewed(entries, history, findings.hstack(reviews.standing(history, findings.height)).with_row_index("row"))
    seen[:] = [now]
    return now


def choose_statuses() -> list[str]:
    return widgets.choose_several("Review", list(_TONES), "review", str.title)


def cell(review: Mapping[str, Any], most: int = _NOTE_IN_A_LIST) -> Markup:
    """A review, or a finding with the one that stands."""
    return tag(
        "div.cf-review",
        badge(review["status"].title(), _TONES[review["status"]]),
        badge("Changed since", "warning") if review["reworded"] else None,
        tag("div", text.clip(review["note"], most)) if review["note"] else None,
        signature(review) if review["recorded_by"] else None,
    )


def signature(entry: Mapping[str, Any]) -> Markup:
    day, time = entry["recorded_at"][:10], entry["recorded_at"][11:16]
    return tag("small", f"{entry['recorded_by']}, ", tag("time", f"{day} {time} UTC"))


def histories(reviewed: Reviewed, found: pl.DataFrame) -> list[Markup]:
    """For each of some findings, its reviews with the latest first."""
    cells = []
    for finding in found.iter_rows(named=True):
        earlier = reviewed.history.filter(row=finding["row"]).reverse().slice(1, _MOST_EARLIER).to_dicts()
        cells.append(tag("div", cell(finding, TEXT_CHARS), *(tag("div.cf-earlier", cell(each)) for each in earlier)))
    return cells


def download(view: View) -> None:
    def table() -> pl.DataFrame:
        with database.reading(view.path) as db:
            return reviews.LEDGER.exported(db, load=view.audit if view.chosen else None)

    if of(view).entries:
        widgets.download("Reviews CSV", table, "reviews.csv")


def mark_selection(view: View, ticked: pl.DataFrame, found: pl.DataFrame) -> None:
    """For the findings that are ticked, or all that pass the filters."""
    _form(view, {"The ticked findings": ticked, f"All {found.height:,} in this list": found}, "selection")


def mark_one(view: View, found: pl.DataFrame, titles: Mapping[str, str]) -> None:
    """For one of a scorecard's findings, numbered as its drawer lists them, or all. `titles` are the criteria's."""
    choices = {}
    for place, (kind, criterion) in enumerate(found.select("kind", "criterion").iter_rows()):
        about = f": {titles.get(criterion, criterion)}" if criterion else ""
        choices[f"{place + 1}. {KIND_TITLES[kind]}{about}"] = found.slice(place, 1)
    every = {f"All {found.height} above": found} if found.height > 1 else {}
    # Other findings get another form, so that a click never marks one that has taken the place of what was seen.
    _form(view, choices | every, str(hash((*found["card"], *found["message"]))))


def _form(view: View, choices: Mapping[str, pl.DataFrame], name: str) -> None:
    if not view.can_change:
        return
    # The form is emptied once its review is recorded, and not before: a refusal must not cost the note.
    made = st.session_state.get("reviews made", 0)
    form = st.form(f"review {name} {made}", enter_to_submit=False)
    with form, st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = choices[st.selectbox("Mark", list(choices), width=290)]
        note = st.text_input("Note", placeholder="What you checked, or what was done")
        pressed = [status for status, label in _BUTTONS.items() if st.form_submit_button(label)]
    if not pressed:
        return
    try:
        with database.writing(view.path) as db:
            reviews.record(db, chosen, pressed[0], note, view.visitor.name)
    except InputError as error:
        text.alert(str(error), "error")
        return
    st.session_state["reviews made"] = made + 1
    st.toast(f"Marked {counted(chosen.height, 'finding')} {pressed[0]}.")
    st.rerun()
