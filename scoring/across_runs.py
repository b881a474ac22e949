"""Checks that compare the runs of a group.

    run 1   A 80.00   B 60.00
    run 2   A 60.00   B 80.00

gives one `winner_changed` for the group, and a `rank_changed` and an `unstable_total` for each of the two. A finding
belongs to the scorecard of the run that differs, and names the criterion that did most to move it.
"""

import polars as pl

from scoring import run_pairs
from scoring.findings import KIND, either, finding, sentence
from scoring.values import points_text

UNSTABLE_BP = 500

_WORDS = pl.Struct({"criterion": pl.String, "message": pl.String})
_place, _place_before, _kind = pl.col("place"), pl.col("place_before"), pl.col("kind")


def findings(scorecards: pl.DataFrame, cells: pl.DataFrame, criteria: pl.DataFrame) -> pl.LazyFrame:
    """`criteria` is `Rules.criteria` for these scorecards' rubrics."""
    if scorecards["contest"].n_unique() == 1 or scorecards["run"].n_unique() == scorecards["load"].n_unique() == 1:
        return finding(scorecards.lazy().clear(), "winner_changed", pl.lit(""))
    lined = run_pairs.lined_up(scorecards)
    pairs = run_pairs.beside_baseline(lined)
    changes = _changes(scorecards, lined, pairs)

    def words(some: pl.Series) -> pl.Series:
        return _worded(_explained(some.struct.unnest(), scorecards, cells, pairs), scorecards, criteria).to_struct()

    # polars drops a column that nobody selects, so counting the findings never calls `words`.
    worded = pl.struct("kind", "row", "row_before").map_batches(words, _WORDS, is_elementwise=True)
    return (
        changes.lazy()
        .with_columns(words=worded)
        .select(
            "card",
            pl.col("words").struct.field("criterion"),
            pl.lit(None, pl.String).alias("about"),
            "kind",
            "size_bp",
            pl.col("words").struct.field("message"),
        )
    )


