"""The scenario's controls. The URL holds the scenario, so that it can be sent as a link."""

import re
from collections.abc import Mapping
from typing import TypeVar

import polars as pl
import streamlit as st

from scoring.rubric import FULL_BP, Rubric
from scoring.what_if import Scenario, Weights, lowest_terms, with_share
from ui import text, widgets
from ui.charts.colours import criterion_colour
from ui.rubric_choice import COMBINE_RULES, MISSING_RULES
from ui.text import tag

PARAMS = ("weights", "missing", "combine", "evidence", "bands", "without")

_MOST_SLIDERS = 12

Setting = TypeVar("Setting", bound=str)


def _put(param: str, value: str | None) -> None:
    if value is None:
        st.query_params.pop(param, None)
    else:
        st.query_params[param] = value


def reset() -> None:
    for param in PARAMS:
        _put(param, None)


def set_weights(weights: Weights, rubric: Rubric) -> None:
    _put("weights", None if weights == rubric.whole_weights else "-".join(map(str, weights)))


def _asked_weights(rubric: Rubric) -> Weights:
    asked = st.query_params.get("weights")
    if asked is None:
        return rubric.whole_weights
    if re.fullmatch(r"[0-9]{1,22}(-[0-9]{1,22})*", asked):
        weights = lowest_terms([int(weight) for weight in asked.split("-")])
        if len(weights) == len(rubric.criteria) and 0 < sum(weights) <= 10**22:
            return weights
    text.alert("The link's weights do not fit this rubric, so the recorded ones are used.", "warning")
    return rubric.whole_weights


def shares_bp(weights: Weights) -> list[int]:
    whole = sum(weights) or 1
    return [weight * FULL_BP // whole for weight in weights]


def moved(weights: Weights, recorded: Weights, order: int, share_bp: int) -> Weights:
    """The weights after one slider has moved. The others keep the recorded proportions exactly for as long as they
    have them, and are otherwise rounded to basis points, so that the numbers do not grow with every move."""

    def others(some: Weights) -> Weights:
        return lowest_terms([0 if place == order else weight for place, weight in enumerate(some)])

    rest = others(weights)
    if rest != others(recorded) and sum(rest) > FULL_BP:
        rest = tuple(shares_bp(rest))
    rest = next(some for some in (rest, others(recorded), others((1,) * len(weights))) if any(some))
    return with_share(rest, order, share_bp)


def weights(rubric: Rubric) -> Weights:
    current, criteria = _asked_weights(rubric), rubric.criteria
    if len(criteria) == 1:
        text.heading("Weights", "The rubric has one criterion, so there is no weight to move.")
        return current
    text.heading("Weights", "Move one, and the others keep their proportions.")
    orders = list(range(len(criteria)))
    if len(criteria) > _MOST_SLIDERS:
        titles = {criterion.id: criterion.title for criterion in criteria}
        orders = [list(titles).index(widgets.choose("Criterion", list(titles), "criterion", titles.__getitem__))]

    def slid(order: int) -> None:
        set_weights(
            moved(current, rubric.whole_weights, order, round(st.session_state[f"weight {order}"] * 100)), rubric
        )

    now, recorded = shares_bp(current), shares_bp(rubric.whole_weights)
    with st.container(gap="xsmall"):
        for order in orders:
            title = criteria[order].title
            was = tag("span.cf-note", f" · recorded at {recorded[order] / 100:g}%")
            st.html(tag("div", text.swatch(criterion_colour(order)), title, was))
            st.session_state[f"weight {order}"] = now[order] / 100
            st.slider(
                # Even a hidden label is read as Markdown.
                " ".join(["Weight of", *re.findall(r"[^\W_]+", title)]),
                0.0,
                100.0,
                step=0.5,
                format="%.2f%%",
                key=f"weight {order}",
                on_change=slid,
                args=(order,),
                label_visibility="collapsed",
            )
    return current


def rules(rubric: Rubric, judges: pl.Series) -> Scenario:
    """Only the controls that can make a difference under this rubric are shown."""
    text.heading("Rules")
    missing = _setting("A missing criterion", "missing", MISSING_RULES, rubric.missing)
    combine, without = None, None
    if rubric.combine != "separate" and judges.len() > 1:
        combine = _setting("Judges are combined by", "combine", COMBINE_RULES, rubric.combine)
        asked = st.query_params.get("without")
        without = asked if asked is not None and asked in judges else None
        options = ["", *judges]
        widgets.select(
            "Leave out",
            options,
            without or "",
            lambda judge: _put("without", judge or None),
            lambda judge: judge or "No judge",
        )
    evidence = rubric.evidence is None or _switch("Clamp scores that lack a quote", "evidence")
    bands = not rubric.bands or _switch("Clamp criteria to their total's band", "bands")
    return Scenario(missing, combine, evidence, bands, without)


def _setting(label: str, param: str, titles: Mapping[Setting, str], recorded: Setting) -> Setting | None:
    """Another option than the recorded one, if it is chosen."""
    chosen = next((option for option in titles if option == st.query_params.get(param) != recorded), None)
    names = {str(option): title + " (recorded)" * (option == recorded) for option, title in titles.items()}
    widgets.select(
        label,
        list(names),
        chosen or recorded,
        lambda option: _put(param, None if option == recorded else option),
        names.__getitem__,
    )
    return chosen


def _switch(label: str, param: str) -> bool:
    key = f"switch {param}"
    st.session_state[key] = st.query_params.get(param) != "off"
    return st.toggle(label, key=key, on_change=lambda: _put(param, None if st.session_state[key] else "off"))
