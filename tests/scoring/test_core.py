import pytest

from scoring.errors import InputError
from scoring.presets import preset
from tests.builders import audited, by_subject, rubric


def one(scores, settings="", **weights):
    """A subject's scorecard, from `criterion,judge,score` rows."""
    rows = "\n".join(f"s,{row}" for row in scores.split())
    return audited(f"subject,criterion,judge,score\n{rows}", rubric(settings, **weights)).scorecards.row(0, named=True)


@pytest.mark.parametrize(
    ("scores", "settings", "total"),
    [
        ("a,j,0.57", "scale = [0, 1]", 5700),
        ("a,j,0.6999999999999998", "scale = [0, 1]", 7000),
        ("a,j,1", "scale = [1, 5]", 2000),
        ("a,j,b", "scale = [0, 4]\nlevels = { A = 4, B = 3 }", 7500),
        ("a,j,20 a,k,50", "", 2000),
        ("a,j,20 a,k,50", 'combine = "median"', 3500),
        ("a,j,20 a,k,50 a,l,51", 'combine = "mean"', 4033),  # 121 / 3
        ("a,j,0 a,k,50 a,l,60 a,m,100", 'combine = "trimmed_mean"', 5500),
        ("a,j,20 a,k,50", 'combine = "trimmed_mean"', 3500),
        ("a,j,90 a,k,NaN a,l,90", "min_valid = 2", 9000),
        ("a,j,90 a,k,101 a,l,high", "min_valid = 2", None),
        ("a,j,-1.0", 'no_score = ["-1"]\nmissing = "zero"', 0),
        ("a,j,2.5", "whole_scores = true", None),
        ("a,j,40 a,j,40.0 a,k,60", 'combine = "mean"', 5000),
        ("a,j,40 a,j,41 a,k,60", 'combine = "mean"', 6000),
    ],
)
def test_one_criterion(scores, settings, total):
    assert one(scores, settings, a=1)["total_bp"] == total


@pytest.mark.parametrize("top", [5, 10**7, 10**9])
def test_large_scores_of_many_subjects_stay_in_their_own_cells(top):
    # A cell's number times the largest score passes 64 bits for the two larger scales.
    rows = "\n".join(f"s{number},a,{judge},{top * judge // 5}" for number in range(30) for judge in (5, 1, 4))
    result = audited(f"subject,criterion,judge,score\n{rows}", rubric(f"scale = [0, {top}]", a=1))
    assert result.scorecards["total_bp"].to_list() == [8000] * 30


def test_thirds_add_up():
    assert one("a,j,1 b,j,2", "scale = [0, 3]", a=1, b=1)["total_bp"] == 5000


def test_a_missing_criterion_is_dropped_or_zeroed_and_flagged():
    dropped, zeroed = one("a,j,80 b,j,", a=1, b=1), one("a,j,80", 'missing = "zero"', a=1, b=1)
    assert (dropped["total_bp"], zeroed["total_bp"]) == (8000, 4000)
    assert {(card["flags"], card["missing_weight_bp"]) for card in (dropped, zeroed)} == {(64, 5000)}


def test_the_band_clamp_caps_rows_and_totals_them_again():
    card = one("a,j,95 b,j,0", "bands = [{ below_bp = 2000, ceiling_bp = 4000 }]", a=1, b=9)
    assert (card["unclamped_bp"], card["total_bp"]) == (950, 400)


BIDS = """
    subject,price,submission_index,opening,methodology,track_record
    dear,1200,0,,Survey in   WEEK one,Six depots since 2019
    cheap,800,1,,Survey in week one,Six depots since 2019
    never scored,700,2,,A plan,A record
    sealed,100,4,decrypt_failed,,
    blank,100,3,,A plan,
"""
SCORES = """
    subject,criterion,judge,score,quote
    dear,methodology,j,4,survey in week one
    dear,methodology,k,5,"[""not there at all"", ""Survey in \\u0077eek one""]"
    dear,track_record,j,4,Six depots since 2019
    dear,track_record,k,4,six depots since
    cheap,methodology,j,5,Six depots since 2019
    cheap,methodology,k,4,Survey in week one
    cheap,track_record,j,3,Six depots
    cheap,track_record,k,1,
"""


def test_a_tender():
    result = audited(SCORES, preset("tender"), BIDS)
    # dear: 40% of floor(700 / 1200), then 4 and 4 of 5. cheap: 40% of 700 / 800, then a quote from the wrong field
    # and one that is too short, both clamped to 1.
    assert by_subject(result, "total_bp") == {"dear": 7133, "cheap": 4700, "blank": 0, "sealed": 0}
    assert by_subject(result, "rank") == {"dear": 1, "cheap": 2, "blank": 3, "sealed": 4}
    assert by_subject(result, "flags") == {"dear": 0, "cheap": 32 + 16, "blank": 1, "sealed": 1 + 2}
    assert result.findings.filter(kind="subject_absent")["subject"].to_list() == ["never scored"]


def test_level_subjects_share_a_rank_and_those_without_a_total_have_none():
    result = audited("subject,criterion,score\np,a,9\nq,a,9\nr,a,8\ns,a,", rubric(a=1))
    assert by_subject(result, "rank") == {"p": 1, "q": 1, "r": 3, "s": None}


@pytest.mark.parametrize(
    ("bids", "says"),
    [
        (None, "--subjects"),
        (BIDS.replace("price", "cost"), "no column price"),
        (BIDS.replace("cheap", "cheep"), "no row for 'cheap'"),
        (BIDS.replace("decrypt_failed", "broken"), "'sealed' has the opening 'broken'"),
        (BIDS.replace("1200", "1" * 31), "30 digits"),
        (BIDS.replace("never scored", "cheap"), "several rows for 'cheap'"),
    ],
)
def test_subjects_that_cannot_serve_are_refused(bids, says):
    with pytest.raises(InputError, match=says):
        audited(SCORES, preset("tender"), bids)


def test_scores_for_another_rubric_are_refused():
    with pytest.raises(InputError, match=r"\(style\) is in the rubric"):
        audited("subject,criterion,score\ns,style,1", rubric(a=1))
