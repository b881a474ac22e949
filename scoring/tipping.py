"""For each criterion, the smallest change of its weight that changes the winner.

The criterion is given a share of 0 to 10,000 bp, and the others keep their proportions. Floors, ties and band clamps
let the winner change and change back, so bisection will not do, and 10,001 passes of the core for each criterion
would take too long. But within one band a total only rises or only falls with the share:

    (share * own_points + (10000 - share) * rest_points) / (share * own_weight + (10000 - share) * rest_weight)

so its values at the ends of a stretch bound it throughout. Each rival's stretches are split until they are ruled out,
or lie beyond a change already found. The core then says who wins at that share.
"""

import polars as pl

from scoring import core
from scoring.rubric import FULL_BP, Rubric
from scoring.values import MICRO, wide
from scoring.what_if import Trial, winners, with_share

_NO_TOTAL = -1
_first, _last = pl.col("first"), pl.col("last")


def tipping_points(trial: Trial) -> pl.DataFrame:
    """A row for each criterion of a trial of one run: `order`, the `share_bp` nearest to the recorded one at which the
    winners differ, and who the `winners` then are. Both are null if no share changes them."""
    weights, rubric = trial.recorded_weights, trial.rules.settings
    criteria = trial.rules.criteria.select("order")
    never = criteria.with_columns(share_bp=pl.lit(None, pl.Int64), winners=pl.lit(None, pl.List(pl.String)))
    cards, cells = core.total(trial.cards.with_row_index("row"), trial.cells, rubric)
    leaders = winners(core.rank(cards))["row"]
    if leaders.is_empty():
        return never
    level = core.rank(cards.with_columns(total_bp=pl.lit(0, pl.Int64)))["rank"]
    lines = _lines(cells, rubric, sum(weights))
    duels = (
        lines.filter("eligible", pl.col("others") > 0)
        .join(lines.filter(row=leaders[0]).select("order", *_terms(rubric)), on="order", suffix="_leader")
        .with_columns(
            is_leader=pl.col("row").is_in(leaders.implode()),
            takes_ties=pl.lit(level).gather(pl.col("row")) <= level[leaders[0]],
        )
    )
    upsets = _nearest_upsets(duels, rubric, sum(weights))
    if upsets.is_empty():
        return never
    return criteria.join(_winners_at(trial, upsets, leaders), on="order", how="left", maintain_order="left")


def _terms(rubric: Rubric) -> list[str]:
    bands = range(len(rubric.bands) + 1)
    return ["own_weight", "rest_weight", *(f"{part}_points_{band}" for band in bands for part in ("own", "rest"))]


def _lines(cells: pl.DataFrame, rubric: Rubric, all_weight: int) -> pl.DataFrame:
    """The terms of the formula above for each cell, under each band's ceiling and lastly under none."""
    raw = pl.col("raw_micro").fill_null(0)
    values = {"weight": pl.col("counted").cast(pl.Int64)}
    for band, ceiling in enumerate([*(band.ceiling_bp for band in rubric.bands), FULL_BP]):
        values[f"points_{band}"] = pl.when("is_price").then(raw).otherwise(raw.clip(None, ceiling * MICRO))
    parts = {name: wide("weight") * value for name, value in values.items()}
    sums = core.per_card(cells, **parts)[cells["row"]]
    others = pl.lit(all_weight, pl.Int128) - pl.col("weight")
    return cells.select(
        "row",
        "order",
        "eligible",
        "weight",
        others=others,
        **{f"own_{name}": others * value for name, value in values.items()},
        **{f"rest_{name}": pl.lit(sums[name]) - part for name, part in parts.items()},
    )


