"""An audit's answer in words, as the terminal, the Overview and the report give it."""

import polars as pl

from scoring.causes import CAUSES
from scoring.findings import ERRORS
from scoring.results import Audit

_UNREADABLE_TOTAL = pl.col("unreadable_claim").str.starts_with("the reported total")


def counted(number: int, one: str, many: str = "") -> str:
    """`1 total`, `2,400 totals`."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def cause_title(cause: str) -> str:
    """`positional|truncated` as `List position or digits cut off`."""
    first, *others = (CAUSES[name][0] for name in cause.split("|"))
    return " or ".join([first, *(title.lower() for title in others)])


def cause_counts(audit: Audit) -> dict[str, int]:
    """How many mismatches each cause fits, commonest first. Several may fit one."""
    causes = audit.scorecards["cause"].drop_nulls().value_counts().with_columns(pl.col("cause").str.split("|"))
    counts = causes.explode("cause").group_by("cause").sum()
    return dict(counts.sort("count", "cause", descending=[True, False]).iter_rows())


def answer(audit: Audit) -> str:
    """Such as `14 of 120 totals do not add up; 9 are list positions.`"""
    reconciled, mismatch, unchecked = audit.status_counts.values()
    checked = reconciled + mismatch
    readable = "readable " if audit.scorecards.select(_UNREADABLE_TOTAL.any()).item() else ""
    if not checked:
        parts = [f"No {readable}total was reported, so {counted(unchecked, 'computed total')} cannot be checked."]
    elif mismatch:
        cause, number = next(iter(cause_counts(audit).items()))
        verb = "does" if mismatch == 1 else "do"
        parts = [f"{mismatch:,} of {counted(checked, 'total')} {verb} not add up; {number:,} {_why(cause, number)}."]
    else:
        total = "reported total" if unchecked else "total"
        parts = [f"The one {total} adds up." if checked == 1 else f"All {checked:,} {total}s add up."]
    if checked and unchecked:
        parts.append(f"{unchecked:,} more cannot be checked, as nothing {readable}was reported.")
    errors = sum(number for kind, number in audit.finding_counts.items() if kind in ERRORS)
    if errors and not mismatch:
        parts.append(f"Other checks found {counted(errors, 'error')}.")
    return " ".join(parts)


_PREDICATES = {
    "hidden_rows": ("leaves out hidden rows", "leave out hidden rows"),
    "missing_as_zero": ("counts a missing score as 0", "count a missing score as 0"),
    "missing_renormalised": ("leaves out a missing criterion", "leave out a missing criterion"),
    "invalid_counted": ("counts an invalid score", "count an invalid score"),
    "clamp_not_applied": ("skips a clamp", "skip a clamp"),
    "other_combine": ("combines the judges another way", "combine the judges another way"),
    "unweighted": ("ignores the weights", "ignore the weights"),
    "truncated": ("has digits cut off", "have digits cut off"),
    "positional": ("is a list position", "are list positions"),
    "positional_blend": ("is blended with list position", "are blended with list position"),
    "unexplained": ("is unexplained", "are unexplained"),
}


def _why(cause: str, number: int) -> str:
    return _PREDICATES[cause][number != 1]
