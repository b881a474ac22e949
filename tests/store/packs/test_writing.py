"""Writing a pack destroys nothing, and leaves nothing half done."""

import errno
from itertools import count
from pathlib import Path

import pytest

from store.packs import contents
from tests.builders import csv
from tests.store.packs.packing import BIDS, RUBRIC, SCORES, files_of


def test_an_earlier_pack_is_replaced_whole_and_other_files_stay(filled, pack, crossfoot, tmp_path):
    (pack / "notes.txt").write_text("mine")
    words = ["--group", "South", "--format", "parquet"]
    assert crossfoot("export", "--out", pack, *words).status == 0
    crossfoot("export", "--out", tmp_path / "fresh", *words)
    assert files_of(pack) == files_of(tmp_path / "fresh") | {"notes.txt": b"mine"}
    assert not (pack / "sources").exists()
    checked = crossfoot("verify", pack)
    assert checked.status == 0 and "not checked: notes.txt" in checked.out


@pytest.mark.parametrize("name", ["totals.csv", "manifest.json", "sources", "sources/scores.csv"])
def test_a_file_of_the_users_is_never_replaced(filled, crossfoot, tmp_path, name):
    out = tmp_path / "out"
    (out / name).parent.mkdir(parents=True)
    (out / name).write_text("mine")
    done = crossfoot("export", "--out", out)
    assert done.status == 2 and "not part of an earlier pack" in done.err
    assert files_of(out) == {name: b"mine"}


def test_a_zip_replaces_only_a_pack(filled, crossfoot, tmp_path):
    out = tmp_path / "pack.zip"
    assert [crossfoot("export", "--out", out).status for _ in range(2)] == [0, 0]
    out.write_text("mine")
    assert crossfoot("export", "--out", out).status == 2
    assert out.read_text() == "mine"


def test_an_input_is_never_replaced(pack, crossfoot, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("judgements.csv").write_bytes(csv(SCORES))
    Path("bids.csv").write_bytes(csv(BIDS))
    Path("roof.json").write_bytes(RUBRIC.canonical_json)
    before = files_of(tmp_path)
    for scores, rubric, out in [
        ("judgements.csv", "roof.json", "."),
        ("pack/sources/scores.csv", "roof.json", "pack"),
        ("judgements.csv", next(pack.glob("rubrics/*")), "pack"),
    ]:
        done = crossfoot("audit", scores, "--rubric", rubric, "--subjects", "bids.csv", "--out", out)
        assert done.status == 2 and "one of the inputs" in done.err
    assert files_of(tmp_path) == before


@pytest.mark.parametrize("out", ["pack", "new/deeper", "new.zip"])
@pytest.mark.parametrize(
    ("trouble", "status"), [(OSError(errno.ENOSPC, "No space left on device"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_failure_while_writing_leaves_all_as_it_was(
    filled, pack, crossfoot, tmp_path, monkeypatch, out, trouble, status
):
    def fail(*_):
        raise trouble

    monkeypatch.setattr(contents, "report", fail)
    before = files_of(pack)
    done = crossfoot("export", "--out", tmp_path / out, "--group", "South")
    assert done.status == status and done.err.count("crossfoot:") == 1
    assert files_of(pack) == before
    assert not [*tmp_path.glob("new*"), *tmp_path.rglob(".crossfoot*")]


@pytest.mark.parametrize("moment", [0, 5, 14, 18])
def test_an_interruption_while_swapping_puts_the_earlier_pack_back(filled, pack, crossfoot, monkeypatch, moment):
    before, calls, rename = files_of(pack), count(), Path.rename

    def interrupted(source, target):
        rename(source, target)
        if next(calls) == moment:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    assert crossfoot("export", "--out", pack, "--group", "South").status == 130
    assert files_of(pack) == before
