"""The findings that pass the filters: in a sentence, by kind, and one by one."""

from collections.abc import Mapping

import polars as pl

from scoring.findings import ERRORS, KIND_TITLES
from scoring.summary import counted
from ui import reviews, row_list, text
from ui.charts import colours
from ui.text import badge, tag


def kind_counts(found: pl.DataFrame) -> dict[str, int]:
    return dict(found["kind"].value_counts().sort("kind").iter_rows())


def by_severity(counts: Mapping[str, int]) -> str:
    errors = sum(number for kind, number in counts.items() if kind in ERRORS)
    return f"{counted(errors, 'error')} and {counted(sum(counts.values()) - errors, 'warning')}"


def answer(counts: dict[str, int], of_all: int) -> str:
    if not counts:
        return f"None of the {counted(of_all, 'finding')} passes these filters. Clear one to see more."
    commonest = max(counts, key=counts.__getitem__)
    among = "" if sum(counts.values()) == of_all else f" pass these filters, of {counted(of_all, 'finding')}"
    return f"{by_severity(counts)}{among}; the commonest is “{KIND_TITLES[commonest]}”, with {counts[commonest]:,}."


def picture(counts: dict[str, int]) -> None:
    text.tallies(
        [
            text.Tally(KIND_TITLES[kind], number, colours.BAD if kind in ERRORS else colours.CAUTION)
            for kind, number in counts.items()
        ]
    )


def table(found: pl.DataFrame, *, ticks: bool) -> pl.DataFrame:
    """A click on a row opens its drawer. It gives the findings that are ticked."""
    rows = [
        [
            tag("div", tag("b", KIND_TITLES[row["kind"]]), badge(row["severity"].title(), row["severity"])),
            row_list.scorecard(row),
            row["message"],
            reviews.cell(row),
        ]
        for row in found.iter_rows(named=True)
    ]
    return row_list.draw(["Finding", "Scorecard", "What the check found", "Review"], rows, found, ticks=ticks)
