"""Keep a store and a pack as this release writes them: `python -m tests.released.freeze`.

Run it once for each release that changes either format. What it has written is never changed.
"""

import gzip
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from cli.main import run
from store import database, reviews
from store.first_run import add_samples
from tests.builders import csv, open_all
from tests.servers import ModelServer
from tests.store.packs.packing import fill

BIDS = "group,subject,description\nWest,Elm,Flat roofs since 1990.\nWest,Fir,Slate and tile."


def freeze(folder):
    folder.mkdir()
    with TemporaryDirectory() as scratch, chdir(scratch), pytest.MonkeyPatch.context() as patch:
        store = Path("store.db")
        fill(store)
        add_samples(store)
        with database.writing(store) as db:
            one_of_each = open_all(db).findings.unique("kind", keep="first", maintain_order=True)
            reviews.record(db, one_of_each, "dismissed", "", "Reviewer")
        Path("bids.csv").write_bytes(csv(BIDS))
        with ModelServer(lambda call: call.scores(64)) as server:
            server.point_at(patch)
            words = ["score", "--rubric", "supplier-match", "--subjects", "bids.csv", "--judge", "openai:mock"]
            assert run([*words, "--db", str(store)]) == 0
        assert run(["export", "--db", str(store), "--out", str(folder / "pack.zip")]) == 0
        (folder / "store.db.gz").write_bytes(gzip.compress(store.read_bytes(), mtime=0))


if __name__ == "__main__":
    freeze(Path(__file__).resolve().parent / version("crossfoot"))
