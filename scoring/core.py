"""The integer core: from valid scores to totals, tiers and ranks. Every total in Crossfoot comes from here.

Price 40%, plan 35% and record 25%, with a price of 12 against a lowest of 8 and judges who gave 4, 4, 3 and 3, 4, 4:

    price   floor(8 * 10000 / 12)    = 6666
    plan    lower median 4, of 5     = 8000
    record  lower median 4, of 5     = 8000
    total   floor((40 * 6666 + 35 * 8000 + 25 * 8000) / 100) = 7466

The steps pass three frames along:

- cards, a row a scorecard: `card` (any distinct numbers), `rubric_sha256`, `eligible`, `price_bp` and `flags`. Ranking
  also reads `contest` (one number for those who are ranked together), `price` and `submission_index`.
- scores, a row for each score that counts: `card`, the criterion's `order`, `value` in nanos, and `quote_found`.
- cells, a row for each criterion of each card, in the order of the cards and then of the rubric.
"""

import polars as pl

from scoring.flags import Flag, flag_if
from scoring.keys import starts
from scoring.rubric import FULL_BP, Rubric
from scoring.rules import Rules
from scoring.values import MICRO, ceil_div, to_nanos, wide

_SLOTS = 512  # more than a rubric has criteria


def cell_key() -> pl.Expr:
    return pl.col("card").cast(pl.Int64) * _SLOTS + pl.col("order")


def score(cards: pl.DataFrame, scores: pl.DataFrame, rules: Rules) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The cards with their totals, flags, tiers and ranks, and their cells."""
    cards, cells = total(cards, combine(cards, scores, rules), rules.settings)
    return rank(tier(flag(cards, cells), rules.settings)), cells


def used_score(rubric: Rubric) -> pl.Expr:
    """The evidence clamp: a score whose quote was not found counts for no more than `clamp_to`."""
    value = pl.col("value")
    if rubric.evidence is None:
        return value
    return pl.when(~pl.col("quote_found")).then(value.clip(None, to_nanos(rubric.evidence.clamp_to))).otherwise(value)


def combine(cards: pl.DataFrame, scores: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """The cells, each with its `raw_micro` value: null where too few scores are valid, or the card is ineligible."""
    rubric = rules.settings
    cells = _grid(cards, rules).with_columns(cell=cell_key())
    combined = _combined(scores, rubric)
    place = combined["cell"].search_sorted(cells["cell"])
    found = pl.select(pl.when(place < combined.height).then(place)).to_series()
    found = pl.select(pl.when(combined["cell"].gather(found) == cells["cell"]).then(found)).to_series()
    cells = cells.hstack(combined.drop("cell").select(pl.all().gather(found)))

    judged = pl.col("eligible") & ~pl.col("is_price")
    enough = judged & (pl.col("valid") >= rubric.min_valid)
    # Rounding up lets thirds add up to a whole before the total is rounded down.
    micro = ceil_div(pl.col("sum") * (FULL_BP * MICRO), wide("count") * pl.col("high")).cast(pl.Int64, strict=False)
    return cells.select(
        "card",
        "row",
        "rule",
        "order",
        "is_price",
        "weight",
        "eligible",
        "lowest",
        "highest",
        valid=pl.col("valid").fill_null(0),
        raw_micro=pl.when(enough).then(micro).when("eligible", "is_price").then(pl.col("price_bp") * MICRO),
        missing=judged & ~enough.fill_null(False),
        disagrees=(enough & (pl.col("highest") - pl.col("lowest") >= pl.col("disagreement"))).fill_null(False),
        unquoted=judged & pl.col("unquoted").fill_null(False),
    )


def _grid(cards: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """A row for each criterion of each card. `row` is the card's place in `cards`."""
    spans = rules.criteria.with_row_index().group_by("rubric_sha256").agg(rule=pl.col("index"))
    grid = (
        cards.select("rubric_sha256")
        .with_row_index("row")
        .join(spans, on="rubric_sha256", maintain_order="left")
        .select("row", "rule")
        .explode("rule")
    )
    own = rules.criteria.select("order", "is_price", "weight", "high", "disagreement")
    return grid.hstack(cards.select("card", "eligible", "price_bp")[grid["row"]]).hstack(own[grid["rule"]])


