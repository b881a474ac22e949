"""Checks on the rows of a scorecard: its criteria and its judgements. Each returns findings."""

from dataclasses import dataclass

import polars as pl

from scoring.core import used_score
from scoring.findings import either, finding, sentence
from scoring.judgements import score_value
from scoring.records import DEFAULT_NAMES
from scoring.rubric import FULL_BP
from scoring.rules import Rules
from scoring.values import (
    MICRO,
    NANO,
    decimals,
    is_blank,
    last_unit,
    nanos,
    points_text,
    shortest_text,
    wide,
    yes_or_no,
)

_state, _value, _criterion = pl.col("state"), pl.col("value"), pl.col("criterion")


@dataclass(frozen=True)
class Rows:
    cards: pl.DataFrame
    cells: pl.DataFrame
    judgements: pl.DataFrame
    rules: Rules

    def of_card(self, name: str) -> pl.Expr:
        return pl.lit(self.cards[name]).gather(pl.col("card"))

    def of_criterion(self, name: str) -> pl.Expr:
        return pl.lit(self.rules.criteria[name]).gather(pl.col("rule"))

    @property
    def title(self) -> pl.Expr:
        return self.of_criterion("title")

    @property
    def share_bp(self) -> pl.Expr:
        """The criterion's share of the rubric's weight."""
        return wide(self.of_criterion("weight")) * FULL_BP // self.of_criterion("all_weight")

    def judged(self, *conditions: pl.Expr) -> pl.LazyFrame:
        return self.judgements.lazy().filter(*conditions)


def _percent(bp: pl.Expr) -> pl.Expr:
    return shortest_text(bp.fill_null(0), 2) + "%"


def _as_typed(name: str) -> pl.Expr:
    return sentence("“{}”", pl.col(name).str.head(60))


def _about(column: str) -> pl.Expr:
    """Such as `judge=model-a`."""
    return f"{column}=" + pl.col(column)


def _judge() -> pl.Expr:
    """The judge at the start of a sentence. Many files name none, or only number them."""
    name = pl.col("judge")
    return either(name == DEFAULT_NAMES["judge"], "The judge", name.str.replace("^([0-9]+)$", "Judge $1"))


def hidden_weight(rows: Rows) -> pl.LazyFrame:
    hidden = rows.cells.lazy().filter("eligible", ~pl.col("shown"), pl.col("weight") > 0)
    titles = hidden.with_columns(title=rows.title).group_by("card").agg(pl.col("title").sort_by("order"))
    share = rows.of_card("hidden_weight_bp")
    more = pl.col("title").list.len().cast(pl.Int64) - 6
    listed = pl.col("title").list.head(6).list.join(", ") + either(more > 0, sentence(" and {} more", more), "")
    message = sentence("The drawer left out {} of the weight: {}.", _percent(share), listed)
    return finding(titles, "hidden_weight", message, size_bp=share)


def unreadable_shown(rows: Rows) -> pl.LazyFrame:
    shown = pl.col("shown")
    typed = rows.judgements.get_column("shown", default=pl.Series("shown", dtype=pl.String)).unique().to_frame()
    odd = typed.filter(yes_or_no(shown).is_null(), ~is_blank(shown)).to_series()
    if odd.is_empty():
        return finding(rows.judgements.lazy().clear(), "invalid_score", pl.lit(""))
    message = sentence(
        "We cannot read {} as yes or no, so it does not say whether {} was shown.",
        _as_typed("shown"),
        pl.coalesce(rows.title, _criterion),
    )
    unread = rows.judged(shown.is_in(odd.implode())).select("card", "criterion", "rule", "shown").unique()
    return finding(unread, "invalid_score", message, criterion=_criterion, about=_about("shown"))


