"""Trying a provider again, for about a minute.

    answer = patiently(lambda: client.ask(question), "Amazon Bedrock")

The call raises `Unavailable` for a failure that may pass. Anything else that it raises goes straight through.
"""

import math
import os
from collections.abc import Callable
from threading import Event
from typing import TypeVar

import tenacity

from scoring.errors import InputError, OutageError

T = TypeVar("T")

ATTEMPTS = 6
#: The most that the waits between attempts add up to, unless CROSSFOOT_RETRY_SECONDS says otherwise.
RETRY_SECONDS = 45.0
_DEADLINE_SECONDS = 60.0


class Unavailable(Exception):
    """The provider did not answer this time. The message is its reason."""


class Cancelled(Exception):
    """The caller stopped the work before the provider answered."""


def patiently(
    call: Callable[[], T], provider: str, cancel: Event | None = None, answering: Callable[[], bool] = lambda: False
) -> T:
    """The call's result, or `OutageError`. Setting `cancel` ends a wait at once, with `Cancelled`.

    No attempt starts after the first minute, unless the provider is still `answering` other calls.
    """
    stopped = cancel or Event()
    seconds = _retry_seconds()
    # Each wait is twice the last. Half of it is random, so that parallel calls do not come back together.
    half = seconds / (2 ** (ATTEMPTS - 1) - 1) / 2
    too_late = tenacity.stop_before_delay(max(seconds, _DEADLINE_SECONDS))

    def attempt() -> T:
        if stopped.is_set():
            raise Cancelled
        return call()

    def pause(wait: float) -> None:
        stopped.wait(wait)

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(Unavailable),
        wait=tenacity.wait_exponential(half) + tenacity.wait_random_exponential(half),
        stop=lambda state: state.attempt_number >= ATTEMPTS or (too_late(state) and not answering()),
        sleep=pause,
        reraise=True,
    )
    try:
        return retrying(attempt)
    except Unavailable as error:
        raise OutageError(
            f"{provider} is not answering ({error}). The work so far is kept: try again later to finish it."
        ) from error


def _retry_seconds() -> float:
    typed = os.environ.get("CROSSFOOT_RETRY_SECONDS") or RETRY_SECONDS
    try:
        seconds = float(typed)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds <= 86_400:
        raise InputError(f"CROSSFOOT_RETRY_SECONDS is {typed!r}. Set it to a number of seconds, from 0 to 86400.")
    return seconds
