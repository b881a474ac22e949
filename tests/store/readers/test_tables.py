"""Columns and their roles, several files, and subjects files."""

import gzip

import polars as pl
import pytest

from scoring.audit import audit
from scoring.errors import InputError
from scoring.presets import preset
from store.inputs import SourceFile
from store.reading import ReadOptions, read_inputs, read_subjects, read_table
from tests.builders import by_subject, csv, rubric
from tests.store.readers.saving import RUBRIC, column, read


def uploads(**texts):
    return [SourceFile(f"{name}.csv", csv(text)) for name, text in texts.items()]


def keys(inputs, *roles):
    return sorted(inputs.records.judgements.select(roles).unique().rows())


def test_map_names_roles_and_criteria_and_joins_columns():
    inputs = read(
        "Firm,Site,Q,Regional fit,Overall,Owner\n Acme ,North,80,60,75,Kim\n",
        mapping={"subject": "firm+Site", "quality": "Q", "reported_total": "Overall"},
    )
    assert inputs.records.judgements.rows() == [
        ("all", "1", "Acme / North", "judge", "quality", "80", "75"),
        ("all", "1", "Acme / North", "judge", "regional_fit", "60", "75"),
    ]
    assert inputs.notes == ("scores.dat: ignored the column 'Owner'.",)
    assert inputs.options[:2] == ("--map", "subject=firm+Site")


def test_a_column_can_be_taken_from_the_role_that_it_is_named_after():
    content = "subject,quality,score,source\nA,80,80,brochure\n"
    inputs = read(content, mapping={"reported_total": "score", "source": ""})
    assert column(inputs, "reported_total") == ["80"]
    assert "source" not in inputs.records.judgements


def test_a_criterion_may_be_named_like_a_role():
    inputs = read("subject,position,source\nA,80,60\n", rubric(position=1, source=1))
    assert inputs.records.judgements.columns[4:] == ["criterion", "score"]
    assert column(inputs, "score") == ["80", "60"]


def test_in_long_form_a_total_may_be_one_more_row():
    content = "subject,criterion,score\nA,Q,80\nA,Overall,81\nB,Overall,50\n"
    assert "--map 'reported_total=Overall'" in read(content).notes[0]
    result = audit(read(content, mapping={"reported_total": "overall", "quality": "Q"}).records)
    assert by_subject(result, "gap_bp") == {"A": 100, "B": None}
    assert by_subject(result, "status") == {"A": "mismatch", "B": "mismatch"}


@pytest.mark.parametrize(
    ("content", "mapping", "message"),
    [
        ("Vendor,quality\nA,1\n", {}, r"has no 'subject' column.*--map subject=Vendor"),
        ("subject,criterion,Points\nA,quality,1\n", {}, r"has no 'score' column.*--map score=Points"),
        ("subject,Aspect,score\nA,quality,1\n", {}, r"has no 'criterion' column.*--map criterion=Aspect"),
        ("subject,taste\nA,1\n", {}, r"nor a column for any of the rubric's criteria \('quality', 'regional_fit'\)"),
        ("subject,quality\nA,1\n", {"judge": "Rater"}, "no column 'Rater', which --map names for judge"),
        ("subject,criterion,score\nA,quality,1\n", {"reported_total": "Sum"}, "no column or score called 'Sum'"),
        ("subject,quality\nA,1\n", {"subject": "Firm"}, "no column 'Firm', which --map names for subject"),
        ("subject,criterion,score\nA,quality,1\n", {"quality": "Q"}, "no column 'Q', which --map names for quality"),
        ("subject,quality\nA,1\n", {"total": "quality"}, "'total' is not a role or a criterion"),
        ("subject,criterion,score,Score\nA,quality,1,2\n", {}, "two columns for score: 'score', 'Score'"),
        ("subject,quality,quality\nA,1,2\n", {}, r"two columns for quality.*--map 'quality=quality \(2\)'"),
        ("subject,quality,Quality score\nA,1,2\n", {}, "two columns for quality"),
        ("Title\n\nsubject,quality\nA,1\n\n,2\n", {}, "row 6: the subject is blank"),
        ("group,subject,quality\nNorth,A,1\n,B,2\n", {}, "row 3: the group is blank"),
    ],
)
def test_a_wrong_table_is_refused_with_its_place_and_the_fix(content, mapping, message):
    with pytest.raises(InputError, match=message):
        read(content, mapping=mapping)


def test_map_settles_two_columns_for_one_role():
    assert column(read("subject,quality,quality\nA,1,2\n", mapping={"quality": "quality (2)"}), "score") == ["2"]


def test_a_table_needs_a_rubric():
    with pytest.raises(InputError, match=r"states no weights.*--rubric"):
        read("subject,quality\nA,1\n", None)


def test_without_words_the_reasons_are_dropped():
    files = uploads(a="subject,quality,reason,quality missing_evidence\nA,1,Thin,No dates")
    assert read_inputs(files, RUBRIC).records.judgements.row(0)[-2:] == ("Thin", "No dates")
    quick = read_inputs(files, RUBRIC, words=False)
    assert quick.records.judgements.columns[-1] == "score"
    assert not any("ignored" in note for note in quick.notes)


