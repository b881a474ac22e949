import csv
import io
import random
from dataclasses import replace

import pytest

from discovery.candidates import subjects_csv
from discovery.embedders import TITAN
from discovery.search import search
from discovery.suppliers import read_charter, read_suppliers
from scoring.errors import InputError, OutageError
from scoring.presets import preset
from store.inputs import SourceFile
from store.reading import read_subjects
from tests.discovery.providers import cite, embedded, titan_script, with_nova
from tests.servers import Http

CHARTER = "Keep vaccines cold"


def table(*rows, source="history", header=("supplier", "description")):
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return read_suppliers(SourceFile(f"{source}.csv", text.getvalue().encode()), source)


def find(*files, **options):
    return search(CHARTER, files, TITAN, **options)


def test_results_follow_the_vectors_and_not_the_words(titan):
    found = find(table(("Echo", "Keep vaccines cold @0.1"), ("Reefer", "Chilled vans @0.9"), ("Mid", "Vans @0.5")))
    assert found.nearest.select("subject", "position", "similarity").rows() == [
        ("Reefer", 0, 0.9),
        ("Mid", 1, 0.5),
        ("Echo", 2, 0.1),
    ]
    assert titan.calls[0].model == "amazon.titan-embed-text-v2:0"
    assert titan.calls[0].body == {"inputText": CHARTER, "dimensions": 1024, "normalize": True}


def test_the_threshold_is_inclusive_and_raising_it_removes_candidates(titan):
    found = find(table(("A", "a @0.9"), ("B", "b @0.2"), ("C", "c @0.199"), ("D", "d @-0.4")))
    kept = {at: "".join(found.candidates(at, 20)["subject"]) for at in (-1, 0, 0.2, 0.5, 0.95)}
    assert kept == {-1: "ABCD", 0: "ABC", 0.2: "AB", 0.5: "A", 0.95: ""}
    assert found.summary(0, 2) == "3 of 4 suppliers reach the threshold of 0; the nearest 2 are listed."
    assert "The nearest of 4 has a similarity of 0.900" in found.summary(0.95, 20)


def test_a_supplier_appears_once_with_all_its_sources_in_any_order_of_rows(titan):
    history = [
        ("Acme Ltd", "pallets @0.3"),
        ("ACME LTD.", "vans @0.7"),
        ("acme  ltd", "vans @0.7"),
        ("A.C.M.E., Ltd", "ice @0.4"),
        ("Acme Ltd", ""),
    ]
    network = table(("Acme-Ltd", "profile @0.1"), source="network")
    for seed in range(3):
        random.Random(seed).shuffle(history)
        assert find(table(*history), network).nearest.rows() == [
            ("Acme Ltd", "vans @0.7\n\nprofile @0.1", "history|network", 0, 0.7, [], [])
        ]


def test_similar_names_are_pointed_out_and_left_apart(titan):
    found = find(table(("Acme Ltd", "a @0.9"), ("Acme Limited", "a @0.8"), ("Birk", "a @0.7")))
    assert found.nearest["similar_names"].to_list() == [["Acme Limited"], ["Acme Ltd"], []]


def test_one_suppliers_many_rows_do_not_crowd_out_the_others(titan, monkeypatch):
    monkeypatch.setattr("discovery.search.NEAREST", 3)
    rows = [("Big", f"order {n} @0.9{n}") for n in range(20)] + [(f"S{n}", f"other @0.{n}") for n in range(1, 8)]
    found = find(table(*rows))
    assert found.nearest["subject"].to_list() == ["Big", "S7", "S6"]
    assert found.summary(0.2, 2).startswith("At least 3 of 8 suppliers")
    assert find(table(*rows), top=5).candidates(0.2, 5).height == 5


def test_only_new_text_is_embedded_and_a_removed_supplier_stays_removed(titan):
    rows = [(f"S{n}", f"text @0.{n}") for n in range(1, 10)]
    assert find(table(*rows)).embedded == 10
    titan.calls.clear()
    found = find(table(*rows[:-1], ("New", "new @0.85")))
    assert embedded(titan) == ["new @0.85"]
    assert found.nearest["subject"][:2].to_list() == ["New", "S8"]


def test_two_models_share_no_vectors(titan):
    suppliers = table(("A", "a @0.5"))
    find(suppliers)
    titan.script = lambda call: Http({"embedding": [1.0, 2.0]})
    assert search(CHARTER, [suppliers], replace(TITAN, model="another")).nearest["similarity"][0] == 1
    assert find(suppliers).nearest["similarity"][0] == 0.5
    with pytest.raises(InputError, match="not all one model's"):
        find(table(("B", "b @0.5")))
    titan.script = titan_script
    assert find(table(("B", "b @0.5"))).nearest["similarity"][0] == 0.5


