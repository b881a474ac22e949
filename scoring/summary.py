"""An audit's answer in words, as the terminal, the Overview and the report give it."""

import polars as pl

from scoring.causes import CAUSES
from scoring.findings import ERRORS
from scoring.records import DEFAULT_NAMES
from scoring.results import Audit

_UNREADABLE_TOTAL = pl.col("unreadable_claim").str.starts_with("the reported total")


def counted(number: int, one: str, many: str = "") -> str:
    """`1 total`, `2,400 totals`."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def place_text(card: dict[str, str | None]) -> str:
    """`Acme (run 2)`, from a row that has a scorecard's key."""
    place = [f"{name} {card[name]:.80}" for name, usual in DEFAULT_NAMES.items() if card[name] not in (None, usual)]
    return f"{card['subject']:.80}" + (f" ({', '.join(place)})" if place else "")


def cause_title(cause: str) -> str:
    """`positional|truncated` as `List position or digits cut off`."""
    first, *others = (CAUSES[name].title for name in cause.split("|"))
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
        verb, why = "does" if mismatch == 1 else "do", CAUSES[cause].one if number == 1 else CAUSES[cause].many
        parts = [f"{mismatch:,} of {counted(checked, 'total')} {verb} not add up; {number:,} {why}."]
    else:
        total = "reported total" if unchecked else "total"
        parts = [f"The one {total} adds up." if checked == 1 else f"All {checked:,} {total}s add up."]
    if checked and unchecked:
        parts.append(f"{unchecked:,} more cannot be checked, as nothing {readable}was reported.")
    errors = sum(number for kind, number in audit.finding_counts.items() if kind in ERRORS)
    if errors and not mismatch:
        parts.append(f"Other checks found {counted(errors, 'error')}.")
    return " ".join(parts)
