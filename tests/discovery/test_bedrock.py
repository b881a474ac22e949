from threading import Event

import pytest

from discovery import bedrock
from discovery.outages import ATTEMPTS, Cancelled, Unavailable, patiently
from scoring.errors import InputError, OutageError
from tests.servers import Http


def ask():
    client = bedrock.connect()
    messages = [{"role": "user", "content": [{"text": "Hello"}]}]
    return bedrock.request(lambda: client.converse(modelId="m", messages=messages), "m")


@pytest.mark.parametrize(
    ("status", "code", "message", "raised", "says"),
    [
        (429, "ThrottlingException", "Slow down", OutageError, "Slow down"),
        (429, "ModelNotReadyException", "", OutageError, "work so far is kept"),
        (500, "InternalServerException", "", OutageError, "InternalServer"),
        (503, "ServiceUnavailableException", "", OutageError, "ServiceUnavailable"),
        (408, "ModelTimeoutException", "", OutageError, "ModelTimeout"),
        (424, "ModelErrorException", "Oops", OutageError, "Oops"),
        (424, "ModelErrorException", "Invalid sequence as part of ToolUse", bedrock.InvalidAnswer, "ToolUse"),
        (400, "ValidationException", "No such model", InputError, "model's id"),
        (403, "AccessDeniedException", "", InputError, "bedrock:InvokeModel"),
        (404, "ResourceNotFoundException", "", InputError, "region"),
        (403, "ExpiredTokenException", "", InputError, "Sign in again"),
        (403, "UnrecognizedClientException", "", InputError, "AWS_PROFILE"),
    ],
)
def test_only_an_outage_is_tried_again(titan, status, code, message, raised, says):
    titan.script = lambda call: call.error(status, code, message)
    with pytest.raises(raised, match=says):
        ask()
    assert len(titan.calls) == (ATTEMPTS if raised is OutageError else 1)


def test_a_passing_failure_goes_unnoticed(titan):
    titan.script = lambda call: call.text("Hi") if call.number == 3 else Http("<html>Bad gateway", 502)
    assert ask()["stopReason"] == "end_turn"


def test_a_server_that_has_gone_is_an_outage(titan):
    titan.shutdown()
    titan.server_close()
    with pytest.raises(OutageError, match="Could not connect"):
        ask()


@pytest.mark.parametrize(
    ("name", "value", "says"),
    [
        ("AWS_DEFAULT_REGION", None, "needs a region"),
        ("AWS_ACCESS_KEY_ID", None, "needs credentials"),
        ("AWS_PROFILE", "absent", "absent"),
        ("AWS_BEARER_TOKEN_BEDROCK", "", "Unset it"),
        ("CROSSFOOT_RETRY_SECONDS", "soon", "number of seconds"),
    ],
)
def test_a_fault_of_set_up_says_what_to_change(titan, monkeypatch, name, value, says):
    if value is None:
        monkeypatch.delenv(name)
    else:
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=says):
        ask()
    assert not titan.calls


def test_the_waits_grow_and_end_within_a_minute():
    waits = []

    class Recording(Event):
        def wait(self, timeout):
            waits.append(timeout)

    def down():
        raise Unavailable("down")

    with pytest.raises(OutageError):
        patiently(down, "It", Recording())
    assert waits == sorted(waits)
    assert 20 < sum(waits) <= 45


def test_cancelling_ends_the_retries():
    cancel = Event()

    def down():
        cancel.set()
        raise Unavailable("down")

    with pytest.raises(Cancelled):
        patiently(down, "It", cancel)
