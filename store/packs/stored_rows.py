"""Holding a load's stored rows to an audit of its sources.

Rows are compared by what they say, with each reference replaced by the names that it leads to, and never by their ids.
"""

import json
from collections.abc import Mapping

import polars as pl
from sqlite_utils import Database

from scoring.records import CLAIM_ROLES, ROW_ROLES, Records
from scoring.results import KEY, Audit
from store import bulk, rows
from store.packs.differences import first_difference
from store.packs.manifest import Load
from store.packs.verdict import Differs

Tables = Mapping[str, pl.DataFrame]

#: Each table's reference, and the table that it leads to.
_PARENTS = {
    "scorecard_rows": ("run_id", "run_rows"),
    "claim_rows": ("scorecard_id", "scorecard_rows"),
    "judgement_rows": ("claim_id", "claim_rows"),
    "finding_rows": ("scorecard_id", "scorecard_rows"),
}
_OPTIONAL = {"claim_rows": CLAIM_ROLES, "judgement_rows": ROW_ROLES}
_FIRST = ("group", "run", "subject", "judge", "criterion", "kind")


def fetch(db: Database, load: int) -> Tables:
    """Every table's rows, as text. A column that the load's files lacked must be empty."""
    roles = json.loads(db.execute("SELECT roles FROM loads WHERE id = ?", [load]).fetchone()[0])
    tables = {}
    for table in rows.TABLES:
        unused = [role for role in _OPTIONAL.get(table, ()) if role not in roles]
        filled = f"SELECT id, * FROM {table} WHERE id BETWEEN ? AND ? AND coalesce({', '.join(unused)}, NULL) NOT NULL"
        for row in db.query(filled, bulk.id_range(load)) if unused else ():
            name = next(role for role in unused if row[role] is not None)
            raise Differs(f"{table}, id {row['id']}: {name} is {str(row[name])[:80]!r}, but should be nothing.")
        names = [column.name for column in db.table(table).columns if column.name not in ("id", *unused)]
        tables[table] = bulk.fetch(db, table, load, {name: _type_of(name) for name in names})
    return tables


def _type_of(column: str) -> type[pl.DataType]:
    return pl.Int64 if column in ("id", *(reference for reference, _ in _PARENTS.values())) else pl.String


def check(db: Database, load: Load, found: Tables, result: Audit, records: Records) -> None:
    """All but the findings. `records` are those that `result` came from."""
    recorded_as = {(each.group, each.run): each.recorded_as for each in load.renamed_runs}
    runs = result.scorecards.select("group", "run")
    first_names = pl.Series([recorded_as.get(key, key[1]) for key in runs.iter_rows()]) if recorded_as else runs["run"]
    frames = rows.record_frames(load.id, result, first_names, records.subjects)
    due = {table: _as_stored(frame, load.id, found[table]) for table, frame in frames.items()}
    alike = {table for table in due if found[table].equals(due[table])}
    for table in ("judgement_rows", "claim_rows", "subject_rows", "scorecard_rows", "run_rows"):
        if not _lineage(table) <= alike:
            _compare(table, _spelled_out(table, found), _spelled_out(table, due))

    summary = {
        "roles": records.judgements.columns,
        "subject_columns": None if records.subjects is None else records.subjects.columns,
        "judgements": records.judgements.height,
        **result.status_counts,
    }
    row = db.table("loads").get(load.id)
    for name, value in summary.items():
        if (json.loads(row[name]) if isinstance(row[name], str) else row[name]) != value:
            raise Differs(f"loads, id {load.id}: {name} is {row[name]!r}, but should be {value!r}.")


def check_findings(load: int, found: Tables, whole: Audit) -> None:
    """`whole` is every load, because runs are compared across them."""
    own = found["finding_rows"].with_columns(run=pl.lit(None, pl.String), judge=pl.lit(None, pl.String))
    cards = _referred("finding_rows", found)
    own = own.select(
        "id", *(pl.coalesce(cards[name], name) for name in KEY), "criterion", "kind", "severity", "message"
    )
    due = whole.findings.filter(load=load).select(own.columns[1:]).cast(pl.String)
    _compare("finding_rows", own, due.with_row_index("id"))


def _as_stored(frame: pl.DataFrame, load: int, like: pl.DataFrame) -> pl.DataFrame:
    frame = frame.with_columns(id=pl.int_range(frame.height, dtype=pl.Int64) + bulk.first_id(load))
    text = frame.select(
        (pl.col(name) if name in frame else pl.lit(None)).cast(_type_of(name)).alias(name) for name in like.columns
    )
    return text.with_columns(pl.col(pl.String).replace("", None))


def _lineage(table: str) -> set[str]:
    return {table, *(_lineage(_PARENTS[table][1]) if table in _PARENTS else ())}


def _referred(table: str, tables: Tables) -> pl.DataFrame:
    """For each row, the key of the run or scorecard that it belongs to."""
    reference, parent = _PARENTS[table]
    above = _spelled_out(parent, tables)
    keys = above.select(name for name in ("id", *KEY) if name in above)
    return tables[table].select(id=reference).join(keys, on="id", how="left", maintain_order="left").drop("id")


def _spelled_out(table: str, tables: Tables) -> pl.DataFrame:
    if table not in _PARENTS:
        return tables[table]
    own = tables[table].drop(_PARENTS[table][0])
    return own.hstack(_referred(table, tables).select(pl.exclude(own.columns)))


def _compare(table: str, found: pl.DataFrame, due: pl.DataFrame) -> None:
    if found.drop("id").equals(due.drop("id")):
        return
    columns = list(dict.fromkeys([*(name for name in _FIRST if name in found), *found.drop("id").columns]))
    # Rows that both have are set aside, so that one changed key does not put all that follow it out of step.
    ours, theirs = (frame.with_columns(_copy=pl.int_range(pl.len()).over(columns)) for frame in (found, due))
    extra, lacking = (
        one.join(other, on=[*columns, "_copy"], how="anti", nulls_equal=True).sort(columns)
        for one, other in ((ours, theirs), (theirs, ours))
    )

    def place(row: int) -> str:
        return f"{table}, id {extra['id'][row]}" if row < extra.height else table

    if difference := first_difference(extra.select(columns), lacking.select(columns), place):
        raise Differs(difference)
