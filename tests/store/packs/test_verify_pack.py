import io
import shutil
import stat
import zipfile

import polars as pl
import pytest

from scoring import limits
from scoring.errors import InputError
from store import loads
from store.packs.verify_pack import verify_pack
from tests.builders import inputs
from tests.store.packs.packing import BIDS, RUBRIC, SCORES, digest_of, edit, files_of, rewrite_manifest

RUBRIC_FILE = f"rubrics/roof-{RUBRIC.sha256[:12]}.json"

#: A file, a change to it, and what verify says once the manifest has been made to fit.
CHANGES = [
    (
        "totals.csv",
        ",7000,",
        ",9000,",
        "totals.csv, row 2 (group 'North', run '1', subject 'Acme'): total_bp is '9000'",
    ),
    ("totals.csv", ",7000,1,", ",7000,2,", "rank is '2', but should be '1'"),
    ("totals.csv", ",7000,1,,0,", ",7000,1,,8,", "flags is '8', but should be '0'"),
    ("totals.csv", "\n", "\r\n", "totals.csv, line 1"),
    ("contributions.csv", ",6000,", ",6001,", "contribution_bp is '6001', but should be '6000'"),
    ("judgements.csv", ",80,80,", ",90,90,", "score is '90', but should be '80'"),
    ("judgements.csv", "Dates are given", "No dates", "reason is 'No dates'"),
    ("findings.csv", ",error,", ",warning,", "severity is 'warning'"),
    ("agreement.csv", "plan,", "plot,", "agreement.csv, row 2"),
    ("subjects.csv", ",900,", ",700,", "price is '700', but should be '900'"),
    ("reviews.csv", "confirmed", "dismissed", "reviews.csv, row 1 (group 'North', entry '1'): it was changed"),
    ("awards.csv", ",Birch,", ",Acme,", "awards.csv, row 1 (group 'North', entry '1'): it was changed"),
    ("report.html", "Nearer depot", "Best value", "report.html, line"),
    ("report.html", "does not add up", "adds up", "report.html, line"),
    ("sources/scores.csv", "Acme,80", "Acme,90", "score is '80', but should be '90'"),
    ("sources/subjects.csv", "Acme,900", "Acme,9000", "judgements.csv, row 2"),
    (RUBRIC_FILE, '"weight":"3"', '"weight":"4"', "no load was audited with that rubric"),
    (RUBRIC_FILE, "{", "{ ", f"{RUBRIC_FILE}, line 1"),
]


def test_an_untouched_pack_verifies_without_a_store(pack, store, crossfoot):
    before = files_of(pack)
    digest = digest_of(crossfoot("verify", pack))
    assert digest_of(crossfoot("verify", pack, "--expect", f" {digest.upper()} ")) == digest
    assert files_of(pack) == before and not store.exists()


@pytest.mark.parametrize(("path", "old", "new", "named"), CHANGES)
def test_a_changed_file_is_caught_even_if_the_manifest_is_rewritten(pack, crossfoot, path, old, new, named):
    edit(pack / path, old, new)
    done = crossfoot("verify", pack)
    assert done.status == 1 and f"{path}: its SHA-256" in done.out
    rewrite_manifest(pack)
    done = crossfoot("verify", pack)
    assert done.status == 1 and named in done.out


def test_rewriting_the_manifest_is_not_itself_what_gives_a_change_away(pack, crossfoot):
    rewrite_manifest(pack)
    assert crossfoot("verify", pack).status == 0


@pytest.mark.parametrize("path", ["findings.csv", "report.html", "subjects.csv", "sources/again.csv", RUBRIC_FILE])
def test_a_removed_file_is_caught(pack, crossfoot, path):
    (pack / path).unlink()
    for _ in range(2):
        done = crossfoot("verify", pack)
        assert done.status == 1 and path.partition("/")[0] in done.out
        rewrite_manifest(pack)


@pytest.mark.parametrize("path", ["sources/more.csv", "rubrics/more.json"])
def test_an_added_file_is_caught(pack, crossfoot, path):
    (pack / path).write_text("group,subject\nNorth,Birch\n")
    for _ in range(2):
        done = crossfoot("verify", pack)
        assert done.status == 1 and path in done.out
        rewrite_manifest(pack)


def test_a_removed_award_is_caught(pack, crossfoot):
    (pack / "awards.csv").unlink()
    rewrite_manifest(pack)
    assert "report.html, line" in crossfoot("verify", pack).out


@pytest.mark.parametrize(
    ("old", "new"), [("Crossfoot", "Other"), ("again.csv", "other.csv"), ("1 (2)", "9"), ("{", " {")]
)
def test_a_changed_manifest_is_caught(pack, crossfoot, old, new):
    edit(pack / "manifest.json", old, new)
    assert crossfoot("verify", pack).status == 1


def test_a_removed_row_is_named(pack, crossfoot):
    lines = (pack / "totals.csv").read_text().splitlines(keepends=True)
    (pack / "totals.csv").write_text("".join(lines[:2] + lines[3:]))
    assert "row 3: a row is missing (group 'North', run '1', subject 'Birch')" in crossfoot("verify", pack).out


