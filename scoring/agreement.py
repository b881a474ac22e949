"""How far judges agree with each other, and each judge with itself, criterion by criterion.

Between judges, a unit is a subject in a run. Between runs, it is a subject, and the raters are one judge's runs. Both
use the valid scores as the judges gave them, before any clamp.
"""

import polars as pl

from scoring.findings import either, sentence
from scoring.keys import numbered
from scoring.reliability import ENOUGH_UNITS, statistics
from scoring.results import Audit

#: Krippendorff's marks: rely on the scores from the first, and draw only tentative conclusions from the second.
RELIABLE, TENTATIVE = 0.8, 0.667

_ALPHAS = ["alpha_nominal", "alpha_ordinal", "alpha_interval"]
_CORRELATIONS = ["icc_1_1", "icc_2_1", "icc_3_1"]


def agreement(audit: Audit) -> pl.DataFrame:
    """A row for each criterion between judges, and one for each criterion and judge between runs."""
    rows, measures = _scored_rows(audit)
    judges = rows["judge"].unique().sort()
    width = max(judges.len(), 1)
    rows = rows.with_columns(pl.col("judge").cast(pl.Enum(judges)).to_physical().cast(pl.Int64))

    def compared(between: str, table: pl.Expr, unit: str, rater: str) -> pl.DataFrame:
        keyed = rows.select("value", table=table, unit=unit, rater=rater)
        tables = keyed.group_by("table").agg(raters=pl.n_unique("rater")).sort("table")
        ratings = keyed.with_columns(table=tables["table"].search_sorted(keyed["table"])).drop_nulls("value")
        return tables.hstack(statistics(ratings, tables.height)).with_columns(
            between=pl.lit(between),
            measure=pl.col("table") // width,
            judge=pl.lit(judges).gather(pl.col("table") % width) if between == "runs" else pl.lit(None, pl.String),
        )

    measure = pl.col("measure").cast(pl.Int64) * width
    found = pl.concat(
        [
            compared("judges", measure, "subject_in_run", "judge"),
            compared("runs", measure + pl.col("judge"), "subject", "run"),
        ]
    )
    return (
        found.hstack(measures[found["measure"]])
        .sort("load", "between", "table")
        .rename({"low": "alpha_interval_low", "high": "alpha_interval_high"})
        .with_columns(pl.col(pl.Float64).round(6) + 0.0, note=_note())
        .select(
            *("criterion", "between", "judge", "units", *_ALPHAS, "alpha_interval_low", "alpha_interval_high"),
            *("exact_agreement", *_CORRELATIONS, "note", "rubric_sha256", "load"),
        )
    )


def _scored_rows(audit: Audit) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The judgements of judged criteria as numbers, with a null `value` unless valid, and what each `measure` is.

    A measure is a criterion on one scale, in the rubrics that first came with one `load`. Everything is numbered in
    the order of its name, so that sums of floats come out alike in whatever order the rows were.
    """
    cards = audit.scorecards.select("card", "rubric_sha256", "group", "subject", "load", "run")
    cards = cards.sort(pl.exclude("card"))
    criteria = audit.criteria.with_row_index("rule").join(
        cards.group_by("rubric_sha256").agg(pl.min("load")), on="rubric_sha256"
    )
    same = ["load", "folded", "low", "high"]
    criteria = criteria.sort("load", "order", "folded", "low", "high", "rubric_sha256")
    criteria = criteria.with_columns(measure=numbered(criteria, same)[0])
    measures = criteria.group_by("measure", maintain_order=True).agg(
        pl.first("criterion", "load"), rubric_sha256=pl.when(pl.len() == 1).then(pl.first("rubric_sha256"))
    )
    first_rule = criteria.filter(order=0).select("rubric_sha256", "rule")
    cards = cards.join(first_rule, on="rubric_sha256", maintain_order="left").select(
        "card",
        "rule",
        subject=pl.struct("rubric_sha256", "group", "subject").rle_id(),
        subject_in_run=pl.struct("rubric_sha256", "group", "subject", "load", "run").rle_id(),
        run=pl.struct("load", "run").rank("dense"),
    )
    cards = cards.sort("card")
    rows = audit.judgements.select("card", "order", "judge", "state", "value")
    rows = rows.filter(~pl.col("state").is_in(["unknown", "computed", "duplicate"]))
    rows = rows.hstack(cards.drop("card")[cards["card"].search_sorted(rows["card"])])
    return rows.select(
        "subject",
        "subject_in_run",
        "run",
        "judge",
        value=pl.when(state="valid").then("value"),
        measure=pl.lit(criteria.sort("rule")["measure"]).gather(pl.col("rule") + pl.col("order")),
    ), measures.drop("measure")


def _note() -> pl.Expr:
    units, rater = pl.col("units"), pl.col("between").str.strip_suffix("s")
    doubt = (
        pl.when(units < ENOUGH_UNITS)
        .then(sentence("Only {} units: too few to rely on, or to give an interval.", units))
        .when(pl.col("alpha_interval_low").is_null())
        .then(pl.lit("The scores vary too little to give an interval."))
    )
    why_no_icc = either(pl.col("complete"), "no unit stands apart from another", "the table has gaps")
    no_icc = pl.when(pl.col("icc_3_1").is_null()).then(sentence("ICC is undefined, because {}.", why_no_icc))
    return (
        pl.when(pl.col("raters") == 1)
        .then(sentence("One {}, so there is nothing to compare.", rater))
        .when(units == 0)
        .then(sentence("No subject has valid scores from two {}s, so there is nothing to compare.", rater))
        .when(~pl.col("varies"))
        .then(pl.lit("Every score is the same, so alpha and ICC are undefined."))
        .when(units == 1)
        .then(pl.lit("Only one unit, so alpha and ICC are undefined."))
        .otherwise(pl.concat_str(doubt, no_icc, separator=" ", ignore_nulls=True).replace("", None))
    )
