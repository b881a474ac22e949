"""Choosing a run, or one scorecard in it. The URL holds the choice, as `ui.links.CARD` spells it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import polars as pl
import streamlit as st

from scoring.names import natural
from scoring.records import DEFAULT_NAMES
from scoring.results import KEY, in_run_order
from ui import links, text, widgets
from ui.charts.overview import in_rank_order
from ui.view import View

Card = Mapping[str, Any]

#: The fields that name a run. With separate judges, each has its own.
RUN = ("load", "group", "run", "judge")


@dataclass(frozen=True)
class Choices:
    #: The scorecards, with the one to show by default first.
    cards: pl.DataFrame
    groups: pl.Series
    #: Which of `links.CARD` are chosen.
    fields: tuple[str, ...]

    @classmethod
    def of(cls, scorecards: pl.DataFrame, fields: tuple[str, ...]) -> "Choices":
        cards = scorecards.select("card", "contest", "rank", "load", *KEY)
        return cls(cards, cards["group"].unique().sort(), fields)

    def matching(self, wanted: Card) -> Card | None:
        """The first scorecard with all that is wanted. A judge matters only where judges are kept separate."""
        tests = (
            (pl.col(name).cast(pl.String) == str(value)).fill_null(True)
            for name, value in wanted.items()
            if value is not None
        )
        return next(self.cards.lazy().filter(True, *tests).head(1).collect().iter_rows(named=True), None)

    def asked(self) -> dict[str, str]:
        return {name: st.query_params[name] for name in self.fields if name in st.query_params}

    def go(self, current: Card, **changes: object) -> None:
        """Make these changes, and keep as much of the current choice as goes with them."""
        wanted = changes
        for name in ("group", "load", "run", "judge", "subject"):
            if name in self.fields and name not in changes and self.matching(wanted | {name: current.get(name)}):
                wanted = wanted | {name: current.get(name)}
        if found := self.matching(wanted):
            st.query_params.from_dict(links.to_card({name: found[name] for name in self.fields}))


def run(view: View, choices: Choices) -> Card:
    """Draws the select boxes, and gives a scorecard of the run that the URL asks for, or else of the default one."""
    card = choices.matching(choices.asked())
    if card is None:
        text.alert("The run that the link asks for is not here. Its load may have been removed; this is another.")
        card = choices.cards.row(0, named=True)
    draw(view, choices, card)
    return card


def draw(view: View, choices: Choices, card: Card) -> None:
    """A row of select boxes that stand at `card`."""
    in_group = choices.cards.filter(group=card["group"])
    runs = {
        f"{load} {run}": (load, run) for load, run in in_run_order(in_group.select("load", "run").unique()).iter_rows()
    }
    several_loads = len({load for load, _ in runs.values()}) > 1
    load_names = {each.id: each.name for each in view.loads}

    def run_name(option: str) -> str:
        load, run = runs.get(option, (0, option))
        return f"{run} · {load_names.get(load)}" if several_loads else run

    def to_run(option: str) -> None:
        choices.go(card, group=card["group"], load=runs[option][0], run=runs[option][1])

    def within_run(name: str, option: str) -> None:
        choices.go(card, **{kept: card[kept] for kept in ("group", "load", "run")}, **{name: option})

    with st.container(horizontal=True):
        select_group(choices.groups, card["group"], lambda group: choices.go(card, group=group))
        if len(runs) > 1 or card["run"] != DEFAULT_NAMES["run"]:
            widgets.select("Run", list(runs), f"{card['load']} {card['run']}", to_run, run_name)
        if card["judge"] is not None:
            judges = in_group.filter(load=card["load"], run=card["run"])["judge"].drop_nulls().unique()
            widgets.select("Judge", sorted(judges, key=natural), card["judge"], partial(within_run, "judge"))
        if "subject" in choices.fields:
            rivals = ranked(view.stamp, card["contest"], choices.cards)
            widgets.select("Subject", rivals["subject"], card["subject"], partial(within_run, "subject"))


def select_group(groups: pl.Series, current: str, chosen: Callable[[str], None]) -> None:
    """A file without groups is given one, which is nothing to choose or to read."""
    if groups.len() > 1 or current != DEFAULT_NAMES["group"]:
        widgets.select("Group", groups, current, chosen)


@st.cache_resource(show_spinner=False, max_entries=8)
def ranked(stamp: tuple[object, ...], contest: int, _cards: pl.DataFrame) -> pl.DataFrame:
    """Those who are ranked together, best first."""
    return in_rank_order(_cards.filter(contest=contest))
