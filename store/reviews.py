"""Reviews: what somebody concluded about a finding. They never change a score, and the latest one stands.

A review names its finding by what the finding is about, never by a number that a load or an audit gave it:

    in one run        its scorecard, criterion, kind and `about`; in other files than those reviewed, also its sentence
    across runs       its group, subject, judge and kind, since a further run can move it and reword it
    a changed winner  the same without the subject, since a group has one such finding
"""

import polars as pl
from sqlite_utils import Database

from scoring.errors import InputError
from scoring.findings import ACROSS_RUNS
from scoring.results import SERIES
from store.ledger import Ledger, typed, with_run_now

STATUSES = ("confirmed", "dismissed", "fixed")
#: No review yet, or one that withdraws an earlier one.
OPEN = "open"

_FINDING = ["subject", "judge", "criterion", "about", "kind"]
LEDGER = Ledger("reviews", dict.fromkeys([*_FINDING, "message", "status", "note"], pl.String))

_kind = pl.col("kind").cast(pl.String)
_in_one_run = ~_kind.is_in(ACROSS_RUNS)
_IDENTITY = [*SERIES, "run", *_FINDING]


def record(db: Database, findings: pl.DataFrame, status: str, note: str, by: str) -> None:
    """Give one status and note to any rows of `Audit.findings`, within an open transaction."""
    if status not in (*STATUSES, OPEN):
        raise InputError(f"A finding is {', '.join(STATUSES)} or {OPEN}, not {status!r}.")
    if findings.is_empty():
        raise InputError("Select at least one finding to review.")
    rows = findings.with_columns(
        _kind,
        pl.when(_in_one_run).then("run"),
        status=pl.lit(status),
        note=pl.lit(typed(note, "note"), pl.String),
    )
    LEDGER.append(db, rows.select(*_IDENTITY, "message", "status", "note").unique(maintain_order=True), by)


def matched(db: Database, findings: pl.DataFrame, entries: pl.DataFrame) -> pl.DataFrame:
    """The `entries` that are about these findings, oldest first, each with its finding's `row`.

    `reworded` is true where further runs have changed what the finding says since the review.
    """
    entries = with_run_now(db, entries)
    theirs = _identity(entries.with_columns(run="run_now")).hstack(
        entries.select("entry", "status", "note", "recorded_by", "recorded_at", "is_loaded", said="message")
    )
    ours = _identity(findings).with_columns(says=findings["message"]).with_row_index("row")
    differs = pl.col("says") != pl.col("said")
    return (
        ours.join(theirs, on=_IDENTITY, nulls_equal=True)
        # In the very files that were reviewed, another sentence is only another release's wording.
        .filter(~(_in_one_run & differs) | pl.col("is_loaded"))
        .sort("entry", "row")
        .select("row", "status", "note", "recorded_by", "recorded_at", reworded=differs & ~_in_one_run)
    )


def standing(history: pl.DataFrame, findings: int) -> pl.DataFrame:
    """For each of so many findings, in their order, the latest of its reviews in what `matched` gave."""
    rows = pl.select(row=pl.int_range(findings, dtype=pl.UInt32))
    latest = rows.join(history.unique("row", keep="last"), on="row", how="left", maintain_order="left")
    return latest.with_columns(pl.col("status").fill_null(OPEN)).drop("row")


def _identity(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.select(
        *SERIES,
        pl.when(_kind != "winner_changed").then("subject"),
        "judge",
        _kind,
        pl.when(_in_one_run).then(pl.col("run", "criterion", "about")),
    )
