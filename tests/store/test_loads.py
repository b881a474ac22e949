import hashlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from polars.testing import assert_frame_equal

from scoring.errors import InputError
from store import bulk, database, exports, first_run, loads, sources
from store.location import default_path
from store.samples import sample_inputs
from tests.builders import csv, inputs, open_all, rubric

RUBRIC = rubric(a=1, b=1)
MONDAY = "subject,a,b,reported_total\np,80,68,85\nq,n/a,high,"
TUESDAY = "subject,a,b\np,10,10\nq,90,90"


def sql(path, query):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(query).fetchall()


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return list(connection.iterdump())


def test_the_views_read_well(store):
    loads.load(store, inputs(MONDAY, RUBRIC))
    assert sql(store, "SELECT subject, criterion, score, state, used_score FROM judgements ORDER BY 1, 2") == [
        ("p", "a", "80", "valid", 80),
        ("p", "b", "68", "valid", 68),
        ("q", "a", "n/a", "missing", None),
        ("q", "b", "high", "invalid", None),
    ]
    assert sql(store, "SELECT subject, total_bp, gap_bp, status FROM totals ORDER BY 1") == [
        ("p", 7400, 1100, "mismatch"),
        ("q", None, None, "unchecked"),
    ]
    assert sql(store, "SELECT subject, kind FROM findings WHERE severity = 'error'") == [("p", "total_mismatch")]
    assert sql(store, "PRAGMA journal_mode") == [("wal",)]


def test_every_sample_opens_as_it_was_loaded(store):
    for given in sample_inputs():
        loaded = loads.load(store, given)
        with database.reading(store) as db:
            opened = loads.open_load(db, loaded.load.id)
        for table in exports.TABLES.values():
            assert_frame_equal(table(opened), table(loaded.audit))


def test_any_text_comes_back_whole(store):
    awkward = "a\x00b ÿ '; DROP TABLE loads; -- \x1f 屋根\r\nend"
    loads.load(store, inputs(f'subject,criterion,score,reason\n007,a,1,"{awkward}"\n{"9" * 30},a,1,', RUBRIC))
    with database.reading(store) as db:
        rows = open_all(db).recorded_rows()
    assert rows.select("subject", "reason").rows() == [("007", awkward), ("9" * 30, None)]


def test_the_source_bytes_are_kept(store):
    (source,) = loads.load(store, inputs(MONDAY, RUBRIC)).load.sources
    with database.reading(store) as db:
        assert b"".join(sources.content(db, source)) == csv(MONDAY)
    assert source.sha256 == hashlib.sha256(csv(MONDAY)).hexdigest()


def test_the_same_content_is_stored_once_whatever_its_name(store):
    loads.load(store, inputs(MONDAY, RUBRIC))
    before = dump(store)
    assert not loads.load(store, inputs(MONDAY, RUBRIC, name="copy.csv")).is_new
    assert dump(store) == before
    assert loads.load(store, inputs(MONDAY, rubric(a=2, b=1))).is_new


def test_a_later_load_joins_as_a_further_run_and_leaves_again(store):
    loads.load(store, inputs(MONDAY, RUBRIC))
    alone = sql(store, "SELECT * FROM findings")
    later = loads.load(store, inputs(TUESDAY, RUBRIC))
    assert later.renamed == {"1": "1 (2)"}
    assert sql(store, "SELECT run, total_bp FROM totals WHERE subject = 'p'") == [("1", 7400), ("1 (2)", 1000)]
    assert sql(store, "SELECT subject FROM findings WHERE kind = 'unstable_total'") == [("p",)]
    with database.reading(store) as db:
        assert sorted(open_all(db).findings["message"]) == sorted(
            m for (m,) in sql(store, "SELECT message FROM findings")
        )

    loads.remove(store, later.load.id)
    assert sql(store, "SELECT * FROM findings") == alone
    assert sql(store, "SELECT count(*) FROM judgement_rows UNION ALL SELECT count(*) FROM source_pieces") == [
        (4,),
        (1,),
    ]


def test_a_subject_that_another_load_scored_is_not_absent(store):
    first = loads.load(store, inputs(TUESDAY, RUBRIC, "subject\np\nq"))
    loads.load(store, inputs("subject,a,b\np,10,10", RUBRIC, "subject\np\nq"))
    assert sql(store, "SELECT subject, kind FROM findings") == []
    loads.remove(store, first.load.id)
    assert sql(store, "SELECT subject, kind FROM findings") == [("q", "subject_absent")]


def test_a_load_that_fails_halfway_leaves_nothing(store, monkeypatch):
    loads.load(store, inputs(MONDAY, RUBRIC))
    before, append = dump(store), bulk.append

    def interrupted(db, table, *rest):
        if table == "finding_rows":
            raise KeyboardInterrupt
        append(db, table, *rest)

    monkeypatch.setattr(bulk, "append", interrupted)
    with pytest.raises(KeyboardInterrupt):
        loads.load(store, inputs(TUESDAY, RUBRIC))
    assert dump(store) == before


def test_a_full_disk_is_one_line_and_loses_nothing(store):
    loads.load(store, inputs(MONDAY, RUBRIC))
    before = dump(store)
    large = inputs("subject,a,b\n" + "\n".join(f"s{number},1,2" for number in range(5000)), RUBRIC)
    with pytest.raises(InputError, match="the disk is full"), database.writing(store) as db:
        db.execute("PRAGMA max_page_count = 1")
        loads.add(db, loads.audited(large))
    assert dump(store) == before


def test_loads_at_once_into_a_new_store_all_arrive(store):
    given = [inputs(f"subject,a,b\np,{score},1", RUBRIC) for score in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda each: loads.load(store, each), given))
    assert sql(store, "SELECT count(DISTINCT run), sum(total_bp) FROM totals") == [(4, 500)]


@pytest.mark.parametrize("kind", ["text", "other database", "later version"])
def test_a_file_that_we_cannot_vouch_for_is_refused_untouched(store, kind):
    if kind == "text":
        store.write_text("my notes, which are not a database")
    elif kind == "other database":
        sql(store, "CREATE TABLE loads (id)")
    else:
        loads.load(store, inputs(MONDAY, RUBRIC))
        sql(store, "PRAGMA user_version = 999")
    before = store.read_bytes()
    with pytest.raises(InputError, match="later Crossfoot" if kind == "later version" else "not a Crossfoot store"):
        loads.load(store, inputs(TUESDAY, RUBRIC))
    assert store.read_bytes() == before


def test_only_a_new_default_store_gets_the_samples(store):
    first_run.prepare(store)
    first_run.prepare(default_path())
    assert sql(store, "SELECT id FROM loads") == []
    numbers = sql(default_path(), "SELECT id FROM loads WHERE is_sample")
    assert len(numbers) == len(list(sample_inputs()))

    for (number,) in numbers:
        loads.remove(default_path(), number)
    first_run.prepare(default_path())
    assert sql(default_path(), "SELECT id FROM loads") == []
