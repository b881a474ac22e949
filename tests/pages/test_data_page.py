import json
import re
import shlex

import pytest

from store import database, loads
from tests.builders import ROOT, open_page, page_text
from tests.store.readers import saving
from ui import access

SHEET = "Cleaning tender;;;\n\nSupplier;Quality (75%);Service (25%);Total\nMüller;80;70,5;77,6\nBright;60;ok;90,0\n"


def uploaded(*files, subjects=None):
    page = open_page("pages/data.py")
    page.file_uploader[0].set_value([(name, content, "application/octet-stream") for name, content in files])
    if subjects:
        page.file_uploader[1].set_value((*subjects, "text/csv"))
    return page.run()


def labelled(elements, label):
    return next((each for each in elements if each.label == label), None)


def tile(page, label):
    return re.search(f">{label}</span><strong[^>]*>(.*?)<", page_text(page))[1]


def stored(path):
    with database.reading(path) as db:
        return loads.all_loads(db)


def test_a_sheet_is_checked_and_then_loaded(store):
    page = uploaded(("bids.csv", SHEET.encode("cp1252")))
    assert "semicolons, in Windows-1252; 2 rows" in page_text(page)
    assert "1 of 2 totals" in page_text(page)
    assert tile(page, "Invalid") == "1"
    assert stored(store) == []

    page = labelled(page.button, "Load").click().run()
    assert "Loaded bids.csv" in page_text(page)
    assert [(each.judgements, each.reconciled, each.mismatch) for each in stored(store)] == [(4, 1, 1)]


def test_rows_that_contradict_each_other_point_to_the_column_that_lacks_a_role(store):
    assert "If a column tells" not in page_text(uploaded(("bids.csv", SHEET.encode())))
    page = uploaded(("scores.csv", b"Story,Prompt,Plot,Style\nA,short,1,2\nA,long,3,2\n"))
    assert "2 scores are not counted" in page_text(page)
    assert "give it the role Run, Judge or Group" in page_text(page)


def test_a_total_for_each_judge_points_to_keeping_the_judges_apart(store):
    page = uploaded(("scores.csv", b"Story,Judge,Plot,Style,Total\nA,x,1,3,2\nA,y,3,5,4\n"))
    assert "the rubric must not combine the judges" in page_text(page)
    labelled(page.selectbox, "Judges are combined by").select("separate").run()
    assert "must not combine" not in page_text(page)
    assert "totals add up" in page_text(page)


def test_the_command_that_is_shown_loads_the_same(store, crossfoot, tmp_path, monkeypatch):
    files = {
        "-my scores.csv": b"Vendor,Methodology,Track record,Overall\nA,1,1,52.00\n",
        "bids.csv": b"Bidder,price,methodology,track_record\nA,100,A plan,A past\n",
    }
    scores, bids = files.items()
    page = uploaded(scores, subjects=bids)
    assert labelled(page.selectbox, "Rubric").value == "Tender (preset)"
    words = shlex.split(page.code[0].value)
    labelled(page.button, "Load").click().run()

    monkeypatch.chdir(tmp_path)
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert "already in" in crossfoot(*words[1:]).out


def test_a_stored_rubric_that_fits_is_proposed(samples):
    scores, bids = (
        (name, (ROOT / "recorded_runs" / name).read_bytes())
        for name in ("library_tender.csv", "library_tender_bids.csv")
    )
    page = uploaded(scores, subjects=bids)
    assert "(stored" in labelled(page.selectbox, "Rubric").value
    assert "already stored" in page_text(labelled(page.button, "Load").click().run())


def test_promptfoo_needs_no_rubric(store):
    output = saving.promptfoo(saving.promptfoo_row(0.5, [saving.assertion(0.5, "a")]))
    page = uploaded(("out.json", output.encode()))
    assert page.code[0].value == "crossfoot load out.json"


def test_an_inspect_total_is_checked_once_the_rubric_is_filled_in(store):
    page = uploaded(("log.eval", saving.inspect_eval(saving.inspect_sample("A", marks={"a": 4, "b": 2, "total": 5}))))
    assert "equal weights" in page_text(page)
    page = labelled(page.selectbox, "Rubric").select("Fill in a table").run()
    assert "--map reported_total=total" in page.code[0].value
    labelled(page.button, "Load").click().run()
    assert stored(store)[0].mismatch == 1


