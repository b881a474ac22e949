"""Packs of freshly scored loads, whose source is the models' replies."""

import re

import pytest

from tests.builders import csv
from tests.servers import ModelServer
from tests.store.packs.packing import edit, files_of, rewrite_manifest
from tests.store.packs.test_verify_store import change

BIDS = """
    group,subject,description
    North,Acme,Flat roofs since 1990.
    North,Birch,Slate and tile.
    South,Cedar,Southern thatch.
"""


@pytest.fixture
def scored(store, crossfoot, tmp_path, monkeypatch):
    (tmp_path / "bids.csv").write_bytes(csv(BIDS))
    with ModelServer(lambda call: call.scores(64)) as server:
        server.point_at(monkeypatch)
        done = crossfoot(
            "score", "--rubric", "supplier-match", "--subjects", tmp_path / "bids.csv", "--judge", "openai:m"
        )
    assert done.status == 0, done.err
    return store


def test_replies_are_recomputed_to_judgements(scored, crossfoot, tmp_path):
    assert crossfoot("verify").status == 0
    for name, words in {"whole": [], "north": ["--group", "North"]}.items():
        out = tmp_path / name
        crossfoot("export", "--out", out, *words)
        assert bool(re.search(rb"South|Cedar", b"".join(files_of(out).values()))) == (name == "whole")
        assert crossfoot("verify", out).status == 0
        edit(out / "sources" / "replies.jsonl", ": 64", ": 99")
        rewrite_manifest(out)
        assert "score is '64', but should be '99'" in crossfoot("verify", out).out

    change(scored, "UPDATE replies SET line = replace(line, ': 64', ': 99') WHERE subject = 'Birch'")
    done = crossfoot("verify")
    assert done.status == 1 and "replies of job 1, line 2" in done.out
