"""Sorting recorded rows into scorecards, each with its subject's facts and the audited system's claims."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from scoring import subjects as subject_facts
from scoring.claims import claims_by_card
from scoring.errors import InputError
from scoring.keys import numbered, stretches
from scoring.records import CLAIM_ROLES, Records
from scoring.rubric import Rubric
from scoring.rules import Rules

CONTEST = ["group", "run", "judge"]


@dataclass(frozen=True)
class Sorted:
    cards: pl.DataFrame
    #: The recorded rows, with `card` in place of group, run and subject.
    judgements: pl.DataFrame
    #: The subjects file's rows as typed, once for each group that they serve.
    subjects: pl.DataFrame | None
    #: `group` and `subject` of those who could have been judged and never were.
    absent: pl.DataFrame


def sort_into_cards(records: Records, rules: Rules) -> Sorted:
    rows, rubric = records.judgements, rules.settings
    key = ["group", "run", "subject", *(["judge"] if rubric.combine == "separate" else [])]
    entry, entries = stretches(rows, [*key, *(role for role in CLAIM_ROLES if role in rows)])
    card, cards = numbered(entries, key)
    cards = cards.hstack(claims_by_card(entries.with_columns(card=card)))
    if "judge" not in key:
        cards = cards.with_columns(judge=pl.lit(None, pl.String))

    for each in rules.rubrics.values():
        subject_facts.require_columns(records.subjects, each, records.subjects_name)
    judged = cards.select("group", "subject").unique()
    given = judged.clear() if records.subjects is None else records.subjects
    places = subject_facts.in_groups(given, judged)
    roster = subject_facts.roster(given, places, rubric, rules.source_fields, records.subjects_name)
    unjudged = roster.join(judged, on=["group", "subject"], how="anti")
    cards = _with_facts(_with_ineligible(cards, roster), roster, records, rules)

    cards = cards.with_row_index("card").with_columns(
        rubric_sha256=_rubric_of_group(records.rubric), contest=numbered(cards, CONTEST)[0]
    )
    return Sorted(
        cards=cards,
        # With a first column in one piece, polars does not copy the others to line up their pieces.
        judgements=card.gather(entry).to_frame("card").hstack(rows.drop("group", "run", "subject")),
        subjects=None if records.subjects is None else _served(given, places),
        absent=unjudged.filter("eligible").select("group", "subject", rubric_sha256=_rubric_of_group(records.rubric)),
    )


def _served(subjects: pl.DataFrame, places: pl.DataFrame) -> pl.DataFrame:
    one_each = places.height == subjects.height == places["row"].n_unique()
    return (subjects if one_each else subjects[places["row"]]).with_columns(places["group"])


def _rubric_of_group(rubric: Rubric | Mapping[str, Rubric]) -> pl.Expr:
    if isinstance(rubric, Rubric):
        return pl.lit(rubric.sha256)
    return pl.col("group").replace_strict({group: each.sha256 for group, each in rubric.items()}, default=None)


def _with_ineligible(cards: pl.DataFrame, roster: pl.DataFrame) -> pl.DataFrame:
    """An ineligible subject is never judged, and still has a scorecard in every run of its group."""
    barred = roster.filter(~pl.col("eligible")).select("group", "subject")
    if barred.is_empty():
        return cards
    due = cards.select(CONTEST).unique().join(barred, on="group")
    return pl.concat([cards, due.join(cards, on=due.columns, how="anti", nulls_equal=True)], how="diagonal").rechunk()


def _with_facts(cards: pl.DataFrame, roster: pl.DataFrame, records: Records, rules: Rules) -> pl.DataFrame:
    cards = cards.join(roster, on=["group", "subject"], how="left", suffix="_listed", maintain_order="left")
    unlisted = cards.filter(pl.col("row").is_null())
    if unlisted.height and any(rubric.subject_columns for rubric in rules.rubrics.values()):
        group, subject = unlisted.select("group", "subject").sort(pl.all()).row(0)
        raise InputError(
            f"{records.subjects_name} has no row for {subject!r} in the group {group!r}, and the rubric needs its "
            "price or texts. Add the row, or spell the subject and group alike in both files."
        )
    retrieval = ["position", "last_position", "source", "similarity"]
    return cards.with_columns(
        *(pl.coalesce(name, f"{name}_listed") for name in retrieval),
        eligible=pl.col("eligible").fill_null(True),
        flags=pl.col("flags").fill_null(0),
    ).drop(f"{name}_listed" for name in retrieval)
