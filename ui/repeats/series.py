"""Choosing the runs to compare: a group under one rubric, from whichever loads hold it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import polars as pl
import streamlit as st

from scoring.results import SERIES, Audit
from scoring.stability import Stability
from scoring.summary import counted
from ui import card_choice, links, text, widgets
from ui.view import View

Result = TypeVar("Result")

#: The query parameter that names the part of the page.
SECTION = "show"


@dataclass(frozen=True)
class Series:
    view: View
    group: str
    rubric_sha256: str

    def kept(self, name: Hashable, make: Callable[[], Result]) -> Result:
        """`make()`, worked out once for this series and store."""
        made = _kept(self.view.stamp, self.group, self.rubric_sha256)
        if name not in made:
            made[name] = make()
        result: Result = made[name]
        return result

    @property
    def audit(self) -> Audit:
        return self.kept("audit", lambda: self.view.whole.only(group=self.group, rubric_sha256=self.rubric_sha256))

    @property
    def separate_judges(self) -> pl.Series:
        """Empty unless each judge has scorecards of its own."""
        return self.kept("separate", lambda: self.audit.scorecards["judge"].drop_nulls().unique().sort())

    def stability(self, judge: str | None) -> Stability:
        return self.kept(("stability", judge), lambda: Stability(self.audit.only(judge=judge)))


@st.cache_resource(show_spinner=False, max_entries=6)
def _kept(stamp: tuple[object, ...], group: str, rubric_sha256: str) -> dict[Hashable, Any]:
    return {}


@st.cache_resource(show_spinner=False, max_entries=4)
def _listed(stamp: tuple[object, ...], _view: View) -> pl.DataFrame:
    """Every series on show, with its latest `load`. Those with most to see come first."""
    whole = _view.whole
    changing = whole.findings.filter(kind="winner_changed").select(SERIES).unique().with_columns(changes=True)
    return (
        whole.runs.group_by(SERIES)
        .agg(pl.max("load"), runs=pl.len())
        .join(_view.audit.runs, on=SERIES, how="semi")
        .join(changing, on=SERIES, how="left")
        .sort("changes", pl.col("runs") == 1, -pl.col("runs").cast(pl.Int64), "group", -pl.col("load"), nulls_last=True)
    )


def choose(view: View) -> Series:
    """The URL's `group`. Where two rubrics share that name, `load` says which, and the latest is the default."""
    listed = _listed(view.stamp, view)
    asked = st.query_params.get("group")
    group = asked if asked is not None and asked in listed["group"] else str(listed["group"][0])
    if asked not in (None, group):
        st.toast("The group that the link asks for is not on show, so here is another.")

    def go(name: str) -> None:
        section = {key: value for key, value in st.query_params.items() if key == SECTION}
        st.query_params.from_dict(links.scope() | section | {"group": name})

    card_choice.select_group(listed["group"].unique(maintain_order=True), group, go)
    rubrics = {
        str(load): sha for load, sha in listed.filter(group=group).sort(-pl.col("load"))["load", "rubric_sha256"].rows()
    }
    if len(rubrics) == 1:
        return Series(view, group, *rubrics.values())
    names = {load: f"{view.whole.rubrics[sha256].name} · load {load}" for load, sha256 in rubrics.items()}
    return Series(view, group, rubrics[widgets.choose("Rubric", list(rubrics), "load", names.__getitem__)])


def say_of_all(view: View) -> None:
    listed = _listed(view.stamp, view)
    repeated, changing = listed.filter(pl.col("runs") > 1).height, listed["changes"].count()
    if repeated > 1:
        text.note(
            f"Of {counted(repeated, 'group')} with repeat runs, the winner changes in {changing:,}."
            + (" They come first in the list." if changing > 1 else "")
        )
