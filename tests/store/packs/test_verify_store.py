import sqlite3
import tempfile
from contextlib import closing

import pytest

from store import loads
from tests.store.packs.packing import digest_of

FIRST = 2**32

CHANGES = [
    ("UPDATE scorecard_rows SET total_bp = 9000 WHERE total_bp = 7000", "total_bp is '9000', but should be '7000'"),
    ("UPDATE scorecard_rows SET rank = 1 WHERE subject = 'Dear'", "rank is '1', but should be '3'"),
    ("UPDATE scorecard_rows SET flags = 0 WHERE subject = 'Dear'", "flags is '0', but should be '1'"),
    ("UPDATE scorecard_rows SET gap_bp = 'none' WHERE gap_bp IS NULL", "gap_bp is 'none', but should be nothing"),
    ("DELETE FROM scorecard_rows WHERE subject = 'Dear'", "scorecard_rows: a row is missing"),
    ("UPDATE judgement_rows SET score = '81' WHERE score = '80'", "score is '81', but should be '80'"),
    ("UPDATE judgement_rows SET used = 1 WHERE score = '80'", "used is '1'"),
    ("UPDATE judgement_rows SET reason = 'No' WHERE score = '80'", "reason is 'No'"),
    ("UPDATE judgement_rows SET quote = 'Added' WHERE score = '80'", "quote is 'Added', but should be nothing"),
    ("UPDATE judgement_rows SET claim_id = claim_id + 1 WHERE score = '80'", "subject is 'Birch'"),
    ("UPDATE judgement_rows SET reason = x'c3' WHERE score = '80'", "a value that no load writes"),
    (f"DELETE FROM judgement_rows WHERE id = {FIRST}", "judgement_rows: a row is missing"),
    (f"INSERT INTO judgement_rows (id, claim_id, judge, criterion, state) VALUES (7, {FIRST}, 'a', 'b', 'c')", "id 7"),
    ("UPDATE claim_rows SET reported_total = '60' WHERE reported_total = '65'", "reported_total is '60'"),
    ("UPDATE subject_rows SET cells = replace(cells, '900', '700')", "subject_rows"),
    ("UPDATE run_rows SET run = '3' WHERE run = '1 (2)'", "run '3' of 'North' was recorded as '1'"),
    ("""UPDATE run_rows SET "group" = 'West' WHERE "group" = 'South'""", "group is 'West'"),
    ("UPDATE finding_rows SET severity = 'warning' WHERE kind = 'total_mismatch'", "severity is 'warning'"),
    ("DELETE FROM finding_rows WHERE kind = 'winner_changed'", "kind 'winner_changed'"),
    ("""UPDATE rubrics SET canonical_json = replace(canonical_json, '"3"', '"4"')""", "rubrics, 'Roof'"),
    ("DELETE FROM rubrics", "is not in the store"),
    ("UPDATE loads SET mismatch = 0", "mismatch is 0, but should be 1"),
    ("""UPDATE loads SET options = '["--decimal", "point"]'""", "options are not those"),
    ("DELETE FROM loads WHERE id = 2", "load 2, which the store lacks"),
    ("UPDATE sources SET sha256 = 'other' WHERE id = 1", "source 'scores.csv'"),
    ("UPDATE source_pieces SET compressed = x'00'", "source 'scores.csv' is damaged"),
    ("UPDATE source_pieces SET compressed = (SELECT compressed FROM source_pieces WHERE source_id = 3)", "SHA-256"),
    ("UPDATE reviews SET status = 'dismissed'", "reviews, row 1"),
    ("UPDATE awards SET subject = 'Acme'", "awards, row 1"),
    ("DELETE FROM awards", "awards, holds 0 of the 1"),
    ("DROP VIEW totals; CREATE VIEW totals AS SELECT 9000 AS total_bp", "The view totals"),
]


def change(store, sql):
    with closing(sqlite3.connect(store)) as connection:
        connection.executescript(sql)


@pytest.mark.parametrize(("sql", "named"), CHANGES)
def test_a_changed_row_is_caught(filled, crossfoot, sql, named):
    change(filled, sql)
    done = crossfoot("verify")
    assert done.status == 1 and named in done.out


def test_an_untouched_store_verifies_as_loads_come_and_go(filled, pack, crossfoot):
    digest = digest_of(crossfoot("verify", pack))
    assert crossfoot("verify", "--expect", digest).status == 0
    loads.remove(filled, 1)
    assert crossfoot("verify").status == 0
    assert "was expected" in crossfoot("verify", "--expect", digest).out
    loads.remove(filled, 2)
    assert crossfoot("verify").status == 0


def test_the_order_of_stored_rows_does_not_matter(filled, crossfoot):
    change(filled, f"UPDATE judgement_rows SET id = id + 1000 WHERE id = {FIRST}")
    assert crossfoot("verify").status == 0


def test_verifying_needs_no_room_on_the_disk(filled, crossfoot, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "not there"))
    assert crossfoot("verify").status == 0


def test_the_samples_verify(samples, crossfoot):
    assert crossfoot("verify").status == 0


def test_a_damaged_source_is_not_exported(filled, crossfoot, tmp_path):
    change(filled, "UPDATE source_pieces SET compressed = x'00'")
    done = crossfoot("export", "--out", tmp_path / "out")
    assert done.status == 2 and "damaged" in done.err and not (tmp_path / "out").exists()
