"""Marking every finding at once, hash chain and all, against plain inserts of the same rows."""

from collections.abc import Iterator

from benchmarks.harness import Bench, Row, Timing
from benchmarks.suites.discovery import timed
from scoring.rubric import parse_rubric
from store import database, loads, reviews
from store.inputs import SourceFile
from store.reading import read_inputs


def rows(bench: Bench) -> Iterator[Row]:
    path = bench.scratch / "reviews.db"
    rubric = parse_rubric({"name": "One", "scale": [0, 100], "criteria": [{"id": "a", "weight": 1}]}, "the rubric")
    lines = ["subject,a,reported_total", *(f"S{number},{number % 90},99" for number in range(bench.judgements // 10))]
    findings = loads.load(
        path, read_inputs([SourceFile("wrong.csv", "\n".join(lines).encode())], rubric)
    ).audit.findings
    with database.writing(path) as db:
        _, ours = timed(reviews.record, db, findings, "confirmed", "Checked", "benchmark")
        _, plain = timed(db.table("plain").insert_all, reviews.LEDGER.read(db).to_dicts())
    yield Row(f"Reviewing {findings.height:,} findings", Timing(ours), "sqlite-utils `insert_all`", Timing(plain))
