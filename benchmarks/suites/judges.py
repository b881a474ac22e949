"""Fresh scoring against a loopback server that takes a fixed time to answer."""

import os
import time
from collections.abc import Iterator
from unittest import mock

from benchmarks.harness import Bench, BenchmarkError, Row, Timing
from tests.servers import Call, Http, ModelServer

CALLS, CONCURRENCY, SECONDS = 1_000, 16, 0.2

#: The server's own address is added to these, so that nothing can reach a real provider.
_DUMMIES = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}


def _slowly(call: Call) -> Http:
    time.sleep(SECONDS)
    return call.scores(60)


def rows(bench: Bench) -> Iterator[Row]:
    subjects, store = bench.scratch / "suppliers.csv", bench.scratch / "judges.db"
    description = "Chilled haulage and bonded storage across the north. " * 40
    subjects.write_text("subject,description\n" + "".join(f"S{n},{n}: {description}\n" for n in range(CALLS)))
    ideal = Timing(CALLS * SECONDS / CONCURRENCY)
    task = f"`score`, {CALLS:,} calls of {SECONDS * 1000:.0f} ms, {CONCURRENCY} at a time"
    usual = {name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "OPENAI_"))}
    with ModelServer(_slowly) as server, mock.patch.dict(os.environ, usual | _DUMMIES | server.environment, clear=True):

        def afresh() -> None:
            store.unlink(missing_ok=True)
            server.calls.clear()

        timings = {}
        for provider, judge in (("Bedrock", "bedrock:amazon.nova"), ("OpenAI-compatible", "openai:local")):
            words = ["--rubric", "supplier-match", "--subjects", subjects, "--judge", judge, "--db", store]
            timings[provider] = bench.crossfoot("score", *words, before=afresh)
            if len(server.calls) != CALLS:
                raise BenchmarkError(f"{judge} made {len(server.calls):,} calls, not {CALLS:,}")
            yield Row(f"{task}, {provider}", timings[provider], "the ideal", ideal, target="1.2x")
        peer = bench.python("benchmarks.peers.with_openai", f"{server.url}/v1", subjects, str(CONCURRENCY))
        yield Row(f"{task}, OpenAI-compatible", timings["OpenAI-compatible"], "the bare client, storing nothing", peer)
