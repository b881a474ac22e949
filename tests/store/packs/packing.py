"""Looking into packs, and editing them as a forger would."""

import hashlib
import json

import polars as pl

from store import awards, database, loads, reviews
from store.inputs import SourceFile
from store.reading import read_inputs
from tests.builders import csv, inputs, open_all, rubric

RUBRIC = rubric('name = "Roof"\neligibility = { max_price = "1000" }', plan=3, record=1)
SCORES = """
    group,subject,plan,record,reason,reported_total
    North,Acme,80,40,Dates are given,70
    North,Birch,60,60,=1+1,65
    South,Cedar,20,100,Southern words,40
"""
BIDS = """
    group,subject,price
    North,Acme,900
    North,Birch,800
    North,Dear,5000
    South,Cedar,777
"""


def fill(store):
    """Two loads: two groups, and then another run of one of them, whose name is taken; a review and an award."""
    loads.load(store, inputs(SCORES, RUBRIC, BIDS))
    again = "group,subject,plan,record\nNorth,Acme,50,40\nNorth,Birch,90,60"
    loads.load(store, inputs(again, RUBRIC, BIDS, name="again.csv"))
    with database.writing(store) as db:
        whole = open_all(db)
        reviews.record(db, whole.findings.filter(kind="total_mismatch"), "confirmed", "=Asked the vendor", "Reviewer")
        (card,) = whole.scorecards.filter(subject="Birch", run="1")["card"]
        awards.record(db, whole, card, committee="The panel", by="Chair", rationale="Nearer depot")


def load_files(store, files, rubric, subjects=None):
    listed = subjects and SourceFile("subjects.csv", csv(subjects), "subjects")
    loads.load(store, read_inputs([SourceFile(name, csv(text)) for name, text in files.items()], rubric, listed))


def files_of(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def table(folder, name):
    return pl.read_csv(folder / f"{name}.csv", infer_schema=False)


def digest_of(done):
    assert done.status == 0, done.out + done.err
    return done.out.split()[-1]


def edit(path, old, new):
    content = path.read_bytes()
    assert old.encode() in content
    path.write_bytes(content.replace(old.encode(), new.encode(), 1))


def rewrite_manifest(folder, change=None):
    """Make the manifest fit whatever the folder now holds."""
    manifest = json.loads((folder / "manifest.json").read_bytes())
    files = sorted(files_of(folder).items())
    manifest["files"] = {path: hashlib.sha256(data).hexdigest() for path, data in files if path != "manifest.json"}
    if change:
        change(manifest)
    (folder / "manifest.json").write_bytes(json.dumps(manifest, indent=2, ensure_ascii=False).encode() + b"\n")
