"""Model servers on loopback, for the real boto3 and OpenAI clients to talk to.

    with ModelServer(lambda call: call.scores(4)) as server:
        server.point_at(monkeypatch)
        ...
    assert "methodology" in server.calls[0].prompt

One server speaks both Converse and chat completions. Its script is given each `Call`, and returns what the call's own
methods make: `scores`, `answer`, `text` or `error`; or any `Http`.
"""

import contextlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


@dataclass
class Http:
    body: str | dict
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Call:
    #: From 1, in order of arrival.
    number: int
    path: str
    headers: dict
    body: dict

    @property
    def is_bedrock(self):
        return self.path.startswith("/model/")

    @property
    def model(self):
        return unquote(self.path.split("/")[2]) if self.is_bedrock else self.body["model"]

    @property
    def prompt(self):
        content = self.body["messages"][-1]["content"]
        return content[0]["text"] if self.is_bedrock else content

    @property
    def fields(self):
        """The fenced texts, by name."""
        fenced = re.findall(r'<(data-\w+) field="(.*?)">\n(.*?)\n</\1>', self.prompt, re.DOTALL)
        return {name: text for _, name, text in fenced}

    def scores(self, score):
        """A good answer with real quotes. `score` is one number for all criteria, or a dict by criterion."""
        criteria = re.findall(r"^## (.+)\n.*\nFields: ([^,\n]+)", self.prompt, re.MULTILINE)
        answers = {
            criterion: {
                "quotes": [self.fields[source][:60]],
                "missing_evidence": "",
                "reason": "Scripted.",
                "score": score[criterion] if isinstance(score, dict) else score,
            }
            for criterion, source in criteria
        }
        return self.answer({"criteria": answers})

    def answer(self, answer, stop=None):
        """Any JSON, handed in the way that the request asked for."""
        if "toolConfig" in self.body:
            name = self.body["toolConfig"]["tools"][0]["toolSpec"]["name"]
            use = {"toolUse": {"toolUseId": "t1", "name": name, "input": answer}}
            return self._converse([{"text": "Here are the scores."}, use], stop or "tool_use")
        if "tools" in self.body:
            function = {"name": self.body["tools"][0]["function"]["name"], "arguments": json.dumps(answer)}
            calls = [{"id": "t1", "type": "function", "function": function}]
            return self.chat({"content": None, "tool_calls": calls}, stop or "tool_calls")
        return self.text(json.dumps(answer), stop)

    def text(self, text, stop=None):
        if self.is_bedrock:
            return self._converse([{"text": text}], stop or "end_turn")
        return self.chat({"content": text}, stop or "stop")

    def error(self, status, code, message="Scripted failure"):
        if self.is_bedrock:
            return Http({"message": message}, status, {"x-amzn-ErrorType": code})
        return Http({"error": {"message": message, "type": code, "code": code}}, status)

    def chat(self, message, stop="stop"):
        return Http(
            {
                "id": f"chat-{self.number}",
                "object": "chat.completion",
                "created": 0,
                "model": f"{self.model}-served",
                "choices": [{"index": 0, "message": {"role": "assistant", **message}, "finish_reason": stop}],
                "usage": {"prompt_tokens": 120, "completion_tokens": 30, "total_tokens": 150},
            }
        )

    def _converse(self, blocks, stop):
        return Http(
            {
                "output": {"message": {"role": "assistant", "content": blocks}},
                "stopReason": stop,
                "usage": {"inputTokens": 120, "outputTokens": 30, "totalTokens": 150},
                "metrics": {"latencyMs": 1},
            }
        )


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            headers = {name.lower(): value for name, value in self.headers.items()}
            call = Call(len(self.server.calls) + 1, self.path, headers, body)
            self.server.calls.append(call)
        reply = self.server.script(call)
        content = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, script=lambda call: call.scores(4)):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.calls = []
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}"
        #: What sends both kinds of judge here, with no waits between retries.
        self.environment = {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": self.url,
            "CROSSFOOT_RETRY_SECONDS": "0",
        }

    def point_at(self, monkeypatch):
        for name, value in self.environment.items():
            monkeypatch.setenv(name, value)

    def write_settings(self, path, *names):
        """A settings file with a judge of each name on this server. CROSSFOOT_JUDGES names it to the app."""
        tables = (f'[judges.{name}]\nmodel = "openai:{name}"\nendpoint = "{self.url}/v1"\n' for name in names)
        path.write_text("\n".join(tables))
        return path

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
