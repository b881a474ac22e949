"""A rubric that is filled in as a table, for someone who has never seen TOML."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import streamlit as st

from scoring.errors import InputError
from scoring.rubric import Combine, Rubric, parse_rubric
from store.readers.implied_rubrics import usual_top
from ui import text
from ui.rubric_choice import COMBINE_RULES, MISSING_RULES

_COMBINE: dict[Combine, str] = {**COMBINE_RULES, "separate": "Not at all: a scorecard each"}


def fill_in(
    name: str, criteria: Sequence[str], highest: float, highest_total: float | None, has_judges: bool, key: str
) -> Rubric:
    """`highest` and `highest_total` are the greatest numbers in the files, from which the scales are proposed."""
    stated = [re.search(r"([0-9]+(?:\.[0-9]+)?) ?%", criterion) for criterion in criteria]
    rows = st.data_editor(
        [
            {
                "Criterion": criterion,
                "Weight": float(share[1]) if share and all(stated) else 1.0,
                "Out of": float("nan"),
                "Shown": True,
            }
            for criterion, share in zip(criteria, stated, strict=True)
        ],
        key=f"{key} criteria {hash(tuple(criteria))}",
        hide_index=True,
        num_rows="dynamic",
        placeholder="",
        column_config={
            "Weight": st.column_config.NumberColumn(
                min_value=0, default=1, help="Any size: 40, 35 and 25, or 2, 1 and 1."
            ),
            "Out of": st.column_config.NumberColumn(min_value=0, help="Only where it differs from the highest score."),
            "Shown": st.column_config.CheckboxColumn(default=True, help="Whether the audited product shows this row."),
        },
    )
    text.note("Type the weights that the scoring was meant to use. They need not add up to 100.")
    top = usual_top(highest)
    with st.container(horizontal=True):
        low = st.number_input("Lowest score", 0.0, value=0.0, step=1.0, format="%g", key=f"{key} low")
        high = st.number_input("Highest score", 0.0, value=float(top), step=1.0, format="%g", key=f"{key} high {top}")
        out_of = usual_top(highest_total) if highest_total else top
        total = st.number_input(
            "Totals are out of", 0.0, value=float(out_of), step=1.0, format="%g", key=f"{key} total {out_of}"
        )
    with st.container(horizontal=True):
        settings: dict[str, Any] = {
            "name": st.text_input("Rubric's name", name, key=f"{key} name").strip() or name,
            "missing": st.selectbox(
                "A missing criterion", MISSING_RULES, format_func=MISSING_RULES.__getitem__, key=f"{key} missing"
            ),
        }
    if has_judges:
        settings["combine"] = st.selectbox(
            "Judges are combined by", _COMBINE, format_func=_COMBINE.__getitem__, key=f"{key} combine"
        )
    settings |= {"scale": [_number(low), _number(high)], "total_max": _number(total)}
    settings["criteria"] = [_criterion(row, low) for row in rows if str(row["Criterion"] or "").strip()]
    rubric = parse_rubric(settings, "The rubric")
    if not any(rubric.whole_weights):
        raise InputError("Every weight is 0, so there is no total. Give a criterion a weight above 0.")
    return rubric


def _criterion(row: dict[str, Any], low: float) -> dict[str, Any]:
    criterion = {"id": row["Criterion"].strip(), "weight": _number(row["Weight"]), "shown": bool(row["Shown"])}
    top = _number(row["Out of"])
    return criterion | ({"scale": [_number(low), top]} if top else {})


def _number(typed: float | None) -> Decimal:
    """What was typed, without the float's stray digits. An empty cell is 0."""
    number = Decimal(f"{typed or 0:.9f}")
    return number.normalize() if number.is_finite() else Decimal(0)
