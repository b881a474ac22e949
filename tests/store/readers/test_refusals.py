"""Files that are damaged, of the wrong kind or past a limit."""

import gzip
import io
from contextlib import suppress

import openpyxl
import polars as pl
import pytest

from scoring import limits
from scoring.errors import InputError
from store import database, loads
from store.inputs import SourceFile
from store.readers.options import SUBJECTS_ONLY
from store.reading import ReadOptions, read_inputs, read_subjects
from tests.store.readers import saving
from tests.store.readers.saving import FORMS, RUBRIC, read, unzipped, workbook, zipped


def with_password(archive):
    flags = archive.index(b"PK\x01\x02") + 8
    return archive[:flags] + b"\x01" + archive[flags + 1 :]


def never_calculated():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["subject", "quality"])
    book.active.append(["A", "=40*2"])
    book.save(saved)
    return saved.getvalue()


def edited_workbook(part, old, new):
    members = unzipped(FORMS["xlsx"]())
    assert old in members[part]
    return zipped(members | {part: members[part].replace(old, new)})


BAD = {
    "no bytes": (lambda: b"", "is empty"),
    "white space": (lambda: "\ufeff \n\n", "is empty"),
    "header only": (lambda: "subject,quality\n,\n", "no rows below its header"),
    "empty JSON": (lambda: "[]", "holds no records"),
    "empty workbook": (lambda: workbook({"Sheet1": []}), "is empty"),
    "cut in a quote": (lambda: 'subject,quality,reason\nA,1,ok\nB,2,"Cut', "line 3: a quotation mark is never closed"),
    "cut in a row": (lambda: "subject,quality,reported_total\nA,80,80\nB,8", "line 3: the file ends in the middle"),
    "a comma too many": (
        lambda: "subject,reason,quality\nA,ok,1\nB,so, so,2\n",
        "line 3: 4 cells, but the header has 3",
    ),
    "cut JSON": (lambda: FORMS["JSON Lines"]()[:-20], "line 4, column .* cut short"),
    "cut UTF-16": (lambda: FORMS["UTF-16"]()[:-1], "cut short"),
    "cut gzip": (lambda: FORMS["gzip"]()[:-10], "not a whole gzip file"),
    "cut Parquet": (lambda: FORMS["Parquet"]()[:-10], "not a whole Parquet file"),
    "cut xlsx": (lambda: FORMS["xlsx"]()[:-100], "not a whole workbook"),
    "encrypted xlsx": (lambda: b"\xd0\xcf\x11\xe0" + bytes(500) + "EncryptedPackage".encode("utf-16-le"), "password"),
    "encrypted zip": (lambda: with_password(zipped({"a.csv": "x"})), "password"),
    "xls": (lambda: b"\xd0\xcf\x11\xe0" + bytes(500), "old Office file"),
    "docx": (lambda: zipped({"word/document.xml": ""}), "not an xlsx workbook or an Inspect log"),
    "PDF": (lambda: b"%PDF-1.7\n", "is a PDF"),
    "web page": (lambda: "<!DOCTYPE html><p>Sign in", "web page"),
    "binary": (lambda: bytes(range(256)) * 20, "not text"),
    "list of lists": (lambda: "[[1, 2]]", "record 1 is not an object"),
    "formula with no value": (never_calculated, "cell B2: the formula has never been worked out"),
    "stray cell": (lambda: workbook({"S": [["a"]]}, then=lambda sheet: sheet.write("XFD1048576", 1)), "stray cells"),
    "false count of texts": (
        lambda: edited_workbook("xl/sharedStrings.xml", b'uniqueCount="', b'uniqueCount="99999999999'),
        "not a whole workbook",
    ),
    "unknown XML encoding": (lambda: edited_workbook("xl/workbook.xml", b"UTF-8", b"x"), "not a whole workbook"),
    "NUL among unknown names": (lambda: "name,of;it\nA\0,b;c\n", "has no 'subject' column"),
    "Inspect sample with no id": (lambda: saving.inspect_json(saving.inspect_sample(None, a=1)), "has no id"),
    "long cell": (lambda: f"subject,quality,other\nA,1,{'x' * (2**20 + 1)}\n", "row 2, column 'other'.*1 MB"),
    "long JSON text": (lambda: saving.json_lines([{"subject": "A", "reason": "x" * (2**20 + 1)}]), "1 MB"),
    "deep JSON": (lambda: '{"a":' + "[" * 100 + "]" * 100 + "}", "more than 100 deep"),
    "very deep JSON": (lambda: '{"a": 1}\n' * 20_000 + '{"a":' + "[" * 2**20, "more than 100 deep"),
}


