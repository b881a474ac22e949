"""What a scenario gives, beside the record."""

from collections.abc import Mapping
from typing import Any

import polars as pl
import streamlit as st

from scoring.findings import either
from scoring.rubric import Rubric
from scoring.stability import and_listed, in_prose
from scoring.summary import counted
from scoring.values import points
from scoring.what_if import Trial, Weights, winners, with_share
from ui import row_list, text, ties, widgets
from ui.charts.colours import criterion_colour
from ui.charts.what_if import moved_totals
from ui.text import tag
from ui.what_if import controls

_MOST_MARKS = 12
_CRITERIA_AT_A_TIME = 20


def _first(outcome: pl.DataFrame, rank: str) -> list[str]:
    return winners(outcome.select("subject", "eligible", rank), rank)["subject"].sort().to_list()


def _wins(names: list[str], one: str = "wins", several: str = "tie for first") -> str:
    return f"{and_listed(names)} {one if len(names) == 1 else several}" if names else f"Nobody {one}"


def _changes(outcome: pl.DataFrame) -> dict[str, int]:
    """How many totals, ranks and tiers differ from the record."""
    pairs = {"total": ("total_bp", "recorded_bp"), "rank": ("rank", "recorded_rank"), "tier": ("tier", "recorded_tier")}
    return {name: int(outcome[new].ne_missing(outcome[old]).sum()) for name, (new, old) in pairs.items()}


def answer(outcome: pl.DataFrame, changed: bool, tipping: pl.DataFrame, rubric: Rubric) -> str:
    now, recorded = _first(outcome, "rank"), _first(outcome, "recorded_rank")
    if not changed:
        return f"{_wins(now)} as recorded. {_nearest(tipping, rubric) if now else ''}".strip()
    moved = [counted(count, name) for name, count in _changes(outcome).items() if count]
    who = _wins(now, "still wins", "still tie for first")
    if now != recorded:
        who = _wins(now) + (f" instead of {and_listed(recorded)}" if recorded else "")
    return f"{who}. The scenario changes {and_listed(moved) if moved else 'no total'}."


def _with_changes(tipping: pl.DataFrame, rubric: Rubric) -> pl.DataFrame:
    return tipping.with_columns(
        title=pl.Series(criterion.title for criterion in rubric.criteria),
        recorded_bp=pl.Series(controls.shares_bp(rubric.whole_weights)),
    ).with_columns(change_bp=pl.col("share_bp") - pl.col("recorded_bp"))


def _nearest(tipping: pl.DataFrame, rubric: Rubric) -> str:
    found = _with_changes(tipping, rubric).drop_nulls("share_bp").sort(pl.col("change_bp").abs(), "order")
    if found.is_empty():
        return "No change to any one weight would alter that."
    row = found.row(0, named=True)
    outcome = _wins(row["winners"], "would win", "would tie")
    weighed = f"{points(row['share_bp'])}% instead of {points(row['recorded_bp'])}%"
    return f"{outcome} if {in_prose(row['title'])} weighed {weighed}."


