"""The real boto3 and OpenAI clients, against a server on loopback."""

import json
import threading

import pytest

from discovery.outages import Unavailable
from judges.clients import connect
from judges.prompt import Questions
from judges.requests import request_for
from judges.settings import find_judge
from scoring.errors import InputError
from scoring.presets import preset
from store.answers import read_answers
from tests.servers import Http, ModelServer

NOVA = "bedrock:us.amazon.nova-2-lite-v1:0"
LOCAL = "openai:local"
CRITERIA = ["methodology", "track_record"]
PROMPT = Questions(preset("tender")).about({"methodology": "Week 1: survey", "track_record": "Two depots"}, None)


def ask(spec, **settings):
    judge = find_judge(spec).model_copy(update=settings)
    return connect(judge, 1).send(request_for(judge, PROMPT))


def answers(spec, **settings):
    return read_answers(spec.partition(":")[0], ask(spec, **settings).body, CRITERIA)


@pytest.mark.parametrize("spec", [NOVA, LOCAL])
@pytest.mark.parametrize("mode", ["tool", "any", "auto", "schema", "text"])
def test_every_mode_gives_the_scores(server, spec, mode):
    server.script = lambda call: call.scores({"methodology": 4, "track_record": 2})
    assert [(each.score, each.invalid, each.quote) for each in answers(spec, mode=mode)] == [
        ("4", None, '["Week 1: survey"]'),
        ("2", None, '["Two depots"]'),
    ]


def test_nova_is_sent_a_forced_tool_that_it_accepts(server):
    response = ask(NOVA)
    (call,) = server.calls
    assert call.path == "/model/us.amazon.nova-2-lite-v1%3A0/converse"
    assert call.body["inferenceConfig"] == {"maxTokens": 4096, "temperature": 0}
    assert call.body["toolConfig"]["toolChoice"] == {"tool": {"name": "record_scores"}}
    tool = call.body["toolConfig"]["tools"][0]["toolSpec"]
    assert set(tool) == {"name", "description", "inputSchema"}
    assert set(tool["inputSchema"]["json"]) == {"type", "properties", "required"}
    assert (response.input_tokens, response.output_tokens) == (120, 30)


@pytest.mark.parametrize(
    ("model", "choice", "has_temperature"),
    [
        ("us.anthropic.claude-3-5-sonnet-20241022-v2:0", "tool", True),
        ("us.anthropic.claude-opus-4-20250514-v1:0", "tool", True),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", "tool", True),
        ("us.anthropic.claude-opus-4-7", "tool", False),
        ("us.anthropic.claude-sonnet-5", "tool", False),
        ("us.anthropic.claude-sonnet-5-5", None, False),
        ("global.anthropic.claude-opus-5-5-v1", None, False),
        ("us.meta.llama3-3-70b-instruct-v1:0", "auto", True),
        ("mistral.mistral-large-2407-v1:0", "any", True),
        ("acme.unheard-of", None, True),
    ],
)
def test_a_bare_spec_suits_its_model(server, model, choice, has_temperature):
    ask(f"bedrock:{model}")
    body = server.calls[0].body
    assert list(body.get("toolConfig", {}).get("toolChoice", [None])) == [choice]
    assert set(body["inferenceConfig"]) == ({"maxTokens", "temperature"} if has_temperature else {"maxTokens"})
    assert ("outputConfig" in body) == ("-5-5" in model)


def test_a_native_schema_is_closed_and_has_no_bounds(server):
    ask(NOVA, mode="schema")
    schema = server.calls[0].body["outputConfig"]["textFormat"]["structure"]["jsonSchema"]["schema"]
    assert schema.count('"additionalProperties": false') == schema.count('"type": "object"') == 4
    assert "minimum" not in schema


def test_a_chat_request_nests_its_schema_and_the_served_model_is_kept(server):
    response = ask(LOCAL)
    (call,) = server.calls
    assert call.path == "/v1/chat/completions"
    assert call.body["response_format"]["json_schema"]["schema"] == PROMPT.schema
    assert (call.body["max_tokens"], call.body["temperature"]) == (4096, 0)
    assert (response.served_model, response.input_tokens, response.output_tokens) == ("local-served", 120, 30)


def test_a_reasoning_model_gets_no_temperature(server):
    ask("openai:gpt-5-mini")
    assert set(server.calls[0].body) == {"model", "messages", "max_completion_tokens", "response_format"}


@pytest.mark.parametrize(
    ("spec", "stop"),
    [
        (NOVA, "max_tokens"),
        (NOVA, "stop_sequence"),
        (NOVA, "malformed_model_output"),
        (NOVA, "malformed_tool_use"),
        (NOVA, "guardrail_intervened"),
        (NOVA, "content_filtered"),
        (NOVA, "model_context_window_exceeded"),
        (NOVA, "a_future_reason"),
        (LOCAL, "length"),
        (LOCAL, "content_filter"),
    ],
)
def test_a_whole_answer_does_not_count_after_a_bad_stop(server, spec, stop):
    server.script = lambda call: call.answer({"criteria": {name: {"score": 5} for name in CRITERIA}}, stop)
    given = answers(spec)
    assert [each.score for each in given] == [None, None]
    assert all(f"({stop})" in each.invalid for each in given)


def test_a_refusal_is_invalid(server):
    server.script = lambda call: call.chat({"content": None, "refusal": "I cannot help."})
    assert answers(LOCAL)[0].invalid == "The model refused to answer: I cannot help."


