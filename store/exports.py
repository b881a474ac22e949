"""The tables that rebuild every number. Commands and the app's download buttons write the same ones."""

import io
from collections.abc import Callable, Iterator

import polars as pl

from scoring.records import CLAIM_ROLES, ROW_ROLES, SUBJECT_ROLES
from scoring.results import KEY, Audit
from scoring.rubric import shortest
from scoring.values import last_unit, shortest_text
from store.inert import inert_frame

#: Not `load`, which a rubric may have as a text field.
SUBJECTS_LOAD = "audited_in_load"

_PIECE_ROWS = 2**15

VERDICT = [
    "total_bp",
    "rank",
    "tier",
    "flags",
    "reported_total",
    "gap_bp",
    "status",
    "cause",
    "hidden_weight_bp",
    "missing_weight_bp",
]


def reported_total() -> pl.Expr:
    """The reported total in its own units, with as many decimals as its column has."""
    number, places = pl.col("reported_nanos"), pl.col("reported_decimals")
    full = pl.format("{}.{}", number.abs() // 10**9, (number.abs() % 10**9).cast(pl.String).str.zfill(9))
    printed = full.str.head(full.str.len_bytes().cast(pl.Int64) - 9 + places).str.strip_suffix(".")
    return pl.when(number >= 0, number % last_unit(places) == 0).then(printed).otherwise(shortest_text(number))


def _keyed(audit: Audit, rows: pl.DataFrame, *order: str) -> pl.DataFrame:
    """Rows that have a `card`, with their scorecard's key, in the order of the keys and then of `order`."""
    cards = audit.scorecards.select("card", "load", *KEY, "reported_decimals").sort(*KEY, "load")
    turn = cards["card"].arg_sort().gather(audit.scorecards["card"].search_sorted(rows["card"]))
    rows = rows.with_columns(turn=turn)
    rows = rows[rows.select(pl.arg_sort_by("turn", *order, nulls_last=True)).to_series()]
    return rows.hstack(cards.select(name for name in cards.columns if name not in rows)[rows["turn"]])


def _decimal_text(numbers: pl.Series, places: int) -> pl.Expr:
    """For the column of that name. Few values occur, so each is spelled out once."""
    distinct = numbers.drop_nulls().unique()
    spelled = distinct.to_frame().select(shortest_text(pl.first(), places)).to_series()
    return pl.col(numbers.name).replace_strict(distinct, spelled, default=None, return_dtype=pl.String)


def totals(audit: Audit) -> pl.DataFrame:
    return (
        audit.scorecards.with_columns(reported_total=reported_total())
        .select(*KEY, *VERDICT, "reported_bp", "unclamped_bp", "why_ineligible", "load")
        .sort(*KEY, "load")
    )


def contributions(audit: Audit) -> pl.DataFrame:
    """A total is `floor(sum(weight * score_bp) / sum(weight))` over the rows that are `counted`."""
    weights = pl.DataFrame(
        [
            (sha256, criterion.id, shortest(criterion.stated_weight))
            for sha256, rubric in audit.rubrics.items()
            for criterion in rubric.criteria
        ],
        schema=["rubric_sha256", "criterion", "weight"],
        orient="row",
    )
    return (
        _keyed(audit, audit.contributions.drop("weight"), "order")
        .join(weights, on=["rubric_sha256", "criterion"], maintain_order="left")
        .select(
            *KEY,
            "criterion",
            "weight",
            _decimal_text(audit.cells["score_micro"], 6).alias("score_bp"),
            "counted",
            pl.col("contribution_bp").fill_null(0),
            "shown",
            _decimal_text(audit.cells["raw_micro"], 6).alias("unclamped_score_bp"),
            pl.col("valid").alias("valid_scores"),
            "load",
        )
    )


def judgements(audit: Audit) -> pl.DataFrame:
    """The long form, which audits again to the same totals. `score` is as typed, and empty where it is missing."""
    rows = audit.judgements.rename({"rubric_sha256": "claimed"}, strict=False).drop("reported_decimals", strict=False)
    used = [column.name for column in audit.judgements if column.count()]
    roles = [role for role in (*ROW_ROLES, *CLAIM_ROLES) if role in used and role not in ("score", "reported_decimals")]
    if "reported_total" in roles:
        roles.insert(roles.index("reported_total") + 1, "reported_decimals")
    missing = pl.col("state") == "missing"
    if (rows["state"] == "duplicate").any():
        missing = missing.any().over("card", "judge", "criterion")
    rows = rows.with_columns(pl.when(~missing).then("score"))
    # Sorting by texts is slow, and only rows in these further states can share a criterion's place and a judge.
    may_tie = not rows["state"].is_in(["valid", "missing", "invalid"]).all()
    content = [name for name in ("criterion", "judge", "state", "score", *roles, "claimed") if name in rows]
    return _keyed(audit, rows, "order", *(content if may_tie else ["judge"])).select(
        "group",
        "run",
        "subject",
        "judge",
        "criterion",
        "score",
        _decimal_text(rows["used"], 9).alias("used_score"),
        "state",
        "quote_found",
        *(pl.col("claimed" if role == "rubric_sha256" else role).alias(role) for role in roles),
        "load",
        audited_with="rubric_sha256",
    )


def subjects(audit: Audit) -> pl.DataFrame:
    """The subjects files' rows as typed, once for each group that they serve. The audit must have some."""
    rubric_of = audit.scorecards.select("group", pl.col("load").alias(SUBJECTS_LOAD), audited_with="rubric_sha256")
    loads = (rows.with_columns(pl.lit(load, pl.Int64).alias(SUBJECTS_LOAD)) for load, rows in audit.subjects.items())
    rows = pl.concat(loads, how="diagonal").join(rubric_of.unique(), on=["group", SUBJECTS_LOAD], how="left")
    needed = {name for rubric in audit.rubrics.values() for name in rubric.subject_columns}
    used = {column.name for column in rows if column.count()} | needed
    first, last = ["group", "subject"], [SUBJECTS_LOAD, "audited_with"]
    facts = [role for role in SUBJECT_ROLES if role in used and role not in first]
    columns = [*facts, *sorted(used - {*first, *facts, *last})]
    return rows.select(*first, *columns, *last).sort(*first, SUBJECTS_LOAD, *columns, nulls_last=True)


def findings(audit: Audit) -> pl.DataFrame:
    return finding_columns(audit.findings)


def finding_columns(some: pl.DataFrame) -> pl.DataFrame:
    """Any of an audit's findings, as they are exported."""
    return some.select(*KEY, "criterion", "kind", "severity", "message", "size_bp", "load")


def agreement(audit: Audit) -> pl.DataFrame:
    import scoring.agreement  # brings in NumPy, which nothing else here needs

    return scoring.agreement.agreement(audit)


TABLES: dict[str, Callable[[Audit], pl.DataFrame]] = {
    "totals": totals,
    "contributions": contributions,
    "judgements": judgements,
    "findings": findings,
    "agreement": agreement,
}


def csv_bytes(frame: pl.DataFrame) -> bytes:
    """Any frame as CSV that is safe to open in a spreadsheet."""
    buffer = io.BytesIO()
    inert_frame(frame).write_csv(buffer)
    return buffer.getvalue()


def csv_pieces(frame: pl.DataFrame) -> Iterator[bytes]:
    safe = inert_frame(frame)
    for start in range(0, max(safe.height, 1), _PIECE_ROWS):
        buffer = io.BytesIO()
        safe.slice(start, _PIECE_ROWS).write_csv(buffer, include_header=not start)
        yield buffer.getvalue()
