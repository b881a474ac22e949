"""A judge on Amazon Bedrock's Converse API."""

import threading
from typing import Any

from discovery import bedrock
from discovery.outages import Unavailable
from judges.clients import Response, token_count
from judges.settings import Judge, checked_endpoint
from scoring.errors import InputError

_NOT_CONVERSE = "what came back is not a Converse reply; check for a proxy on the way"


class BedrockClient:
    may_queue = False

    def __init__(self, judge: Judge, concurrency: int) -> None:
        self._client = bedrock.connect(concurrency, judge.region, judge.endpoint, judge.timeout)
        try:
            self.endpoint = checked_endpoint(self._client.meta.endpoint_url)
        except ValueError as error:
            raise InputError(f"The Bedrock endpoint in your AWS settings: {error}.") from None
        # boto3 returns only what it parsed, with numbers as floats. The body is kept as it came.
        self._last = threading.local()
        self._client.meta.events.register("before-parse.bedrock-runtime.Converse", self._keep_body)

    def _keep_body(self, response_dict: dict[str, Any], **_: Any) -> None:
        self._last.body = response_dict["body"].decode(errors="replace")
        if response_dict["status_code"] == 200 and not self._last.body.lstrip().startswith("{"):
            raise Unavailable(_NOT_CONVERSE)

    def send(self, request: dict[str, Any]) -> Response:
        try:
            parsed = bedrock.once(lambda: self._client.converse(**request), request["modelId"])
        except bedrock.InvalidAnswer as error:
            return Response(self._last.body, failure=str(error))
        if not parsed.get("stopReason"):
            raise Unavailable(_NOT_CONVERSE)
        usage = parsed.get("usage")
        return Response(self._last.body, None, token_count(usage, "inputTokens"), token_count(usage, "outputTokens"))

    def close(self) -> None:
        self._client.close()
