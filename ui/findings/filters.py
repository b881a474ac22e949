"""The filters above the findings."""

from dataclasses import dataclass

import polars as pl
import streamlit as st

from scoring.findings import KIND_TITLES, SEVERITY
from scoring.results import Audit
from ui import reviews, widgets
from ui.view import View


@dataclass(frozen=True)
class _Options:
    groups: pl.Series
    criteria: pl.Series
    titles: dict[str, str]


@st.cache_resource(show_spinner="Wording the findings", max_entries=4)
def _options(stamp: tuple[object, ...], _audit: Audit) -> _Options:
    titles = _audit.criteria.select("criterion", "title").unique("criterion").filter(pl.col("title").is_unique())
    groups = pl.concat([_audit.scorecards["group"], _audit.absent["group"]]).unique().sort()
    criteria = pl.concat([_audit.criteria["criterion"], _audit.findings["criterion"].drop_nulls().unique().sort()])
    return _Options(groups, criteria.unique(maintain_order=True), dict(titles.iter_rows()))


def filtered(view: View) -> pl.DataFrame:
    """Draws the filters, and gives the findings that pass them."""
    options = _options(view.stamp, view.audit)
    kinds = [
        kind for kind in KIND_TITLES if kind in view.audit.finding_counts or kind in st.query_params.get_all("kind")
    ]
    wanted = {
        "kind": widgets.choose_several("Kind", kinds, "kind", KIND_TITLES.__getitem__),
        "severity": widgets.choose_several("Severity", SEVERITY.categories, "severity", str.title),
        "group": widgets.choose_several("Group", options.groups, "group"),
        "criterion": widgets.choose_several(
            "Criterion", options.criteria, "criterion", lambda name: options.titles.get(name, name)
        ),
        "status": reviews.choose_statuses(),
    }
    passes = (pl.col(name).is_in(values) for name, values in wanted.items() if values)
    return reviews.of(view).findings.filter(True, *passes)