def _combined(scores: pl.DataFrame, rubric: Rubric) -> pl.DataFrame:
    """For each cell that has scores, sorted: the combined score as `sum` over `count`, and the scores' spread."""
    # One sort of one packed column lines up every cell's scores, and then each rule is a matter of position.
    keyed = scores.lazy().select(cell=cell_key(), used=used_score(rubric)).collect()
    cells, most = (each or 0 for each in keyed.select(pl.all().abs().max()).row(0))
    span = 2 * most + 1
    width = pl.Int64 if (cells + 1) * span < 2**63 else pl.Int128
    offset = pl.col("cell").cast(width) * pl.lit(span, width)
    lined = keyed.select(pl.col("cell").sort(), packed=(offset + pl.col("used")).sort())
    used = lined.select((pl.col("packed") - offset).cast(pl.Int64)).to_series()
    first = lined.select(starts("cell").arg_true().cast(pl.Int64)).to_series()
    last = first.shift(-1, fill_value=lined.height) - 1
    valid = last - first + 1

    if rubric.combine in ("mean", "trimmed_mean"):
        trim = ((valid >= 3) & (rubric.combine == "trimmed_mean")).cast(pl.Int64)
        running = used.cast(pl.Int128).cum_sum()
        start, count = first + trim, valid - 2 * trim
        total = running.gather(last - trim) - running.gather(start) + used.gather(start)
    else:
        lower = first + (valid - 1) // 2
        upper = first + valid // 2 if rubric.combine == "median" else lower
        total, count = (
            used.gather(lower).cast(pl.Int128) + used.gather(upper),
            pl.repeat(2, valid.len(), dtype=pl.Int64, eager=True),
        )
    cell = lined["cell"].gather(first)
    unquoted = keyed["cell"].filter(~scores["quote_found"]) if rubric.evidence else cell.clear()
    return pl.DataFrame(
        {
            "cell": cell,
            "valid": valid,
            "sum": total,
            "count": count,
            "lowest": used.gather(first),
            "highest": used.gather(last),
            "unquoted": cell.is_in(unquoted.implode()),
        }
    )