@pytest.mark.parametrize(
    ("spec", "status", "code"),
    [
        (NOVA, 429, "ThrottlingException"),
        (NOVA, 429, "ModelNotReadyException"),
        (NOVA, 500, "InternalServerException"),
        (NOVA, 503, "ServiceUnavailableException"),
        (NOVA, 408, "ModelTimeoutException"),
        (NOVA, 424, "ModelErrorException"),
        (LOCAL, 408, "timeout"),
        (LOCAL, 429, "rate_limit_exceeded"),
        (LOCAL, 500, "server_error"),
        (LOCAL, 503, "unavailable_error"),
    ],
)
def test_an_outage_is_sent_once_and_is_no_answer(server, spec, status, code):
    server.script = lambda call: call.error(status, code)
    with pytest.raises(Unavailable, match="Scripted failure"):
        ask(spec)
    assert len(server.calls) == 1


@pytest.mark.parametrize("spec", [NOVA, LOCAL])
@pytest.mark.parametrize("body", ["", "<html>Sign in to the guest network</html>", "{}", "[]", '"ok"'])
def test_a_200_from_something_else_is_an_outage(server, spec, body):
    server.script = lambda call: Http(body)
    with pytest.raises(Unavailable):
        ask(spec)


@pytest.mark.parametrize("spec", [NOVA, LOCAL])
def test_silence_is_an_outage(server, spec):
    released = threading.Event()
    server.script = lambda call: released.wait() and call.scores(4)
    with pytest.raises(Unavailable, match="timeout"):
        ask(spec, timeout=0.05)
    released.set()


@pytest.mark.parametrize("spec", [NOVA, LOCAL])
def test_a_server_that_has_gone_is_an_outage(monkeypatch, spec):
    with ModelServer() as server:
        server.point_at(monkeypatch)
    with pytest.raises(Unavailable, match="connect"):
        ask(spec)


@pytest.mark.parametrize(
    ("spec", "status", "code", "message"),
    [
        (NOVA, 424, "ModelErrorException", "Model produced invalid sequence as part of ToolUse"),
        (LOCAL, 400, "content_filter", "The prompt was filtered"),
    ],
)
def test_an_error_that_is_the_models_own_failure_is_a_reply(server, spec, status, code, message):
    server.script = lambda call: call.error(status, code, message)
    response = ask(spec)
    assert response.failure == message
    assert message in json.dumps(json.loads(response.body))


@pytest.mark.parametrize(
    ("spec", "status", "code", "remedy"),
    [
        (NOVA, 400, "ValidationException", "model's id"),
        (NOVA, 403, "AccessDeniedException", "bedrock:InvokeModel"),
        (NOVA, 404, "ResourceNotFoundException", "region"),
        (NOVA, 403, "ExpiredTokenException", "Sign in again"),
        (NOVA, 403, "UnrecognizedClientException", "AWS_ACCESS_KEY_ID"),
        (LOCAL, 400, "invalid_request_error", "mode, temperature"),
        (LOCAL, 401, "invalid_api_key", "OPENAI_API_KEY"),
        (LOCAL, 404, "model_not_found", "model's name"),
        (LOCAL, 429, "insufficient_quota", "credit"),
    ],
)
def test_a_fault_in_the_set_up_says_what_to_change(server, spec, status, code, remedy):
    server.script = lambda call: call.error(status, code)
    with pytest.raises(InputError, match=remedy):
        ask(spec)


@pytest.mark.parametrize(
    ("unset", "remedy"),
    [(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "credentials"), (["AWS_DEFAULT_REGION"], "region")],
)
def test_bedrock_without_credentials_or_region(server, monkeypatch, unset, remedy):
    for name in unset:
        monkeypatch.delenv(name)
    with pytest.raises(InputError, match=remedy):
        ask(NOVA)
    assert not server.calls


def test_a_key_that_the_server_repeats_is_not_kept(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789abcdef\n")
    server.script = lambda call: call.text(call.headers["authorization"])
    assert "Bearer [key]" in ask(LOCAL).body
    server.script = lambda call: call.error(401, "invalid_api_key", f"Bad key: {call.headers['authorization']}")
    with pytest.raises(InputError, match=r"Bad key: Bearer \[key\]"):
        ask(LOCAL)


def test_openais_key_does_not_go_to_a_judges_own_endpoint(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai")
    monkeypatch.setenv("OUR_KEY", "ours")
    ask(LOCAL, endpoint=f"{server.url}/v1")
    ask(LOCAL, endpoint=f"{server.url}/v1", key_variable="OUR_KEY")
    ask(LOCAL)
    assert [call.headers["authorization"] for call in server.calls] == [
        "Bearer none",
        "Bearer ours",
        "Bearer sk-for-openai",
    ]


@pytest.mark.parametrize("spec", [NOVA, LOCAL])
def test_an_endpoint_with_a_password_is_refused_since_it_would_be_stored(server, monkeypatch, spec):
    for name in ("OPENAI_BASE_URL", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME"):
        monkeypatch.setenv(name, server.url.replace("//", "//me:hunter2@"))
    with pytest.raises(InputError, match="take the password"):
        ask(spec)


def test_a_named_key_must_be_set(server):
    with pytest.raises(InputError, match="Set OUR_KEY"):
        ask(LOCAL, key_variable="OUR_KEY")
    assert not server.calls
