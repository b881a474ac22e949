"""What a verification gives."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from scoring.errors import InputError
from scoring.results import Audit
from scoring.summary import counted


class Differs(Exception):
    """Ends a verification at the first difference, which the message names."""


@dataclass(frozen=True)
class Verdict:
    #: Empty if all holds.
    differences: list[str]
    #: What was checked, as a sentence, if all holds.
    checked: str = ""
    digest: str | None = None
    #: What could not be checked.
    notes: list[str] = field(default_factory=list)

    @property
    def holds(self) -> bool:
        return not self.differences

    def headline(self, subject: str) -> str:
        return f"{subject} verifies. {self.checked}" if self.holds else f"{subject} does not verify."


def what_was_checked(files: str, audits: Sequence[Audit]) -> str:
    cards = counted(sum(each.scorecards.height for each in audits), "scorecard")
    judgements = counted(sum(each.judgements.height for each in audits), "judgement")
    return f"It has {files} with the right hash, and {cards} came out the same from {judgements}."


def expected_digest(typed: str | None) -> str | None:
    """A digest as it may have been pasted."""
    if typed is None:
        return None
    digest = typed.strip().lower().removeprefix("digest:").removeprefix("sha256:").strip()
    if not re.fullmatch("[0-9a-f]{64}", digest):
        raise InputError(f"{typed[:100]!r} is not a digest. Give all 64 characters that the export printed.")
    return digest


def digest_differences(found: str, expected: str | None) -> list[str]:
    return [] if expected in (None, found) else [f"The digest is {found}, but {expected} was expected."]
