"""The Amazon Bedrock client, and what each of its failures means.

    client = connect(pool=8)
    reply = request(lambda: client.converse(modelId=model, messages=messages), model)

A failure that may pass is tried again, and ends in `OutageError`. One that needs a change of set-up is an `InputError`
that says what to change. A model that could not write its tool call raises `InvalidAnswer`.
"""

import os
from collections.abc import Callable
from threading import Event
from typing import TYPE_CHECKING, TypeVar

import boto3
from botocore import exceptions as aws
from botocore.config import Config
from botocore.parsers import ResponseParserError

from discovery.outages import Unavailable, patiently
from scoring.errors import InputError

if TYPE_CHECKING:
    from mypy_boto3_bedrock_runtime import BedrockRuntimeClient

T = TypeVar("T")

_SIGN_IN = "Sign in to AWS: set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
_REMEDIES = {
    "ValidationException": "Check the model's id, and that the model takes these settings.",
    "AccessDeniedException": (
        "Allow this AWS identity bedrock:InvokeModel on the model, and bedrock:InvokeTool for a web search."
    ),
    "ResourceNotFoundException": "Check the model's id, and that it is offered in your region (AWS_DEFAULT_REGION).",
    "ExpiredTokenException": "Your AWS session has expired. Sign in again.",
    "UnrecognizedClientException": f"AWS does not know these credentials. {_SIGN_IN}",
}
_PASSING_CODES = {"ThrottlingException", "ModelNotReadyException", "ModelTimeoutException", "ModelErrorException"}
_PASSING_STATUSES = {408, 424, 429}


class InvalidAnswer(Exception):
    """The model answered, but not in a form that can be used."""


class Refused(InputError):
    """Bedrock turned a request down. `code` and `reason` are its own words."""

    def __init__(self, model: str, code: str, reason: str) -> None:
        remedy = _REMEDIES.get(code, "Check your AWS credentials, region and endpoint.")
        super().__init__(f"Amazon Bedrock refused the request to {model} ({code}: {reason}). {remedy}")
        self.code, self.reason = code, reason


def connect(
    pool: int = 10, region: str | None = None, endpoint: str | None = None, read_timeout: float = 60
) -> "BedrockRuntimeClient":
    """A client that threads can share, and that sends each request once. AWS's settings give the rest."""
    if os.environ.get("AWS_BEARER_TOKEN_BEDROCK") == "":
        raise InputError("AWS_BEARER_TOKEN_BEDROCK is empty, and AWS would use it in place of your keys. Unset it.")
    config = Config(
        retries={"total_max_attempts": 1}, max_pool_connections=pool, connect_timeout=10, read_timeout=read_timeout
    )
    try:
        # boto3 reads only AWS_DEFAULT_REGION, though AWS's other tools put AWS_REGION first.
        session = boto3.Session(region_name=region or os.environ.get("AWS_REGION") or None)
        return session.client("bedrock-runtime", endpoint_url=endpoint, config=config)
    except (aws.BotoCoreError, ValueError) as error:
        raise _set_up(error) from error


def request(call: Callable[[], T], model: str, cancel: Event | None = None) -> T:
    """The result of one call to the client, tried again for as long as `patiently` allows."""
    return patiently(lambda: once(call, model), "Amazon Bedrock", cancel)


def once(call: Callable[[], T], model: str) -> T:
    """One attempt, for a caller with a `patiently` of its own. A failure that may pass is `Unavailable`."""
    try:
        return call()
    except aws.ClientError as error:
        raise _meaning(error, model) from error
    except (aws.ConnectionError, aws.HTTPClientError, aws.IncompleteReadError, ResponseParserError) as error:
        raise Unavailable(str(error)) from error
    except aws.BotoCoreError as error:
        raise _set_up(error) from error


def _meaning(error: aws.ClientError, model: str) -> Exception:
    code = error.response.get("Error", {}).get("Code", "")
    reason = " ".join(str(error.response.get("Error", {}).get("Message") or "no reason given").split())[:500]
    status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
    if code == "ModelErrorException" and "tooluse" in reason.casefold():
        return InvalidAnswer(reason)
    if code in _PASSING_CODES or status in _PASSING_STATUSES or status >= 500:
        return Unavailable(f"{code}: {reason}")
    return Refused(model, code, reason.rstrip("."))


def _set_up(error: Exception) -> InputError:
    if isinstance(error, aws.NoRegionError):
        return InputError("Amazon Bedrock needs a region. Set AWS_DEFAULT_REGION, for example to us-east-1.")
    if isinstance(error, aws.NoCredentialsError | aws.PartialCredentialsError):
        return InputError(f"Amazon Bedrock needs credentials, and none were found. {_SIGN_IN}")
    return InputError(f"Amazon Bedrock cannot be called: {str(error).rstrip('.')}. Check your AWS settings.")
