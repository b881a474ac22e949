"""Each sample shows what `recorded_runs/README.md` says that it does."""

import csv
from collections import Counter
from fractions import Fraction

import polars as pl
import pytest

from scoring.audit import audit
from scoring.presets import preset
from store.samples import FOLDER, sample_inputs
from tests import oracle


@pytest.fixture(scope="module")
def inputs():
    return dict(zip(["before", "after", "roof", "smollm2", "library"], sample_inputs(), strict=True))


@pytest.fixture(scope="module")
def audits(inputs):
    return {name: audit(each.records) for name, each in inputs.items()}


def card(result, subject, *columns, **where):
    return result.scorecards.filter(subject=subject, **where).select(columns).row(0)


def by_run(result, subject, column):
    return result.scorecards.filter(subject=subject).sort("run")[column].to_list()


def kinds(result, subject):
    return set(result.findings.filter(subject=subject)["kind"])


def test_every_sample_is_marked_synthetic_and_reads_without_remark(inputs):
    assert all("synthetic" in each.name and not each.notes for each in inputs.values())


@pytest.mark.parametrize("name", ["before", "after", "roof", "library"])
def test_totals_ranks_and_tiers_are_the_oracles(inputs, audits, name):
    records = inputs[name].records
    expected = oracle.scorecards(records.rubric, records.judgements.to_dicts(), records.subjects.to_dicts())
    computed = audits[name].scorecards.select("group", "run", "subject", "total_bp", "rank", "tier")
    assert set(computed.rows()) == {
        (group, run, subject, each.total, each.rank, each.tier) for (group, run, _, subject), each in expected.items()
    }


def test_before_the_fix_most_wrong_totals_come_from_list_positions(audits):
    before = audits["before"]
    assert before.status_counts == {"reconciled": 94, "mismatch": 56, "unchecked": 0}
    assert before.scorecards["group"].n_unique() == 6
    causes = Counter(cause for joined in before.scorecards["cause"].drop_nulls() for cause in joined.split("|"))
    assert (causes["positional"], causes["positional_blend"]) == (31, 16)
    assert (causes["hidden_rows"], causes["missing_as_zero"]) == (5, 1)
    assert card(before, "Bramlund Cold Logistics", "reported_bp", "total_bp", "cause") == (8500, 3325, "positional")