def test_an_outage_keeps_the_embeddings_made_so_far(titan):
    texts = [f"text {n} @0.5" for n in range(40)]
    suppliers = table(*((text, text) for text in texts))
    titan.script = lambda call: titan_script(call) if call.number <= 11 else call.error(503, "ServiceUnavailable")
    with pytest.raises(OutageError):
        find(suppliers)
    answered = embedded(titan)[1:11]
    titan.script, titan.calls = titan_script, []
    assert find(suppliers).nearest.height == 40
    assert sorted(embedded(titan) + answered) == sorted(texts)


@pytest.mark.parametrize("body", ["", "<html>", "[]", {"embedding": []}, {"embedding": [0, 0]}, {"embedding": [None]}])
def test_a_reply_without_a_vector_is_never_kept(titan, body):
    titan.script = lambda call: Http(body)
    with pytest.raises(OutageError, match="embedding"):
        find(table(("A", "a @0.5")))
    titan.script = titan_script
    assert find(table(("A", "a @0.5"))).embedded == 2


def test_text_too_long_for_titan_is_named_and_not_cut(titan):
    with pytest.raises(InputError, match=r"description of Wordy in the history is too long.*50,001 characters"):
        find(table(("Wordy", "x" * 50_001), ("A", "a @0.5")))
    assert embedded(titan) == [CHARTER]
    titan.script = lambda call: call.error(400, "ValidationException", "Too many input tokens. Max input tokens: 8192")
    with pytest.raises(InputError, match="The charter is too long for Titan"):
        search("Dense", [table(("A", "a @0.5"))], TITAN)


def test_the_web_is_searched_only_when_asked_and_meets_the_same_threshold(titan):
    titan.script = with_nova(
        [
            {"text": "First | listed first @0.1"},
            cite("https://first.example"),
            {"text": "\nACME | on the web @0.8"},
            cite("https://acme.example"),
        ]
    )
    history = table(("Acme", "known @0.3"))
    find(history)
    assert not [call for call in titan.calls if call.path.endswith("/converse")]
    candidates = find(history, web=True).candidates(0.2, 20)
    assert candidates.select("subject", "source", "similarity", "citations").rows() == [
        ("Acme", "history|web", 0.8, ["https://acme.example"])
    ]
    (asked,) = [call for call in titan.calls if call.path.endswith("/converse")]
    assert asked.body["toolConfig"] == {"tools": [{"systemTool": {"name": "nova_grounding"}}]}
    assert asked.prompt == CHARTER


def test_a_web_search_that_finds_nothing_says_so(titan):
    titan.script = with_nova([{"text": "I found nothing."}])
    assert find(table(("A", "a @0.5")), web=True).notes == ("The web search gave no supplier with a citation.",)
    with pytest.raises(InputError, match="no supplier with a citation"):
        find(web=True)
    titan.script = with_nova([], stop="guardrail_intervened")
    with pytest.raises(InputError, match="guardrail_intervened"):
        find(web=True)


def test_rows_that_cannot_be_searched_are_reported(titan):
    found = find(table(("A", "a @0.5"), ("Mute", "n/a"), ("", "orphan @0.9"), header=("Vendor Name", "Description")))
    assert found.nearest["subject"].to_list() == ["A"]
    assert found.notes == (
        "history.csv: rows left out for naming no supplier: 1.",
        "Not searched, for having no description: Mute.",
    )


def test_bad_input_is_refused_before_any_request(titan):
    with pytest.raises(InputError, match="charter is empty"):
        search(" \n", [table(("A", "a"))], TITAN)
    with pytest.raises(InputError, match="limit of 1 MB"):
        search("word " * 300_000, [table(("A", "a"))], TITAN)
    with pytest.raises(InputError, match="nowhere to search"):
        find()
    with pytest.raises(InputError, match="has no descriptions"):
        table(("A", ""), ("B", " - "))
    with pytest.raises(InputError, match="no description column"):
        table(("A", "1"), header=("supplier", "spend"))
    assert not titan.calls


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_charter_reads_the_same_however_it_was_saved(tmp_path, encoding):
    text = "Keep the café’s vaccines at 5 °C"
    (tmp_path / "charter.txt").write_text(text, encoding=encoding)
    assert read_charter(tmp_path / "charter.txt") == text


def test_candidates_are_inert_in_a_spreadsheet_and_read_back_unchanged(titan):
    written = subjects_csv(find(table(("=Sum & Co", '+1 "vans",\nand more @-0.000001'))).nearest)
    assert next(csv.DictReader(io.StringIO(written.decode("utf-8-sig"))))["subject"] == "'=Sum & Co"
    back = read_subjects(SourceFile("subjects.csv", written), preset("supplier-match")).frame
    assert back.select("subject", "description", "source", "position", "similarity").rows() == [
        ("=Sum & Co", '+1 "vans",\nand more @-0.000001', "history", "0", "-0.000001")
    ]
