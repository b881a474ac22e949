"""What a job will ask, settled and checked before the first call is paid for.

Two eligible bids, two judges and two repeats are eight calls. Eligibility is the core's.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from judges.prompt import Prompt, Questions
from judges.sealed import bids_sha256
from judges.settings import Judge
from scoring import limits
from scoring.errors import InputError
from scoring.records import DEFAULT_NAMES, RETRIEVAL_ROLES, SUBJECT_ROLES
from scoring.rubric import Rubric
from scoring.subjects import in_groups, require_columns, roster
from scoring.values import is_blank

#: The judge's settings that shape an answer. A job can be finished after any other is put right.
_ASKING = {"name", "model", "mode", "temperature", "max_tokens"}


class Call(NamedTuple):
    run: str
    group: str
    subject: str
    judge: str


@dataclass(frozen=True)
class Plan:
    name: str
    rubric: Rubric
    #: Every subject with its group, asked about or not: each price counts for the whole group.
    subjects: pl.DataFrame
    #: `group`, `subject` and `row` in `subjects`, for those that the judges are asked about.
    asked: pl.DataFrame
    #: `group`, `subject` and `why_ineligible`.
    ineligible: pl.DataFrame
    charters: dict[str, str]
    judges: tuple[Judge, ...]
    repeats: int

    @property
    def size(self) -> int:
        return self.asked.height * len(self.judges) * self.repeats

    @property
    def warning(self) -> str | None:
        if len(self.judges) >= self.rubric.min_valid:
            return None
        return (
            f"This rubric needs {self.rubric.min_valid} valid scores for a criterion, each from a different judge. "
            f"With {len(self.judges)}, the answers are recorded, but every judged criterion counts as missing."
        )

    def calls(self) -> Iterator[Call]:
        for repeat in range(1, self.repeats + 1):
            for group, subject in self._rows:
                yield from (Call(f"fresh {repeat}", group, subject, judge.name) for judge in self.judges)

    def prompt(self, group: str, subject: str) -> Prompt:
        texts = self.subjects.row(self._rows[group, subject], named=True)
        return self._questions.about(texts, self.charters.get(group))

    @cached_property
    def bids(self) -> dict[str, str]:
        """Each group's frozen set of bids, as one hash."""
        groups = self.subjects.partition_by("group", as_dict=True)
        return {str(group): bids_sha256(frame, self.rubric) for (group,), frame in groups.items()}

    @cached_property
    def sha256(self) -> str:
        """Equal for two plans when the replies to one are replies to the other."""
        judges = sorted(judge.model_dump_json(include=_ASKING) for judge in self.judges)
        facts = [self.rubric.sha256, self.bids, self.charters, sorted(self._rows), judges, self.repeats]
        return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()

    @cached_property
    def _rows(self) -> dict[tuple[str, str], int]:
        return {(group, subject): row for group, subject, row in self.asked.iter_rows()}

    @cached_property
    def _questions(self) -> Questions:
        return Questions(self.rubric)


def make_plan(
    name: str,
    rubric: Rubric,
    subjects: pl.DataFrame,
    judges: Sequence[Judge],
    repeats: int = 1,
    charter: str | None = None,
    group: str | None = None,
    only: Collection[str] | None = None,
) -> Plan:
    """`group` names the rows that have none, and leaves out other groups. `only` names the subjects to ask about."""
    check_rubric(rubric)
    _check_columns(subjects, rubric, name)
    for judge, times in Counter(judge.name for judge in judges).items():
        if times > 1:
            raise InputError(f"The judge {judge} is named twice. To ask it again, raise the number of repeats.")
    if repeats < 1:
        raise InputError("Ask for 1 repeat or more.")
    subjects = _with_charter(_grouped(subjects, rubric, group, name), charter)
    listed = roster(subjects, in_groups(subjects, subjects), rubric, rubric.source_fields, name).sort("row")
    asked = listed.filter("eligible", True if only is None else pl.col("subject").is_in(list(only)))
    ineligible = listed.filter(~pl.col("eligible")).select("group", "subject", "why_ineligible")
    if asked.is_empty():
        examples = "".join(f" {subject}: {why}." for _, subject, why in ineligible.head(3).iter_rows())
        raise InputError(f"{name} has no eligible subject to score.{examples}")
    places = asked.select("group", "subject", "row")
    plan = Plan(name, rubric, subjects, places, ineligible, _charters(subjects, name), tuple(judges), repeats)
    if plan.size * len(rubric.judged) > limits.JUDGEMENTS:
        raise InputError(f"That is more than the limit of {limits.JUDGEMENTS:,} judgements. Ask for fewer repeats.")
    return plan


def check_rubric(rubric: Rubric) -> None:
    if not rubric.judged:
        raise InputError(f"The rubric {rubric.name!r} has no judged criterion, so there is nothing to ask a model.")
    for criterion in rubric.judged:
        if not criterion.source_fields:
            raise InputError(
                f"The rubric {rubric.name!r} does not say which text a judge may read for {criterion.id!r}. "
                'Give that criterion source_fields, such as ["description"].'
            )
    for field in rubric.source_fields:
        if field in ("price", *RETRIEVAL_ROLES):
            raise InputError(
                f"The rubric {rubric.name!r} has {field!r} among its source_fields, and a judge is never shown a "
                "price or how a subject was retrieved. Remove it, or give the text's column another name."
            )


def _check_columns(subjects: pl.DataFrame, rubric: Rubric, name: str) -> None:
    require_columns(subjects, rubric, name)
    if lacking := [field for field in rubric.source_fields if field not in subjects]:
        raise InputError(f"{name} has no column {', '.join(lacking)}, which the judges are to read. Add it.")


def _grouped(subjects: pl.DataFrame, rubric: Rubric, group: str | None, name: str) -> pl.DataFrame:
    group = (group or "").strip()
    given = pl.col("group") if "group" in subjects else pl.lit(None, pl.String)
    subjects = subjects.with_columns(group=given.fill_null(group or DEFAULT_NAMES["group"]))
    if group and subjects.height and group not in subjects["group"]:
        raise InputError(f"{name} has no group {group!r}. Its first is {subjects['group'][0]!r}.")
    kept = dict.fromkeys((*SUBJECT_ROLES, *rubric.subject_columns, *rubric.source_fields, "charter", "envelope_sha256"))
    return subjects.filter(pl.col("group") == group if group else True).select(
        column for column in kept if column in subjects
    )


def _with_charter(subjects: pl.DataFrame, charter: str | None) -> pl.DataFrame:
    """The charter goes on each group's first row, so that it is stored with the subjects and serves a later job."""
    if not charter or not charter.strip():
        return subjects
    if len(charter.encode()) > limits.CELL_BYTES:
        raise InputError("The charter is longer than the limit of 1 MB. Shorten it.")
    return subjects.with_columns(charter=pl.when(pl.col("group").is_first_distinct()).then(pl.lit(charter)))


def _charters(subjects: pl.DataFrame, name: str) -> dict[str, str]:
    if "charter" not in subjects:
        return {}
    given = subjects.filter(~is_blank(pl.col("charter"))).select("group", pl.col("charter").str.strip_chars()).unique()
    clashing = given.filter(pl.col("group").is_duplicated())["group"]
    if clashing.len():
        raise InputError(f"{name} gives the group {clashing.min()!r} two different charters. Keep one.")
    return dict(given.iter_rows())