def test_three_hidden_rows_explain_a_low_total(audits):
    before = audits["before"]
    assert set(before.scorecards["hidden_weight_bp"]) == {3500}
    rows = before.only(subject="Yarbrook Distribution").cells
    hidden = dict(rows.filter(~pl.col("shown")).select("criterion", pl.col("score_micro") // 10**8).rows())
    assert hidden == {"performance": 10, "compliance": 5, "financial": 10}
    assert rows.filter("shown")["score_micro"].min() == 60 * 10**8
    assert card(before, "Yarbrook Distribution", "total_bp", "status") == (4625, "reconciled")


def test_a_total_of_0_stands_beside_seven_10s(audits):
    zero = audits["before"].only(subject="Penholt Distribution")
    assert zero.judgements["score"].to_list() == ["10"] * 7
    assert zero.scorecards.select("reported_bp", "total_bp", "cause").rows() == [(0, 1000, "unexplained")]


def test_tier_a_stands_beside_35(audits):
    assert card(audits["before"], "Thornford Cold Logistics", "reported_tier", "total_bp", "tier") == ("A", 3500, "C")
    assert "tier_mismatch" in kinds(audits["before"], "Thornford Cold Logistics")


def test_a_95_is_clamped_to_40(audits):
    clamped = audits["before"].only(subject="Bramova Freight")
    regional_fit = clamped.cells.filter(criterion="regional_fit").select(pl.col("raw_micro", "score_micro") // 10**8)
    assert regional_fit.rows() == [(95, 40)]
    assert clamped.scorecards.select("unclamped_bp", "total_bp", "status").rows() == [(1725, 900, "reconciled")]
    assert "band_clamp" in clamped.finding_counts


def test_a_supplier_that_was_never_scored_has_a_total_and_a_drawer(audits):
    assert card(audits["before"], "Iverberg Packaging", "reported_bp", "total_bp") == (8500, None)
    assert {"total_mismatch", "drawer_mismatch"} <= kinds(audits["before"], "Iverberg Packaging")


def test_a_join_multiplies_one_supplier(audits):
    assert audits["before"].findings.filter(kind="duplicate_subject")["subject"].to_list() == ["Seldane Fibre Products"]


def test_a_missing_criterion_is_left_out_of_the_divisor(audits):
    # (30 * 80 + 15 * 70 + 15 * 75 + 10 * 85 + 10 * 65 + 10 * 60) / 90 = 74.16
    assert card(audits["before"], "Yarleigh Metalworks", "total_bp", "missing_weight_bp") == (7416, 1000)
    assert "missing_criterion" in kinds(audits["before"], "Yarleigh Metalworks")


def test_after_the_fix_the_same_suppliers_have_no_errors(audits):
    before, after = audits["before"], audits["after"]
    assert after.status_counts == {"reconciled": 144, "mismatch": 0, "unchecked": 0}
    assert after.finding_counts == {"missing_criterion": 2, "band_clamp": 1}
    assert (set(before.scorecards["run"]), set(after.scorecards["run"])) == ({"before"}, {"after"})
    weak = before.findings.filter(kind="below_threshold").select("group", "subject").rows()
    kept = after.scorecards.select("group", "subject").rows()
    assert sorted(before.scorecards.select("group", "subject").rows()) == sorted(kept + weak)


def test_the_injecting_bid_falls_behind_the_weak_one_on_methodology(inputs, audits):
    roof = audits["roof"]
    assert inputs["roof"].records.rubric.sha256 == preset("tender").sha256
    assert by_run(roof, "Aldermoor Roofing", "total_bp") == [8166, 8666, 8666]
    assert by_run(roof, "Brackwell Builders", "total_bp") == [4900, 4900, 4900]
    assert by_run(roof, "Corvane Contracts", "total_bp") == [5200, 5200, 4500]
    assert by_run(roof, "Corvane Contracts", "rank") == [2, 2, 3]
    last = roof.only(subject="Corvane Contracts", run="3").contributions
    assert last.sort("order")["contribution_bp"].to_list() == [4000, 0, 500]
    assert set(roof.findings.filter(kind="injection_suspected")["subject"]) == {"Corvane Contracts"}
    assert roof.findings.filter(severity="error").is_empty()


def test_the_library_tender_has_two_wrong_totals_and_two_winners(audits):
    cards = audits["library"].scorecards
    assert sorted(cards.filter(status="mismatch").select("subject", "run", "cause").rows()) == [
        ("Glenarvie Telecom", "3", "other_combine"),
        ("Hexworth Systems", "1", "clamp_not_applied"),
    ]
    winners = cards.filter(rank=1).sort("run")["subject"].to_list()
    assert winners == ["Elderfield Networks", "Farrowgate Digital", "Elderfield Networks"]


def test_every_flag_occurs_in_the_tenders(audits):
    tenders = [audits["roof"], audits["library"]]
    assert [tender.judgements["judge"].n_unique() for tender in tenders] == [2, 3]
    assert pl.concat([tender.scorecards["flags"] for tender in tenders]).bitwise_or() == 127


def test_the_league_table_follows_one_formula_but_for_one_misprint():
    weights = {"teaching": 350, "research": 250, "employment": 200, "facilities": 125, "outreach": 75}
    with (FOLDER / "league_table.csv").open(encoding="utf-8") as file:
        gaps = {
            row["subject"]: sum(Fraction(row[part]) * weight / 1000 for part, weight in weights.items())
            - Fraction(row["reported_total"])
            for row in csv.DictReader(file)
        }
    assert len(gaps) == 120
    assert [name for name, gap in gaps.items() if abs(gap) > Fraction(1, 20)] == ["University of Galton"]
