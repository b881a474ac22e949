import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from store import loads
from tests.builders import ROOT, inputs, rubric
from tests.store.packs.killing import MOMENTS


def content(store):
    with closing(sqlite3.connect(store)) as connection:
        views = ("judgements", "totals", "findings", "sources")
        return [sorted(connection.execute(f"SELECT * FROM {view}"), key=repr) for view in views]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_load_killed_at_any_moment_leaves_all_or_nothing(store, crossfoot, tmp_path):
    plain = rubric(a=3, b=1)
    loads.load(store, inputs("subject,a,b\ns1,10,20\ns2,90,90", plain))
    (tmp_path / "rubric.json").write_bytes(plain.canonical_json)
    rows = "".join(f"s{number},{number % 100},50,{number % 90}\n" for number in range(1000))
    (tmp_path / "scores.csv").write_text(f"subject,a,b,reported_total\n{rows}")
    for name in ("whole", *range(MOMENTS)):
        shutil.copy(store, tmp_path / f"{name}.db")
    subprocess.run([sys.executable, "-m", "tests.store.packs.killing", tmp_path], cwd=ROOT, check=True)

    assert any(log.stat().st_size for log in tmp_path.glob("?.db-wal"))
    for moment in range(MOMENTS):
        assert crossfoot("verify", "--db", tmp_path / f"{moment}.db").status == 0
    nothing, everything = content(store), content(tmp_path / "whole.db")
    left = [content(tmp_path / f"{moment}.db") for moment in range(MOMENTS)]
    assert all(each in (nothing, everything) for each in left)
    assert left[0] == nothing != everything == left[-1]
