"""The Findings page's filters, counts and table."""

from dataclasses import dataclass

import polars as pl
import streamlit as st

from scoring.findings import ERRORS, KIND_TITLES, SEVERITY
from scoring.results import Audit
from scoring.summary import counted
from ui import links, reviews, row_list, text, widgets
from ui.charts import colours
from ui.text import badge, tag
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


def kind_counts(found: pl.DataFrame) -> dict[str, int]:
    return dict(found["kind"].value_counts().sort("kind").iter_rows())


def answer(counts: dict[str, int], of_all: int) -> str:
    if not counts:
        return f"None of the {counted(of_all, 'finding')} passes these filters. Clear one to see more."
    number, errors = sum(counts.values()), sum(number for kind, number in counts.items() if kind in ERRORS)
    both = f"{counted(errors, 'error')} and {counted(number - errors, 'warning')}"
    commonest = max(counts, key=counts.__getitem__)
    among = "" if number == of_all else f" pass these filters, of {counted(of_all, 'finding')}"
    return f"{both}{among}; the commonest is “{KIND_TITLES[commonest]}”, with {counts[commonest]:,}."


def picture(counts: dict[str, int]) -> None:
    text.tallies(
        [
            text.Tally(KIND_TITLES[kind], number, colours.BAD if kind in ERRORS else colours.CAUTION)
            for kind, number in counts.items()
        ]
    )


def table(found: pl.DataFrame, *, ticks: bool) -> pl.DataFrame:
    """A click on a row opens its drawer. It gives the findings that are ticked."""
    rows = []
    for row in found.iter_rows(named=True):
        where = " · ".join(filter(None, [row["group"], row["run"] and f"run {row['run']}", row["judge"]]))
        rows.append(
            [
                tag("div", tag("b", KIND_TITLES[row["kind"]]), badge(row["severity"].title(), row["severity"])),
                tag("div", tag("a", row["subject"], href=links.drawer_address(row)), tag("small", where)),
                row["message"],
                reviews.cell(row),
            ]
        )
    return row_list.draw(["Finding", "Scorecard", "What the check found", "Review"], rows, found, ticks=ticks)