def _totals(rubric: Rubric, share: pl.Expr, whose: str) -> list[pl.Expr]:
    """The total under each band's ceiling, and lastly under none."""

    def blend(name: str) -> pl.Expr:
        return share * pl.col(f"own_{name}{whose}") + (FULL_BP - share) * pl.col(f"rest_{name}{whose}")

    totals = (blend(f"points_{band}") // (blend("weight") * MICRO) for band in range(len(rubric.bands) + 1))
    return [total.cast(pl.Int64).fill_null(_NO_TOTAL) for total in totals]


def _standing(stretches: pl.DataFrame, rubric: Rubric, whose: str) -> pl.DataFrame:
    """The total at the `first` and `last` share of each stretch, and the `least` and `most` that it can be between."""
    ends: dict[str, pl.Series] = {}
    for end in ("first", "last"):
        each = stretches.select(
            total.alias(f"{end} {band}") for band, total in enumerate(_totals(rubric, pl.col(end), whose))
        )
        band = pl.sum_horizontal(0, *(pl.last() >= band.below_bp for band in rubric.bands))
        total = pl.coalesce(pl.when(band == place).then(name) for place, name in enumerate(each.columns))
        ends |= each.with_columns(total.alias(end), band.alias(f"band {end}")).to_dict()
    one_band, any_band = pl.col("band first") == pl.col("band last"), pl.col(r"^(first|last) .*$")
    return pl.DataFrame(ends).select(
        "first",
        "last",
        least=pl.when(one_band).then(pl.min_horizontal(_first, _last)).otherwise(pl.min_horizontal(any_band)),
        most=pl.when(one_band).then(pl.max_horizontal(_first, _last)).otherwise(pl.max_horizontal(any_band)),
    )


def _first_stretches(duels: pl.DataFrame, rubric: Rubric, all_weight: int) -> pl.DataFrame:
    """Each side of the recorded share. The two ends stand alone, as only there can a total cease to exist."""
    ends = (pl.lit(0, pl.Int128), pl.lit(FULL_BP, pl.Int128))
    best = pl.max_horizontal(_totals(rubric, end, "")[-1] for end in ends)
    worst = pl.min_horizontal(total for end in ends for total in _totals(rubric, end, "_leader"))
    duels = duels.filter(pl.col("is_leader") | (best >= worst))
    alike = pl.all_horizontal(pl.col(name) == pl.col(f"{name}_leader") for name in _terms(rubric))
    now = wide("weight") * FULL_BP // pl.lit(all_weight, pl.Int128)
    return pl.concat(
        [
            *(duels.with_columns(first=end, last=end) for end in ends),
            duels.filter(~alike).with_columns(first=ends[0] + 1, last=now),
            duels.filter(~alike).with_columns(first=now + 1, last=ends[1] - 1),
        ]
    )


def _nearest_upsets(duels: pl.DataFrame, rubric: Rubric, all_weight: int) -> pl.DataFrame:
    """For each criterion that can change the winners: `order`, `share_bp`, and each `row` whose fortune then turns."""

    def distance(share: pl.Expr) -> pl.Expr:
        """Of two that are equally far from the recorded share, the lower one is the nearer."""
        step = share * pl.lit(all_weight, pl.Int128) - wide("weight") * FULL_BP
        return step.abs() * 2 + (step > 0).cast(pl.Int128)

    def upset(rival: pl.Series, leader: pl.Series) -> pl.Expr:
        overtakes = pl.lit(rival > leader) | (pl.lit(rival == leader) & pl.col("takes_ties"))
        return pl.lit(leader == _NO_TOTAL) | pl.when("is_leader").then(rival != leader).otherwise(overtakes)

    stretches, found = _first_stretches(duels, rubric, all_weight), []
    while (stretches := stretches.filter(_first <= _last)).height:
        rival, leader = (_standing(stretches, rubric, whose) for whose in ("", "_leader"))
        for end in ("first", "last"):
            upsets = stretches.filter(upset(rival[end], leader[end]))
            found.append(upsets.select("order", "row", share_bp=pl.col(end).cast(pl.Int64), away=distance(pl.col(end))))
        found = [pl.concat(found).filter(pl.col("away") == pl.min("away").over("order"))]
        limit = pl.col("order").replace_strict(
            *found[0].select("order", "away").unique(), default=None, return_dtype=pl.Int128
        )
        could = upset(rival["most"], leader["least"]) | (pl.col("is_leader") & (rival["least"] != leader["most"]))
        near_enough = ((distance(_first) < limit) | (distance(_last) < limit)).fill_null(True)
        stretches = _split(stretches.filter(could, near_enough, _last - _first > 1))
    return found[0].drop("away") if found else pl.DataFrame()


def _split(stretches: pl.DataFrame) -> pl.DataFrame:
    """The shares between each stretch's ends, in pieces. A few stretches are cut finely, to save rounds."""
    pieces = min(max(2_000 // (stretches.height + 1), 2), 50)
    cut = stretches.join(pl.DataFrame({"piece": range(pieces)}), how="cross")
    start, end = (_first + 1 + (_last - _first - 1) * (pl.col("piece") + after) // pieces for after in (0, 1))
    return cut.with_columns(first=start, last=end - 1).drop("piece")


def _winners_at(trial: Trial, upsets: pl.DataFrame, leaders: pl.Series) -> pl.DataFrame:
    """One pass of the core, with a contest for each criterion. Only old winners and those who upset them can win."""
    points = upsets.select("order", "share_bp").unique().sort("order").with_row_index("contest")
    entrants = pl.concat([points.join(leaders.to_frame(), how="cross"), points.join(upsets, on=["order", "share_bp"])])
    entrants = entrants.unique().with_row_index("card")
    cards = trial.cards[entrants["row"]].with_columns(entrants.select("card", "contest"))
    count = len(trial.recorded_weights)
    weights = [
        weight for _, order, share in points.rows() for weight in with_share(trial.recorded_weights, order, share)
    ]
    grid = entrants.join(trial.rules.criteria.select(place="order"), how="cross", maintain_order="left_right")
    cells = trial.cells[grid["row"] * count + grid["place"]].with_columns(
        card=grid["card"],
        row=grid["card"],
        weight=pl.Series(weights, dtype=pl.Int128).gather(grid["contest"] * count + grid["place"]),
    )
    best = winners(core.rank(core.total(cards, cells, trial.rules.settings)[0]))
    names = best.group_by("contest").agg(winners=pl.col("subject").sort())
    return points.join(names, on="contest", how="left").select("order", "share_bp", pl.col("winners").fill_null([]))
