"""Who is looking, and what they may do."""

import getpass
from dataclasses import dataclass


@dataclass(frozen=True)
class Visitor:
    name: str
    #: May load, remove, score, review and award.
    can_change: bool


def admit() -> Visitor:
    return Visitor(getpass.getuser(), can_change=True)
