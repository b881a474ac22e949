"""Seeded properties: an export audits again to the same totals, verifies, and owes nothing to the order of rows."""

import json
import random

import polars as pl
import pytest

from scoring.results import KEY
from store import loads
from store.inputs import SourceFile
from store.reading import read_inputs
from tests.scoring.random_cases import random_case
from tests.store.packs.packing import files_of, table

FORMULAS = ["=1+1", "'=1+1", "''=A1", "+44 20", "-2+3", "-3.5", "@SUM(A1)", "\t=cmd", "'plain", 'a,"b"\nc', "＝1"]
NAMES = {"bid 0": "=HYPERLINK(1)", "bid 1": "'=bid", "north": "-north", "judge 0": "@judge"}
SAME = [*KEY, "total_bp", "rank", "tier", "flags", "reported_total", "status", "cause"]


def case_inputs(seed, order=0):
    case, rng = random_case(seed), random.Random(seed)
    reported = {}
    for row in case.judgements:
        card = row["group"], row["run"], row["subject"]
        row["reason"] = rng.choice(FORMULAS)
        row["reported_total"] = reported.setdefault(card, rng.choice([None, None, "0", "-1.5", "0.75", "n/a"]))

    def file(name, rows):
        frame = pl.DataFrame(rows, infer_schema_length=None).cast(pl.String)
        frame = frame.with_columns(pl.col(key).replace(NAMES) for key in ("group", "subject", "judge") if key in frame)
        return SourceFile(name, frame.sample(fraction=1, shuffle=True, seed=order).write_csv().encode())

    subjects = file("bids.csv", case.subjects) if case.subjects else None
    return read_inputs([file("scores.csv", case.judgements)], case.rubric, subjects)


def audit_again(crossfoot, folder, rubric, out):
    subjects = ["--subjects", folder / "subjects.csv"] if (folder / "subjects.csv").exists() else []
    done = crossfoot("audit", folder / "judgements.csv", "--rubric", rubric, *subjects, "--out", out)
    assert done.status in (0, 1), done.err


@pytest.mark.parametrize("seed", range(10))
def test_an_export_audits_again_to_the_same_totals(store, crossfoot, tmp_path, seed):
    first, second, part = tmp_path / "first", tmp_path / "second", tmp_path / "part"
    given = case_inputs(seed)
    loads.load(store, given)
    crossfoot("export", "--out", first)
    audit_again(crossfoot, first, *first.glob("rubrics/*"), second)
    for name in ("totals.csv", "contributions.csv", "agreement.csv"):
        assert (second / name).read_bytes() == (first / name).read_bytes()
    cells = {cell for column in table(first, "judgements") for cell in column.drop_nulls()}
    assert not any(cell.startswith(("=", "+", "@", "\t", "-n", "-2+")) for cell in cells)
    again = read_inputs([str(first / "judgements.csv")], given.records.rubric).records.judgements
    assert sorted(again["reason"]) == sorted(given.records.judgements["reason"])

    crossfoot("export", "--out", part, "--group", "süd")
    assert table(part, "totals").equals(table(first, "totals").filter(group="süd"))
    for words in ([], [first], [part]):
        done = crossfoot("verify", *words)
        assert done.status == 0, done.out


@pytest.mark.parametrize("seed", range(10, 14))
def test_the_order_of_rows_changes_only_the_sources(crossfoot, tmp_path, seed):
    packs = []
    for order in (1, 2):
        loads.load(tmp_path / f"{order}.db", case_inputs(seed, order))
        crossfoot("export", "--db", tmp_path / f"{order}.db", "--out", tmp_path / str(order))
        files = files_of(tmp_path / str(order))
        packs.append({path: files[path] for path in files if not path.startswith(("sources/", "manifest"))})
    assert packs[0] == packs[1]


def test_each_rubric_of_an_export_picks_out_its_own_rows(filled, crossfoot, tmp_path):
    loads.load(filled, case_inputs(3))
    results = [
        {
            "testIdx": number,
            "promptIdx": 0,
            "provider": {"id": "echo"},
            "prompt": {"label": "Plain"},
            "testCase": {"description": f"Test {number}"},
            "score": 1,
            "success": True,
            "gradingResult": {
                "score": 1,
                "pass": True,
                "componentResults": [{"score": 1, "pass": True, "assertion": {"type": kind, "weight": number + 1}}],
            },
        }
        for number, kind in enumerate(["contains", "is-json"])
    ]
    promptfoo = json.dumps({"evalId": "one", "results": {"version": 3, "results": results}}).encode()
    assert len(loads.load(filled, read_inputs([SourceFile("eval.json", promptfoo)], None)).audit.rubrics) == 2

    whole = tmp_path / "whole"
    crossfoot("export", "--out", whole)
    assert [crossfoot("verify", *words).status for words in ([], [whole])] == [0, 0]
    parts = []
    for rubric in whole.glob("rubrics/*"):
        audit_again(crossfoot, whole, rubric, tmp_path / rubric.stem)
        parts.append(table(tmp_path / rubric.stem, "totals"))
    assert pl.concat(parts).select(SAME).sort(KEY).equals(table(whole, "totals").select(SAME).sort(KEY))