def drawer_mismatch(rows: Rows) -> pl.LazyFrame:
    rubric = rows.rules.settings
    if "shown_score" not in rows.judgements:
        return finding(rows.judgements.lazy().clear(), "drawer_mismatch", pl.lit(""))
    text = pl.col("shown_score")
    on_screen = yes_or_no(pl.col("shown")).fill_null(True) if "shown" in rows.judgements else pl.lit(True)
    no_score = text.str.strip_chars().is_in(list(rubric.no_score))
    cells = rows.cells.lazy().select("card", "order", "raw_micro", "score_micro", "valid")
    shown = (
        rows.judged(~is_blank(text), ~no_score, on_screen, rows.of_card("eligible"))
        .join(cells, on=["card", "order"], how="left")
        .with_columns(
            high=rows.of_criterion("high").fill_null(rows.rules.criteria["high"][0]),
            digits=text.str.extract(r"^\s*(-?[0-9]*\.?[0-9]+)\s*(?:%|$|(?:/|out of)\s*[0-9])"),
            out_of=nanos(
                pl.coalesce(
                    text.str.extract(r"(?:/|out of)\s*([0-9.]+)"), either(text.str.contains("%"), "100", pl.lit(None))
                )
            ),
        )
        .with_columns(number=pl.coalesce(score_value(text, rubric), nanos(pl.col("digits"))))
    )
    high, number = pl.col("high"), pl.col("number")
    unit = last_unit(decimals(pl.coalesce("digits", shortest_text(number))))

    def rounds_to(value: pl.Expr, top: pl.Expr | int, shown_top: pl.Expr | int) -> pl.Expr:
        """Whether `value` of `top`, put on the drawer's scale, is within half a unit of what it showed."""
        return (wide(value) * shown_top - wide(number) * top).abs() * 2 <= (wide(unit) + 2) * top

    shown_top = pl.coalesce("out_of", high)
    values = [pl.col("raw_micro"), pl.col("score_micro")]
    # A 10 beside a score of 1 on 0-10 is wrong, unless the card's other numbers show that its drawer is out of 100.
    past_the_scale = ((number > high) & pl.col("out_of").is_null()).any().over("card")
    hundred = pl.coalesce("out_of", pl.when(past_the_scale).then(100 * NANO))
    faithful = pl.any_horizontal(
        *(rounds_to(value, high, shown_top) for value in (_value, used_score(rubric))),
        *(rounds_to(value, FULL_BP * MICRO, shown_top) for value in values),
        *(rounds_to(value, FULL_BP * MICRO, hundred) for value in values),
    ).fill_null(False)
    backed = (
        (pl.col("valid") > 0) | pl.col("raw_micro").is_not_null() | ((_state == "unknown") & ~is_blank(pl.col("score")))
    )
    backed = backed.fill_null(False)
    wrong = shown.filter(either(number.is_null(), ~backed, ~faithful))
    wrong = wrong.sort("judge", "score").unique(["card", "criterion", "shown_score"], keep="first")
    judged = either(
        _state.is_in(["valid", "duplicate", "unknown"]),
        sentence("the judge gave {}", shortest_text(_value)),
        sentence("the value used is {} of 100", points_text(pl.col("score_micro") // MICRO)),
    )
    message = sentence(
        "The drawer showed {} for {}, {}.",
        _as_typed("shown_score"),
        pl.coalesce(rows.title, _criterion),
        either(
            backed & pl.coalesce(_value, "score_micro").is_not_null(), "but " + judged, "with no judgement behind it"
        ),
    )
    return finding(
        wrong, "drawer_mismatch", message, size_bp=rows.share_bp, criterion=_criterion, about=_about("shown_score")
    )


def _repeats(rows: Rows, state: str) -> pl.LazyFrame:
    scores = pl.col("score").fill_null("none").str.head(20).unique().sort().head(5).str.join(", ")
    return rows.judged(_state == state).group_by("card", "criterion", "rule", "judge").agg(scores, rows=pl.len())


def conflicting_rows(rows: Rows) -> pl.LazyFrame:
    message = sentence("{} gave {} different scores ({}), so none of them counts.", _judge(), rows.title, "score")
    found = _repeats(rows, "conflicting")
    return finding(
        found, "conflicting_rows", message, size_bp=rows.share_bp, criterion=_criterion, about=_about("judge")
    )


def duplicate_row(rows: Rows) -> pl.LazyFrame:
    # A subject that is listed twice repeats all its rows, and has a finding of its own.
    listed_once = rows.of_card("position").eq_missing(rows.of_card("last_position"))
    message = sentence("{}'s row for {} appears {} times. It counts once.", _judge(), rows.title, pl.col("rows") + 1)
    found = _repeats(rows, "duplicate").filter(listed_once)
    return finding(found, "duplicate_row", message, criterion=_criterion, about=_about("judge"))


def unknown_criterion(rows: Rows) -> pl.LazyFrame:
    unknown = rows.judged(_state == "unknown").select("card", "criterion").unique()
    message = sentence("The rubric has no criterion {}, so its score does not count.", _as_typed("criterion"))
    return finding(unknown, "unknown_criterion", message, criterion=_criterion)


def invalid_score(rows: Rows) -> pl.LazyFrame:
    low, high = rows.of_criterion("low"), rows.of_criterion("high")
    fault = (
        pl.when(_value.is_null())
        .then(pl.lit("cannot be read as a score"))
        .when(_value.is_between(low, high))
        .then(pl.lit("is not a whole number"))
        .otherwise(sentence("is not on the scale of {} to {}", shortest_text(low), shortest_text(high)))
    )
    why = sentence("{} {}", _as_typed("score"), fault)
    if "invalid" in rows.judgements:
        why = pl.coalesce(pl.col("invalid").str.head(200).str.strip_chars_end(". ").replace("", None), why)
    message = sentence("{}'s score for {} does not count: {}.", _judge(), rows.title, why)
    found = rows.judged(_state == "invalid")
    return finding(found, "invalid_score", message, size_bp=rows.share_bp, criterion=_criterion, about=_about("judge"))


def evidence_clamp(rows: Rows) -> pl.LazyFrame:
    rubric = rows.rules.settings
    used = used_score(rubric)
    message = sentence(
        f"{{}} gave {{}} a {{}} without a quote of {rubric.evidence.min_chars if rubric.evidence else 0} characters "
        "or more that occurs in the text, so it counts as {}.",
        _judge(),
        rows.title,
        shortest_text(_value),
        shortest_text(used),
    )
    size = rows.share_bp * (_value - used) // rows.of_criterion("high")
    clamped = rows.judged(_state == "valid", ~pl.col("quote_found"))
    return finding(clamped, "evidence_clamp", message, size_bp=size, criterion=_criterion, about=_about("judge"))


def missing_criterion(rows: Rows) -> pl.LazyFrame:
    rubric = rows.rules.settings
    lack = either(
        pl.col("valid") == 0,
        "no valid score",
        sentence(f"only {{}} of the {rubric.min_valid} valid scores that it needs", "valid"),
    )
    effect = "counts as 0" if rubric.missing == "zero" else "is shared among the others"
    effect_here = either(rows.of_card("total_bp").is_null(), "is lost, and none is left for a total", effect)
    message = sentence("{} has {}, so its {} of the weight {}.", rows.title, lack, _percent(rows.share_bp), effect_here)
    missing = rows.cells.lazy().filter("missing")
    return finding(missing, "missing_criterion", message, size_bp=rows.share_bp, criterion=_criterion)


def band_clamp(rows: Rows) -> pl.LazyFrame:
    before, after = rows.of_card("unclamped_bp"), rows.of_card("total_bp")
    reported_before = (rows.of_card("status") == "reconciled") & ~after.is_between(
        rows.of_card("accepts_from"), rows.of_card("accepts_to")
    )
    message = sentence(
        "{} is capped from {} to {} because the total is low. With its caps the total goes from {} to {}.{}",
        rows.title,
        *(points_text(pl.col(name) // MICRO) for name in ("raw_micro", "score_micro")),
        points_text(before),
        points_text(after),
        either(reported_before, " The reported total is the one before the cap.", ""),
    )
    capped = rows.cells.lazy().filter(pl.col("score_micro") < pl.col("raw_micro"))
    return finding(capped, "band_clamp", message, size_bp=before - after, criterion=_criterion)


def judge_disagreement(rows: Rows) -> pl.LazyFrame:
    lowest, highest = pl.col("lowest"), pl.col("highest")
    message = sentence(
        "The judges' scores for {} run from {} to {}.", rows.title, shortest_text(lowest), shortest_text(highest)
    )
    size = rows.share_bp * (highest - lowest) // rows.of_criterion("high")
    return finding(
        rows.cells.lazy().filter("disagrees"), "judge_disagreement", message, size_bp=size, criterion=_criterion
    )


CHECKS = [
    hidden_weight,
    unreadable_shown,
    drawer_mismatch,
    conflicting_rows,
    duplicate_row,
    unknown_criterion,
    invalid_score,
    evidence_clamp,
    missing_criterion,
    band_clamp,
    judge_disagreement,
]
