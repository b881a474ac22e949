"""Choose a rubric: a preset, one that is stored, or a file."""

from collections.abc import Sequence

import streamlit as st

from scoring.presets import PRESETS, preset
from scoring.rubric import Rubric
from store.rubric_files import rubric_from_bytes
from ui import uploads

_UPLOAD = "Upload a rubric file"


def choose(key: str, stored: Sequence[Rubric] = (), first: Sequence[str] = ()) -> Rubric | None:
    """The chosen rubric, or None while there is none. A wrong file raises `InputError`.

    `first` are the page's own choices, listed above the others; `st.session_state[key]` tells which was taken.
    """
    rubrics = {f"{preset(name).name} (preset)": preset(name) for name in PRESETS}
    presets = {rubric.sha256 for rubric in rubrics.values()}
    rubrics |= {f"{each.name} (stored, {each.sha256[:8]})": each for each in stored if each.sha256 not in presets}
    choice = st.selectbox("Rubric", [*first, *rubrics, _UPLOAD], key=key)
    if choice != _UPLOAD:
        return rubrics.get(choice)
    file = uploads.one("Rubric file, as TOML or JSON", f"{key}_file")
    return rubric_from_bytes(file.content, file.name) if file and isinstance(file.content, bytes) else None
