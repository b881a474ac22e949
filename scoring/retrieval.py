"""What a recorded search did, by source: whether it compared anything, and whether its list leaked into its scores.

A result is a scorecard with a position, a source or a similarity. A count is null where no result of that source
recorded what the check needs, so that "none found" and "cannot be checked" stay apart.
"""

import polars as pl

from scoring.causes import positional_bp
from scoring.records import RETRIEVAL_ROLES
from scoring.results import Audit
from scoring.rubric import FULL_BP
from scoring.values import NANO, to_nanos

NO_SOURCE = "not recorded"

#: Each is true, false, or null for "cannot be checked".
CHECKS = ("real_similarity", "below_threshold", "follows_position", "duplicate", "tier_contradicts")

_LIST = ("load", "group", "run", "judge", "source")
#: One or two results can agree with a pattern by chance.
_PATTERN_FROM = 3


def identity(name: pl.Expr) -> pl.Expr:
    """A supplier's letters and digits, in one case: `ACME Ltd.` is `Acme  Ltd`. A name with neither stays as it is."""
    letters = name.str.replace_all(r"[^\p{L}\p{M}\p{N}]|ʼ", "").str.normalize("NFKC").str.to_uppercase()
    return pl.when(letters != "").then(letters).otherwise(name)


def results(audit: Audit) -> pl.DataFrame:
    """The scorecards that a search listed, with a column for each of `CHECKS`."""
    thresholds = {
        sha256: to_nanos(rubric.min_similarity)
        for sha256, rubric in audit.rubrics.items()
        if rubric.min_similarity is not None
    }
    threshold = pl.col("rubric_sha256").replace_strict(thresholds, default=None, return_dtype=pl.Int64)
    can_follow = pl.col("position").is_not_null() & (pl.col("status") != "unchecked")
    # Of one supplier's spellings in a run, the one listed first is not the duplicate.
    respelled = ~pl.struct("load", "group", "run", "judge", identity(pl.col("subject"))).is_first_distinct()
    return (
        audit.scorecards.filter(pl.any_horizontal(pl.col(*RETRIEVAL_ROLES).is_not_null()))
        .sort("position", "subject", nulls_last=True)
        .with_columns(pl.col("source").fill_null(NO_SOURCE))
        .with_columns(
            real_similarity=_is_real(pl.col("similarity")),
            below_threshold=pl.col("similarity") < threshold,
            follows_position=pl.when(can_follow).then(pl.col("cause").fill_null("").str.contains("positional")),
            duplicate=(pl.col("position") != pl.col("last_position")) | respelled,
            tier_contradicts=~pl.col("tier_holds"),
        )
    )


def _is_real(similarity: pl.Expr) -> pl.Expr:
    """A cosine, unless it is a stand-in: exactly 0, or a whole list's positions dressed as similarities."""
    by_position = similarity == positional_bp(pl.col("position")) * (NANO // FULL_BP)
    stand_in = ((by_position.count() >= _PATTERN_FROM) & by_position.all()).over(_LIST)
    return (similarity.is_between(-NANO, NANO) & (similarity != 0) & ~stand_in).fill_null(False)


def by_source(listed: pl.DataFrame) -> pl.DataFrame:
    """For each `load` and `source`: how many `results` it has, and of how many each of `CHECKS` is true."""
    return listed.group_by("load", "source").agg(_counts()).sort("load", "source")


def overall(listed: pl.DataFrame) -> dict[str, int | None]:
    return listed.select(_counts()).row(0, named=True)


def _counts() -> list[pl.Expr]:
    return [pl.len().alias("results"), *(pl.when(pl.col(name).count() > 0).then(pl.sum(name)) for name in CHECKS)]
