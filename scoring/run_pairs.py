"""Lining up the runs of a group, so that they can be compared.

A series is the runs of one group under one rubric, and of one judge where judges are kept separate. Each run is set
beside the series' baseline: the run that scored most subjects, or the earliest of those. Places are counted among the
subjects that the two share, so an absence moves nobody, and a partial run hides nothing that the full ones show. A run
with subjects that the baseline lacks is also set beside the runs that would be those subjects' own baselines.

A `row` is a scorecard's place in the frame that was given.
"""

import polars as pl

from scoring.names import natural
from scoring.values import MICRO, wide

ROWS = 2**32
#: Comparing every run with every other would grow with the square of their number.
_MOST_FURTHER_BASELINES = 3


def lined_up(scorecards: pl.DataFrame) -> pl.DataFrame:
    """The scorecards that have a total and another run to compare with.

    `turn` numbers the runs of all series in run order, `baseline` is a turn, and `runs` counts the series' own.
    """
    scored = scorecards.select("contest", "subject", "eligible", "total_bp", "rank").with_row_index("row")
    scored = scored.drop_nulls("total_bp")
    contests = scored.group_by("contest").agg(pl.first("row"), size=pl.len())
    contests = contests.hstack(scorecards.select("group", "rubric_sha256", "judge", "load", "run")[contests["row"]])
    names = pl.Enum(sorted(contests["run"].unique(), key=natural))
    contests = (
        contests.sort("load", pl.col("run").cast(names))
        .with_row_index("turn")
        .group_by("group", "rubric_sha256", "judge")
        .agg("contest", "turn", "size", runs=pl.len(), baseline=pl.col("turn").get(pl.col("size").arg_max()))
        .filter(pl.col("runs") > 1)
        .select("contest", "turn", "size", "runs", "baseline")
        .explode("contest", "turn", "size")
    )
    return scored.join(contests, on="contest").drop("contest")


def beside_baseline(lined: pl.DataFrame) -> pl.DataFrame:
    """A row for each subject that a later run shares with a baseline, with its `place` in each.

    `pair` numbers the pairs of runs. Columns of the baseline's scorecard end in `_before`. `partial` says that one of
    the two runs had other subjects.
    """
    is_baseline = pl.col("turn") == pl.col("baseline")
    before = lined.filter(is_baseline).drop("turn", "runs")
    later = lined.filter(~is_baseline)
    pairs = later.with_columns(pair=pl.col("turn").cast(pl.Int64)).join(
        before, ["baseline", "subject"], suffix="_before"
    )
    if pairs.height < later.height:
        strays = later.join(before, on=["baseline", "subject"], how="anti")
        pairs = pl.concat([pairs, _beside_each_other(later, strays).select(pairs.columns)])
    pairs = pairs.with_columns(partial=pl.len().over("pair") < pl.col("size_before"))
    if not pairs["partial"].any():
        return pairs.with_columns(place="rank", place_before="rank_before")
    pair = pl.col("pair")

    def place(rank: str) -> pl.Expr:
        return (pair * ROWS + pl.col(rank)).rank("min").cast(pl.Int64) - pair.rank("min") + 1

    return pairs.with_columns(place=place("rank"), place_before=place("rank_before"))


def _beside_each_other(later: pl.DataFrame, strays: pl.DataFrame) -> pl.DataFrame:
    """The further pairs. `strays` are the scorecards whose subject is not in the series' baseline."""
    turn, home = pl.col("turn").cast(pl.Int64), pl.col("home")
    fullest_first = turn - pl.col("size").cast(pl.Int64) * ROWS
    partners = (
        strays.select("turn", home=fullest_first.min().over("baseline", "subject"))
        .unique()
        .filter(home % ROWS != turn)
        .sort("turn", "home")
        .filter(pl.int_range(pl.len()).over("turn") < _MOST_FURTHER_BASELINES)
        .select("turn", home=home % ROWS, pair=pl.int_range(pl.len()) + pl.lit(later["turn"]).max() + 1)
    )
    homes = later.with_columns(home=turn)
    return later.join(partners, on="turn").join(homes, on=["home", "subject"], suffix="_before")


