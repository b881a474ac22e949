"""An audit as a short report for a person."""

from collections.abc import Iterator, Mapping

from scoring.findings import ERRORS, KIND_TITLES
from scoring.results import Audit
from scoring.summary import answer, cause_counts, cause_title, place_text

_WORST = 5


def report(audit: Audit) -> Iterator[str]:
    """The answer, the counts by cause, by kind and by reason for ineligibility, and the worst few findings."""
    yield answer(audit)
    yield from _counts(
        "Why totals do not add up", {f"{cause_title(cause)} ({cause})": n for cause, n in cause_counts(audit).items()}
    )
    for heading, is_error in (("Errors", True), ("Warnings", False)):
        kinds = {kind: number for kind, number in audit.finding_counts.items() if (kind in ERRORS) == is_error}
        yield from _counts(heading, {f"{KIND_TITLES[kind]} ({kind})": number for kind, number in kinds.items()})
    why = audit.scorecards["why_ineligible"].drop_nulls().value_counts()
    reasons = why.sort("count", "why_ineligible", descending=[True, False]).iter_rows()
    yield from _counts("Ineligible, with a total of 0", {text[0].upper() + text[1:]: n for text, n in reasons})
    worst = audit.worst(_WORST)
    if worst.height:
        yield from ("", "The worst")
    for row in worst.iter_rows(named=True):
        yield f"  {place_text(row)}"
        yield f"    {row['message']}"


def _counts(heading: str, counts: Mapping[str, int]) -> Iterator[str]:
    if counts:
        yield from ("", heading)
    for title, number in counts.items():
        yield f"  {number:>9,}  {title}"
