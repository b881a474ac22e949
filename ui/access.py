"""Who is looking, and what they may do.

The frame calls `admit` before anything else. A fragment or a dialog runs without the frame, and so calls it too.
"""

import getpass
import logging
import threading
from dataclasses import dataclass
from typing import NoReturn
from urllib.parse import urlsplit

import streamlit as st

from scoring.errors import InputError
from store.team import Team, is_loopback, read_team, verified_address
from ui import text

_PROXY_HEADERS = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP")

#: Settings are read afresh while the app runs, and losing them must not open an app that was shared.
_is_shared = threading.Event()


@dataclass(frozen=True)
class Visitor:
    name: str
    #: May load, remove, score, review and award.
    can_change: bool
    is_signed_in: bool = False


def admit() -> Visitor:
    """The visitor. For anyone who may not look, it says why and ends the page."""
    try:
        team = current_team()
    except InputError as error:
        logging.getLogger("crossfoot").error("%s", error)
        _turn_away("Closed", "Sign-in is not set up correctly, so nobody is let in. The server's log says why.")
    if team is None and not _is_shared.is_set() and _is_own_machine():
        return Visitor(_account_name(), can_change=True)
    if team is None:
        _turn_away("Closed", "Others can reach this app, so it stays closed until sign-in is set up: see docs/team.md.")

    from ui import file_guard  # rests on Streamlit's insides, which an app without sign-in need not

    file_guard.install(current_team)
    claims = st.user.to_dict()
    if claims.get("is_logged_in") is not True:
        _turn_away("Sign in", "This Crossfoot is shared by a team. Sign in to see its audits.", "Sign in")
    if (address := verified_address(claims)) is None:
        _turn_away("No access", "Your identity provider has not verified your e-mail address.", "Sign out")
    if (role := team.role(claims)) is None:
        _turn_away("No access", f"{address} has no access. Ask whoever runs this app to add you.", "Sign out")
    return Visitor(address, can_change=role == "editor", is_signed_in=True)


def current_team() -> Team | None:
    team = read_team(st.get_option("secrets.files"))
    if team or not is_loopback(st.get_option("server.address")):
        _is_shared.set()
    return team


def _is_own_machine() -> bool:
    """Behind a proxy, loopback is no longer private."""
    headers = st.context.headers
    names = [urlsplit(f"//{headers.get('Host', 'localhost')}"), urlsplit(headers.get("Origin", "//localhost"))]
    return all(is_loopback(name.hostname) for name in names) and not any(name in headers for name in _PROXY_HEADERS)


def _account_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run under a number that has no name
        return "This machine's user"


def _turn_away(title: str, why: str, button: str = "") -> NoReturn:
    with st.container(horizontal_alignment="center"), st.container(border=True, width=460, key="door"):
        st.html(text.tag("div.cf-brand", "Crossfoot"))
        st.title(title, anchor=False)
        text.answer(why)
        if button:
            st.button(button, type="primary", on_click=st.login if button == "Sign in" else st.logout)
    st.stop()


def account(visitor: Visitor) -> None:
    """Who is signed in, for the sidebar."""
    if visitor.is_signed_in:
        st.caption("Editor" if visitor.can_change else "Viewer")
        text.note(visitor.name)
        st.button("Sign out", icon=":material/logout:", on_click=st.logout)
