"""What a model's raw reply says about each criterion, or why that cannot count.

    {"criteria": {"plan": {"quotes": ["Week 1: survey"], "missing_evidence": "", "reason": "Dated.", "score": 4}}}

gives a score of `4` for `plan`, and an invalid answer for every criterion that it leaves out. A number stays as the
model wrote it; whether it is on the scale, and whether its quotes are real, is for the core to say.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from scoring.names import fold

#: The tool through which a model may hand in its answer.
TOOL = "record_scores"

_ANSWERING_STOPS = {"end_turn", "tool_use", "stop", "tool_calls", None}
_CUT_OFF = "The answer was cut off at the token limit"
_FILTERED = "The provider's content filter withheld the answer"
_STOPS = {
    "max_tokens": _CUT_OFF,
    "length": _CUT_OFF,
    "stop_sequence": "The answer was cut off at a stop sequence",
    "model_context_window_exceeded": "The answer was cut off at the end of the model's context window",
    "malformed_model_output": "The model's output was malformed",
    "malformed_tool_use": "The model's tool call was malformed",
    "guardrail_intervened": "A guardrail withheld the answer",
    "content_filtered": _FILTERED,
    "content_filter": _FILTERED,
}
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_CODE_BLOCK = re.compile(r"^```(?:json)?\s*\n(.*?)```", re.DOTALL | re.MULTILINE | re.IGNORECASE)
#: Stands for a key that an answer gives twice, with different values.
_TWICE = object()


class Answer(NamedTuple):
    """One criterion's columns in the judgements."""

    score: str | None = None
    invalid: str | None = None
    reason: str | None = None
    quote: str | None = None
    missing_evidence: str | None = None


class _Unusable(Exception):
    """No criterion can be read from this reply."""


def read_answers(provider: str, reply: str, criteria: Sequence[str]) -> list[Answer]:
    """An answer for each criterion, in order, from the body of the provider's HTTP response."""
    try:
        given = _by_criterion(_ANSWER_IN[provider](_parse(reply)))
    except _Unusable as why:
        return [Answer(invalid=_text(str(why)))] * len(criteria)
    except (ValueError, RecursionError):
        return [Answer(invalid="The answer is not JSON.")] * len(criteria)
    except (LookupError, TypeError, AttributeError):
        return [Answer(invalid="The reply holds no answer in the form that was asked for.")] * len(criteria)
    return [_answer(given.get(fold(criterion))) for criterion in criteria]


def _converse_answer(body: Any) -> Any:
    _check_stop(body.get("stopReason"))
    blocks = body["output"]["message"]["content"]
    calls = [block["toolUse"]["input"] for block in blocks if block.get("toolUse", {}).get("name") == TOOL]
    return _only(calls) if calls else _json_in("".join(block.get("text", "") for block in blocks))


def _chat_answer(body: Any) -> Any:
    choice = body["choices"][0]
    _check_stop(choice.get("finish_reason"))
    message = choice["message"]
    if message.get("refusal"):
        raise _Unusable(f"The model refused to answer: {message['refusal']}")
    functions = [call["function"] for call in message.get("tool_calls") or ()]
    calls = [_parse(function["arguments"]) for function in functions if function["name"] == TOOL]
    return _only(calls) if calls else _json_in(message.get("content") or "")


_ANSWER_IN = {"bedrock": _converse_answer, "openai": _chat_answer}


def _check_stop(reason: str | None) -> None:
    if reason not in _ANSWERING_STOPS:
        raise _Unusable(f"{_STOPS.get(str(reason), 'The model stopped without an answer')} ({reason}).")


def _only(answers: list[Any]) -> Any:
    if any(answer != answers[0] for answer in answers):
        raise _Unusable("The model gave more than one answer.")
    return answers[0]


def _json_in(text: str) -> Any:
    """The whole text, or its code block. JSON in running prose may be the model quoting a bid, so it is no answer."""
    text = text.strip()
    if text.startswith("<think>"):
        text = text.partition("</think>")[2].strip()
    if not text:
        raise _Unusable("The answer is empty.")
    return _only([_parse(block) for block in _CODE_BLOCK.findall(text) or [text]])


def _parse(text: str) -> Any:
    return json.loads(text, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_unambiguous)


def _unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for key, value in pairs:
        merged[key] = value if merged.get(key, value) == value else _TWICE
    return merged


def _by_criterion(answer: Any) -> dict[str, Any]:
    """A model that is not held to the schema may leave out the outer `criteria`, or give them as a list."""
    criteria = answer.get("criteria", answer)
    if isinstance(criteria, list):
        named = [(each.get("id") or each.get("criterion"), each) for each in criteria if isinstance(each, dict)]
    else:
        named = list(criteria.items())
    return _unambiguous([(fold(name), value) for name, value in named if isinstance(name, str)])


def _answer(given: Any) -> Answer:
    if given is None:
        return Answer(invalid="The answer leaves this criterion out.")
    if given is _TWICE:
        return Answer(invalid="The answer covers this criterion twice, differently.")
    if not isinstance(given, dict):
        return Answer(invalid="The answer for this criterion is not in the form that was asked for.")
    listed = given.get("quotes")
    quotes = [text for quote in (listed if isinstance(listed, list) else [listed]) if (text := _text(quote))]
    score = _text(given.get("score"))
    return Answer(
        score=score,
        invalid=None if score and _NUMBER.fullmatch(score) else "The answer does not give one number as its score.",
        reason=_text(given.get("reason")),
        quote=json.dumps(quotes, ensure_ascii=False) if quotes else None,
        missing_evidence=_text(given.get("missing_evidence")),
    )


def _text(value: Any) -> str | None:
    # JSON can spell half a surrogate pair, which no table can hold.
    return (value.encode(errors="replace").decode().strip() or None) if isinstance(value, str) else None
