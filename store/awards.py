"""The award: the ranking is advice, and people decide.

A group has one award under a rubric. A correction is a further entry, and the latest entry stands.
"""

import json
from collections.abc import Mapping
from typing import Any

import polars as pl
from sqlite_utils import Database

from scoring.errors import InputError
from scoring.flags import FLAG_TITLES, Flag
from scoring.results import Audit
from store.ledger import Ledger, typed

LEDGER = Ledger(
    "awards",
    {
        **dict.fromkeys(["subject", "judge"], pl.String),
        **dict.fromkeys(["rank", "total_bp", "acknowledged_flags"], pl.Int64),
        **dict.fromkeys(["rationale", "committee", "ranking"], pl.String),
    },
)

_RANKING = {"rank": pl.Int64, "subject": pl.String, "total_bp": pl.Int64, "flags": pl.Int64}


def to_acknowledge(bid: Mapping[str, Any]) -> Flag:
    """The flags of a scorecard that a committee must say it has seen."""
    return Flag(bid["flags"]) & (Flag.INJECTION_SUSPECTED | Flag.EVAL_INCOMPLETE)


def record(
    db: Database,
    audit: Audit,
    card: int,
    *,
    committee: str,
    by: str,
    rationale: str = "",
    acknowledged: int = 0,
    corrects: int = 0,
) -> None:
    """Award a group to the bid on one scorecard, within an open transaction. `audit` must hold its whole run.

    `corrects` is the number of the entry that stands, so that nobody replaces an award that they have not seen.
    """
    chosen = audit.scorecards.filter(card=card)
    bid = chosen.row(0, named=True)
    why, who = typed(rationale, "rationale"), typed(committee, "committee's name")
    if not bid["eligible"]:
        raise InputError(f"{bid['subject']} is ineligible ({bid['why_ineligible']}), so it cannot be awarded.")
    if LEDGER.head(db, bid["group"], bid["rubric_sha256"])[0] != corrects:
        raise InputError("Another award was recorded meanwhile. Read it, and then correct it if need be.")
    if not who:
        raise InputError("Name the committee that decided.")
    if not why and bid["rank"] != 1:
        raise InputError(f"{bid['subject']} is not ranked first, so the award needs a rationale.")
    if not why and corrects:
        raise InputError("A correction needs a rationale.")
    if unseen := [FLAG_TITLES[flag] for flag in to_acknowledge(bid) if not flag & acknowledged]:
        raise InputError(f"Acknowledge the flags on {bid['subject']} first: {', '.join(unseen)}.")

    ranking = audit.scorecards.filter(contest=bid["contest"]).select(*_RANKING).sort("rank", "subject", nulls_last=True)
    entry = chosen.with_columns(
        acknowledged_flags=to_acknowledge(bid).value,
        rationale=pl.lit(why, pl.String),
        committee=pl.lit(who),
        ranking=pl.lit(ranking.write_json()),
    )
    LEDGER.append(db, entry, by)


def of_group(db: Database, bid: Mapping[str, Any]) -> pl.DataFrame:
    """The entries for a scorecard's group and rubric, oldest first."""
    return LEDGER.exported(db, bid["group"]).filter(rubric_sha256=bid["rubric_sha256"])


def ranking_then(entry: Mapping[str, Any]) -> pl.DataFrame:
    return pl.DataFrame(json.loads(entry["ranking"]), schema=_RANKING)