def total(cards: pl.DataFrame, cells: pl.DataFrame, rubric: Rubric) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Add `total_bp` and `unclamped_bp` to the cards, and `score_micro` and `counted` (in the divisor) to the cells."""
    counted = pl.col("eligible") if rubric.missing == "zero" else pl.col("raw_micro").is_not_null()
    cells = cells.with_columns(counted=counted, score_micro="raw_micro")
    clamped = unclamped = _weighted_mean(cards, cells)
    if rubric.bands:
        ceilings = [pl.when(unclamped < band.below_bp).then(band.ceiling_bp) for band in rubric.bands]
        ceiling = pl.select(pl.coalesce(ceilings).cast(pl.Int64) * MICRO).to_series().gather(cells["row"])
        capped = ~pl.col("is_price") & (pl.col("raw_micro") > ceiling)
        cells = cells.with_columns(score_micro=pl.when(capped).then(ceiling).otherwise("raw_micro"))
        clamped = _weighted_mean(cards, cells)
    return cards.with_columns(total_bp=clamped, unclamped_bp=unclamped), cells


def per_card(cells: pl.DataFrame, **sums: pl.Expr) -> pl.DataFrame:
    """Sums over each card's cells, in the order of the cards. Each card's cells lie together.

    They are differences of a running sum, so give `wide` terms unless they are small counts.
    """
    running = cells.select(**{name: term.fill_null(0).cum_sum() for name, term in sums.items()})
    ends = running.filter(cells.select(pl.col("card").ne_missing(pl.col("card").shift(-1))).to_series())
    return ends.select(pl.all() - pl.all().shift(fill_value=0))


def _weighted_mean(cards: pl.DataFrame, cells: pl.DataFrame) -> pl.Series:
    weight = wide("weight") * pl.col("counted").cast(pl.Int128)
    sums = per_card(cells, points=weight * pl.col("score_micro"), weight=weight)
    mean = (pl.col("points") // (pl.col("weight") * MICRO)).cast(pl.Int64)  # null where no weight is left
    return sums.select(pl.when(cards["eligible"]).then(mean).otherwise(0)).to_series()


def flag(cards: pl.DataFrame, cells: pl.DataFrame) -> pl.DataFrame:
    raised = {"disagrees": Flag.DISAGREEMENT, "unquoted": Flag.EVIDENCE_MISSING, "missing": Flag.EVAL_INCOMPLETE}
    counts = per_card(cells, **{name: pl.col(name).cast(pl.Int32) for name in raised})
    flags = counts.select(pl.sum_horizontal(flag_if(pl.col(name) > 0, bit) for name, bit in raised.items()))
    return cards.with_columns(flags=pl.col("flags") | flags.to_series())


def tier_of(total_bp: pl.Expr, rubric: Rubric) -> pl.Expr:
    highest_first = sorted(rubric.tiers, key=lambda tier: -tier.from_bp)
    reached = [pl.when(total_bp >= tier.from_bp).then(pl.lit(tier.name)) for tier in highest_first]
    return pl.coalesce(*reached, pl.lit(None, pl.String))


def tier(cards: pl.DataFrame, rubric: Rubric) -> pl.DataFrame:
    return cards.with_columns(tier=tier_of(pl.col("total_bp"), rubric))


def rank(cards: pl.DataFrame) -> pl.DataFrame:
    """Add `rank`, and `last_rank`: the last of the places that those who share a rank take up."""
    eligible, total_bp = pl.col("eligible"), pl.col("total_bp")
    order = {
        "contest": pl.col("contest"),
        "standing": pl.when(~eligible).then(2**62).otherwise((-total_bp).fill_null(2**61)),
        "price": pl.when(eligible).then("price"),
        "submission_index": pl.col("submission_index"),
    }
    lined = cards.select(**order).with_row_index("row").sort(list(order), nulls_last=True)
    place = pl.int_range(pl.len(), dtype=pl.Int64)
    top = pl.when(starts("contest")).then(place).forward_fill()
    level = starts(*order)
    ranks = lined.select(
        "row",
        rank=pl.when(level).then(place).forward_fill() - top + 1,
        last_rank=pl.when(level.shift(-1, fill_value=True)).then(place).backward_fill() - top + 1,
    ).sort("row")
    return cards.with_columns(
        pl.when(total_bp.is_not_null()).then(ranks[name]).alias(name) for name in ("rank", "last_rank")
    )


def contributions(cells: pl.DataFrame) -> pl.DataFrame:
    """Add `contribution_bp`: whole basis points that add up to the total. Spare points go to the largest remainders,
    and then to the earlier criterion. It is null where the criterion has no value."""
    weight = wide("weight") * pl.col("counted").cast(pl.Int128)
    points = weight * pl.col("score_micro")
    row = cells.select(starts("card").cum_sum() - 1).to_series()
    divisor = pl.lit(per_card(cells, weight=weight)["weight"].gather(row)) * MICRO
    shares = cells.select("card", "order", row=row, whole=points // divisor, rest=points % divisor)
    spare = pl.lit(per_card(shares, rest=pl.col("rest"))["rest"].gather(row)) // divisor
    lined = shares.with_row_index().sort("row", "rest", "order", descending=[False, True, False], nulls_last=True)
    turn = lined.select("index", turn=shares["order"]).sort("index")["turn"]
    return cells.with_columns(shares.select(contribution_bp=(pl.col("whole") + (turn < spare)).cast(pl.Int64)))
