"""The Findings page's filters, counts and table."""

import math
from dataclasses import dataclass

import polars as pl
import streamlit as st

from scoring.findings import ERRORS, KIND_TITLES, SEVERITY
from scoring.results import Audit
from scoring.summary import counted
from ui import links, text, widgets
from ui.charts import colours
from ui.view import View

#: About how many characters of a message fit on a line of its column.
_LINE = 62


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
    }
    return view.audit.findings.filter(True, *(pl.col(name).is_in(values) for name, values in wanted.items() if values))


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


def table(found: pl.DataFrame) -> None:
    """A click on a row opens its drawer."""
    where = pl.concat_str("group", "run " + pl.col("run"), "judge", separator=" · ", ignore_nulls=True)
    shown = found.select(
        Severity=pl.concat_list(pl.col("severity").cast(pl.String).str.to_titlecase()),
        Finding=pl.col("kind").replace_strict(KIND_TITLES, return_dtype=pl.String),
        Scorecard=pl.format("{}\n{}", "subject", where),
        Message="message",
    )
    lines = max(2, math.ceil(max(map(len, found["message"])) / _LINE))
    row_height = max(62, 14 + 19 * min(lines, 8))
    picked = st.dataframe(
        shown,
        hide_index=True,
        height=min(found.height, 10) * row_height + 38,
        row_height=row_height,
        column_config={
            "Severity": st.column_config.MultiselectColumn(
                options=["Error", "Warning"], color=["red", "orange"], width=82
            ),
            "Finding": st.column_config.TextColumn(width=130),
            "Scorecard": st.column_config.TextColumn(width=210),
            "Message": st.column_config.TextColumn("What is wrong", width=420),
        },
        on_select="rerun",
        selection_mode="single-cell",
        key="findings",
    )
    for row, _ in picked.selection.cells:
        links.open_drawer(found.row(row, named=True))
