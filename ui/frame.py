"""The frame around every page: who may look, the sidebar, and errors in plain words.

A link can open any page cold, without `app.py`, so each page is whole in itself:

    def draw(view: View) -> None:
        text.answer(summary.answer(view.audit))

    frame.show("Overview", draw)
"""

import logging
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from threading import Thread

import streamlit as st

from scoring.errors import InputError, OutageError
from store import database, first_run, loads
from store.location import store_path
from ui import access, links, text, widgets
from ui.view import View

# A Material icon or an emoji here would have the browser fetch it from another site.
_ICON = Path(__file__).with_name("icon.svg")

PAGES = {
    "Audit": [
        ("app.py", "Overview", "fact_check"),
        ("pages/drawer.py", "Drawer", "receipt_long"),
        ("pages/findings.py", "Findings", "flag"),
    ],
    "Question": [
        ("pages/repeats.py", "Repeats", "repeat"),
        ("pages/what_if.py", "What if", "tune"),
        ("pages/explain.py", "Explain", "function"),
    ],
    "Add": [
        ("pages/score.py", "Score", "gavel"),
        ("pages/suppliers.py", "Suppliers", "travel_explore"),
        ("pages/data.py", "Data", "database"),
    ],
}


def show(title: str, draw: Callable[[View], None], *, needs_data: bool = True) -> None:
    """Draw a page. With `needs_data`, an empty store gets a pointer to the Data page instead."""
    st.set_page_config(page_title=f"{title} · Crossfoot", page_icon=_ICON, layout="wide", initial_sidebar_state=230)
    links.follow()
    st.html(Path(__file__).with_name("style.css"))
    try:
        view = _sidebar(access.admit())
        st.title(title, anchor=False)
        if needs_data and not view.loads:
            text.answer("Nothing is loaded yet.")
            text.note("Load the scores that a system gave, and Crossfoot shows which of its totals add up.")
            link("pages/data.py", "Load a file of scores")
        else:
            draw(view)
        _import_ahead()
    except (InputError, OutageError) as error:
        text.alert(str(error), "error")
    except Exception:
        logging.getLogger("crossfoot").exception("The %s page failed", title)
        text.alert("This page failed, through a fault of ours. Your data is safe; the server's log says more.", "error")


@cache
def _import_ahead() -> None:
    """Explain's libraries take as long as a click should, so they load while the first page is being read."""
    Thread(target=import_module, args=["scoring.explain.result"]).start()


def link(script: str, label: str, params: Mapping[str, str] | None = None) -> None:
    """A link to a page, with that page's icon. The label is Markdown, so it must be our own words."""
    icon = next(icon for pages in PAGES.values() for path, _, icon in pages if path == script)
    st.page_link(script, label=label, icon=f":material/{icon}:", query_params={**links.scope(), **(params or {})})


def _sidebar(visitor: access.Visitor) -> View:
    path = store_path()
    first_run.prepare(path)
    with database.reading(path) as db:
        stored = {str(each.id): each for each in loads.all_loads(db)}
    chosen = stored.get(st.query_params.get(links.SCOPE, "")) if len(stored) > 1 else None
    view = View(path, visitor, list(stored.values()), chosen)
    with st.sidebar:
        st.html('<div class="cf-brand">Crossfoot</div>')
        if len(stored) > 1:
            names = {"all": "All loads", **view.load_names}
            current = str(chosen.id) if chosen else "all"
            widgets.select("Showing", list(names), current, links.change_scope, names.__getitem__)
        for section, pages in PAGES.items():
            st.caption(section)
            for script, label, _ in pages:
                link(script, label)
        access.account(visitor)
    return view
