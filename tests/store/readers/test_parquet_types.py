"""Parquet has many more types than a table of scores needs, and any of them may ride along."""

import pyarrow
import pytest

from scoring import limits
from scoring.audit import audit
from scoring.errors import InputError
from tests.builders import by_subject, rubric
from tests.store.readers.saving import PARQUET_TYPES, arrow_parquet, read

RUBRIC = rubric(a=1)
PLACES = {
    "a column": lambda cells: cells,
    "a field": lambda cells: pyarrow.StructArray.from_arrays([cells], ["x"]),
    "a list": lambda cells: pyarrow.ListArray.from_arrays([0, 1], cells),
}


@pytest.mark.parametrize("scores", [{"a": [40]}, {"criteria": [{"a": 40}]}], ids=["wide", "nested"])
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("kind", PARQUET_TYPES)
def test_any_type_is_read_as_text_at_any_depth(kind, place, scores):
    cells, text = PARQUET_TYPES[kind]
    content = arrow_parquet({"subject": ["Acme"], **scores, "reason": PLACES[place](cells)})
    score, reason = read(content, RUBRIC).records.judgements.select("score", "reason").row(0)
    assert score == "40" and text in reason


def test_text_that_was_written_as_bytes_is_text():
    content = arrow_parquet({"subject": ["Café".encode(), b"Bolt"], "a": [b"4", None]})
    assert by_subject(audit(read(content, RUBRIC).records), "total_bp") == {"Café": 400, "Bolt": None}


def test_empty_places_stay_empty():
    parts = pyarrow.array([[{"criterion": "a", "score": 70}], None, [None, {"criterion": "a", "score": 20}]])
    quotes = pyarrow.array([None, [b"x"], [b"y", None]])
    content = arrow_parquet({"subject": ["A", "B", "C"], "a": [70, 1, 20], "reason": parts, "quote": quotes})
    rows = read(content, RUBRIC).records.judgements
    assert rows["quote"].to_list() == [None, '["x"]', '["y",null]']
    assert rows["reason"].is_null().to_list() == [False, True, False]


@pytest.mark.parametrize("cells", [["x"], [["x"]]], ids=["flat", "listed"])
def test_a_footer_that_contradicts_itself_is_refused(cells):
    content = arrow_parquet({"subject": ["Acme"], "a": [40], "notes": cells})
    # The column becomes required (0), where its statistics still count it as optional (2).
    assert content.count(b"\x02\x18\x05notes") == 1
    with pytest.raises(InputError, match="damaged"):
        read(content.replace(b"\x02\x18\x05notes", b"\x00\x18\x05notes"), RUBRIC)


def test_the_items_of_lists_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 100_000)
    with pytest.raises(InputError, match="larger than the limit"):
        read(arrow_parquet({"subject": ["Acme"], "a": [40], "vector": [[0] * 30_000]}), RUBRIC)
