"""Titan and Nova as scripts for a `ModelServer`.

A text that ends in `@0.8` gets a vector whose cosine with any unmarked text, such as a charter, is 0.8.
"""

import math
import re

from tests.servers import Http


def titan_script(call):
    marked = re.search(r"@(-?[\d.]+)$", call.body["inputText"])
    cosine = float(marked[1]) if marked else 1.0
    # Three times too long, so that a dot product cannot pass for a cosine.
    return Http({"embedding": [3 * cosine, 3 * math.sqrt(1 - cosine**2), 0.0, 0.0]})


def with_nova(blocks, stop="end_turn"):
    reply = Http({"output": {"message": {"role": "assistant", "content": blocks}}, "stopReason": stop})
    return lambda call: reply if call.path.endswith("/converse") else titan_script(call)


def cite(*urls):
    return {"citationsContent": {"citations": [{"location": {"web": {"url": url}}} for url in urls]}}


def embedded(server):
    return [call.body["inputText"] for call in server.calls if "inputText" in call.body]
