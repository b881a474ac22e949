import hashlib

import pytest

from scoring.errors import InputError
from scoring.presets import preset
from store.rubric_files import read_rubric, rubric_from_bytes, rubric_to_toml

PLAIN = 'name = "T"\nscale = [0, 5]\ncriteria = [{ id = "a", weight = 7.5 }, { id = "b", weight = 1 }]\n'


def read(text):
    return rubric_from_bytes(text.encode(), "r.toml")


def test_the_hash_is_of_canonical_json():
    canonical = b'{"criteria":[{"id":"a","weight":"7.5"},{"id":"b","weight":"1"}],"name":"T","scale":["0","5"]}'
    assert read(PLAIN).sha256 == hashlib.sha256(canonical).hexdigest()


@pytest.mark.parametrize(
    "same",
    [
        '# a comment\ncriteria = [{weight=7.50,id="a"},{id="b",weight=1e0}]\nscale=[0.0,5]\nname="T"',
        '{"scale": [0, 5], "name": "T", "criteria": [{"id": "a", "weight": 7.5}, {"id": "b", "weight": 1}]}',
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN + 'combine = "lower_median"\ntotal_max = 100.0\ndisagreement = 3\ntiers = []\n[eligibility]',
        PLAIN.replace('id = "b"', 'id = "b", shown = true, scale = [0, 5]'),
    ],
)
def test_layout_and_stated_defaults_do_not_change_the_hash(same):
    assert read(same).sha256 == read(PLAIN).sha256


@pytest.mark.parametrize("setting", ['missing = "zero"', "disagreement = 2", "total_max = 5", "min_similarity = 0"])
def test_a_setting_changes_the_hash(setting):
    assert read(PLAIN + setting).sha256 != read(PLAIN).sha256


def test_the_presets_keep_their_published_hashes():
    assert preset("tender").sha256 == "b7fd024af59fadd004d24991485880bbc6bfe47f837330ceb1dabe2837575f13"
    assert preset("supplier-match").sha256 == "86c235ab9a6d338a156aec1071c58146c15a8d5c07f855b60982423148904c59"


def test_a_rubric_written_out_reads_back_the_same():
    rich = read(PLAIN + f'total_max = 87.25\nlevels = {{ A = 4.5 }}\neligibility = {{ max_price = "{"9" * 30}" }}')
    for rubric in (rich, preset("tender"), preset("supplier-match")):
        assert read(rubric_to_toml(rubric)).sha256 == rubric.sha256
    assert rich.document()["eligibility"]["max_price"] == "9" * 30


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (PLAIN + "wieght = 1", "wieght: unknown key"),
        (PLAIN.replace("weight = 1", "wieght = 1"), "criteria no. 2, wieght: unknown key"),
        (PLAIN.replace("[0, 5]", "[5, 0]"), "scale: give the lowest score"),
        (PLAIN.replace("[0, 5]", "[-1, 5]"), "0 or more"),
        (PLAIN.replace("7.5", "-1"), "criteria no. 1, weight"),
        (PLAIN.replace("7.5", "nan"), "criteria no. 1, weight"),
        (PLAIN.replace("weight = 7.5", "weight_bp = 7500"), "every criterion weight_bp"),
        (PLAIN.replace("weight = 7.5", "weight_bp = 7500").replace("weight =", "weight_bp ="), "totals 7,501"),
        (PLAIN.replace("7.5", "0").replace("= 1", "= 0"), "every weight is 0"),
        (PLAIN.replace('"b"', '"A"'), "both 'a' and 'A'"),
        (PLAIN + 'combine = "separate"\nmin_valid = 2', "min_valid must be 1"),
        (PLAIN + "evidence = { from_score = 2, min_chars = 12, clamp_to = 1 }", "source_fields on criterion 'a'"),
        (PLAIN.replace("[0, 5]", "[0, 5, 9]"), "scale: there may be at most 2"),
        (PLAIN + "missing = zero\n", "line 4"),
        ("{" + '"a":[' * 5000, "not a TOML or JSON rubric"),
    ],
)
def test_a_wrong_rubric_says_where_and_what(text, says):
    with pytest.raises(InputError, match=f"r.toml.*{says}"):
        read(text)


def test_a_mistyped_preset_names_the_real_ones():
    with pytest.raises(InputError, match="tender, supplier-match"):
        read_rubric("tendre")


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (PLAIN.encode("utf-16"), "Save the rubric as UTF-8"),
        (PLAIN.replace("7.5", "1e999999999999999999999").encode(), "too large an exponent"),
        (b'{"name": "T", "scale": [0, 5], "criteria": [{"id": "a", "weight": 1, "weight": 9}]}', "'weight' is given"),
        (PLAIN.replace("7.5", '7.5, source_fields = ["*"]').encode(), "name each column"),
        (f'{PLAIN}[eligibility]\nrequired_fields = ["^a$"]'.encode(), "name each column"),
    ],
)
def test_a_rubric_that_could_be_misread_is_refused(content, says):
    with pytest.raises(InputError, match=says):
        rubric_from_bytes(content, "r.toml")