def test_a_sheet_is_chosen_from_a_workbook(store):
    book = saving.workbook(
        {name: [["subject", "quality"], *[["A", 1], ["B", 2]][:rows]] for name, rows in [("May", 1), ("June", 2)]}
    )
    page = labelled(uploaded(("book.xlsx", book)).selectbox, "Sheet").select("June").run()
    assert page.code[0].value.endswith("--sheet June")
    assert tile(page, "Scorecards") == "2"


def test_an_ambiguous_number_is_settled_on_the_page(store):
    page = uploaded(("a.csv", b"subject;quality\nA;1,234\n"))
    assert "is ambiguous" in page_text(page)
    page = labelled(page.selectbox, "Decimal mark").select("Comma, as in 1,5").run()
    assert page.code[0].value.endswith("--decimal comma")


@pytest.mark.parametrize(
    ("content", "said"),
    [(b"%PDF", "second.csv is a PDF"), (b"name,remark\nA,fine\n", "has neither")],
)
def test_one_bad_file_stops_them_all(store, content, said):
    page = uploaded(("first.csv", b"name,quality\nA,1\n"), ("second.csv", content))
    assert said in page_text(page)
    assert labelled(page.button, "Load") is None


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("a.csv", b"subject;quality\nA;1,234\n", "decimal mark, under Decimal mark."),
        ("a.csv", "subject,quality\nMüller,1\n".encode("cp1252"), "name its encoding under Encoding."),
        ("a.csv", b"subject,methodology,track_record\nA,1,1\n", "Give a subjects file under Subjects."),
        ("log.eval", saving.inspect_eval(saving.inspect_sample("A", marks={"a": 4})), "load it with a rubric"),
    ],
    ids=["decimal", "encoding", "subjects", "rubric"],
)
def test_advice_names_a_control_and_not_an_option(store, name, content, advice):
    said = page_text(uploaded((name, content)))
    assert advice in said
    assert not re.search(" --(map|rubric|subjects|sheet|encoding|decimal)", said)


def test_a_loads_notes_do_not_name_the_servers_folders(store, crossfoot, tmp_path):
    log = tmp_path / "log.eval"
    log.write_bytes(saving.inspect_eval(saving.inspect_sample("A", marks={"a": 4})))
    crossfoot("load", str(log))
    said = page_text(open_page("pages/data.py"))
    assert "log.eval states no weights" in said
    assert str(tmp_path) not in said


def test_a_score_with_thousands_of_metadata_items_is_loaded_and_opens(store):
    metadata = {f"item {number}": {"text": "x" * 200} for number in range(6700)}
    line = {"subject": "S", "criteria": [{"criterion": "a", "score": 80, "reason": "Whole", "metadata": metadata}]}
    page = uploaded(("scores.jsonl", json.dumps(line).encode()))
    assert page.dataframe[0].proto.ByteSize() < 100_000
    labelled(page.button, "Load").click().run()
    drawer = page_text(open_page("pages/drawer.py"))
    assert "Whole" in drawer and "80.00" in drawer


def test_a_load_is_removed_only_once_that_is_confirmed(samples):
    before = stored(samples)
    page = open_page("pages/data.py", load="3")
    assert before[2].sources[0].sha256 in page_text(page)
    page = labelled(page.button, "Remove this load").click().run()
    assert stored(samples) == before
    labelled(page.button, "Remove").click().run()
    assert [each.id for each in stored(samples)] == [each.id for each in before if each.id != 3]


def test_a_viewer_can_neither_load_nor_remove(samples, monkeypatch):
    monkeypatch.setattr(access, "admit", lambda: access.Visitor("viewer", can_change=False))
    page = open_page("pages/data.py")
    assert "not load or remove" in page_text(page)
    assert labelled(page.file_uploader, "Recorded scores") is None
    assert labelled(page.button, "Remove this load") is None
