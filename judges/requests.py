"""A prompt as each provider's request, in the judge's mode. These are the arguments that its client is given."""

import json
import re
from typing import Any

from judges.prompt import Prompt
from judges.settings import REASONING, Judge
from store.answers import TOOL

_PURPOSE = "Hand in the answer for every criterion."


def request_for(judge: Judge, prompt: Prompt) -> dict[str, Any]:
    temperature = {} if judge.temperature == "default" else {"temperature": judge.temperature}
    return (_converse if judge.provider == "bedrock" else _chat)(judge, prompt, temperature)


def _converse(judge: Judge, prompt: Prompt, temperature: dict[str, Any]) -> dict[str, Any]:
    request: dict[str, Any] = {
        "modelId": judge.model_id,
        "system": [{"text": prompt.system}],
        "messages": [{"role": "user", "content": [{"text": prompt.user}]}],
        "inferenceConfig": {"maxTokens": judge.max_tokens, **temperature},
    }
    if judge.mode == "schema":
        structure = {"jsonSchema": {"name": TOOL, "schema": json.dumps(prompt.schema)}}
        request["outputConfig"] = {"textFormat": {"type": "json_schema", "structure": structure}}
    elif judge.mode != "text":
        # Nova allows no other keys at the top of a schema.
        schema = {key: prompt.schema[key] for key in ("type", "properties", "required")}
        request["toolConfig"] = {
            "tools": [{"toolSpec": {"name": TOOL, "description": _PURPOSE, "inputSchema": {"json": schema}}}],
            "toolChoice": {judge.mode: {"name": TOOL} if judge.mode == "tool" else {}},
        }
    return request


def _chat(judge: Judge, prompt: Prompt, temperature: dict[str, Any]) -> dict[str, Any]:
    # Reasoning models refuse the older name for the limit, and some local servers know no other.
    limit = "max_completion_tokens" if re.search(REASONING, judge.model) else "max_tokens"
    request: dict[str, Any] = {
        "model": judge.model_id,
        "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}],
        limit: judge.max_tokens,
        **temperature,
    }
    if judge.mode == "schema":
        schema = {"name": TOOL, "strict": True, "schema": prompt.schema}
        request["response_format"] = {"type": "json_schema", "json_schema": schema}
    elif judge.mode != "text":
        function = {"name": TOOL, "description": _PURPOSE, "parameters": prompt.schema}
        choices = {"tool": {"type": "function", "function": {"name": TOOL}}, "any": "required", "auto": "auto"}
        request |= {"tools": [{"type": "function", "function": function}], "tool_choice": choices[judge.mode]}
    return request
