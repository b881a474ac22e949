"""The ways in which the scores may have been read: on which scale, and with the judges combined how."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import polars as pl

from scoring.errors import InputError
from scoring.explain.table import ENOUGH, Table
from scoring.explain.wording import scale_text
from scoring.judgements import find_quotes, match_criteria, read_scores, settle_repeats
from scoring.records import Records
from scoring.rubric import Rubric
from scoring.rules import Rules
from scoring.scorecards import sort_into_cards
from scoring.source_texts import quotable
from scoring.values import NANO, is_blank, nanos

#: What the records' rubric really knows: only the criteria's names, their scale too, or all that was stated.
Known = Literal["criteria", "scale", "rubric"]

#: Fewer than an audit takes: each weight's range is two linear programmes, which grow with the number of weights.
MOST_CRITERIA = 50

_USUAL_TOPS = (1, 5, *(10**power for power in range(1, 10)))
_OTHER_TOPS = (2, 3, 4, 6, 7, 20, 25, 30, 40, 50, 120, 150, 200, 250, 500, 2000, 5000)
_COMBINES = ("lower_median", "median", "mean", "trimmed_mean")
_PLACEHOLDERS = (99, 999, 9999)

_value = pl.col("value")


@dataclass(frozen=True)
class Reading:
    table: Table
    #: How much less simple it is than the first, in the units of `round_weights.cost`.
    cost: float = 0
    #: A scale that was stretched to hold a few high scores is believed only if a row with a part above this fits.
    stretched_from: float = 0


class Readings:
    """The likeliest reading, and others that are made when they are asked for."""

    def __init__(self, records: Records, rubric: Rubric, known: Known) -> None:
        if len(rubric.criteria) > MOST_CRITERIA:
            raise InputError(
                f"Explain takes up to {MOST_CRITERIA} criteria, and these are {len(rubric.criteria)}. Give it the "
                "sections' subtotals as the parts, or explain one section's subtotal at a time."
            )
        if known != "rubric" and _each_judge_has_a_total(records.judgements):
            rubric = rubric.changed(combine="separate")
        rules = Rules.of([rubric])
        sheet = sort_into_cards(replace(records, rubric=rubric), rules)
        self._cards, self._subjects = sheet.cards, records.subjects
        self._judgements = match_criteria(sheet.judgements, sheet.cards, rules)
        self._scales = [(rubric, 0.0, 0.0)]
        if known != "rubric":
            numbers = _numbers(self._judgements, rubric, records.judgements_name)
            rubric = rubric.changed(no_score=[str(number) for number in _no_scores(numbers)])
            numbers = numbers.filter(~_value.is_in([float(text) for text in rubric.no_score]))
            self._scales = list(_scales(numbers, rubric)) if known == "criteria" else [(rubric, 0, 0)]
        self.first = self._table(self._scales[0][0])
        _refuse_unusable(self.first, records.judgements_name, known)

    def usual(self) -> Iterator[Reading]:
        for rubric, cost, stretched_from in self._scales:
            table = self.first if rubric is self.first.rubric else self._table(rubric)
            yield from self._combined(Reading(table, cost, stretched_from))

    def with_zero_as_missing(self) -> Iterator[Reading]:
        """Some tables print 0 for a part that was not scored."""
        rubric = self.first.rubric
        if (self.first.parts == 0).any():
            yield from self._combined(Reading(self._table(rubric.changed(no_score=[*rubric.no_score, "0"])), 4))

    def _combined(self, reading: Reading) -> Iterator[Reading]:
        yield reading
        table = reading.table
        for place, combine in enumerate(_COMBINES if self.first.judges_differ else ()):
            if combine != table.rubric.combine:
                other = Table.of(table.cards, table.judgements, table.rubric.changed(combine=combine))
                yield replace(reading, table=other, cost=reading.cost + 0.5 + place / 10)

    def _table(self, rubric: Rubric) -> Table:
        rules = Rules.of([rubric])
        judgements = find_quotes(
            read_scores(self._judgements, rules), self._cards, quotable(self._subjects, rules), rules
        )
        return Table.of(self._cards, settle_repeats(judgements), rubric)


def usual_top(highest: float, tops: Sequence[int] = _USUAL_TOPS) -> int:
    return min((top for top in tops if top >= highest), default=_USUAL_TOPS[-1])


def _each_judge_has_a_total(rows: pl.DataFrame) -> bool:
    if "reported_total" not in rows or rows["judge"].n_unique() == 1:
        return False
    total = nanos(pl.col("reported_total"))
    subjects = rows.group_by("group", "run", "subject").agg(
        several=pl.col("judge").n_unique() > 1, differ=total.min() != total.max()
    )
    return 10 * subjects["differ"].sum() > subjects["several"].sum() > 0


def _numbers(judgements: pl.DataFrame, rubric: Rubric, name: str) -> pl.DataFrame:
    """`order`, `value` and `count` of each distinct score that is a number."""
    typed = judgements.group_by("order", "score").len("count").with_columns(value=nanos(pl.col("score")) / NANO)
    for order, criterion in enumerate(rubric.criteria):
        own = typed.filter(order=order)
        if own.is_empty():
            raise InputError(f"{name} has no scores for {criterion.id!r}. Check its spelling in --criteria.")
        words = own.filter(~is_blank(pl.col("score")))["score"]
        if words.len() and not own["value"].count():
            raise InputError(
                f"{name} has no usable numbers for {criterion.id!r}, only cells such as {words.str.head(40).min()!r}. "
                "Leave it out, or give a rubric whose levels say what each word is worth."
            )
    numbers = typed.drop_nulls(["order", "value"]).sort("value")
    below = numbers.filter(_value < 0)
    if below["value"].n_unique() > 2 and 100 * below["count"].sum() > (100 - ENOUGH) * numbers["count"].sum():
        raise InputError(
            f"{name} has many scores below 0, down to {below['value'][0]:g}, and a rubric's scale starts at 0 or "
            "above. Add the same amount to every score and total."
        )
    return numbers


def _no_scores(numbers: pl.DataFrame) -> list[int]:
    """Numbers that stand for no score: a lone negative such as -1, or 99 far above all the others."""
    values = numbers["value"].unique().sort().to_list()
    below = [value for value in values if value < 0]
    found = [int(below[0])] if len(below) == 1 and below[0].is_integer() else []
    if len(values) > 2 and values[-1] in _PLACEHOLDERS and values[-1] > 5 * values[-2]:
        found.append(int(values[-1]))
    return found


def _scales(numbers: pl.DataFrame, rubric: Rubric) -> Iterator[tuple[Rubric, float, float]]:
    """Rubrics on each likely scale, with the `cost` and `stretched_from` of their readings."""
    # The highest fiftieth is set aside, so that a misprinted score does not choose the scale.
    below = (pl.col("count").cum_sum() - pl.col("count")) <= 0.98 * (pl.col("count").sum() - 1)
    bulk = dict(numbers.group_by("order").agg(_value.filter(below).max()).iter_rows())
    own = [usual_top(bulk.get(order, 0)) for order in range(len(rubric.criteria))]
    top = max(own)
    held = numbers.filter(_value.is_between(0, 10 * top))["value"]
    lowest, highest = (held[0], held[-1]) if held.len() else (0, top)

    def on(top: int, **settings: Any) -> Rubric:
        return rubric.changed(scale=[int(lowest == 1 < top <= 10), top], **settings)

    yield on(top), 0, 0
    tight = usual_top(highest, _USUAL_TOPS + _OTHER_TOPS)
    if tight < top:
        yield on(tight), -0.5 if 4 * tight <= top else 1, 0
    elif tight > top:
        for wider in dict.fromkeys([usual_top(highest), tight] if usual_top(highest) == 2 * top else [tight]):
            yield on(wider), 3, top / wider
    if len(set(own)) > 1:
        highests = dict(numbers.filter(_value <= top).group_by("order").agg(_value.max()).iter_rows())
        for tops, cost in ((_USUAL_TOPS, 2), (_USUAL_TOPS + _OTHER_TOPS, 3)):
            criteria = [
                {"id": each.id, "weight": 1, "scale": [0, usual_top(highests.get(order, top), tops)]}
                for order, each in enumerate(rubric.criteria)
            ]
            yield on(top, criteria=criteria), cost, 0


def _refuse_unusable(table: Table, name: str, known: Known) -> None:
    if not len(table):
        raise InputError(
            f"{name} has no reported totals to explain. It takes totals that are numbers, for eligible subjects. "
            "Name their column with --map reported_total=NAME."
        )
    clashing = table.judgements.filter(state="conflicting")["card"].n_unique()
    if known != "rubric" and not table.enough(len(table) - clashing):
        raise InputError(
            f"{name} scores {clashing:,} subjects more than once, with different scores. Name the column that tells "
            "those rows apart, with --map run=COLUMN, --map group=COLUMN or --map judge=COLUMN."
        )
    states = table.judgements["state"]
    if known == "scale" and (states == "invalid").sum() > (states == "valid").sum():
        raise InputError(f"Most scores in {name} are not on the scale {scale_text(table.rubric.scale)}. Check --scale.")
