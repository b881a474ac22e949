"""A scorecard's flags."""

from enum import IntFlag

import polars as pl


class Flag(IntFlag):
    INELIGIBLE = 1
    DECRYPT_FAILED = 2
    ACCOUNT_MISMATCH = 4
    INJECTION_SUSPECTED = 8
    DISAGREEMENT = 16
    EVIDENCE_MISSING = 32
    EVAL_INCOMPLETE = 64


FLAG_TITLES = {
    Flag.INELIGIBLE: "ineligible",
    Flag.DECRYPT_FAILED: "did not decrypt",
    Flag.ACCOUNT_MISMATCH: "names another bidder",
    Flag.INJECTION_SUSPECTED: "injection suspected",
    Flag.DISAGREEMENT: "judges disagree",
    Flag.EVIDENCE_MISSING: "evidence missing",
    Flag.EVAL_INCOMPLETE: "evaluation incomplete",
}


def flag_if(condition: pl.Expr, flag: Flag) -> pl.Expr:
    return condition.fill_null(False).cast(pl.Int64) * flag.value


def flags_text(flags: pl.Expr) -> pl.Expr:
    """48 as `judges disagree, evidence missing`, and 0 as empty text."""
    titles = (pl.when((flags & flag.value) > 0).then(pl.lit(title)) for flag, title in FLAG_TITLES.items())
    return pl.concat_str(*titles, separator=", ", ignore_nulls=True)
