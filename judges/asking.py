"""Making a plan's calls, several at a time, and handing over each reply as it comes.

Each judge's first call goes alone, so that a wrong key or model costs one request. After a failure or a cancellation
nothing new is sent, but the calls already on their way are awaited: they are paid for.
"""

import math
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from threading import Event, Lock

from discovery.outages import Cancelled, Unavailable, patiently
from judges.clients import Client, connect
from judges.plan import Call, Plan
from judges.requests import request_for
from judges.settings import Judge
from scoring.errors import InputError
from store.replies import Reply

#: The most calls on their way to one judge at once, unless the user says otherwise.
CONCURRENCY = 16
_POLL_SECONDS = 0.25
#: A judge that has answered this lately is up, so one call that hangs is tried again and does not stop the job.
_LATELY_SECONDS = 30


@dataclass
class _Lane:
    """One judge's share of the calls."""

    judge: Judge
    client: Client
    waiting: deque[Call] = field(default_factory=deque)
    in_flight: int = 0
    #: The most calls that it may have at once. Not known until it has answered.
    widest: int | None = None
    #: How many it may have now: halved by each outage, so that a job slows down to fit a quota.
    width: int = 1
    answered_at: float = -math.inf

    def is_answering(self) -> bool:
        return time.monotonic() - self.answered_at < _LATELY_SECONDS


class Asker:
    """Connects on entering, so that a fault in the set-up shows before a job is recorded."""

    def __init__(self, plan: Plan, concurrency: int | None = None) -> None:
        self._plan, self._concurrency = plan, concurrency
        self._most = concurrency or CONCURRENCY
        self._lock, self._stop, self._news = Lock(), Event(), Event()
        self._replies: list[Reply] = []
        self._failure: Exception | None = None
        #: The latest outage, until a call is answered again.
        self.trouble: str | None = None

    def __enter__(self) -> "Asker":
        with ExitStack() as stack:
            self._lanes = {}
            for judge in self._plan.judges:
                self._lanes[judge.name] = _Lane(judge, client := connect(judge, self._most))
                stack.callback(client.close)
            self._pool = stack.enter_context(ThreadPoolExecutor(self._most * len(self._lanes)))
            stack.callback(self._stop.set)
            self._opened = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def ask(self, calls: Sequence[Call]) -> Iterator[list[Reply]]:
        """The replies, in batches as they come, and an empty batch now and then while none does.

        Unless every call was answered, it ends by raising the first failure, or `Cancelled`.
        """
        with self._lock:
            for call in calls:
                self._lanes[call.judge].waiting.append(call)
            self._send_more()
        unanswered, busy = len(calls), bool(calls)
        while busy:
            self._news.wait(_POLL_SECONDS)
            with self._lock:
                self._news.clear()
                batch, self._replies = self._replies, []
                busy = any(lane.in_flight for lane in self._lanes.values())
            unanswered -= len(batch)
            yield batch
        if unanswered:
            raise self._failure or Cancelled()

    def cancel(self) -> None:
        self._stop.set()

    def _send_more(self) -> None:
        all_proved = all(lane.widest or not (lane.waiting or lane.in_flight) for lane in self._lanes.values())
        for lane in self._lanes.values():
            width = lane.width if all_proved or not lane.widest else 0
            while lane.waiting and lane.in_flight < width and not self._stop.is_set():
                self._pool.submit(self._work, lane, lane.waiting.popleft())
                lane.in_flight += 1

    def _work(self, lane: _Lane, call: Call) -> None:
        """Each worker sends the next call itself, so that none waits while replies are written."""
        reply = None
        try:
            reply = self._call(lane, call)
        except Exception as failure:
            self._failure = self._failure or failure
            self._stop.set()
        with self._lock:
            lane.in_flight -= 1
            self._news.set()
            if reply:
                self.trouble = None
                self._replies.append(reply)
                self._widen(lane, reply.seconds)
                self._send_more()

    def _widen(self, lane: _Lane, seconds: float) -> None:
        if lane.widest:
            lane.width = min(lane.width + 1, lane.widest)
        elif lane.client.may_queue and not self._concurrency:
            # A local server answers in turn, so it gets no more calls than it can answer in half the timeout.
            lane.width = lane.widest = max(1, min(self._most, int(lane.judge.timeout / 2 / max(seconds, 0.001))))
        else:
            lane.width = lane.widest = self._most

    def _call(self, lane: _Lane, call: Call) -> Reply:
        judge, plan = lane.judge, self._plan
        request = request_for(judge, plan.prompt(call.group, call.subject))
        settings = judge.model_dump(include={"mode", "temperature", "max_tokens"}) | {"endpoint": lane.client.endpoint}

        def attempt() -> Reply:
            asked_at, started = datetime.now(UTC), time.monotonic()
            try:
                response = lane.client.send(request)
            except Unavailable as outage:
                self.trouble = f"The judge {judge.name} did not answer ({outage})."
                lane.width = max(1, lane.width // 2)
                raise
            except InputError as refusal:
                if not lane.widest:
                    raise
                raise InputError(
                    f"{refusal} The judge has answered other calls, so also check the length and wording of the texts "
                    f"of {call.subject!r} in {call.group!r}. The replies so far are kept."
                ) from refusal
            lane.answered_at = time.monotonic()
            return Reply(
                **call._asdict(),
                provider=judge.provider,
                model=judge.model_id,
                served_model=response.served_model,
                settings=settings,
                rubric_sha256=plan.rubric.sha256,
                bids_sha256=plan.bids[call.group],
                asked_at=asked_at.isoformat(),
                seconds=round(lane.answered_at - started, 3),
                input_tokens=response.input_tokens,
                output_tokens=response.output_tokens,
                request=request,
                reply=response.body,
                failure=response.failure,
            )

        return patiently(attempt, f"The judge {judge.name}", self._stop, lane.is_answering)
