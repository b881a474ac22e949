import re
import subprocess
import sys

import polars as pl
import pytest

from benchmarks import decoys, threshold
from discovery import minilm
from discovery.embedders import MINILM
from discovery.search import search
from discovery.suppliers import ROWS, Suppliers
from scoring.errors import InputError
from tests.builders import ROOT


def network(**descriptions):
    rows = [(name, description, "network", []) for name, description in descriptions.items()]
    return [Suppliers(pl.DataFrame(rows, schema=ROWS, orient="row"))]


@pytest.mark.parametrize("text", ["word " * 700, "字" * 3000, "short"])
def test_parts_fit_the_model_and_lose_nothing(text):
    parts = minilm.split(text, len)
    assert "".join(parts) == text
    assert max(map(len, parts)) <= minilm.MAX_TOKENS


def test_without_the_model_there_is_no_search(monkeypatch):
    minilm._load.cache_clear()
    monkeypatch.setitem(sys.modules, "fastembed", None)
    with pytest.raises(InputError, match="not installed"):
        search("Cold vans", network(A="Cold vans"), MINILM)


@pytest.mark.model
def test_meaning_is_found_and_shared_words_are_passed_over():
    charter = "We need a carrier to keep vaccines cold on the road to clinics"
    meaning = {
        "Pharma": "Refrigerated transport for medicines, delivered chilled at hospitals",
        "Courier": "Temperature-controlled pharmaceutical courier",
    }
    words = {
        "Band": "Cold Road, a wedding band: we keep the party on, no need to book a DJ",
        "Sales": "We keep cold calling on the road to the sales you need",
    }

    def shared(text):
        return set(charter.lower().split()) & set(text.lower().replace(",", "").split())

    assert not any(map(shared, meaning.values()))
    assert all(len(shared(text)) >= 5 for text in words.values())
    found = search(charter, network(**meaning, **words), MINILM)
    candidates = found.candidates(MINILM.threshold, 20)["subject"]
    assert set(candidates[:2]) == set(meaning)
    # Sales, which is little but the charter's words, comes after them yet does reach the threshold.
    assert "Band" not in candidates


@pytest.mark.model
def test_the_docs_give_the_measured_share_of_decoys_that_pass():
    page = (ROOT / "docs" / "discovery.md").read_text(encoding="utf-8")
    for kind, count in decoys.passing(decoys.similarities()).items():
        assert re.search(rf"^\| {kind}.* \| {count} \|$", page, re.MULTILINE)


def test_the_right_suppliers_in_that_measure_share_no_word_with_their_charter():
    for charter, suppliers in decoys.CASES.items():
        assert not set(charter.lower().split()) & set(re.findall(r"\w+", " ".join(suppliers[:2]).lower()))


@pytest.mark.model
def test_the_end_of_a_long_text_is_read_and_its_length_reported():
    opening = "The terms of this agreement are set out in the schedule. " * 50
    suppliers = network(Roofer=opening + "We repair roofs. " * 60, Baker=opening + "We bake bread. " * 60)
    found = search("Roof repairs", suppliers, MINILM)
    assert found.nearest["subject"].to_list() == ["Roofer", "Baker"]
    assert found.nearest["similarity"][0] > found.nearest["similarity"][1] + 0.1
    assert "Baker, Roofer is too long for MiniLM" in found.notes[0]


@pytest.mark.model
def test_the_default_threshold_is_the_measured_one():
    assert threshold.best_threshold(*threshold.labelled_pairs()) == pytest.approx(MINILM.threshold, abs=0.011)


@pytest.mark.model
def test_the_model_loads_in_a_process_that_has_already_used_an_index():
    assert subprocess.run([sys.executable, "-c", "import discovery.index, fastembed"], cwd=ROOT).returncode == 0
