import subprocess
import sys

import polars as pl
import pytest

from scoring.audit import audit
from scoring.errors import InputError
from store.inputs import SourceFile
from store.reading import read_inputs
from store.samples import sample_inputs
from tests.builders import ROOT, csv, rubric
from tests.store.readers import saving
from tests.store.readers.saving import FORMS, HEADER, RIGHT, ROWS, column, outcome, read, workbook


@pytest.mark.parametrize("form", FORMS)
def test_each_saved_form_gives_the_clean_result(form):
    assert outcome(read(FORMS[form]())) == RIGHT


RESAVED = {
    "European": lambda frame: (
        frame.select(pl.all().str.replace(r"^(\d+)\.(\d+)$", "$1,$2"))
        .write_csv(separator=";", line_terminator="\r\n")
        .encode("utf-8-sig")
    ),
    "Unicode text": lambda frame: frame.write_csv(separator="\t").encode("utf-16"),
    "JSON Lines": lambda frame: frame.write_ndjson().encode(),
    "pandas": lambda frame: (
        pl.read_csv(frame.write_csv().encode(), infer_schema_length=None)
        .with_columns(pl.selectors.numeric().exclude("run").cast(pl.Float64))
        .write_csv()
        .encode()
    ),
    "xlsx": lambda frame: workbook({"Sheet1": [frame.columns, *frame.rows()]}),
}


@pytest.mark.parametrize("way", RESAVED)
def test_the_samples_survive_being_saved_again(way):
    for sample in sample_inputs():
        if sample.sources[0].name.endswith(".csv"):
            again = [
                SourceFile("saved", RESAVED[way](pl.read_csv(each.content, infer_schema=False)))
                for each in sample.sources
            ]
            before, after = (
                audit(sample.records),
                audit(read_inputs(again[:1], sample.records.rubric, again[1]).records),
            )
            assert after.scorecards["total_bp"].to_list() == before.scorecards["total_bp"].to_list()
            assert after.finding_counts == before.finding_counts


