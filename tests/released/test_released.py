"""What users stored with any release opens, whole, in this one."""

import gzip
import zipfile
from pathlib import Path

import polars as pl
import pytest

from store import database, reviews
from tests.builders import open_all


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*/pack.zip")), ids=lambda path: path.parent.name)
def pack(request, store):
    """A release's pack, with the store that it was made from in CROSSFOOT_DB."""
    store.write_bytes(gzip.decompress(request.param.with_name("store.db.gz").read_bytes()))
    return request.param


def table(pack, name):
    with zipfile.ZipFile(pack) as files:
        return pl.read_csv(files.read(f"{name}.csv"), infer_schema=False)


def test_the_pack_and_the_store_verify(pack, crossfoot):
    for done in crossfoot("verify", pack), crossfoot("verify"):
        assert done.status == 0, done.out + done.err


def test_the_store_gives_all_that_it_gave(pack, crossfoot, tmp_path):
    assert crossfoot("export", "--out", tmp_path / "now.zip").status == 0
    for name in "totals", "contributions", "judgements", "subjects", "reviews", "awards":
        then = table(pack, name)
        assert table(tmp_path / "now.zip", name).select(then.columns).equals(then), name


def test_every_review_is_still_on_its_finding(pack, store):
    with database.reading(store) as db:
        found = reviews.matched(db, open_all(db).findings, reviews.LEDGER.read(db))
    assert found.height == table(pack, "reviews").height > 10
