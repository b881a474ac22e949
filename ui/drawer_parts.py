"""A drawer's tables: as shown beside as it should be, every row with its evidence, and its findings."""

import re
from collections.abc import Mapping
from typing import Any

import polars as pl
import streamlit as st

from scoring.drawer import Drawer, percent
from scoring.findings import KIND_TITLES
from scoring.flags import FLAG_TITLES, Flag
from scoring.rubric import shortest
from scoring.values import points, shortest_text
from store.exports import reported_total
from ui.charts.colours import criterion_colours
from ui.text import Markup, Tone, badge, swatch, tag

Row = Mapping[str, Any]

_MOST_JUDGES = 12
_MOST_QUOTES = 5
_MOST_CHARACTERS = 1_500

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
_VERDICTS: dict[str, Tone] = {"reconciled": "success", "mismatch": "error", "unchecked": "plain"}


def judgements_of(drawer: Drawer, rows: pl.DataFrame) -> dict[int | None, list[Row]]:
    """By the place of each of `rows` in the rubric, and under None those that the rubric lacks."""
    orders = rows["order"].to_list()
    found = drawer.quotes_found(orders)
    grouped: dict[int | None, list[Row]] = {}
    for row in drawer.judgements.filter(pl.col("order").is_in(orders).fill_null(True)).iter_rows(named=True):
        row["quotes"] = {quote: found.get((row["order"], quote)) for quote in row["quotes"] or [] if quote}
        grouped.setdefault(row["order"], []).append(row)
    return grouped


def side_by_side(drawer: Drawer, rows: pl.DataFrame, judgements: Mapping[int | None, list[Row]]) -> None:
    card = drawer.card
    typed = drawer.audit.scorecards.select(total=reported_total(), rank=shortest_text(pl.col("reported_rank_nanos")))
    total, rank = typed.row(0)
    out_of = "" if total is None else f", of {shortest(drawer.rubric.total_max)}"
    recorded = drawer.judgements["shown_score"].count() > 0
    screen = _head("On screen", "reported") if recorded else tag("th")
    shown = [_shown_row(row, judgements.get(row["order"], []), recorded) for row in rows.iter_rows(named=True)]
    due = [
        _line(row, percent(row["share_bp"]), _used(row), points(row["contribution_bp"]))
        for row in rows.iter_rows(named=True)
    ]
    left = tag(
        f"section.cf-panel.cf-{_VERDICTS[card['status']]}",
        _header(
            "As shown", _brief(total or "–"), f"reported{out_of}", rank, card["reported_tier"], card["reported_flags"]
        ),
        _table([_head("Criterion"), screen, _head("Score", "judged")], shown),
    )
    right = tag(
        "section.cf-panel.cf-info",
        _header(
            "As it should be", points(card["total_bp"]), "computed, of 100", card["rank"], card["tier"], card["flags"]
        ),
        _table(
            [_head("Criterion"), _head("Weight", "rubric"), _head("Used", "computed"), _head("Points", "computed")], due
        ),
    )
    st.html(tag("div.cf-panels", left, right))


def _header(title: str, total: str, origin: str, rank: object, tier: str | None, flags: int | None) -> Markup:
    marks = [badge(f"Rank {rank}")] if rank is not None else []
    marks += [badge(tier if tier.lower().startswith("tier") else f"Tier {tier}")] if tier else []
    marks += [
        badge(name.capitalize(), "warning") for flag, name in FLAG_TITLES.items() if flag in Flag((flags or 0) & 127)
    ]
    figure = tag("div.cf-number", tag("strong", total), tag("small", origin))
    return tag("header", tag("div", tag("b", title), *marks), figure)


def _shown_row(row: Row, judgements: list[Row], recorded: bool) -> Markup:
    on_screen = ", ".join(dict.fromkeys(each["shown_score"] for each in judgements if each["shown_score"]))
    scores = [
        _brief(each["figure"] or "–") + " (invalid)" * (each["state"] == "invalid")
        for each in judgements
        if each["state"] in ("valid", "invalid")
    ]
    behind = _clip(", ".join(scores), 40) or _absent("price formula" if row["is_price"] else "no score")
    if not row["shown"]:
        return _line(row, badge("Hidden", "warning"), behind)
    return _line(row, _clip(on_screen, 60) or _absent("not recorded" if recorded else ""), behind)


def _used(row: Row) -> str:
    if row["missing"]:
        return badge("Missing", "warning")
    clamped = badge("Clamped", "warning") if row["used_bp"] != row["judged_bp"] else None
    return tag("span", clamped, points(row["used_bp"]))


