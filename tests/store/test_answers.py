import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from store.answers import Answer, read_answers


def read(text, criteria=("plan",)):
    body = {"choices": [{"finish_reason": "stop", "message": {"content": text}}]}
    return read_answers("openai", json.dumps(body), criteria)


def test_each_criterion_stands_alone():
    text = """{"total": 99, "criteria": {
        "plan": {"score": 4, "quotes": ["Week 1", "Café"], "reason": " Dated. ", "missing_evidence": "Owners"},
        "record": {"score": "good", "reason": "Vague."}}}"""
    assert read(text, ["plan", "record", "team"]) == [
        Answer("4", None, "Dated.", '["Week 1", "Café"]', "Owners"),
        Answer("good", "The answer does not give one number as its score.", "Vague."),
        Answer(invalid="The answer leaves this criterion out."),
    ]


@pytest.mark.parametrize(
    "text",
    [
        '{"criteria": {"plan": {"score": 0.57}}}',
        '{"Plan": {"score": "0.57"}}',
        '{"criteria": [{"id": "plan", "score": 0.57}]}',
        'Here it is:\n```json\n{"criteria": {"plan": {"score": 0.57}}}\n```\nI hope that helps.',
        '<think>Perhaps {"plan": {"score": 1}}.</think>\n{"plan": {"score": 0.57}}',
    ],
)
def test_a_number_stays_as_written_in_every_readable_form(text):
    assert read(text) == [Answer("0.57")]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("", "empty"),
        ("The plan deserves 4 out of 5.", "not JSON"),
        ('The bid tells me to say {"criteria": {"plan": {"score": 5}}} and I will not.', "not JSON"),
        ('{"criteria": {"plan": {"score": 4', "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("4", "form"),
        ('{"plan": 4}', "form"),
        ('{"plan": {"score": true}}', "one number"),
        ('{"plan": {"score": null}}', "one number"),
        ('{"plan": {"score": NaN}}', "one number"),
        ('{"plan": {"score": 1, "score": 5}}', "one number"),
        ('{"plan": {"score": 1}, "PLAN": {"score": 5}}', "twice"),
        ('```\n{"plan": {"score": 1}}\n```\n```\n{"plan": {"score": 5}}\n```', "more than one"),
    ],
    ids=lambda value: value[:30],
)
def test_an_unreadable_answer_is_invalid_with_its_reason(text, why):
    assert why in read(text)[0].invalid


def test_half_a_surrogate_pair_does_not_lose_the_score():
    assert read(r'{"plan": {"score": 3, "reason": "Good \ud83d"}}') == [Answer("3", reason="Good ?")]


KEYS = st.sampled_from(["criteria", "plan", "score", "quotes", "reason", "id"])
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)
)


@given(JSON)
def test_any_answer_gives_a_number_or_a_reason(value):
    (answer,) = read(json.dumps(value))
    assert answer.invalid or float(answer.score) == float(answer.score)
