"""Why a total does not add up. A cause is named only where another calculation gives the reported total."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import polars as pl

from scoring import core
from scoring.reconcile import accepts
from scoring.rules import Rules


class Cause(NamedTuple):
    #: Its name on a page.
    title: str
    #: What it says of the reported total.
    reason: str
    #: What follows a count of such totals: `1 is a list position`, `9 are list positions`.
    one: str
    many: str


CAUSES = {
    "hidden_rows": Cause(
        "Hidden rows left out",
        "it counts only the rows that were shown",
        "leaves out hidden rows",
        "leave out hidden rows",
    ),
    "missing_as_zero": Cause(
        "Missing counted as 0",
        "it counts a missing score as 0",
        "counts a missing score as 0",
        "count a missing score as 0",
    ),
    "missing_renormalised": Cause(
        "Missing left out",
        "it leaves out a missing criterion that the rubric counts as 0",
        "leaves out a missing criterion",
        "leave out a missing criterion",
    ),
    "invalid_counted": Cause(
        "Invalid score counted",
        "it counts a score that is not on the scale",
        "counts an invalid score",
        "count an invalid score",
    ),
    "clamp_not_applied": Cause(
        "Clamp not applied", "it skips a clamp that the rubric asks for", "skips a clamp", "skip a clamp"
    ),
    "other_combine": Cause(
        "Judges combined another way",
        "it combines the judges by another rule",
        "combines the judges another way",
        "combine the judges another way",
    ),
    "unweighted": Cause(
        "Weights ignored", "it is a plain average that ignores the weights", "ignores the weights", "ignore the weights"
    ),
    "truncated": Cause(
        "Digits cut off", "its last digits were cut off instead of rounded", "has digits cut off", "have digits cut off"
    ),
    "positional": Cause(
        "List position",
        "it is the score for this place in the list, whatever was judged",
        "is a list position",
        "are list positions",
    ),
    "positional_blend": Cause(
        "Blended with list position",
        "it is 60% list position and 40% real total",
        "is blended with list position",
        "are blended with list position",
    ),
    "unexplained": Cause(
        "Unexplained", "no other calculation that we tried gives it", "is unexplained", "are unexplained"
    ),
}


@dataclass(frozen=True)
class _Case:
    """The scorecards that do not add up, with their rows."""

    cards: pl.DataFrame
    cells: pl.DataFrame
    judgements: pl.DataFrame
    rules: Rules

    def where(self, affected: pl.DataFrame) -> "_Case":
        """Only the cards that have a row in `affected`."""
        theirs = pl.col("card").is_in(affected["card"].unique().implode())
        cells = self.cells.filter(theirs).with_columns(row=pl.col("card").rle_id())
        return _Case(self.cards.filter(theirs), cells, self.judgements.filter(theirs), self.rules)

    def retotalled(self, **settings: object) -> Iterator[pl.Series]:
        """The cards whose reported total comes from these cells, with or without the band clamp."""
        if self.cards.height:
            rubric = self.rules.but(**settings).settings if settings else self.rules.settings
            cards, _ = core.total(self.cards, self.cells, rubric)
            yield cards.filter(accepts(pl.col("total_bp")) | accepts(pl.col("unclamped_bp")))["card"]

    def recombined(self, scores: pl.DataFrame | None = None, **settings: object) -> Iterator[pl.Series]:
        if self.cards.height:
            rules = self.rules.but(**settings) if settings else self.rules
            scores = self.judgements.filter(_state == "valid") if scores is None else scores
            yield from replace(self, cells=core.combine(self.cards, scores, rules), rules=rules).retotalled()

    def with_cells(self, **columns: pl.Expr) -> "_Case":
        return replace(self, cells=self.cells.with_columns(**columns))

    def matching(self, *conditions: pl.Expr) -> Iterator[pl.Series]:
        yield self.cards.filter(pl.any_horizontal(conditions))["card"]


_state, _shown = pl.col("state"), pl.col("shown")


def _hidden_rows(case: _Case) -> Iterator[pl.Series]:
    case = case.where(case.cells.filter(~_shown))
    yield from case.with_cells(weight=pl.col("weight") * _shown).retotalled()
    yield from case.with_cells(raw_micro=pl.col("raw_micro") * _shown).retotalled()


def _missing_as_zero(case: _Case) -> Iterator[pl.Series]:
    if case.rules.settings.missing != "zero":
        yield from case.where(case.cells.filter("missing")).retotalled(missing="zero")
    # One judge's failure may also have been averaged in as a 0.
    failed = _state.is_in(["missing", "invalid"])
    case = case.where(case.judgements.filter(failed))
    zeroed = case.judgements.filter(failed | (_state == "valid"))
    yield from case.recombined(zeroed.with_columns(value=pl.when(failed).then(0).otherwise("value")))


def _missing_renormalised(case: _Case) -> Iterator[pl.Series]:
    if case.rules.settings.missing != "renormalise":
        yield from case.where(case.cells.filter("missing")).retotalled(missing="renormalise")


def _invalid_counted(case: _Case) -> Iterator[pl.Series]:
    off_scale = (_state == "invalid") & pl.col("value").is_not_null()
    case = case.where(case.judgements.filter(off_scale))
    yield from case.recombined(case.judgements.filter(off_scale | (_state == "valid")))


def _clamp_not_applied(case: _Case) -> Iterator[pl.Series]:
    yield from case.matching(accepts(pl.col("unclamped_bp")))
    yield from case.where(case.cells.filter("unquoted")).recombined(evidence=None)


def _other_combine(case: _Case) -> Iterator[pl.Series]:
    case = case.where(case.cells.filter(pl.col("lowest") != pl.col("highest")))
    for rule in ("lower_median", "median", "mean", "trimmed_mean"):
        if rule != case.rules.settings.combine:
            yield from case.recombined(combine=rule)


def _unweighted(case: _Case) -> Iterator[pl.Series]:
    yield from case.with_cells(weight=pl.lit(1, pl.Int64)).retotalled()


def _truncated(case: _Case) -> Iterator[pl.Series]:
    yield from case.matching(pl.col("total_bp").is_between("cut_from", "cut_to"))


def positional_bp(position: pl.Expr) -> pl.Expr:
    """The score that a list position has been passed off as: 85, 82, 79 and so on, down to 30."""
    return (8500 - 300 * position).clip(3000)


def blend_bp(position: pl.Expr, total_bp: pl.Expr) -> pl.Expr:
    return (6 * positional_bp(position) + 4 * total_bp) // 10


_POSITIONS = (pl.col("position"), pl.col("last_position"))


def _positional(case: _Case) -> Iterator[pl.Series]:
    yield from case.matching(*(accepts(positional_bp(position)) for position in _POSITIONS))


def _positional_blend(case: _Case) -> Iterator[pl.Series]:
    totals = (pl.col("total_bp"), pl.col("unclamped_bp"))
    yield from case.matching(*(accepts(blend_bp(position, total)) for position in _POSITIONS for total in totals))


_TRIALS: dict[str, Callable[[_Case], Iterator[pl.Series]]] = {
    "hidden_rows": _hidden_rows,
    "missing_as_zero": _missing_as_zero,
    "missing_renormalised": _missing_renormalised,
    "invalid_counted": _invalid_counted,
    "clamp_not_applied": _clamp_not_applied,
    "other_combine": _other_combine,
    "unweighted": _unweighted,
    "truncated": _truncated,
    "positional": _positional,
    "positional_blend": _positional_blend,
}


def with_causes(cards: pl.DataFrame, cells: pl.DataFrame, judgements: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """Add `cause` to the mismatches: those that fit, joined by `|`, or `unexplained`."""
    mismatch = pl.col("status") == "mismatch"
    wrong = cards.filter(mismatch)
    if wrong.is_empty():
        return cards.with_columns(cause=pl.lit(None, pl.String))
    case = _Case(
        cards.select(
            "card",
            "rubric_sha256",
            "eligible",
            "price_bp",
            "total_bp",
            "unclamped_bp",
            *_POSITIONS,
            "^(accepts|cut)_.*$",
        ),
        cells,
        judgements.select("card", "order", "value", "state", "quote_found"),
        rules,
    ).where(wrong)
    named = [
        pl.when(pl.col("card").is_in(pl.concat([cards["card"].clear(), *trial(case)]).implode())).then(pl.lit(cause))
        for cause, trial in _TRIALS.items()
    ]
    causes = wrong.select(
        "card", cause=pl.concat_str(named, separator="|", ignore_nulls=True).replace("", "unexplained")
    )
    return cards.with_columns(cards.select("card").join(causes, on="card", how="left", maintain_order="left")["cause"])