def test_only_our_own_exports_lose_their_apostrophes():
    assert column(read("subject,quality\n'=A,1\n"), "subject") == ["'=A"]
    ours = read("subject,criterion,score,state,audited_with\n'=A,quality,1,valid,abc\n")
    assert (column(ours, "subject"), ours.notes) == (["=A"], ())


def test_of_an_export_with_several_rubrics_only_the_given_ones_rows_are_read():
    inputs = read(f"subject,criterion,score,audited_with\nA,quality,1,{RUBRIC.sha256}\nB,taste,1,other\n")
    assert column(inputs, "subject") == ["A"]
    assert "several rubrics" in inputs.notes[0]


def test_map_may_name_a_column_that_only_some_of_the_files_have():
    *files, listed = uploads(a="Firm,quality\nA,1", b="subject,quality\nB,1", listed="subject,Lot\nA,North\nB,South")
    inputs = read_inputs(files, RUBRIC, listed, ReadOptions({"subject": "Firm", "group": "Lot"}))
    assert keys(inputs, "subject", "group") == [("A", "North"), ("B", "South")]


def test_files_that_share_no_judgement_are_one_run():
    files = uploads(a="subject,quality\nA,1", b="subject,regional_fit\nA,2", c="subject,judge,quality\nA,Kim,3")
    assert keys(read_inputs(files, RUBRIC), "run") == [("1",)]


def test_files_that_share_a_judgement_are_each_a_run():
    files = uploads(
        may="subject,quality\nA,1", june="subject,criterion,score\nA,Quality,2", named="run,subject,quality\n7,A,3"
    )
    assert keys(read_inputs(files, RUBRIC), "run", "score") == [("7", "3"), ("june", "2"), ("may", "1")]


def test_each_file_is_held_to_its_own_decimals():
    files = uploads(a="subject,quality,reported_total\nA,80.4,80", b="subject,quality,reported_total\nB,80.4,80.00")
    assert by_subject(audit(read_inputs(files, RUBRIC).records), "status") == {"A": "reconciled", "B": "mismatch"}


def test_a_folder_gives_its_data_files_once_each(tmp_path):
    for name in ("run 1/scores.csv", "run 2/scores.csv", ".old/scores.csv", "~$scores.xlsx", "notes.txt", "bids.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("subject,quality\nA,1\n")
    (tmp_path / "[x].CSV.gz").write_bytes(gzip.compress(b"subject,quality\nA,1\n"))
    inputs = read_inputs([str(tmp_path), str(tmp_path / "run 1/scores.csv")], RUBRIC, str(tmp_path / "bids.csv"))
    assert [each.content.parent.name for each in inputs.sources[1:3]] == ["run 1", "run 2"]
    assert [each.role for each in inputs.sources] == ["judgements"] * 3 + ["subjects"]
    assert len(keys(inputs, "run")) == 3


@pytest.mark.parametrize("name", ["/etc/hosts", "s3://bucket/key", "../scores.csv"])
def test_an_uploads_name_is_only_a_label(name):
    assert column(read("subject,quality\nA,1\n", name=name), "subject") == ["A"]


def test_judgements_take_their_group_from_the_subjects_file():
    files = uploads(scores="subject,quality\nA,1\nB,2")
    listed, twice = uploads(listed="group,subject\nNorth,A\nSouth,B", twice="group,subject\nNorth,A\nSouth,A")
    assert keys(read_inputs(files, RUBRIC, listed), "subject", "group") == [("A", "North"), ("B", "South")]
    with pytest.raises(InputError, match="has 'A' in the groups 'North', 'South'"):
        read_inputs(files, RUBRIC, twice)


def prices(*typed):
    rows = "".join(f"S{place};{price}\n" for place, price in enumerate(typed))
    return read_subjects(*uploads(bids=f"subject;price\n{rows}"), preset("tender")).frame["price"].to_list()


def test_prices_lose_their_separators_and_keep_thirty_digits():
    assert prices("950,000", "820,000") == ["950000", "820000"]
    assert prices("1.200.000", "950.000") == ["1200000", "950000"]
    assert prices("1.2E+10", "9" * 30, "free") == ["12000000000", "9" * 30, "free"]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("950.000", "is ambiguous"),
        ("$1,200", "unit or currency sign"),
        ("1.23457E+11", "rounded when the file was saved"),
    ],
)
def test_a_price_that_would_be_misread_is_refused(typed, message):
    with pytest.raises(InputError, match=f"row 2, price.*{message}"):
        prices(typed)


def test_a_subjects_file_may_have_names_of_its_own():
    options = ReadOptions({"subject": "Vendor", "subjects.subject": "Bidder", "price": "Amount"})
    table = read_subjects(*uploads(bids="Bidder,Amount,Track Record,Phone\nA,100,Long,1"), preset("tender"), options)
    assert table.frame.to_dicts() == [{"subject": "A", "price": "100", "track_record": "Long"}]
    assert table.notes == ("bids.csv: ignored 'Phone'.",)


def test_read_table_keeps_every_column_and_spells_the_known_ones():
    options = ReadOptions({"reported_total": "Sum"})
    table = read_table(
        *uploads(t="Title\nName;Plan Quality;Sum\n1,5;2,5;3,5"), ["plan_quality", "reported_total"], options
    )
    assert table.frame.equals(pl.DataFrame({"Name": ["1,5"], "plan_quality": ["2.5"], "reported_total": ["3.5"]}))
