"""What a scenario gives, beside the record."""

import polars as pl
import streamlit as st

from scoring.findings import either
from scoring.rubric import Rubric
from scoring.stability import and_listed, in_prose
from scoring.summary import counted
from scoring.values import points
from scoring.what_if import Trial, Weights, winners, with_share
from ui import text, widgets
from ui.charts.what_if import moved_totals
from ui.what_if import controls

_MOST_MARKS = 12
_SIGNED = {"Change": st.column_config.NumberColumn(format="%+.2f")}


def _first(outcome: pl.DataFrame, rank: str) -> list[str]:
    return winners(outcome.select("subject", "eligible", rank), rank)["subject"].sort().to_list()


def _wins(names: list[str], one: str = "wins", several: str = "tie for first") -> str:
    return f"{and_listed(names)} {one if len(names) == 1 else several}" if names else f"Nobody {one}"


def answer(outcome: pl.DataFrame, changed: bool, tipping: pl.DataFrame, rubric: Rubric) -> str:
    now, recorded = _first(outcome, "rank"), _first(outcome, "recorded_rank")
    if not changed:
        return f"{_wins(now)} as recorded. {_nearest(tipping, rubric) if now else ''}".strip()
    pairs = {"total": ("total_bp", "recorded_bp"), "rank": ("rank", "recorded_rank"), "tier": ("tier", "recorded_tier")}
    counts = {name: int(outcome[new].ne_missing(outcome[old]).sum()) for name, (new, old) in pairs.items()}
    moved = [counted(count, name) for name, count in counts.items() if count]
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
    table = cards.select(
        pl.col("rank").alias("Rank"),
        pl.col("recorded_rank").alias("Recorded rank"),
        pl.col("subject").alias("Subject"),
        (pl.col("total_bp") / 100).alias("Total"),
        (pl.col("recorded_bp") / 100).alias("Recorded total"),
        ((pl.col("total_bp") - pl.col("recorded_bp")) / 100).alias("Change"),
        *([pl.col("tier").alias("Tier"), pl.col("recorded_tier").alias("Recorded tier")] if rubric.tiers else []),
        *([] if cards["eligible"].all() else [either(pl.col("eligible"), "", "Ineligible").alias("Note")]),
    )
    widgets.table(table, "what-if", cards=cards, column_config=_SIGNED)


def tipping_points(tipping: pl.DataFrame, rubric: Rubric) -> None:
    text.heading(
        "The smallest change of weight that changes the winner",
        "From the recorded weights and under the chosen rules, with the others keeping their proportions. "
        "Click a row to try it.",
    )
    rows = _with_changes(tipping, rubric)
    outcomes = [
        "No weight changes the winner" if names is None else _wins(names) for names in rows["winners"].to_list()
    ]
    table = rows.select(
        pl.col("title").alias("Criterion"),
        (pl.col("recorded_bp") / 100).alias("Recorded weight, %"),
        (pl.col("share_bp") / 100).alias("Tips at, %"),
        (pl.col("change_bp") / 100).alias("Change"),
        pl.Series("Then", outcomes),
    )

    def try_it() -> None:
        for order, _ in st.session_state["tipping"].selection.cells:
            if (share_bp := rows["share_bp"][order]) is not None:
                controls.set_weights(with_share(rubric.whole_weights, order, share_bp), rubric)

    widgets.table(
        table, "tipping-points", column_config=_SIGNED, on_select=try_it, selection_mode="single-cell", key="tipping"
    )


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
