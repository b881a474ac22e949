"""The published vectors in docs/vectors/. Their expected values come from each case's `working`, not from the core."""

import json

import polars as pl
import pytest

from scoring.audit import audit
from scoring.records import DEFAULT_NAMES, Records
from scoring.rubric import parse_rubric
from tests.builders import ROOT

CASES = [
    pytest.param(case, id=f"{file.stem}: {case['name']}")
    for file in sorted((ROOT / "docs" / "vectors").glob("*.json"))
    for case in json.loads(file.read_text(encoding="utf-8"))
]
BY_CRITERION = ("score_micro", "contribution_bp")


def table(rows):
    return pl.DataFrame(rows, infer_schema_length=None).cast(pl.String)


def test_every_step_has_vectors():
    assert {case.id.partition("-")[0] for case in CASES} >= set("123456789")


@pytest.mark.parametrize("case", [case for case in CASES if "expected" in case.values[0]])
def test_scorecards(case):
    judgements = table([DEFAULT_NAMES | row for row in case["judgements"]])
    subjects = table(case["subjects"]) if "subjects" in case else None
    result = audit(Records(judgements, parse_rubric(case["rubric"], "the vector"), subjects))

    cards = {}
    for card in result.scorecards.iter_rows(named=True):
        cells = result.contributions.filter(card=card["card"])
        cards[card["subject"], card["judge"]] = card | {
            name: dict(cells.select("criterion", name).iter_rows()) for name in BY_CRITERION
        }
    expected = {(card["subject"], card.get("judge")): card for card in case["expected"]}
    assert cards.keys() == expected.keys()
    assert {key: {name: cards[key][name] for name in card} for key, card in expected.items()} == expected


@pytest.mark.parametrize("case", [case for case in CASES if "sha256" in case.values[0]])
def test_rubric_hashes(case):
    rubric = parse_rubric(case["rubric"], "the vector")
    assert (rubric.canonical_json.decode(), rubric.sha256) == (case["canonical_json"], case["sha256"])
