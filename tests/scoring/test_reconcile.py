import pytest

from scoring.errors import InputError
from tests.builders import audited, by_subject, rubric

EXACT = 'rounding = "exact"\n'
BAND = "bands = [{ below_bp = 2000, ceiling_bp = 4000 }]\n"
TIERS = 'tiers = [{ name = "A", from_bp = 7000 }, { name = "B", from_bp = 0 }]\n'


def verdict(scores, reported, settings="", position="", **weights):
    """The status, or the cause, of one total over `criterion,judge,score,shown` rows."""
    rows = "\n".join(f"s,{reported},{position},{row}" for row in scores.split())
    header = "subject,reported_total,position,criterion,judge,score,shown"
    card = audited(f"{header}\n{rows}", rubric(settings, **weights)).scorecards.row(0, named=True)
    return card["cause"] or card["status"]


@pytest.mark.parametrize(
    ("score", "reported", "settings", "expected"),
    [
        (86.66, "87", "", "reconciled"),
        (86.66, "86.7", "", "reconciled"),
        (86.66, "86.67", "", "reconciled"),
        (86.66, "86.68", "", "unexplained"),
        (86.66, "87.0", "", "unexplained"),
        (86.66, "86", "", "truncated"),
        (86.66, "86.66", EXACT, "reconciled"),
        (86.66, "86.67", EXACT, "unexplained"),
        (86.66, "8.7", "total_max = 10", "reconciled"),
        (86.66, "n/a", "", "unchecked"),
        (86, "86.50", "parts_rounded = true", "reconciled"),
        (86, "86.52", "parts_rounded = true", "unexplained"),
        ("", "50", "", "unexplained"),
        ("", "0", "", "missing_as_zero"),
    ],
)
def test_how_near_a_total_must_be(score, reported, settings, expected):
    assert verdict(f"a,j,{score}", reported, settings, a=1) == expected


def test_rounded_parts_are_allowed_for_on_their_own_scale():
    criteria = 'parts_rounded = true\ncriteria = [{ id = "a", weight = 1, scale = [0, 5] }, { id = "b", weight = 9 }]'
    assert verdict("a,j,3", "66.0", criteria) == "reconciled"  # 3 may be up to 3.5, which is 70


@pytest.mark.parametrize(
    ("scores", "reported", "settings", "cause"),
    [
        ("a,j,80,yes b,j,20,no", "80.0", "", "hidden_rows"),
        ("a,j,80,yes b,j,20,no", "60.0", "", "hidden_rows"),
        ("a,j,80 b,j,", "60.0", "", "missing_as_zero"),
        ("a,j,80 a,k,error b,j,80", "50.0", 'combine = "mean"', "missing_as_zero"),
        ("a,j,80", "80.0", 'missing = "zero"', "missing_renormalised"),
        ("a,j,80 b,j,120", "90.0", "", "invalid_counted"),
        ("a,j,0 b,j,60", "15.0", BAND + EXACT, "clamp_not_applied"),
        ("a,j,40 a,k,80 b,j,20", "50.0", "", "other_combine"),
        ("a,j,80 b,j,20", "50.0", "", "unweighted"),
        ("a,j,80 b,j,20", "79.0", "", "positional"),  # 85 - 3 * 2
        ("a,j,80 b,j,20", "73.4", "", "positional_blend"),  # 0.6 * 79 + 0.4 * 65
        ("a,j,98 b,j,60", "79.0", "", "unweighted|positional"),
        ("a,j,80 b,j,20", "12.3", "", "unexplained"),
    ],
)
def test_a_cause_is_a_calculation_that_gives_the_reported_total(scores, reported, settings, cause):
    assert verdict(scores, reported, settings, position=2, a=3, b=1) == cause


def test_a_skipped_evidence_clamp_is_a_cause():
    settings = """
        evidence = { from_score = 2, min_chars = 3, clamp_to = 1 }
        criteria = [{ id = "a", weight = 1, source_fields = ["text"] }]
    """
    result = audited("subject,criterion,score,reported_total\ns,a,80,80", rubric(settings), "subject,text\ns,words")
    assert result.scorecards.select("total_bp", "cause", "gap_bp").row(0) == (100, "clamp_not_applied", 7900)


def test_the_total_before_the_band_clamp_holds_and_the_warning_says_so():
    result = audited("subject,criterion,score,reported_total\ns,a,0,15\ns,b,60,", rubric(BAND, a=3, b=1))
    assert result.status_counts["reconciled"] == 1
    assert "before the cap" in result.findings.filter(kind="band_clamp")["message"].item()


def test_totals_on_another_scale_are_refused_with_the_setting():
    with pytest.raises(InputError, match=r"Set total_max = 5 in"):
        audited("subject,criterion,score,reported_total\np,a,4,4.0\nq,a,2,2.0\nr,a,0,0", rubric("scale = [0, 5]", a=1))


@pytest.mark.parametrize(
    ("totals", "ranks", "settings", "wrong"),
    [
        ("90 90 80", "1 1 3", "", ""),
        ("90 90 80", "2 1 3", EXACT, ""),
        ("90 90 80", "1 1 2", "", ""),
        ("90 90 80", "1.5 1.5 3", "", ""),
        ("90 90 80", "1 3 2", "", "qr"),
        ("90 85 80", "1 1 3", "", "q"),
        ("90 85 80", "3 2 1", "", "pr"),
        ("90.01 90 80", "2 1 3", "", ""),
        ("90.01 90 80", "2 1 3", EXACT, "pq"),
        ("90 - 80", "1 3 2", "", ""),
        ("90 - 80", "2 1 3", "", "pqr"),
    ],
)
def test_a_rank_is_wrong_only_if_ties_cannot_account_for_it(totals, ranks, settings, wrong):
    rows = "\n".join(
        f"{name},a,{total},{rank}" for name, total, rank in zip("pqr", totals.split(), ranks.split(), strict=True)
    )
    result = audited(f"subject,criterion,score,reported_rank\n{rows}", rubric(settings, a=1))
    assert "".join(sorted(result.findings.filter(kind="rank_mismatch")["subject"])) == wrong


def test_a_tier_is_wrong_only_if_rounding_cannot_account_for_it():
    rows = """
        subject,criterion,score,reported_total,reported_tier
        rounded up,a,69.6,70,A
        spelled out,a,80,80,tier a
        too low,a,69.4,69,A
        far off,a,35,35,A
        no such tier,a,35,35,Z
        not said,a,35,35,
    """
    assert by_subject(audited(rows, rubric(TIERS, a=1)), "tier_holds") == {
        "rounded up": True,
        "spelled out": True,
        "too low": False,
        "far off": False,
        "no such tier": False,
        "not said": None,
    }