def _line(row: Row, *figures: str) -> Markup:
    cells = (tag("td.cf-number", figure) for figure in figures)
    return tag("tr" if row["shown"] else "tr.cf-hidden", tag("td", _name(row)), *cells)


def _name(row: Row) -> Markup:
    return tag("span", swatch(criterion_colours(row["order"] + 1)[-1]), _clip(row["title"]))


def how_combined(drawer: Drawer) -> str:
    rule = drawer.rubric.combine.replace("_", " ")
    raw = f"the {rule} of the valid scores" if (drawer.rows["valid"] > 1).any() else "the judge's score"
    return f"Raw is {raw}, out of 100. Used is that after any clamp, and points are its weighted part of the total."


def every_row(drawer: Drawer, rows: pl.DataFrame, judgements: Mapping[int | None, list[Row]]) -> None:
    lines = [_full_row(drawer, row, judgements.get(row["order"], [])) for row in rows.iter_rows(named=True)]
    for each in judgements.get(None, [])[:_MOST_JUDGES]:
        lines.append(_cells("tr", _clip(each["criterion"]), "–", _judgement(each), "–", "–", "–"))
    whole = "100%" if drawer.rows["weight"].max() else "0%"
    label = "Total" if rows.height == drawer.rows.height else f"Total of all {drawer.rows.height} rows"
    lines.append(_cells("tr.cf-total", label, whole, "", "", "", points(drawer.card["total_bp"])))
    heads = [
        _head("Criterion"),
        _head("Weight", "rubric"),
        tag("th", "Score, reason and evidence", tag("small", "judged")),
        *(_head(name, "computed") for name in ("Raw", "Used", "Points")),
    ]
    st.html(_table(heads, lines))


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
        tag("div", _name(row), scale, tag("div", *notes)),
        percent(row["share_bp"]),
        tag("div", *said) if said else _absent("No judgement was recorded."),
        points(row["judged_bp"]),
        used,
        points(row["contribution_bp"]),
    )


def _cells(element: str, name: str, weight: str, said: str, *figures: str) -> Markup:
    numbers = (tag("td.cf-number", figure) for figure in figures)
    return tag(element, tag("td.cf-name", name), tag("td.cf-number", weight), tag("td", said), *numbers)


def _judgement(row: Row) -> Markup:
    marks = [badge(_clip(row["judge"]))]
    if row["state"] in _STATES:
        marks.append(badge(*_STATES[row["state"]]))
    cited = [
        tag("div", tag("q", _clip(quote)), badge(*_QUOTES[found]))
        for quote, found in list(row["quotes"].items())[:_MOST_QUOTES]
    ]
    if row["quote_found"] is False:
        marks.append(badge("Quote too short" if any(row["quotes"].values()) else "No evidence", "error"))
    if row["clamped_to"]:
        marks.append(badge(f"Counts as {row['clamped_to']}", "warning"))
    words = tag(
        "div",
        tag("div", *marks),
        *(tag("div", _clip(row[role])) for role in ("invalid", "reason") if row[role]),
        *cited,
        tag("small", "Missing evidence: ", _clip(row["missing_evidence"])) if row["missing_evidence"] else None,
    )
    figure = "–" if row["state"] == "missing" else _brief(row["figure"] or "–")
    return tag("div.cf-judgement", tag("strong", figure), words)


def findings(found: pl.DataFrame, reviews: list[Markup]) -> None:
    lines = [
        tag(
            "tr",
            tag("td.cf-kind", tag("b", KIND_TITLES[kind])),
            tag("td.cf-severity", badge(severity.title(), severity)),
            tag("td.cf-message", _clip(message)),
            tag("td.cf-reviews", review),
        )
        for (kind, severity, message), review in zip(found["kind", "severity", "message"].rows(), reviews, strict=True)
    ]
    st.html(tag("table.cf-table", tag("tbody", *lines)))


def _table(heads: list[Markup], lines: list[Markup]) -> Markup:
    return tag("table.cf-table", tag("thead", tag("tr", *heads)), tag("tbody", *lines))


def _head(name: str, origin: str = "") -> Markup:
    return tag("th.cf-number", name, tag("small", origin)) if origin else tag("th", name)


def _absent(words: str) -> Markup:
    return tag("span.cf-absent", words)


def _brief(figure: str) -> str:
    """`2.333333333` as `2.3333…`."""
    return _clip(re.sub(r"(\.[0-9]{4})[0-9]+$", r"\1…", figure), 24)


def _clip(words: str, most: int = _MOST_CHARACTERS) -> str:
    return words if len(words) <= most else f"{words[:most]}…"
