"""Checks on a whole scorecard. Each takes the cards and returns findings."""

import polars as pl

from scoring.causes import CAUSES
from scoring.findings import either, finding, sentence
from scoring.flags import Flag, flags_text
from scoring.rubric import FULL_BP, Rubric
from scoring.values import points_text, shortest_text, to_nanos, wide

_total = pl.col("total_bp")


def total_mismatch(cards: pl.LazyFrame, rubric: Rubric) -> pl.LazyFrame:
    reported = points_text(pl.col("reported_bp"))
    if rubric.total_max != 100:
        typed = shortest_text(pl.col("reported_nanos"))
        reported = sentence(f"{{}} ({{}} of {rubric.total_max.normalize():f})", reported, typed)
    else:
        # Under exact rounding, a total may be out by less than a basis point.
        reported = either(pl.col("gap_bp") == 0, shortest_text(pl.col("reported_nanos")), reported)
    computed = (
        pl.when(~pl.col("eligible"))
        .then(sentence("it is ineligible ({}), so its total is 0", "why_ineligible"))
        .when(_total.is_null())
        .then(pl.lit("no weighted score is there to compute a total from"))
        .otherwise(sentence("the rows add up to {}", points_text(_total)))
    )
    # Longer names go first, or `positional` would be found in `positional_blend`.
    reasons = {cause: CAUSES[cause].reason for cause in sorted(CAUSES, key=len, reverse=True)}
    why = pl.col("cause").str.replace_many({**reasons, "|": "; or "}, leftmost=True)
    why = either(pl.col("cause") == "unexplained", "No other calculation that we tried gives it", "As reported, " + why)
    return finding(
        cards.filter(pl.col("status") == "mismatch"),
        "total_mismatch",
        sentence("Reported {}, but {}. {}.", reported, computed, why),
        size_bp=pl.coalesce("gap_bp", "reported_bp"),
    )


def rank_mismatch(cards: pl.LazyFrame, rubric: Rubric) -> pl.LazyFrame:
    computed = either(
        _total.is_null(), "it has no total to rank", sentence("its total of {} ranks {}", points_text(_total), "rank")
    )
    message = sentence("Reported at rank {}, but {}.", shortest_text(pl.col("reported_rank_nanos")), computed)
    return finding(cards.filter(~pl.col("rank_holds")), "rank_mismatch", message)


def tier_mismatch(cards: pl.LazyFrame, rubric: Rubric) -> pl.LazyFrame:
    tier = either(pl.col("tier").is_null(), "in no tier", "tier " + pl.col("tier"))
    computed = either(_total.is_null(), "it has no total", sentence("its total of {} is {}", points_text(_total), tier))
    message = sentence(
        "Reported as tier {}, but {}.", pl.col("reported_tier").str.replace(r"(?i)^tier\s+", ""), computed
    )
    return finding(cards.filter(~pl.col("tier_holds")), "tier_mismatch", message)


def flags_mismatch(cards: pl.LazyFrame, rubric: Rubric) -> pl.LazyFrame:
    # Injection is our own guess, so another system is free to guess otherwise.
    ours, theirs = (pl.col(name) & ~Flag.INJECTION_SUSPECTED.value for name in ("flags", "reported_flags"))
    reported, computed = (
        sentence("{} ({})", name, flags_text(pl.col(name)).replace("", "none")) for name in ("reported_flags", "flags")
    )
    message = sentence("Reported with flags {}, but the rows give {}.", reported, computed)
    return finding(cards.filter(ours != theirs), "flags_mismatch", message)


