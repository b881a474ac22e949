"""A judge on any server that speaks OpenAI's chat completions."""

import json
import os
import re
from typing import Any

import openai

from discovery.outages import Unavailable
from judges.clients import Response, token_count
from judges.settings import Judge, checked_endpoint
from scoring.errors import InputError

_OPENAI = "https://api.openai.com/v1"
_PASSING_STATUSES = {408, 409, 429}
#: Local servers are given keys such as `none`. Taking those out of a reply would change the model's words.
_SHORTEST_SECRET = 16


class ChatClient:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        try:
            self.endpoint = judge.endpoint or checked_endpoint(os.environ.get("OPENAI_BASE_URL") or _OPENAI)
        except ValueError as error:
            raise InputError(f"OPENAI_BASE_URL: {error}.") from None
        self.may_queue = self.endpoint.rstrip("/") != _OPENAI
        # OPENAI_API_KEY belongs to OpenAI, or to OPENAI_BASE_URL. Another server gets a key only when one is named.
        own_server = judge.endpoint is not None and self.may_queue
        self._variable = judge.key_variable or (None if own_server else "OPENAI_API_KEY")
        self._key = os.environ.get(self._variable or "", "").strip()
        if not self._key and (judge.key_variable or not self.may_queue):
            raise InputError(
                f"Judge {judge.name} needs a key. Set {self._variable}, or OPENAI_BASE_URL for a server of your own."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{self._variable} holds characters that no key has. Copy the key again.")
        self._client = openai.OpenAI(
            api_key=self._key or "none",
            base_url=self.endpoint,
            max_retries=0,
            timeout=openai.Timeout(judge.timeout, connect=10),
        )

    def send(self, request: dict[str, Any]) -> Response:
        try:
            # As bytes, because the body is kept as it came.
            body = self._client.post("/chat/completions", body=request, cast_to=bytes).decode(errors="replace")
        except openai.APITimeoutError:
            raise Unavailable(f"no reply in {self._judge.timeout:g} s; a slow model needs a longer timeout") from None
        except openai.APIConnectionError:
            raise Unavailable(f"no connection to {self.endpoint}") from None
        except openai.APIStatusError as error:
            if error.code != "content_filter":
                raise self._meaning(error) from None
            return Response(self._kept(error.response.text), failure=self._reason(error))
        try:
            parsed = json.loads(body)
            parsed["choices"][0]["message"]
        except (ValueError, LookupError, TypeError, RecursionError):
            raise Unavailable(f"what came back from {self.endpoint} is not a chat completion") from None
        usage, model = parsed.get("usage"), parsed.get("model")
        return Response(
            self._kept(body),
            self._kept(model) if isinstance(model, str) else None,
            token_count(usage, "prompt_tokens"),
            token_count(usage, "completion_tokens"),
        )

    def close(self) -> None:
        self._client.close()

    def _meaning(self, error: openai.APIStatusError) -> Exception:
        status, said = error.status_code, f"HTTP {error.status_code}: {self._reason(error)}"
        if error.code == "insufficient_quota":
            remedy = "Add credit to the account."
        elif status in _PASSING_STATUSES or status >= 500:
            return Unavailable(said)
        elif status in (401, 403):
            remedy = f"Check the key in {self._variable}." if self._variable else "Give the judge a key_variable."
        elif status == 404:
            remedy = "Check the model's name, and the endpoint, which usually ends in /v1."
        else:
            remedy = "Check the model's name, and the judge's mode, temperature and max_tokens in the settings file."
        return InputError(f"{self.endpoint} refused the request to {self._judge.model_id} ({said}). {remedy}")

    def _reason(self, error: openai.APIStatusError) -> str:
        """The server's own words. Some repeat the key that they were sent."""
        reason = str(error.body.get("message", error.body) if isinstance(error.body, dict) else error.body)
        if self._key:
            reason = re.sub(rf"(?<!\w){re.escape(self._key)}(?!\w)", "[key]", self._kept(reason))
        return " ".join(reason.split())[:500].rstrip(".")

    def _kept(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text
