"""Holding the reported totals, ranks and tiers to the computed ones.

A total of 86.66 that was printed as `87` holds: its column has no decimals, so any computed total within half a point
and one basis point of 87 could have been printed that way.
"""

from decimal import Decimal

import polars as pl

from scoring.core import per_card
from scoring.errors import InputError
from scoring.names import fold
from scoring.rubric import FULL_BP, Rubric, shortest
from scoring.rules import Rules
from scoring.values import MICRO, NANO, ceil_div, decimals, last_unit, to_nanos, wide

STATUS = pl.Enum(["reconciled", "mismatch", "unchecked"])

_total, _unclamped = pl.col("total_bp"), pl.col("unclamped_bp")


def score_decimals(judgements: pl.DataFrame) -> int:
    """The most decimals that a valid score was printed with."""
    printed = judgements.select(pl.col("score").filter(pl.col("state") == "valid").unique())
    return int(printed.select(decimals(pl.col("score")).max()).item() or 0)


def parts_slack(judgements: pl.DataFrame, cells: pl.DataFrame, rules: Rules, places: int | None = None) -> pl.Expr:
    """How far rounded scores can move each card's total, in micros: each by half a unit of their last decimal."""
    if not rules.settings.parts_rounded:
        return pl.lit(0, pl.Int64)
    unit = 10 ** (9 - (score_decimals(judgements) if places is None else places))
    half_unit = wide(pl.lit(unit)) * (FULL_BP * MICRO // 2) // pl.lit(rules.criteria["high"]).gather(pl.col("rule"))
    # A missing score that counts as 0 is given its share too, so that on one scale every card has the same slack.
    weight = wide("weight") * (pl.col("counted") & ~pl.col("is_price")).cast(pl.Int128)
    sums = per_card(cells, slack=weight * half_unit, weight=weight)
    return pl.lit(sums.select((pl.col("slack") // pl.col("weight")).fill_null(0).cast(pl.Int64)).to_series())


def _with_accepted(cards: pl.DataFrame, rubric: Rubric, total_max: Decimal) -> pl.DataFrame:
    """Add the reported total in basis points, and the least and greatest computed totals that it would match."""
    # Everything is multiplied by twice total_max, which leaves no fraction to round.
    one_bp = 2 * to_nanos(total_max)

    def scaled(name: str) -> pl.Expr:
        return wide(name) * (2 * FULL_BP)

    def distance(name: str) -> pl.Expr:
        return (scaled(name) - wide(_total.fill_null(0)) * one_bp).abs()

    def in_bp(number: pl.Expr) -> pl.Expr:
        return number.clip(-(2**60), 2**60).cast(pl.Int64)

    unit = wide(last_unit(pl.col("reported_decimals").fill_null(9))) * (2 * FULL_BP)
    slack = wide("parts_slack") * one_bp // MICRO + (one_bp + unit // 2 if rubric.rounding == "displayed" else 0)
    lesser = distance("least_reported_nanos") > distance("reported_nanos")
    reported = scaled("reported_nanos")
    return cards.with_columns(
        reported_nanos=pl.when(lesser).then("least_reported_nanos").otherwise("reported_nanos")
    ).with_columns(
        reported_bp=in_bp((reported + one_bp // 2) // one_bp),
        accepts_from=in_bp(ceil_div(reported - slack, one_bp)),
        accepts_to=in_bp((reported + slack) // one_bp),
        # Digits that were cut off leave the printed total up to one unit short.
        cut_from=in_bp(ceil_div(reported, one_bp)),
        cut_to=in_bp(ceil_div(reported + unit, one_bp) - 1),
        slack_bp=in_bp(slack // one_bp),
    )


def accepts(total_bp: pl.Expr) -> pl.Expr:
    return total_bp.is_between(pl.col("accepts_from"), pl.col("accepts_to")).fill_null(False)


def holds(rubric: Rubric) -> pl.Expr:
    return accepts(_total) | accepts(_unclamped) if rubric.rounding == "displayed" else accepts(_total)


def reconcile_totals(cards: pl.DataFrame, rubric: Rubric) -> pl.DataFrame:
    """Add `reported_bp`, `gap_bp` and `status`. The cards need `parts_slack`."""
    status = (
        pl.when(pl.col("reported_nanos").is_null())
        .then(pl.lit("unchecked", STATUS))
        .when(holds(rubric))
        .then(pl.lit("reconciled", STATUS))
        .otherwise(pl.lit("mismatch", STATUS))
    )
    accepted = _with_accepted(cards, rubric, rubric.total_max)
    return accepted.with_columns(status=status, gap_bp=pl.col("reported_bp") - _total)


def refuse_wrong_total_max(cards: pl.DataFrame, rubric: Rubric, name: str) -> None:
    """Thousands of mismatches that are all one wrong setting are a fault of the rubric, and no finding."""
    # A total of 0 matches on any scale, and so says nothing about it.
    telling = pl.col("reported_nanos") != 0
    if cards.select((telling & (pl.col("status") == "reconciled")).any()).item():
        return
    claimed = cards.filter(telling)
    for total_max in dict.fromkeys([Decimal(1), rubric.scale[1], Decimal(100), Decimal(FULL_BP)]):
        matches = _with_accepted(claimed, rubric, total_max).select(holds(rubric).sum()).item()
        if 2 * matches > claimed.height:
            raise InputError(
                f"No total in {name} adds up out of {shortest(rubric.total_max)}, but {matches:,} of "
                f"{claimed.height:,} do out of {shortest(total_max)}. "
                f"Set total_max = {shortest(total_max)} in the rubric."
            )


def with_plausible_range(cards: pl.DataFrame, rubric: Rubric) -> pl.DataFrame:
    """Add `least_bp` and `most_bp`: the totals from which a sound system could have ranked and tiered."""
    displayed = rubric.rounding == "displayed"
    drift = pl.col("parts_slack") // MICRO + int(displayed)
    slack = pl.when(pl.col("status") == "unchecked").then("slack_bp").otherwise(drift)
    printed = pl.when(pl.col("status") == "reconciled").then("reported_bp")
    return cards.with_columns(
        least_bp=pl.min_horizontal(_total - slack, printed),
        most_bp=pl.max_horizontal((_unclamped if displayed else _total) + slack, printed),
    )


def reconcile_tiers(cards: pl.DataFrame, rubric: Rubric) -> pl.DataFrame:
    """Add `tier_holds`, null where it cannot be checked. Needs `with_plausible_range`."""
    tiers = sorted(rubric.tiers, key=lambda tier: tier.from_bp)
    if not tiers:
        return cards.with_columns(tier_holds=pl.lit(None, pl.Boolean))
    ends = [*(tier.from_bp for tier in tiers[1:]), 2**62]
    spans = {fold(tier.name): (tier.from_bp, end) for tier, end in zip(tiers, ends, strict=True)}
    spans = {f"tier_{name}": span for name, span in spans.items()} | spans
    typed = {name: spans.get(fold(name), (2**62, 0)) for name in cards["reported_tier"].drop_nulls().unique()}
    start, end = (
        pl.col("reported_tier").replace_strict(
            {name: span[side] for name, span in typed.items()}, default=None, return_dtype=pl.Int64
        )
        for side in (0, 1)
    )
    within = ((pl.col("most_bp") >= start) & (pl.col("least_bp") < end)).fill_null(False)
    return cards.with_columns(tier_holds=pl.when(pl.col("reported_tier").is_not_null()).then(within))


def reconcile_ranks(cards: pl.DataFrame, rubric: Rubric) -> pl.DataFrame:
    """Add `rank_holds`, null where none is reported. Needs `with_plausible_range`."""
    reported = pl.col("reported_rank_nanos")
    as_computed = reported == pl.col("rank") * NANO
    cards = cards.with_columns(rank_holds=pl.when(reported.is_not_null()).then(as_computed.fill_null(False)))
    doubted = cards.filter(~pl.col("rank_holds"))["contest"].unique()
    if doubted.is_empty():
        return cards

    needed = ["contest", "eligible", "total_bp", "rank", "last_rank", "least_bp", "most_bp", "reported_rank_nanos"]
    field = cards.select(needed).with_row_index("place").filter(pl.col("contest").is_in(doubted.implode()))
    has_total = pl.col("eligible") & _total.is_not_null()
    ranked, unranked = has_total.sum().over("contest"), _total.is_null().sum().over("contest")
    best, worst = pl.col("rank"), pl.col("last_rank")
    if rubric.rounding == "displayed" or rubric.parts_rounded:
        best, worst = _possible_places(field, has_total)
    best = pl.when(has_total).then(best).when("eligible").then(ranked + 1).otherwise(pl.col("rank") - unranked)
    worst = pl.when(has_total).then(worst).when("eligible").then(pl.len().over("contest")).otherwise("last_rank")
    # A system may count 1, 1, 2 where we count 1, 1, 3.
    dense = (reported.max() == reported.drop_nulls().n_unique().cast(pl.Int64) * NANO).over("contest")
    spaced = pl.when(dense).then(reported.rank("min").over("contest").cast(pl.Int64) * NANO).otherwise(reported)
    field = field.with_columns(best=best.cast(pl.Int64) * NANO, worst=worst.cast(pl.Int64) * NANO, spaced=spaced)
    fits = field.select(reported.is_between("best", "worst") | pl.col("spaced").is_between("best", "worst"))
    return cards.with_columns(rank_holds=cards["rank_holds"].clone().scatter(field["place"], fits.to_series()))


def _possible_places(field: pl.DataFrame, has_total: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    """A card's best place is behind those surely above it, and its worst is ahead of those surely below."""
    span = 2**24
    base = pl.col("contest").cast(pl.Int64) * span
    least, most = (base + (pl.col(name) + span // 2).clip(1, span - 1) for name in ("least_bp", "most_bp"))
    leasts, mosts = (pl.lit(field.filter(has_total).select(end.sort()).to_series()) for end in (least, most))
    end = leasts.search_sorted(base + span)
    surely_above = end - leasts.search_sorted(most, side="right")
    return surely_above + 1, end - mosts.search_sorted(least, side="left")