def test_a_clean_file_needs_none_of_the_heavy_libraries(tmp_path):
    (tmp_path / "scores.csv").write_text(saving.text(), "utf-8")
    script = f"""
import sys
from scoring.presets import preset
from store.reading import read_inputs
read_inputs([{str(tmp_path / "scores.csv")!r}], preset("supplier-match"))
print(sorted({{"chardet", "clevercsv", "numpy", "pandas", "pyarrow", "fastexcel", "boto3"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).strip() == "[]"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_down_the_file_decides_the_encoding(encoding):
    rows = "".join(f"Firm {number},80,{'plain ' * 50}\n" for number in range(1200))
    assert column(read(f"subject,quality,reason\n{rows}Café €,70,\n".encode(encoding)), "subject")[-1] == "Café €"


def test_another_encoding_is_named_by_the_user():
    content = "subject,quality\nŁódź,80\n".encode("cp1250")
    assert "--encoding" in read(content).notes[0]
    assert column(read(content, encoding="cp1250"), "subject") == ["Łódź"]
    with pytest.raises(InputError, match="'klingon' is not an encoding"):
        read(content, encoding="klingon")


@pytest.mark.parametrize(
    "top", ['For 5" pipe,,\nsubject,quality,size', '"Two\nlines",,\nsubject,quality,size', 'subject,quality,5"']
)
def test_a_quotation_mark_in_or_above_the_header_swallows_no_row(top):
    assert column(read(f'{top}\nA,80,6"\nB,70,7\nC,60,8\n'), "subject") == ["A", "B", "C"]


def test_a_stray_quotation_mark_is_text():
    inputs = read('subject,quality,reason\nA,80,5" pipe\nB,70,6" pipe\nC,60,none\n')
    assert column(inputs, "reason") == ['5" pipe', '6" pipe', "none"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (["1,234", "2,5"], ["1.234", "2.5"]),
        (["1,234", "2.5"], ["1234", "2.5"]),
        (["1.234", "2,5"], ["1234", "2.5"]),
        (["1.234", "2"], ["1.234", "2"]),
        (["0,125", "1.234,5"], ["0.125", "1234.5"]),
        (["1,234.5", "12,345,678"], ["1234.5", "12345678"]),
        (["1 234,5", "−2,5"], ["1234.5", "-2.5"]),
        (["８５", "3, or 4"], ["85", "3, or 4"]),
    ],
)
def test_the_other_numbers_decide_what_a_mark_means(typed, expected):
    assert column(read(f"subject;quality\nA;{typed[0]}\nB;{typed[1]}\n"), "score") == expected


def test_a_lone_ambiguous_number_is_refused_until_the_mark_is_named():
    content = "subject;quality\nA;7\nB;1,234\n"
    with pytest.raises(InputError, match=r"row 3, score of quality: '1,234' is ambiguous.*--decimal"):
        read(content)
    assert column(read(content, decimal="comma"), "score") == ["7", "1.234"]
    assert column(read(content, decimal="point"), "score") == ["7", "1234"]


@pytest.mark.parametrize(("top", "expected"), [(100, "57"), (1, "0.57"), (5, "57%")])
def test_a_percentage_is_a_score_only_where_the_scale_makes_it_one(top, expected):
    inputs = read("subject,criterion,score,shown_score\nA,a,57%,57%\n", rubric(f"scale = [0, {top}]", a=1))
    assert (column(inputs, "score"), column(inputs, "shown_score")) == ([expected], ["57%"])


def test_a_workbook_keeps_the_zeros_that_its_formats_show():
    sheet = [["subject", "quality", "reported_total"], [7, 0.1 + 0.2, 78], [12, 2 / 3, 81.666]]
    inputs = read(workbook({"Scores": sheet}, {0: "000", 2: '#,##0.00" pts"'}))
    assert column(inputs, "subject") == ["007", "012"]
    assert column(inputs, "score") == ["0.3", "0.666666667"]
    assert column(inputs, "reported_total") == ["78.00", "81.666"]


def test_a_per_cent_format_is_taken_cell_by_cell():
    members = saving.unzipped(workbook({"Scores": [["subject", "quality"], ["A", 0.5], ["B", 0.85]]}, {1: "0%"}))
    members["xl/worksheets/sheet1.xml"] = members["xl/worksheets/sheet1.xml"].replace(b'"B2" s="1"', b'"B2"')
    assert column(read(saving.zipped(members)), "score") == ["0.5", "85"]


def test_an_error_cell_is_invalid_and_not_missing():
    def divide(sheet):
        sheet.write_formula("B2", "=1/0", None, "#DIV/0!")
        sheet.write_formula("B3", "=40*2", None, 80)

    assert column(read(workbook({"S": [["subject", "quality"], ["A"], ["B"]]}, then=divide)), "score") == [
        "#DIV/0!",
        "80",
    ]


def test_a_name_merged_down_several_rows_serves_each():
    def merge(sheet):
        sheet.merge_range("A2:A3", ROWS[0][0])
        sheet.merge_range("A4:A5", ROWS[2][0])

    assert outcome(read(workbook({"S": [HEADER, *([None, *row[1:]] for row in ROWS)]}, then=merge))) == RIGHT


def test_between_sheets_that_fit_alike_the_user_chooses():
    book = workbook({name: [["subject", "quality"], ["A", score]] for name, score in [("May", 1), ("June", 2)]})
    with pytest.raises(InputError, match=r"several sheets.*'May', 'June'.*--sheet"):
        read(book)
    assert column(read(book, sheet="june"), "score") == ["2"]
    with pytest.raises(InputError, match="no sheet 'July'"):
        read(book, sheet="July")


def test_typed_columns_become_the_text_that_a_csv_would_hold():
    frame = pl.DataFrame(
        {"subject": [7.0], "quality": pl.Series([0.57], dtype=pl.Float32), "quote": [['a "b"', "c"]], "cached": True}
    )
    row = read(saving.parquet(frame)).records.judgements.row(0, named=True)
    assert (row["subject"], row["score"], row["quote"], row["cached"]) == ("7", "0.57", '["a \\"b\\"","c"]', "true")


def test_json_numbers_keep_their_digits_and_half_an_emoji_does_no_harm():
    inputs = read(r'{"subject": "A", "quality": 80, "reported_total": 80.00, "reason": "cut \ud83d"}')
    assert (column(inputs, "reported_total"), column(inputs, "reason")) == (["80.00"], ["cut ?"])


@pytest.mark.parametrize(
    ("last", "scores"),
    [
        ({"subject": "Z", "quality": 1, "regional_fit": 2}, ["1", "2"]),
        ({"subject": "Z", "quality": 1, "Regional fit": 2}, ["1", "2"]),
        ({"subject": "Z", "quality": {"score": 1}}, ["1"]),
    ],
)
def test_a_key_that_first_appears_late_in_a_large_json_file_is_not_lost(last, scores):
    first = [{"subject": f"S{number}", "quality": 80, "quote": ['a "b"', "c" * 500]} for number in range(2200)]
    content = saving.json_lines([*first, last])
    rows = read(content).records.judgements
    assert rows.filter(subject="Z")["score"].drop_nulls().to_list() == scores
    assert rows["quote"].str.json_decode(pl.List(pl.String))[0].to_list() == first[0]["quote"]


def test_a_row_of_sums_is_not_a_subject_but_a_firm_called_total_is():
    table = "subject,quality\nA,80\nB,60\n"
    assert column(read(table + "Total,140\n"), "subject") == ["A", "B"]
    assert column(read(table + "Total,35\n"), "subject") == ["A", "B", "Total"]
    assert column(read("subject,quality\nA,4\nB,3\nTotal,4\n"), "subject") == ["A", "B", "Total"]


def test_names_that_differ_in_case_stay_apart_when_both_are_scored():
    assert column(read(csv("subject,quality\naB,80\nAb,60")), "subject") == ["aB", "Ab"]