def beside_the_record(outcome: pl.DataFrame, rubric: Rubric) -> None:
    cards = outcome.select(
        "card", "load", "group", "run", "subject", "judge", "eligible", r"^recorded_.*$", "total_bp", "rank", "tier"
    )
    # One number sorts far quicker than a rank and then a name.
    place = pl.col("rank").fill_null(cards.height + 1) * cards.height + pl.col("recorded_place")
    cards = cards[cards.select(place.arg_sort()).to_series()]
    drawn = cards.head(_MOST_MARKS).filter("eligible")
    text.heading("Beside the record", "Both are computed from the same judged scores. The record is not altered.")
    if drawn.height:
        widgets.chart(moved_totals(drawn), "moved", cards=drawn)
    if cards["eligible"].sum() > drawn.height:
        text.note(f"The chart has the best {drawn.height}.")
    change = pl.col("total_bp") - pl.col("recorded_bp")
    table = cards.select(
        pl.col("rank").alias("Rank"),
        pl.col("recorded_rank").alias("Recorded rank"),
        pl.col("subject").alias("Subject"),
        (pl.col("total_bp") / 100).alias("Total"),
        (pl.col("recorded_bp") / 100).alias("Recorded total"),
        pl.when(change != 0).then(change / 100).alias("Change"),
        *([pl.col("tier").alias("Tier"), pl.col("recorded_tier").alias("Recorded tier")] if rubric.tiers else []),
        *([] if cards["eligible"].all() else [either(pl.col("eligible"), "", "Ineligible").alias("Note")]),
    )
    # A recorded column is on screen only where it differs from the scenario's. The CSV has them all.
    same = {f"Recorded {name}" for name, count in _changes(cards).items() if not count}
    same |= set() if table["Change"].count() else {"Change"}
    ties.explain(cards)
    widgets.table(
        table,
        "what-if",
        cards=cards,
        column_order=[name for name in table.columns if name not in same],
        column_config={"Change": st.column_config.NumberColumn(format="%+.2f")},
    )


def tipping_points(tipping: pl.DataFrame, rubric: Rubric) -> None:
    text.heading(
        "The smallest change of weight that changes the winner",
        "From the recorded weights and under the chosen rules. Click a row to try it.",
    )
    rows = _with_changes(tipping, rubric)
    outcomes = [
        "No weight changes the winner" if names is None else _wins(names) for names in rows["winners"].to_list()
    ]
    rows = rows.with_columns(then=pl.Series(outcomes))
    shown = widgets.page_of(rows, _CRITERIA_AT_A_TIME, "tips", "Criteria").to_dicts()
    figures = (tag("div.cf-number", name) for name in ("Recorded", "Tips at", "Change"))

    def try_it(place: int) -> None:
        if (row := shown[place])["share_bp"] is not None:
            controls.set_weights(with_share(rubric.whole_weights, row["order"], row["share_bp"]), rubric)

    row_list.clickable(["Criterion", *figures, "Then"], [_tipping_row(row) for row in shown], try_it)
    table = rows.select(
        pl.col("title").alias("Criterion"),
        (pl.col("recorded_bp") / 100).alias("Recorded weight, %"),
        (pl.col("share_bp") / 100).alias("Tips at, %"),
        (pl.col("change_bp") / 100).alias("Change"),
        pl.col("then").alias("Then"),
    )
    widgets.download("CSV", lambda: table, "tipping-points.csv")


def _tipping_row(row: Mapping[str, Any]) -> list[str]:
    name = tag("div.cf-criterion", text.swatch(criterion_colour(row["order"])), row["title"])
    recorded = f"{points(row['recorded_bp'])}%"
    if row["share_bp"] is None:
        share, change, then = "–", "–", tag("span.cf-absent", row["then"])
    else:
        # The button is for the keyboard: a click anywhere on the row does the same.
        share = tag("button", f"{points(row['share_bp'])}%", type="button")
        change, then = f"{row['change_bp'] / 100:+.2f}", row["then"]
    return [name, *(tag("div.cf-number", figure) for figure in (recorded, share, change)), then]


def missing_ranges(trial: Trial, weights: Weights, outcome: pl.DataFrame) -> None:
    ranges = trial.missing_ranges(weights)
    if ranges.is_empty():
        return
    text.heading(
        "What the missing scores could do", "The lowest and highest total that any scores for them would give."
    )
    titles = dict(trial.rules.criteria.select("order", "title").iter_rows())
    cards = outcome[ranges["row"]].hstack(ranges).sort("highest_bp", "subject", descending=[True, False])
    table = cards.select(
        Subject="subject",
        Missing=pl.col("orders").list.eval(pl.element().replace_strict(titles)).list.join(", "),
        Total=pl.col("total_bp") / 100,
        Lowest=pl.col("lowest_bp") / 100,
        Highest=pl.col("highest_bp") / 100,
    )
    widgets.table(table, "missing-scores", cards=cards)