def extremes(lined: pl.DataFrame) -> pl.DataFrame:
    """For each subject of each series, the two runs whose totals lie furthest apart: `row_before`, and then `row`."""
    total, rest = wide("total_bp") * ROWS * ROWS, wide("turn") * ROWS + wide("row")
    ends = (
        lined.select("baseline", "subject", low=total + rest, high=rest - total)
        .group_by("baseline", "subject")
        .agg(pl.min("low", "high"))
        .select(pl.col("low", "high") % pl.lit(ROWS * ROWS, pl.Int128))
    )
    low, high = pl.col("low"), pl.col("high")
    later, earlier = pl.when(low > high).then(low).otherwise(high), pl.when(low > high).then(high).otherwise(low)
    return ends.select(row=later % ROWS, row_before=earlier % ROWS).cast(pl.UInt32)


def with_rivals(pairs: pl.DataFrame) -> pl.DataFrame:
    """Add `rival` and `rival_before`: the rows of the subject that passed it, or that it passed, from furthest away."""
    lined = pairs.sort("pair", "place", "place_before", "subject")
    index = pl.int_range(pl.len(), dtype=pl.Int64)
    # Those above a subject lie before it, so a running extreme finds the one that used to stand lowest.
    standing = pl.col("pair").rank("min").cast(pl.Int64) + pl.col("place_before")
    packed = standing * ROWS + index
    level = pl.col("pair") * ROWS + pl.col("place")
    first = level.rank("min").cast(pl.Int64) - 1
    passed_by = packed.cum_max().gather((first - 1).clip(0))
    passed = packed.cum_min(reverse=True).gather(first)
    rival = lined.select(pl.when(pl.col("place") > pl.col("place_before")).then(passed_by).otherwise(passed) % ROWS)
    return lined.hstack(lined.select(rival="row", rival_before="row_before")[rival.to_series()])


def moved_most(changes: pl.DataFrame, scorecards: pl.DataFrame, cells: pl.DataFrame) -> pl.DataFrame:
    """For each change, the criterion that did most to bring it about, if any did.

    A change has `row`, `row_before`, `rose`, and a `rival` and `rival_before` where a gap between two is at stake.
    It gives `criterion`, the row of the `mover` whose score it was, and that score `before` and `after`, in bp.
    """
    first = cells["card"].search_sorted(scorecards["card"])
    criteria = cells["card"].search_sorted(scorecards["card"], "right") - first
    grid = changes.with_row_index("change").with_columns(order=pl.int_ranges(criteria.gather(changes["row"])))
    grid = grid.explode("order")

    def scores(row: str) -> pl.DataFrame:
        place = first.gather(grid[row]) + grid["order"]
        score, counted = cells["score_micro"].gather(place), cells["counted"].gather(place)
        # Leaving a criterion out of the divisor has the effect of scoring it at the total.
        left_out = scorecards["total_bp"].gather(grid[row]) * MICRO
        return pl.select(score=score, worth=pl.when(counted).then(score.fill_null(0)).otherwise(left_out))

    def move(row: str) -> pl.DataFrame:
        before, after = scores(f"{row}_before"), scores(row)
        shift = (after["worth"] - before["worth"]) * after["score"].ne_missing(before["score"])
        return pl.select(shift=shift.fill_null(0), mover=grid[row], before=before["score"], after=after["score"])

    own, rival = move("row"), move("rival")
    named = cells.select("criterion", "weight")[first.gather(grid["row"]) + grid["order"]]
    sign = grid["rose"].cast(pl.Int64) * 2 - 1
    is_own = own["shift"] * sign >= -rival["shift"] * sign
    moves = pl.select(
        *(pl.when(is_own).then(own[name]).otherwise(rival[name]) for name in ("mover", "before", "after")),
        change=grid["change"],
        criterion=named["criterion"],
        effect=((own["shift"] - rival["shift"]) * sign).cast(pl.Float64) * named["weight"],
    )
    best = moves.filter(pl.col("effect") > 0, pl.col("effect") == pl.max("effect").over("change"))
    best = best.unique("change", keep="first", maintain_order=True)
    return (
        changes.select(change=pl.int_range(pl.len(), dtype=pl.UInt32))
        .join(best, on="change", how="left", maintain_order="left")
        .select("criterion", "mover", pl.col("before", "after") // MICRO)
    )
