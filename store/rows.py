"""How a load's records and results lie in the store's tables, in both directions."""

import json

import polars as pl
from sqlite_utils import Database

from scoring.findings import ACROSS_RUNS
from scoring.keys import numbered
from scoring.records import CLAIM_ROLES, ROW_ROLES, Records
from scoring.results import KEY, SERIES, Audit
from scoring.rubric import Rubric, parse_rubric
from store import bulk
from store.exports import VERDICT, reported_total

TABLES = ("run_rows", "scorecard_rows", "claim_rows", "judgement_rows", "subject_rows", "finding_rows")
_RUN = [*SERIES, "run"]

#: These findings are the only stored results that another load can change.
_ACROSS_LOADS = [*ACROSS_RUNS, "subject_absent"]


def record_frames(
    load: int, audit: Audit, recorded_as: pl.Series, subjects: pl.DataFrame | None
) -> dict[str, pl.DataFrame]:
    """The rows of every table but the findings, for a whole audit of one load."""
    cards, judgements = audit.scorecards, audit.judgements
    run, runs = numbered(cards.with_columns(recorded_as=recorded_as), [*_RUN, "recorded_as"])
    claim, claims = numbered(judgements, ["card", *(role for role in CLAIM_ROLES if role in judgements)])
    own = ["judge", "criterion", "state", "used", *(role for role in ROW_ROLES if role in judgements)]
    return {
        "run_rows": runs,
        "scorecard_rows": cards.with_columns(reported_total=reported_total()).select(
            "subject", "judge", *VERDICT, run_id=bulk.row_id(load, run)
        ),
        "claim_rows": claims.select(pl.exclude("card"), scorecard_id=bulk.row_id(load, pl.col("card"))),
        "judgement_rows": judgements.select(*own, claim_id=bulk.row_id(load, claim)),
        "subject_rows": pl.DataFrame()
        if subjects is None
        else subjects.select(cells=pl.struct(pl.all()).struct.json_encode()),
    }


def finding_frame(findings: pl.DataFrame, scorecard_id: pl.Expr) -> pl.DataFrame:
    unscored = (pl.when(pl.col("card").is_null()).then(name).alias(name) for name in (*SERIES, "subject"))
    return findings.select("criterion", "kind", "severity", "message", *unscored, scorecard_id=scorecard_id)


def replace_across_runs(db: Database, load: int, findings: pl.DataFrame) -> None:
    kinds = ", ".join("?" * len(_ACROSS_LOADS))
    db.execute(
        f"DELETE FROM finding_rows WHERE id BETWEEN ? AND ? AND kind IN ({kinds})",
        [*bulk.id_range(load), *_ACROSS_LOADS],
    )
    own = findings.filter(pl.col("kind").is_in(_ACROSS_LOADS), load=load)
    if own.height:
        own = own.join(scorecard_keys(db, load), on=KEY, how="left", nulls_equal=True, maintain_order="left")
        bulk.append(db, "finding_rows", load, finding_frame(own, pl.col("id")))


def _referred(rows: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """The row that each id refers to, without its own id."""
    return ids.to_frame("id").join(rows, on="id", how="left", maintain_order="left").drop("id")


def _text(*names: str) -> dict[str, type[pl.DataType]]:
    return dict.fromkeys(names, pl.String)


def scorecard_keys(db: Database, load: int) -> pl.DataFrame:
    runs = bulk.fetch(db, "run_rows", load, _text(*_RUN))
    cards = bulk.fetch(db, "scorecard_rows", load, {"run_id": pl.Int64, **_text("subject", "judge")})
    return cards.drop("run_id").hstack(_referred(runs, cards["run_id"]))


def stored_rubrics(db: Database) -> dict[str, Rubric]:
    rows = db.execute("SELECT sha256, name, canonical_json FROM rubrics ORDER BY rowid")
    return {sha256: parse_rubric(json.loads(text), f"The stored rubric {name!r}") for sha256, name, text in rows}


def stored_records(db: Database, load: int) -> Records:
    """A load's records, from its rows alone."""
    name, roles, subject_columns = db.execute(
        "SELECT name, roles, subject_columns FROM loads WHERE id = ?", [load]
    ).fetchone()
    roles = json.loads(roles)
    cards = scorecard_keys(db, load)
    claims = bulk.fetch(
        db, "claim_rows", load, {"scorecard_id": pl.Int64, **_text(*(role for role in CLAIM_ROLES if role in roles))}
    )
    claims = claims.drop("scorecard_id").hstack(_referred(cards.drop("judge", "rubric_sha256"), claims["scorecard_id"]))
    own = _text("judge", "criterion", *(role for role in ROW_ROLES if role in roles))
    rows = bulk.fetch(db, "judgement_rows", load, {"claim_id": pl.Int64, **own})

    subjects = None
    if subject_columns is not None:
        cells = pl.col("cells").str.json_decode(pl.Struct(_text(*json.loads(subject_columns))))
        subjects = bulk.fetch(db, "subject_rows", load, _text("cells")).lazy().select(cells).unnest("cells").collect()

    known = stored_rubrics(db)
    rubrics = {group: known[sha256] for group, sha256 in cards.select(SERIES).unique().iter_rows()}
    return Records(
        judgements=_referred(claims, rows["claim_id"]).hstack(rows.drop("id", "claim_id")),
        rubric=rubrics if cards["rubric_sha256"].n_unique() > 1 else known[cards["rubric_sha256"][0]],
        subjects=subjects,
        judgements_name=name,
    )
