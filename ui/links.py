"""Addresses within the app."""

from collections.abc import Mapping
from typing import Any, NoReturn
from urllib.parse import urlencode

import streamlit as st

#: The query parameter that narrows every page to one load.
SCOPE = "data"

#: The query parameters that name a scorecard.
CARD = ("load", "group", "run", "subject", "judge")

_NEXT = "drawer to open"


def scope() -> dict[str, str]:
    """The parameters that a link to another page carries along."""
    return {SCOPE: st.query_params[SCOPE]} if SCOPE in st.query_params else {}


def change_scope(load: str) -> None:
    """The page's other choices go, as they may name things that the load lacks."""
    st.query_params.from_dict({} if load == "all" else {SCOPE: load})


def to_card(row: Mapping[str, Any]) -> dict[str, str]:
    """The parameters that open a scorecard's drawer, from any row that has its key."""
    return scope() | {name: str(row[name]) for name in CARD if row.get(name) is not None}


def drawer_address(row: Mapping[str, Any]) -> str:
    return f"drawer?{urlencode(to_card(row))}"


def open_drawer(row: Mapping[str, Any]) -> NoReturn:
    st.switch_page("pages/drawer.py", query_params=to_card(row))


def open_drawer_next(row: Mapping[str, Any]) -> None:
    """For a callback. The run that follows it calls `follow`."""
    st.session_state[_NEXT] = row


def follow() -> None:
    if _NEXT in st.session_state:
        open_drawer(st.session_state.pop(_NEXT))
