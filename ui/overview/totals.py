"""The Overview's counts, causes and scatter. Whatever reads every scorecard is worked out once for a `View.stamp`."""

from dataclasses import dataclass

import polars as pl
import streamlit as st

from scoring import summary
from scoring.causes import CAUSES
from scoring.results import Audit
from ui import frame, text, widgets
from ui.charts import colours, overview
from ui.charts.specs import Spec, spec_of
from ui.findings.listing import by_severity
from ui.view import View


@dataclass(frozen=True)
class Digest:
    answer: str
    causes: dict[str, int]
    #: The unexplained mismatches of each load in which they are many, and at least half of all its mismatches.
    unexplained: dict[int, int]
    points: pl.DataFrame
    #: How many scorecards have both totals.
    comparable: int
    #: How many have a reported total with nothing to compute one from.
    baseless: int
    scatter: Spec | None


@st.cache_resource(show_spinner=False, max_entries=4)
def digest(stamp: tuple[object, ...], _audit: Audit) -> Digest:
    cards = _audit.scorecards
    points = overview.scatter_points(cards)
    by_load = cards.group_by("load").agg(number=(pl.col("cause") == "unexplained").sum(), of=pl.count("cause"))
    many = by_load.filter(pl.col("number") >= 10, pl.col("number") * 2 >= pl.col("of")).sort("load")
    causes = summary.cause_counts(_audit)
    height = max(440, 40 + 61 * len(causes))  # as tall as the list of causes beside it
    return Digest(
        answer=summary.answer(_audit),
        causes=causes,
        unexplained=dict(many.select("load", "number").iter_rows()),
        points=points,
        comparable=cards["gap_bp"].count(),
        baseless=cards["reported_bp"].count() - cards["gap_bp"].count(),
        scatter=spec_of(overview.totals_scatter(points, height)) if points.height else None,
    )


def counts(audit: Audit) -> None:
    reconciled, mismatch, unchecked = audit.status_counts.values()
    findings = sum(audit.finding_counts.values())
    text.tiles(
        [
            text.Tile(
                "Totals that hold",
                f"{reconciled:,}",
                "Reported agrees with computed",
                "success" if reconciled else "plain",
            ),
            text.Tile(
                "Totals that fail", f"{mismatch:,}", "Reported differs from computed", "error" if mismatch else "plain"
            ),
            text.Tile("Cannot be checked", f"{unchecked:,}", "No total was reported"),
            text.Tile(
                "Findings", f"{findings:,}", by_severity(audit.finding_counts), "warning" if findings else "plain"
            ),
        ]
    )


def scatter(known: Digest) -> None:
    about = "A total that holds lies on the diagonal. Click a mark to open its drawer."
    text.heading("Reported against computed", about)
    if known.scatter is None:
        text.note("No scorecard has both a reported and a computed total.")
        return
    widgets.chart(known.scatter, "totals", cards=known.points)
    notes = []
    if known.points.height < known.comparable:
        notes.append(
            f"{known.points.height:,} of {known.comparable:,} are drawn: each cause's widest gaps, and a spread."
        )
    if known.baseless:
        notes.append(
            f"Not drawn: {summary.counted(known.baseless, 'reported total')} with no valid score to compute from."
        )
    if notes:
        text.note(" ".join(notes))


def causes(view: View, known: Digest) -> None:
    text.heading("Why they fail", "A named cause reproduces the reported total.")
    text.tallies(
        [
            text.Tally(CAUSES[name].title, number, colours.CAUSE_COLOURS[name], f"{CAUSES[name].reason.capitalize()}.")
            for name, number in known.causes.items()
        ]
    )
    if sum(known.causes.values()) > view.audit.status_counts["mismatch"]:
        text.note("A total that several causes fit is counted under each.")
    frame.link("pages/findings.py", "See the totals that fail", {"kind": "total_mismatch"})
    for load, number in known.unexplained.items():
        label = f"Look for the formula behind {number:,} unexplained totals in load {load}"
        frame.link("pages/explain.py", label, {"load": str(load)})