def explained(scorecards: pl.DataFrame, cells: pl.DataFrame, lined: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """The findings before they are put into words: with places, rivals, and what `run_pairs.moved_most` gives."""
    return _explained(_changes(scorecards, lined, pairs), scorecards, cells, pairs)


def _changes(scorecards: pl.DataFrame, lined: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    def now_and_before(column: str, rows: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
        return scorecards[column].gather(rows["row"]), scorecards[column].gather(rows["row_before"])

    ends = run_pairs.extremes(lined)
    total, total_before = now_and_before("total_bp", ends)
    tier, tier_before = now_and_before("tier", ends)
    kinds = {
        "winner_changed": _new_winners(pairs),
        "rank_changed": _furthest_moves(pairs),
        "tier_changed": ends.filter(tier.ne_missing(tier_before)),
        "unstable_total": ends.filter((total - total_before).abs() >= UNSTABLE_BP),
    }
    changes = pl.concat(rows.select("row", "row_before", kind=pl.lit(kind, KIND)) for kind, rows in kinds.items())
    total, total_before = now_and_before("total_bp", changes)
    return changes.with_columns(card=scorecards["card"].gather(changes["row"]), size_bp=(total - total_before).abs())


def wins(suffix: str = "") -> pl.Expr:
    """Whether the subject of a pair comes first in its run, or with `_before`, in the baseline."""
    return (pl.col(f"place{suffix}") == 1) & pl.col(f"eligible{suffix}")


def _new_winners(pairs: pl.DataFrame) -> pl.DataFrame:
    """For each series, the first run with another winner: its new winner, or else the one who no longer ties."""
    changed = pairs.filter(wins() != wins("_before"))
    return changed.sort("pair", ~wins(), "subject").unique("baseline", keep="first", maintain_order=True)


def _furthest_moves(pairs: pl.DataFrame) -> pl.DataFrame:
    """For each subject, the run in which its place is furthest from the baseline's."""
    moved = pairs.filter(_place != _place_before)
    nearness = pl.col("pair") - (_place - _place_before).abs() * run_pairs.ROWS
    return moved.filter(nearness == nearness.min().over("baseline", "subject"))


def _explained(
    changes: pl.DataFrame, scorecards: pl.DataFrame, cells: pl.DataFrame, pairs: pl.DataFrame
) -> pl.DataFrame:
    total, total_before = (scorecards["total_bp"].gather(changes[row]) for row in ("row", "row_before"))
    is_rank = _kind.is_in(["winner_changed", "rank_changed"])
    moved = pairs.join(changes.filter(is_rank), on=["row", "row_before"], how="semi")["pair"].unique()
    rivals = run_pairs.with_rivals(pairs.filter(pl.col("pair").is_in(moved.implode())))
    changes = changes.join(
        rivals.select("row", "row_before", "place", "place_before", "partial", "rival", "rival_before"),
        on=["row", "row_before"],
        how="left",
        maintain_order="left",
    ).with_columns(
        pl.when(is_rank).then(pl.col("rival", "rival_before")),
        rose=pl.when(is_rank, _place != _place_before).then(_place < _place_before).otherwise(total > total_before),
    )
    return changes.hstack(run_pairs.moved_most(changes, scorecards, cells))


def run_title(run: pl.Expr) -> pl.Expr:
    """`run 3` for a run named `3` or `run 3`, and `fresh run 2` for one of our own."""
    return either(run.str.contains(r"(?i)^run"), run, "run " + run).str.replace("^run fresh ([0-9])", "fresh run $1")


def _worded(changes: pl.DataFrame, scorecards: pl.DataFrame, criteria: pl.DataFrame) -> pl.DataFrame:
    key = ["rubric_sha256", "criterion"]
    changes = changes.with_columns(scorecards["rubric_sha256"].gather(changes["row"]))
    changes = changes.join(criteria.select(*key, "title"), on=key, how="left", maintain_order="left")

    def of(row: str, column: str) -> pl.Expr:
        return pl.lit(scorecards[column]).gather(pl.col(row))

    now, before = run_title(of("row", "run")), run_title(of("row_before", "run"))
    total, total_before = (points_text(of(row, "total_bp")) for row in ("row", "row_before"))
    tier, tier_before = (("tier " + of(row, "tier")).fill_null("no tier") for row in ("row", "row_before"))
    rival, rose = of("rival", "subject"), pl.col("rose")
    level = of("rival", "rank") == of("row", "rank")
    order = either(level, "level with", either(rose, "ahead of", "behind"))
    it = either(pl.col("partial"), "Of those that both runs scored, it", "It")
    gap = points_text((of("row", "total_bp") - of("row_before", "total_bp")).abs())
    what = (
        pl.when(_kind == "winner_changed", _place < _place_before)
        .then(sentence("{} comes first in {}, {} {}, the winner of {}.", it, now, order, rival, before))
        .when(_kind == "winner_changed")
        .then(sentence("{} comes first in only one of {} and {}.", it, before, now))
        .when(_kind == "rank_changed")
        .then(
            sentence("{} ranks {} in {} and {} in {}, now {} {}.", it, _place_before, before, _place, now, order, rival)
        )
        .when(_kind == "tier_changed")
        .then(
            sentence(
                "It is in {} with {} in {}, and {} with {} in {}.", tier_before, total_before, before, tier, total, now
            )
        )
        .otherwise(sentence("Its total is {} in {} and {} in {}, {} apart.", total_before, before, total, now, gap))
    )
    scores = (points_text(pl.col(name)).fill_null("no score") for name in ("before", "after"))
    whose = either(pl.col("mover") == pl.col("row"), "", " for " + of("mover", "subject"))
    why = sentence(" The criterion that moved most is {}, from {} to {}{}.", "title", *scores, whose)
    return changes.select("criterion", message=what + either(pl.col("criterion").is_null(), "", why))
