"""What a page has to show: the store's loads, audited once and shared by all visitors."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import streamlit as st

from scoring.results import Audit, merge
from store import database, loads
from store.loads import Load
from ui.access import Visitor


def version_of(load: Load) -> tuple[int, str]:
    """A cache key for one load. Its number alone is none, since a store can be replaced while the app runs."""
    return load.id, load.content_sha256 + load.loaded_at


@dataclass(frozen=True)
class View:
    path: Path
    visitor: Visitor
    loads: list[Load]
    #: The load that the sidebar narrows the pages to, or None for all.
    chosen: Load | None

    @property
    def can_change(self) -> bool:
        return self.visitor.can_change

    @property
    def load_names(self) -> dict[str, str]:
        """By each load's number as a URL has it, what a select box calls the load."""
        return {str(each.id): f"{each.id} · {each.name}" for each in self.loads}

    @property
    def stamp(self) -> tuple[object, ...]:
        """Changes whenever `audit` does. Key caches on it, and never on a frame."""
        return (self.path, self._versions, self.chosen.id if self.chosen else None)

    @property
    def _versions(self) -> tuple[tuple[int, str], ...]:
        return tuple(map(version_of, self.loads))

    @cached_property
    def whole(self) -> Audit:
        """Every load. The store must have one."""
        return _whole(self.path, self._versions)

    @cached_property
    def audit(self) -> Audit:
        """The chosen load, or all of them."""
        return self.whole if self.chosen is None else _narrowed(self.stamp, self.whole, self.chosen.id)


@st.cache_resource(show_spinner=False)
def _opened(path: Path) -> dict[tuple[int, str], Audit]:
    return {}


@st.cache_resource(show_spinner="Auditing the stored loads", max_entries=1)
def _whole(path: Path, versions: tuple[tuple[int, str], ...]) -> Audit:
    opened = _opened(path)
    with database.reading(path) as db:
        audits = {
            version: opened.get(version) or loads.open_load(db, loads.find(db, version[0]).id) for version in versions
        }
    opened.clear()
    opened.update(audits)
    return merge(list(audits.values()))


@st.cache_resource(show_spinner=False, max_entries=4)
def _narrowed(stamp: tuple[object, ...], _whole: Audit, load: int) -> Audit:
    return _whole.only(load=load)
