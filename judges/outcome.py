"""A job in words, as the terminal and the Score page give it."""

import polars as pl

from judges.plan import Plan
from scoring.results import Audit
from scoring.summary import counted

_MOST_REASONS = 5


def calls(plan: Plan) -> str:
    """How many calls there are, and why."""
    factors = {"eligible subject": plan.asked.height, "judge": len(plan.judges), "repeat": plan.repeats}
    return f"{counted(plan.size, 'call')}: {' × '.join(counted(number, word) for word, number in factors.items())}"


def answers(audit: Audit) -> str:
    """Such as `14 of 16 judgements are valid; 3 were lowered for want of a real quote.`"""
    rows = audit.judgements
    valid = int((rows["state"] == "valid").sum())
    lowered = int((rows["used"] < rows["value"]).sum())
    clamped = f"; {lowered:,} {'was' if lowered == 1 else 'were'} lowered for want of a real quote" if lowered else ""
    return f"{valid:,} of {counted(rows.height, 'judgement')} {'is' if valid == 1 else 'are'} valid{clamped}."


def invalid_reasons(audit: Audit) -> list[str]:
    """The commonest reasons why a judge's answers do not count."""
    why = pl.col("invalid").fill_null("The score is not one that the rubric allows.").str.head(200)
    counts = audit.judgements.filter(pl.col("state") != "valid").group_by("judge", why).len()
    commonest = counts.sort("len", "judge", "invalid", descending=[True, False, False]).head(_MOST_REASONS)
    return [
        f"{counted(number, 'invalid judgement')} from {judge}. {reason}"
        for judge, reason, number in commonest.iter_rows()
    ]
