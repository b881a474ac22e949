import hashlib
import json
import re
import zipfile
from html.parser import HTMLParser

import duckdb
import polars as pl
import pytest

from store import loads
from tests.builders import ROOT, csv, inputs, rubric
from tests.store.packs.packing import BIDS, RUBRIC, SCORES, digest_of, files_of, load_files, table


def test_the_manifest_lists_every_file_and_the_digest_is_its_hash(filled, pack, crossfoot, tmp_path):
    digest = digest_of(crossfoot("export", "--out", tmp_path / "again"))
    files = files_of(tmp_path / "again")
    assert files == files_of(pack)
    manifest = files.pop("manifest.json")
    assert digest == hashlib.sha256(manifest).hexdigest()
    assert json.loads(manifest)["files"] == {path: hashlib.sha256(data).hexdigest() for path, data in files.items()}
    assert files["sources/scores.csv"] == csv(SCORES)
    assert files[f"rubrics/roof-{RUBRIC.sha256[:12]}.json"] == RUBRIC.canonical_json


def test_audit_export_and_zip_write_the_same_files(store, crossfoot, tmp_path):
    runs = ROOT / "recorded_runs"
    given = [runs / "roof_tender.csv", "--rubric", "tender", "--subjects", runs / "roof_tender_bids.csv"]
    counts = crossfoot("audit", *given, "--out", tmp_path / "audited", "--json")
    assert json.loads(counts.out)["scorecards"] and not store.exists()
    crossfoot("load", *given)
    digest = digest_of(crossfoot("export", "--out", tmp_path / "exported"))
    assert digest == digest_of(crossfoot("export", "--out", tmp_path / "pack.zip")) == counts.err.split()[-1]
    with zipfile.ZipFile(tmp_path / "pack.zip") as archive:
        zipped = {name: archive.read(name) for name in archive.namelist()}
        assert {entry.date_time[0] for entry in archive.infolist()} == {1980}
    assert zipped == files_of(tmp_path / "exported") == files_of(tmp_path / "audited")
    assert not any(str(ROOT).encode() in content for content in zipped.values())


def test_a_pack_of_one_group_holds_nothing_of_the_others(filled, crossfoot, tmp_path):
    out = tmp_path / "north"
    assert "only the hash" in crossfoot("export", "--out", out, "--group", "North").out
    everything = b"".join(files_of(out).values())
    assert not re.search(rb"South|Cedar|\b777\b", everything)
    assert hashlib.sha256(csv(SCORES)).hexdigest().encode() in everything
    assert [path.name for path in (out / "sources").iterdir()] == ["again.csv"]
    assert set(table(out, "totals")["run"]) == {"1", "1 (2)"}
    assert table(out, "awards")["rationale"].to_list() == ["Nearer depot"]
    assert "winner_changed" in table(out, "findings")["kind"]
    checked = crossfoot("verify", out)
    assert checked.status == 0 and "judgements of load 1 cannot be held to their source" in checked.out


def test_a_pack_of_one_load_compares_only_its_own_runs(filled, crossfoot, tmp_path):
    out = tmp_path / "second"
    crossfoot("export", "--out", out, "--load", 2)
    assert set(table(out, "totals")["run"]) == {"1 (2)"}
    assert table(out, "findings").is_empty()
    assert not re.search(rb"South|Cedar|Dates are given|Nearer depot|vendor", b"".join(files_of(out).values()))
    assert crossfoot("verify", out).status == 0


def test_a_group_keeps_a_file_that_is_its_own(store, crossfoot, tmp_path):
    files = {"north.csv": "group,subject,plan\nNorth,Acme,80", "south.csv": "group,subject,plan\nSouth,Cedar,20"}
    load_files(store, files, rubric(plan=1))
    crossfoot("export", "--out", tmp_path / "out", "--group", "South")
    held = files_of(tmp_path / "out")
    assert held["sources/south.csv"] == csv(files["south.csv"])
    assert not re.search(rb"(?i)north|Acme", b"".join(held.values()))
    assert crossfoot("verify", tmp_path / "out").status == 0


