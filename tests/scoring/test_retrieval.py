import polars as pl

from scoring import retrieval
from scoring.audit import audit
from scoring.records import Records
from scoring.rubric import parse_rubric

RUBRIC = {
    "name": "Match",
    "scale": [0, 100],
    "min_similarity": "0.2",
    "tiers": [{"name": "A", "from_bp": 7000}, {"name": "B", "from_bp": 0}],
    "criteria": [{"id": "fit", "weight": 1}],
}


def listed(text):
    rows = pl.read_csv(text.replace(" ", "").strip().encode(), infer_schema=False)
    rows = rows.with_columns(group=pl.lit("g"), run=pl.lit("1"), judge=pl.lit("j"), criterion=pl.lit("fit"))
    return retrieval.results(audit(Records(rows, parse_rubric(RUBRIC, "test")), check_total_max=False))


def test_each_fault_is_counted_under_its_source():
    results = listed("""
        subject, score, reported_total, reported_tier, source,  position, similarity
        Place,   40,    85,             A,             web,     0,
        Blend,   50,    69.2,           B,             Web,     1,
        Chance,  79,    79,             A,             web,     2,
        Twice,   60,    60,             B,             history, 0,        0.5
        Twice,   60,    60,             B,             history, 1,        0.5
        Far,     30,    30,             B,             history, 2,        0.1
        Bare,    30,    ,               ,              ,        ,         0.2
        Unlisted,30,    30,             B,             ,        ,
    """)
    # Blend is 0.6 * 82 + 0.4 * 50. Chance has the score of its position, but its rows do add up to that.
    assert retrieval.by_source(results).drop("load").rows() == [
        # source, results, real similarity, below threshold, follows position, duplicate, tier contradicts
        ("history", 2, 2, 1, 0, 1, 0),
        ("not recorded", 1, 1, 0, None, None, None),
        ("web", 3, 0, None, 2, 0, 1),
    ]
    assert list(retrieval.overall(results).values()) == [6, 3, 1, 2, 1, 1]


def test_a_stand_in_is_not_a_real_similarity():
    results = listed("""
        subject, score, source,  position, similarity
        W0,      40,    web,     0,        0.85
        W1,      40,    web,     1,        0.82
        W2,      40,    web,     2,        0.79
        Chance,  40,    history, 0,        0.85
        Zero,    40,    history, 1,        0
        Percent, 40,    history, 2,        55
        Words,   40,    history, 3,        keyword
        Against, 40,    history, 4,        -0.1
    """)
    assert sorted(results.filter("real_similarity")["subject"]) == ["Against", "Chance"]


def test_another_spelling_of_a_listed_supplier_is_a_duplicate():
    results = listed("""
        subject,     score, position
        ACME-LTD.,   40,    2
        AcmeLimited, 40,    1
        AcmeLtd,     40,    0
    """)
    assert results.filter("duplicate")["subject"].to_list() == ["ACME-LTD."]


def test_records_without_a_search_have_no_results():
    assert listed("subject, score\nA, 40").is_empty()