@pytest.mark.parametrize("kind", BAD)
def test_a_bad_file_is_refused_with_its_name_and_the_reason(kind):
    make, reason = BAD[kind]
    with pytest.raises(InputError, match=f"^scores.dat.*{reason}"):
        read(make())


def test_damage_anywhere_in_a_parquet_file_is_an_error_and_never_a_panic(capfd):
    whole = FORMS["nested Parquet"]()
    for place in range(4, len(whole), 23):
        with suppress(InputError):
            read(whole[:place] + b"\x7f" + whole[place + 1 :])
    assert capfd.readouterr().err == ""


def test_input_right_at_a_limit_is_read():
    nested = "[" * 99 + "]" * 99
    inputs = read(f'{{"subject": "A", "quality": 1, "reason": "{"x" * 2**20}", "other": {nested}}}')
    assert inputs.records.judgements["reason"].str.len_bytes().item() == limits.CELL_BYTES


def test_a_reason_that_is_not_kept_is_still_held_to_the_limit():
    file = SourceFile("a.csv", f"subject,quality,reason\nA,1,{'x' * (2**20 + 1)}\n".encode())
    with pytest.raises(InputError, match="1 MB"):
        read_inputs([file], RUBRIC, words=False)


REPEATED = [["subject", "quality", "reason"], *([f"S{number}", "1", "x" * 10_000] for number in range(100))]


@pytest.mark.parametrize(
    "make",
    [
        lambda: b"x" * 200_000,
        lambda: gzip.compress(b"x" * 200_000),
        lambda: zipped({"header.json": " " * 200_000}),
        lambda: workbook({"S": REPEATED}),
        lambda: saving.parquet(pl.DataFrame(REPEATED[1:], schema=REPEATED[0], orient="row")),
        lambda: saving.parquet(pl.DataFrame({"criteria": [[{"reason": "x" * 10_000}] * 100]})),
    ],
    ids=["plain", "gzip", "zip", "one text in many cells", "Parquet", "nested Parquet"],
)
def test_an_upload_is_held_to_its_size_once_unpacked(make, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 100_000)
    with pytest.raises(InputError, match=r"larger than the limit of 0\.1 MB"):
        read(make())


def test_a_file_on_disk_has_the_larger_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 10)
    path = tmp_path / "scores.csv"
    path.write_text(saving.text(), "utf-8")
    assert read_inputs([str(path)], RUBRIC).records.judgements.height == 4
    with path.open("ab") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 4 GiB"):
        read_inputs([str(path)], RUBRIC)


@pytest.mark.parametrize("form", ["clean", "wide", "criteria in a list", "Parquet", "xlsx"])
def test_too_many_judgements_are_refused(form, monkeypatch):
    monkeypatch.setattr(limits, "JUDGEMENTS", 3)
    with pytest.raises(InputError, match="more than 3 judgements"):
        read(FORMS[form]())


def test_the_limit_on_judgements_is_for_the_whole_load(monkeypatch):
    monkeypatch.setattr(limits, "JUDGEMENTS", 7)
    with pytest.raises(InputError, match="b, with the files before it, has more than 7"):
        read_inputs([SourceFile(name, saving.text().encode()) for name in "ab"], RUBRIC)


def test_of_several_files_all_load_or_none(tmp_path, store, crossfoot):
    good, bad = tmp_path / "good.csv", tmp_path / "bad.csv"
    good.write_text("subject,capability\nA,80\n")
    bad.write_bytes(b"%PDF")
    assert crossfoot("load", good, "--rubric", "supplier-match").status == 0
    good.write_text("subject,capability\nB,80\n")
    for second in (bad, tmp_path / "absent.csv"):
        done = crossfoot("load", good, second, "--rubric", "supplier-match")
        assert (done.status, second.name in done.err) == (2, True)
    with database.reading(store) as db:
        assert len(loads.all_loads(db)) == 1


@pytest.mark.parametrize(
    ("role", "alone", "says"),
    [
        ("subject", True, "no column 'Typo'"),
        ("group", True, "no column 'Typo'"),
        (f"{SUBJECTS_ONLY}subject", False, "no column 'Typo'"),
        ("reported_total", True, "not a role"),
    ],
)
def test_a_mapping_that_a_subjects_file_cannot_meet_is_refused(role, alone, says):
    with pytest.raises(InputError, match=says):
        read_subjects(SourceFile("bids.csv", b"subject,price\nA,1\n"), RUBRIC, ReadOptions({role: "Typo"}), alone=alone)


def test_a_packed_file_that_is_measured_first_is_still_read_whole(monkeypatch):
    monkeypatch.setattr("store.readers.sources._UNMEASURED_BYTES", 10)
    assert read(FORMS["gzip"]()).records.judgements.height == 4
