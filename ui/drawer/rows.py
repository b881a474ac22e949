"""A drawer's rows, each with its judges' scores and evidence, and its findings."""

from collections.abc import Mapping

import polars as pl
import streamlit as st

from scoring.drawer import Drawer, percent
from scoring.findings import KIND_TITLES
from scoring.rubric import shortest
from scoring.values import points
from ui import text
from ui.drawer.cells import Row, absent, brief, criterion, head
from ui.text import Markup, Tone, badge, clip, tag

_MOST_JUDGES = 12
_MOST_QUOTES = 5

_STATES: dict[str, tuple[str, Tone]] = {
    "missing": ("No score", "warning"),
    "invalid": ("Invalid, not counted", "warning"),
    "duplicate": ("Repeated row, counted once", "plain"),
    "conflicting": ("Conflicting, not counted", "error"),
    "unknown": ("Not in the rubric, not counted", "warning"),
    "computed": ("Recorded, not used", "plain"),
}
_QUOTES: dict[bool | None, tuple[str, Tone]] = {
    True: ("Found", "success"),
    False: ("Not found", "error"),
    None: ("No text to check it in", "plain"),
}


def judgements_of(drawer: Drawer, rows: pl.DataFrame) -> dict[int | None, list[Row]]:
    """By the place of each of `rows` in the rubric, and under None those that the rubric lacks."""
    orders = rows["order"].to_list()
    found = drawer.quotes_found(orders)
    grouped: dict[int | None, list[Row]] = {}
    for row in drawer.judgements.filter(pl.col("order").is_in(orders).fill_null(True)).iter_rows(named=True):
        row["quotes"] = {quote: found.get((row["order"], quote)) for quote in row["quotes"] or [] if quote}
        grouped.setdefault(row["order"], []).append(row)
    return grouped


def how_combined(drawer: Drawer) -> str:
    rule = drawer.rubric.combine.replace("_", " ")
    raw = f"the {rule} of the valid scores" if (drawer.rows["valid"] > 1).any() else "the judge's score"
    return f"Raw is {raw}, out of 100. Used is that after any clamp, and points are its weighted part of the total."


def every_row(drawer: Drawer, rows: pl.DataFrame, judgements: Mapping[int | None, list[Row]]) -> None:
    lines = [_full_row(drawer, row, judgements.get(row["order"], [])) for row in rows.iter_rows(named=True)]
    for each in judgements.get(None, [])[:_MOST_JUDGES]:
        lines.append(_cells("tr", clip(each["criterion"]), "–", _judgement(each), "–", "–", "–"))
    whole = "100%" if drawer.rows["weight"].max() else "0%"
    label = "Total" if rows.height == drawer.rows.height else f"Total of all {drawer.rows.height} rows"
    lines.append(_cells("tr.cf-total", label, whole, "", "", "", points(drawer.card["total_bp"])))
    heads = [
        head("Criterion"),
        head("Weight", "rubric"),
        tag("th", "Score, reason and evidence", tag("small", "judged")),
        *(head(name, "computed") for name in ("Raw", "Used", "Points")),
    ]
    st.html(text.table(heads, lines))


def _full_row(drawer: Drawer, row: Row, judgements: list[Row]) -> Markup:
    said: list[str] = [_judgement(each) for each in judgements[:_MOST_JUDGES]]
    if len(judgements) > _MOST_JUDGES:
        said.append(tag("small", f"And {len(judgements) - _MOST_JUDGES:,} more, which the judgements CSV has."))
    if row["is_price"]:
        price = "" if drawer.card["price"] is None else f" of {drawer.card['price']:,} minor units"
        said.insert(0, tag("div", badge("Computed", "info"), f"The lowest eligible price over this price{price}."))
    notes = [
        None if row["shown"] else badge("Hidden", "warning"),
        badge("Judges disagree", "warning") if row["disagrees"] else None,
    ]
    low, high = map(shortest, drawer.rubric.scale_of(drawer.rubric.criteria[row["order"]]))
    scale = (
        None if row["is_price"] or (low, high) == ("0", "100") else tag("div", tag("small", f"Scale {low} to {high}"))
    )
    used = points(row["used_bp"])
    if row["missing"]:
        used = badge("Counts as 0" if row["counted"] else "Left out", "warning")
    elif row["used_bp"] != row["judged_bp"]:
        used = tag("span", used, tag("div", badge("Clamped", "warning")))
    return _cells(
        "tr" if row["shown"] else "tr.cf-hidden",
        tag("div", criterion(row), scale, tag("div", *notes)),
        percent(row["share_bp"]),
        tag("div", *said) if said else absent("No judgement was recorded."),
        points(row["judged_bp"]),
        used,
        points(row["contribution_bp"]),
    )


def _cells(element: str, name: str, weight: str, said: str, *figures: str) -> Markup:
    numbers = (tag("td.cf-number", figure) for figure in figures)
    return tag(element, tag("td.cf-name", name), tag("td.cf-number", weight), tag("td", said), *numbers)


def _judgement(row: Row) -> Markup:
    marks = [badge(clip(row["judge"]))]
    if row["state"] in _STATES:
        marks.append(badge(*_STATES[row["state"]]))
    cited = [
        tag("div", tag("q", clip(quote)), badge(*_QUOTES[found]))
        for quote, found in list(row["quotes"].items())[:_MOST_QUOTES]
    ]
    if row["quote_found"] is False:
        marks.append(badge("Quote too short" if any(row["quotes"].values()) else "No evidence", "error"))
    if row["clamped_to"]:
        marks.append(badge(f"Counts as {row['clamped_to']}", "warning"))
    words = tag(
        "div",
        tag("div", *marks),
        *(tag("div", clip(row[role])) for role in ("invalid", "reason") if row[role]),
        *cited,
        tag("small", "Missing evidence: ", clip(row["missing_evidence"])) if row["missing_evidence"] else None,
    )
    figure = "–" if row["state"] == "missing" else brief(row["figure"] or "–")
    return tag("div.cf-judgement", tag("strong", figure), words)


def findings(found: pl.DataFrame, reviews: list[Markup]) -> None:
    """They are numbered, since the review form names each by its number."""
    lines = [
        tag(
            "tr",
            tag("td.cf-kind", tag("b", f"{place + 1}. {KIND_TITLES[kind]}")),
            tag("td.cf-severity", badge(severity.title(), severity)),
            tag("td.cf-message", clip(message)),
            tag("td.cf-reviews", reviews[place]),
        )
        for place, (kind, severity, message) in enumerate(found["kind", "severity", "message"].rows())
    ]
    st.html(text.table([], lines))
