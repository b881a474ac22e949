"""Choosing the run to try a scenario on, and keeping the work that a moved slider does not repeat."""

from dataclasses import dataclass

import polars as pl
import streamlit as st

from scoring.panel import judges_of
from scoring.results import Audit, in_run_order
from scoring.tipping import tipping_points
from scoring.what_if import Scenario, Trial
from ui import card_choice
from ui.card_choice import Card, Choices
from ui.view import View
from ui.what_if.controls import PARAMS


class _Runs(Choices):
    def go(self, current: Card, **changes: object) -> None:
        """The scenario comes along to another run under the same rubric."""
        scenario = {name: st.query_params[name] for name in PARAMS if name in st.query_params}
        super().go(current, **changes)
        found = self.matching(self.asked())
        if found and found["rubric_sha256"] == current["rubric_sha256"]:
            st.query_params.update(scenario)


@dataclass(frozen=True, eq=False)
class Run:
    key: tuple[object, ...]
    audit: Audit
    judges: pl.Series

    def under(self, scenario: Scenario) -> tuple[Trial, pl.DataFrame]:
        """The trial, and its tipping points."""
        return _tried(self.key, repr(scenario), Trial(self.audit, scenario))


def choose(view: View) -> Run:
    card = card_choice.run(view, _runs(view.stamp, view.audit))
    return _run((view.stamp, card["contest"]), view.audit, card["contest"])


@st.cache_resource(show_spinner=False, max_entries=4)
def _runs(stamp: tuple[object, ...], _audit: Audit) -> Choices:
    """One scorecard for each run, the latest load's first."""
    cards = in_run_order(_audit.scorecards.unique("contest").sort("judge"))
    return _Runs.of(cards.sort(-pl.col("load"), "group", maintain_order=True), card_choice.RUN)


@st.cache_resource(show_spinner=False, max_entries=4)
def _run(key: tuple[object, ...], _audit: Audit, contest: int) -> Run:
    part = _audit.only(contest=contest)
    return Run(key, part, judges_of(part))


@st.cache_resource(show_spinner=False, max_entries=8)
def _tried(key: tuple[object, ...], scenario: str, _trial: Trial) -> tuple[Trial, pl.DataFrame]:
    return _trial, tipping_points(_trial)