def test_a_group_is_held_to_the_decimals_of_its_whole_load(store, crossfoot, tmp_path):
    # Scores have one decimal, so 80 stands for 79.95 to 80.05. Alone, it would stand for 79.5 to 80.5.
    scores = "group,subject,plan,reported_total\nNorth,Acme,80,80.30\nSouth,Cedar,20.5,20.50"
    loads.load(store, inputs(scores, rubric("parts_rounded = true", plan=1)))
    crossfoot("export", "--out", tmp_path / "out", "--group", "North")
    assert table(tmp_path / "out", "totals")["status"].to_list() == ["mismatch"]
    assert crossfoot("verify", tmp_path / "out").status == 0


@pytest.mark.parametrize(
    ("words", "problem"), [(["--group", "West"], "such as 'North', 'South'"), (["--load", "9"], "no load 9")]
)
def test_an_unknown_limit_is_refused(filled, crossfoot, tmp_path, words, problem):
    done = crossfoot("export", "--out", tmp_path / "out", *words)
    assert done.status == 2 and problem in done.err
    assert not (tmp_path / "out").exists()


def test_files_of_one_name_and_odd_names_get_safe_paths(store, crossfoot, tmp_path):
    names = ["monday/Run.csv", "tuesday/Run.csv", "friday/run.csv", "../../.up", "nul.csv", "é" * 300 + ":*.csv"]
    load_files(store, {name: f"subject,plan\nAcme,{score}" for score, name in enumerate(names)}, rubric(plan=1))
    crossfoot("export", "--out", tmp_path / "out")
    paths = {path.name.lower() for path in (tmp_path / "out" / "sources").iterdir()}
    assert len(paths) == 6 and {"run.csv", "run (2).csv", "run (3).csv", "up", "nul_.csv"} < paths
    assert crossfoot("verify", tmp_path / "out").status == 0


def test_the_report_keeps_text_as_text(store, crossfoot, tmp_path):
    text = "<script>x</script><img src=//example.invalid>{{7*7}}"
    scores = f"group,run,subject,judge,criterion,score,reported_total\n{text},{text},{text},{text},{text},80,10"
    scores += f"\n{text},{text},{text},other,{text},{text},10"
    loads.load(store, inputs(scores, rubric(f'name = "{text}"', **{text: 1}), name=text))
    crossfoot("export", "--out", tmp_path / "out")
    tags, words = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = words.append
    parser.feed((tmp_path / "out" / "report.html").read_text(encoding="utf-8"))
    assert text in words and any("does not add up" in each for each in words)
    assert not {"script", "img", "link", "iframe"} & {tag for tag, _ in tags}
    assert all("src" not in given and given.get("href", "#").startswith("#") for _, given in tags)


def test_the_sql_in_the_docs_rebuilds_the_totals(samples, crossfoot, tmp_path, monkeypatch):
    loads.load(samples, inputs(SCORES, RUBRIC, BIDS))
    thirds = "subject,a,b\nThirds,1,2\nNone,,\nHalf,,3"
    loads.load(samples, inputs(thirds, rubric("scale = [0, 3]", a="99999999.999999999", b="99999999.999999999")))
    crossfoot("export", "--out", tmp_path / "tables", "--format", "parquet")
    monkeypatch.chdir(tmp_path)
    (query,) = re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / "packs.md").read_text(encoding="utf-8"), re.DOTALL)
    rows = duckdb.sql(query).pl().select("subject", "total_bp", "rebuilt_bp").rows()
    assert len(rows) == pl.read_parquet("tables/totals.parquet").height
    assert all(total == rebuilt for _, total, rebuilt in rows)
    assert {("Thirds", 5000, 5000), ("None", None, None), ("Dear", 0, 0)} < set(rows)
    assert crossfoot("verify", "tables").status == 0


def test_rubric_prints_the_hash(crossfoot, tmp_path):
    (tmp_path / "roof.json").write_bytes(RUBRIC.canonical_json)
    done = crossfoot("rubric", tmp_path / "roof.json")
    assert digest_of(done) == hashlib.sha256(RUBRIC.canonical_json).hexdigest()
    assert "75.00%  plan" in done.out
    (tmp_path / "wrong.toml").write_text('name = "Roof"\nscael = [0, 5]')
    done = crossfoot("rubric", tmp_path / "wrong.toml")
    assert done.status == 2 and "scael" in done.err