def test_judgements_edited_along_with_their_totals_are_held_to_the_sources(store, crossfoot, tmp_path):
    honest, forged = tmp_path / "honest", tmp_path / "forged"
    for out, scores in ((honest, SCORES), (forged, SCORES.replace("Birch,60", "Birch,99"))):
        loads.load(out.with_suffix(".db"), inputs(scores, RUBRIC, BIDS))
        crossfoot("export", "--db", out.with_suffix(".db"), "--out", out)
    rebuilt = crossfoot("verify", forged, "--expect", digest_of(crossfoot("verify", honest)))
    assert rebuilt.status == 1 and "was expected" in rebuilt.out

    shutil.copy(honest / "sources" / "scores.csv", forged / "sources")
    rewrite_manifest(forged)
    assert "subject 'Birch', judge 'judge', criterion 'plan'): score is '99'" in crossfoot("verify", forged).out

    def withhold(manifest):
        source = manifest["loads"][0]["sources"].pop(0)
        manifest["loads"][0]["withheld"] = [{"role": "judgements", "sha256": manifest["files"].pop(source["path"])}]

    rewrite_manifest(forged, withhold)
    (forged / "sources" / "scores.csv").unlink()
    assert "though the pack is not limited" in crossfoot("verify", forged).out


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [("totals.csv", ",7000,", ",9000,"), ("judgements.csv", ",80,80,", ",90,90,"), ("judgements.csv", ",load,", ",x,")],
)
def test_a_limited_pack_is_recomputed_from_its_tables(filled, crossfoot, tmp_path, path, old, new):
    crossfoot("export", "--out", tmp_path / "north", "--group", "North")
    edit(tmp_path / "north" / path, old, new)
    rewrite_manifest(tmp_path / "north")
    assert crossfoot("verify", tmp_path / "north").status == 1


def test_parquet_is_compared_by_value(filled, crossfoot, tmp_path):
    out = tmp_path / "out"
    crossfoot("export", "--out", out, "--format", "parquet", "--group", "North")
    totals = pl.read_parquet((out / "totals.parquet").read_bytes())
    totals.write_parquet(out / "totals.parquet", compression="snappy")
    rewrite_manifest(out)
    assert crossfoot("verify", out).status == 0
    totals.with_columns(pl.col("total_bp") + 1).write_parquet(out / "totals.parquet")
    rewrite_manifest(out)
    assert "total_bp is '7001', but should be '7000'" in crossfoot("verify", out).out


def test_an_upload_is_held_to_the_browsers_limit(filled, crossfoot, tmp_path, monkeypatch):
    crossfoot("export", "--out", tmp_path / "pack.zip", "--format", "parquet", "--load", 2)
    upload = io.BytesIO((tmp_path / "pack.zip").read_bytes())
    assert verify_pack(upload, "pack.zip").holds
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 10_000)
    with pytest.raises(InputError, match="limit"):
        verify_pack(upload, "pack.zip")


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_a_folder_that_was_zipped_by_hand_verifies(pack, crossfoot, tmp_path):
    files = {f"pack/{name}": content for name, content in files_of(pack).items()} | {"__MACOSX/pack/._x": b""}
    assert digest_of(crossfoot("verify", zipped(tmp_path / "a.zip", files))) == digest_of(crossfoot("verify", pack))
    done = crossfoot("verify", zipped(tmp_path / "b.zip", files | {"pack/final totals.csv": b""}))
    assert done.status == 1 and "final totals.csv" in done.out


@pytest.mark.parametrize(
    "entry", ["../outside.csv", "sources/../../outside.csv", "..\\outside.csv", "ABSOLUTE", "LINK"]
)
def test_an_entry_that_points_outside_is_refused(pack, crossfoot, tmp_path, monkeypatch, entry):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "scratch"))
    link = zipfile.ZipInfo("sources/link.csv")
    link.external_attr = stat.S_IFLNK << 16
    entry = {"ABSOLUTE": str(tmp_path / "outside.csv"), "LINK": link}.get(entry, entry)
    packs = [zipped(tmp_path / "pack.zip", files_of(pack) | {entry: b"../../outside.csv"})]
    if entry is link:
        (pack / "totals.csv").rename(tmp_path / "moved.csv")
        (pack / "totals.csv").symlink_to(tmp_path / "moved.csv")
    else:
        rewrite_manifest(pack, lambda manifest: manifest["files"].update({entry: "0" * 64}))
    before = files_of(tmp_path)
    for each in (*packs, pack):
        done = crossfoot("verify", each)
        assert done.status == 2 and "is not a file inside it" in done.err
    assert files_of(tmp_path) == before


def test_a_damaged_pack_is_refused(pack, crossfoot, tmp_path, monkeypatch):
    def refusal(path):
        done = crossfoot("verify", path)
        assert done.status == 2
        return done.err

    path = zipped(tmp_path / "pack.zip", files_of(pack))
    whole = path.read_bytes()
    for content in (whole[:-30], whole[:60] + bytes(20) + whole[80:], b""):
        path.write_bytes(content)
        assert "damaged" in refusal(path)
    path.write_bytes(whole)
    monkeypatch.setattr(limits, "FILE_BYTES", 10_000)
    assert "limit" in refusal(path)
    edit(pack / "manifest.json", "{", "")
    assert "manifest.json is damaged" in refusal(pack)
    assert "has no manifest.json" in refusal(tmp_path)
    assert "no pack" in refusal(tmp_path / "nothing")
    assert "is not a digest" in crossfoot("verify", pack, "--expect", "abc").err
