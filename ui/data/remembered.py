"""Work on a visitor's uploads that is kept until what it depends on changes."""

from collections.abc import Callable
from typing import TypeVar, cast

import streamlit as st

_Result = TypeVar("_Result")
_KEPT = "data remembered"


def remembered(name: str, depends_on: object, work: Callable[[], _Result], doing: str) -> _Result:
    kept = st.session_state.setdefault(_KEPT, {})
    if name not in kept or kept[name][0] != depends_on:
        kept.pop(name, None)
        with st.spinner(doing):
            kept[name] = depends_on, work()
    return cast(_Result, kept[name][1])


def forget() -> None:
    st.session_state.pop(_KEPT, None)
