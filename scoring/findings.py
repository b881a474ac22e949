"""The kinds of finding, and the form that every check returns."""

import polars as pl

ERRORS = {
    "total_mismatch": "Total does not add up",
    "rank_mismatch": "Rank does not follow",
    "tier_mismatch": "Tier does not follow",
    "flags_mismatch": "Flags differ",
    "pass_mismatch": "Pass or fail does not follow",
    "hidden_weight": "Hidden weight",
    "drawer_mismatch": "Drawer showed something else",
    "conflicting_rows": "Conflicting rows",
    "duplicate_subject": "Listed twice",
    "rubric_changed": "Another rubric was used",
    "below_threshold": "Below the similarity threshold",
}
WARNINGS = {
    "winner_changed": "Winner changes between runs",
    "rank_changed": "Rank changes between runs",
    "tier_changed": "Tier changes between runs",
    "unstable_total": "Total moves between runs",
    "injection_suspected": "Injection suspected",
    "cached_repeat": "Repeat came from a cache",
    "subject_absent": "Never scored",
    "missing_criterion": "Missing criterion",
    "invalid_score": "Invalid score",
    "evidence_clamp": "Clamped for lack of evidence",
    "band_clamp": "Clamped to its band",
    "judge_disagreement": "Judges disagree",
    "duplicate_row": "Repeated row",
    "unknown_criterion": "Unknown criterion",
}
#: What a page calls each kind, gravest first.
KIND_TITLES = ERRORS | WARNINGS
KIND = pl.Enum(list(KIND_TITLES))
SEVERITY = pl.Enum(["error", "warning"])

ACROSS_RUNS = ["winner_changed", "rank_changed", "tier_changed", "unstable_total"]


def finding(
    rows: pl.LazyFrame,
    kind: str,
    message: pl.Expr,
    *,
    size_bp: pl.Expr | None = None,
    criterion: pl.Expr | None = None,
    about: pl.Expr | None = None,
) -> pl.LazyFrame:
    """A finding for each of `rows`, which have a `card`. `size_bp` is how much is at stake.

    `about` tells apart those of one kind on one criterion of a card. Reviews are stored under it, so it never changes.
    It stays lazy, so that counting findings never pays for their sentences.
    """
    return rows.select(
        "card",
        criterion=pl.lit(None, pl.String) if criterion is None else criterion,
        about=pl.lit(None, pl.String) if about is None else about,
        kind=pl.lit(kind, KIND),
        size_bp=(pl.lit(0) if size_bp is None else size_bp.abs().fill_null(0)).cast(pl.Int64),
        message=message,
    )


def sentence(template: str, *parts: pl.Expr | str) -> pl.Expr:
    """`pl.format`, except that an absent part leaves a gap instead of wiping out the sentence."""
    texts = ((pl.col(part) if isinstance(part, str) else part).cast(pl.String).fill_null("") for part in parts)
    return pl.format(template, *texts)


def either(condition: pl.Expr, then: pl.Expr | str, otherwise: pl.Expr | str) -> pl.Expr:
    """One of two pieces of a sentence."""
    first, second = (pl.lit(piece) if isinstance(piece, str) else piece for piece in (then, otherwise))
    return pl.when(condition).then(first).otherwise(second)