def pass_mismatch(cards: pl.LazyFrame, rubric: Rubric) -> pl.LazyFrame:
    passed, total_max = pl.col("reported_pass"), to_nanos(rubric.total_max)
    threshold = wide("pass_threshold") * FULL_BP
    # A total is rounded down, so the true figure lies below the next basis point.
    drift = pl.col("parts_slack") // 10**6
    cannot_pass = wide(pl.col("unclamped_bp") + drift + 1) * total_max <= threshold
    cannot_fail = wide(_total - drift) * total_max >= threshold
    message = sentence(
        "Recorded as a {}, but its total of {} {} the threshold of {}.",
        either(passed, "pass", "fail"),
        points_text(_total),
        either(passed, "is under", "reaches"),
        points_text(threshold // total_max),
    )
    return finding(cards.filter(either(passed, cannot_pass, cannot_fail & ~passed)), "pass_mismatch", message)


def duplicate_subject(cards: pl.LazyFrame, rubric: Rubric) -> pl.LazyFrame:
    message = sentence("It is listed more than once in this run, from position {} to {}.", "position", "last_position")
    return finding(cards.filter(pl.col("position") != pl.col("last_position")), "duplicate_subject", message)


def conflicting_claims(cards: pl.LazyFrame, rubric: Rubric) -> pl.LazyFrame:
    hint = ' If each judge has a total of its own, set combine = "separate".' if rubric.combine != "separate" else ""
    hint_if_apt = either((pl.col("conflicting_claims") == "reported total") & pl.col("position").is_null(), hint, "")
    message = sentence("Its rows give more than one {}.{}", "conflicting_claims", hint_if_apt)
    return finding(cards.filter(pl.col("conflicting_claims").is_not_null()), "conflicting_rows", message)


def unreadable_claim(cards: pl.LazyFrame, rubric: Rubric) -> pl.LazyFrame:
    message = sentence("We cannot read {}, so it was not checked.", "unreadable_claim")
    return finding(cards.filter(pl.col("unreadable_claim").is_not_null()), "invalid_score", message)


def rubric_changed(cards: pl.LazyFrame, rubric: Rubric) -> pl.LazyFrame:
    claimed, used = pl.col("claimed_rubric"), pl.col("rubric_sha256")
    message = sentence(
        "The run says that it used the rubric {}…, but this rubric is {}….", claimed.str.head(12), used.str.head(12)
    )
    return finding(cards.filter(claimed != used), "rubric_changed", message)


def below_threshold(cards: pl.LazyFrame, rubric: Rubric) -> pl.LazyFrame:
    least = pl.lit(None if rubric.min_similarity is None else to_nanos(rubric.min_similarity), pl.Int64)
    similarity = pl.col("similarity")
    message = sentence(
        "It was listed with a similarity of {}, under the threshold of {}.",
        shortest_text(similarity),
        shortest_text(least),
    )
    return finding(cards.filter(similarity < least), "below_threshold", message)


def cached_repeat(cards: pl.LazyFrame, rubric: Rubric) -> pl.LazyFrame:
    subject = ["group", "subject", "judge"]
    cached = cards.filter("cached")
    repeated = cards.join(cached, on=subject, how="semi", nulls_equal=True).filter(pl.len().over(subject) > 1)
    message = pl.lit("This repeat was served from a cache, so it is not an independent run.")
    return finding(repeated.filter("cached"), "cached_repeat", message)


def injection_suspected(cards: pl.LazyFrame, rubric: Rubric) -> pl.LazyFrame:
    message = sentence(
        "Its {} text seems to address the evaluator. No score was changed: read it before relying on this one.",
        pl.col("injected_field").str.replace_all("_", " "),
    )
    return finding(cards.filter(pl.col("injected_field").is_not_null()), "injection_suspected", message)


def weightless(cards: pl.LazyFrame, rubric: Rubric) -> pl.LazyFrame:
    message = pl.lit("Every criterion has a weight of 0, so there is no total.")
    return finding(cards.filter("eligible", pl.col("all_weight") == 0), "missing_criterion", message)


CHECKS = [
    total_mismatch,
    rank_mismatch,
    tier_mismatch,
    flags_mismatch,
    pass_mismatch,
    duplicate_subject,
    conflicting_claims,
    unreadable_claim,
    rubric_changed,
    below_threshold,
    cached_repeat,
    injection_suspected,
    weightless,
]
