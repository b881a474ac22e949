"""A scorecard as it was shown, beside what it should have been."""

from collections.abc import Mapping

import polars as pl
import streamlit as st

from scoring.drawer import Drawer, percent
from scoring.flags import FLAG_TITLES, Flag
from scoring.rubric import shortest
from scoring.values import points, shortest_text
from store.exports import reported_total
from ui import text
from ui.drawer.cells import Row, absent, brief, criterion, head
from ui.text import Markup, Tone, badge, clip, tag

_VERDICTS: dict[str, Tone] = {"reconciled": "success", "mismatch": "error", "unchecked": "plain"}


def side_by_side(drawer: Drawer, rows: pl.DataFrame, judgements: Mapping[int | None, list[Row]]) -> None:
    card = drawer.card
    typed = drawer.audit.scorecards.select(total=reported_total(), rank=shortest_text(pl.col("reported_rank_nanos")))
    total, rank = typed.row(0)
    out_of = "" if total is None else f", of {shortest(drawer.rubric.total_max)}"
    if card["reported_bp"] is not None and drawer.rubric.total_max != 100:
        out_of += f" ({points(card['reported_bp'])} of 100)"
    recorded = drawer.judgements["shown_score"].count() > 0
    screen = head("On screen", "reported") if recorded else tag("th")
    shown = [_shown_row(row, judgements.get(row["order"], []), recorded) for row in rows.iter_rows(named=True)]
    due = [
        _line(row, percent(row["share_bp"]), _used(row), points(row["contribution_bp"]))
        for row in rows.iter_rows(named=True)
    ]
    left = tag(
        f"section.cf-panel.cf-{_VERDICTS[card['status']]}",
        _header(
            "As shown", brief(total or "–"), f"reported{out_of}", rank, card["reported_tier"], card["reported_flags"]
        ),
        text.table([head("Criterion"), screen, head("Score", "judged")], shown),
    )
    right = tag(
        "section.cf-panel.cf-info",
        _header(
            "As it should be", points(card["total_bp"]), "computed, of 100", card["rank"], card["tier"], card["flags"]
        ),
        text.table(
            [head("Criterion"), head("Weight", "rubric"), head("Used", "computed"), head("Points", "computed")], due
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
        brief(each["figure"] or "–") + " (invalid)" * (each["state"] == "invalid")
        for each in judgements
        if each["state"] in ("valid", "invalid")
    ]
    behind = clip(", ".join(scores), 40) or absent("price formula" if row["is_price"] else "no score")
    if not row["shown"]:
        return _line(row, badge("Hidden", "warning"), behind)
    return _line(row, clip(on_screen, 60) or absent("not recorded" if recorded else ""), behind)


def _used(row: Row) -> str:
    if row["missing"]:
        return badge("Missing", "warning")
    clamped = badge("Clamped", "warning") if row["used_bp"] != row["judged_bp"] else None
    return tag("span", clamped, points(row["used_bp"]))


def _line(row: Row, *figures: str) -> Markup:
    cells = (tag("td.cf-number", figure) for figure in figures)
    return tag("tr" if row["shown"] else "tr.cf-hidden", tag("td", criterion(row)), *cells)
