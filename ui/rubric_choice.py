"""Choose a rubric: a preset, one that is stored, or a file. Here too are the words for its rules."""

from collections.abc import Sequence

import streamlit as st

from scoring.presets import PRESETS, preset
from scoring.rubric import Combine, Missing, Rubric
from store import database, rows
from store.rubric_files import rubric_from_bytes
from ui import uploads
from ui.view import View

MISSING_RULES: dict[Missing, str] = {"renormalise": "Is left out of the total", "zero": "Counts as 0"}
COMBINE_RULES: dict[Combine, str] = {
    "lower_median": "Lower median",
    "median": "Median",
    "mean": "Mean",
    "trimmed_mean": "Mean without the highest and lowest",
}
_UPLOAD = "Upload a rubric file"


def stored(view: View) -> list[Rubric]:
    with database.reading(view.path) as db:
        return list(rows.stored_rubrics(db).values())


def choose(
    key: str, others: Sequence[Rubric] = (), first: Sequence[str] = (), proposed: Rubric | None = None
) -> Rubric | None:
    """The chosen rubric, or None while there is none. A wrong file raises `InputError`.

    `first` are the page's own choices, listed above the others; `st.session_state[key]` tells which was taken.
    """
    rubrics = {f"{preset(name).name} (preset)": preset(name) for name in PRESETS}
    presets = {rubric.sha256 for rubric in rubrics.values()}
    rubrics |= {f"{each.name} (stored, {each.sha256[:8]})": each for each in others if each.sha256 not in presets}
    options = [*first, *rubrics, _UPLOAD]
    start = next(
        (options.index(name) for name, each in rubrics.items() if proposed and each.sha256 == proposed.sha256), 0
    )
    choice = st.selectbox("Rubric", options, start, key=key)
    if choice != _UPLOAD:
        return rubrics.get(choice)
    file = uploads.one("Rubric file, as TOML or JSON", f"{key}_file")
    return rubric_from_bytes(file.content, file.name) if file and isinstance(file.content, bytes) else None
