"""The widest disagreements, with the judges' reasons side by side."""

from typing import Any

import polars as pl
import streamlit as st

from scoring.across_runs import run_title
from scoring.evidence import quotes
from scoring.names import natural
from scoring.panel import Between, Panel
from scoring.results import Audit
from scoring.rubric import shortest
from scoring.stability import in_prose
from scoring.summary import counted
from scoring.values import shortest_text
from ui import frame, links, text, widgets
from ui.repeats.series import Series
from ui.text import Markup, clip, tag

_AT_A_TIME = 6
_MOST_VOICES = 6
_MOST_QUOTES = 3
_MOST_CHARACTERS = 600

_KINDS: dict[Between, str] = {"judges": "Judges who differ from each other", "runs": "A judge that differs from itself"}


def show(series: Series) -> str:
    panel = series.kept(("panel", False), lambda: Panel(series.audit))
    found = series.kept("disagreements", lambda: {between: panel.disagreements(between) for between in _KINDS})
    kinds = {str(between): between for between in _KINDS if found[between].height}
    if not kinds:
        return "No two judges, and no two runs, gave one criterion of a subject different valid scores."
    with st.container(width=360):
        between = kinds[widgets.choose("Show", list(kinds), "between", lambda kind: _KINDS[kinds[kind]])]
    (rubric,) = series.audit.rubrics.values()
    for row in widgets.page_of(found[between], _AT_A_TIME, "widest", "Disagreements").iter_rows(named=True):
        said = _voices(series.audit, pl.Series(row["rows"])).sort("value", "judge", "run")
        voices = said.with_columns(quotes(pl.col("quote")).list.head(_MOST_QUOTES).alias("quotes")).rows(named=True)
        where = voices[0]["run" if between == "judges" else "judge"]
        low, high = rubric.scale_of(rubric.criteria[row["order"]])
        scores = f"{voices[0]['judged']} to {voices[-1]['judged']} on a scale of {shortest(low)} to {shortest(high)}"
        some = f" The lowest and highest of {len(voices):,} are shown." if len(voices) > _MOST_VOICES else ""
        with st.container(horizontal=True, vertical_alignment="bottom"):
            text.heading(
                f"{row['subject']}: {row['title']}",
                f"Judged {scores}, {'in' if between == 'judges' else 'by'} {where}.{some}",
            )
            frame.link("pages/drawer.py", "Open the drawer", links.to_card(row))
        del voices[_MOST_VOICES // 2 : -_MOST_VOICES // 2]
        speaker = between.removesuffix("s")
        panels = (_panel(voice, speaker) for voice in sorted(voices, key=lambda voice: natural(voice[speaker])))
        st.html(tag("div.cf-tiles", *panels))
    widgets.download("CSV", lambda: _all(series.audit, found[between]), "disagreements.csv")
    widest = found[between].row(0, named=True)
    who = "The judges differ" if between == "judges" else "A judge differs from itself between runs"
    return (
        f"{who} in {counted(found[between].height, 'place')}; the widest is {widest['subject']} on "
        f"{in_prose(widest['title'])}, by {widest['spread']:.2f} points of 100."
    )


def _voices(audit: Audit, rows: pl.Series) -> pl.DataFrame:
    said = audit.judgements[rows]
    run = audit.scorecards["run"].gather(audit.scorecards["card"].search_sorted(said["card"]))
    return said.select(
        "judge",
        "value",
        "quote_found",
        *(pl.col(role) if role in said else pl.lit(None, pl.String).alias(role) for role in ("reason", "quote")),
        run=run_title(pl.lit(run)),
        judged=shortest_text(pl.col("value")),
        used=shortest_text(pl.col("used")),
    )


def _panel(voice: dict[str, Any], speaker: str) -> Markup:
    clamped = voice["used"] not in (None, voice["judged"])
    return tag(
        "div.cf-tile.cf-plain",
        tag("span", voice[speaker]),
        tag("strong", voice["judged"]),
        tag("div", text.badge(f"No quote found, so it counts as {voice['used']}", "warning")) if clamped else None,
        tag("div", clip(voice["reason"], _MOST_CHARACTERS))
        if voice["reason"]
        else tag("small", "No reason was recorded."),
        *(tag("small", tag("q", clip(quote, _MOST_CHARACTERS))) for quote in voice["quotes"] if quote),
    )


def _all(audit: Audit, found: pl.DataFrame) -> pl.DataFrame:
    rows = found.select("group", "subject", "spread", "rows", criterion="title").explode("rows")
    return rows.drop("rows").hstack(_voices(audit, rows["rows"]).drop("value"))
