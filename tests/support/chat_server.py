"""A loopback server that answers as vLLM's OpenAI-compatible API documents.

with chat_server(lambda request: "Hello") as server:
    Server(server.url).chat("Hi")
    assert server.requests[0].prompt == "Hi"
"""

import base64
import io
import json
import threading
import time
import wave
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np


@dataclass
class Request:
    body: dict
    headers: dict

    @property
    def parts(self):
        content = [m["content"] for m in self.body["messages"] if m["role"] == "user"][-1]
        return [{"type": "text", "text": content}] if isinstance(content, str) else content

    @property
    def prompt(self):
        return "".join(part["text"] for part in self.parts if part["type"] == "text")

    @property
    def audio(self):
        """The samples that were sent, or None."""
        for part in self.parts:
            if part["type"] == "input_audio":
                with wave.open(io.BytesIO(base64.b64decode(part["input_audio"]["data"]))) as file:
                    assert (file.getframerate(), file.getnchannels()) == (16000, 1)
                    return np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32767
        return None


@dataclass
class Answer:
    """`logprobs` has a {token: log-probability} dict for each generated token."""

    text: str | None
    reasoning: str | None = None
    logprobs: list | None = None
    finish_reason: str = "stop"


@dataclass
class Raw:
    """A reply sent as it is: an error, or nonsense. `drip` is the pause after each byte."""

    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    drip: float = 0.0


def error(status, message):
    body = {"error": {"message": message, "type": "BadRequestError", "param": None, "code": status}}
    return Raw(status, json.dumps(body).encode())


def _completion(answer, request):
    logprobs = None
    if answer.logprobs is not None and request.body.get("logprobs"):
        ranked = [sorted(step.items(), key=lambda pair: -pair[1]) for step in answer.logprobs]
        steps = [[{"token": t, "logprob": p, "bytes": [*t.encode()]} for t, p in r] for r in ranked]
        logprobs = {"content": [{**step[0], "top_logprobs": step} for step in steps]}
    message = {"role": "assistant", "content": answer.text, "reasoning": answer.reasoning}
    choice = {"message": message, "logprobs": logprobs, "finish_reason": answer.finish_reason}
    return {"object": "chat.completion", "model": request.body["model"], "choices": [choice]}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path.partition("?")[0] != "/v1/models":
            return self.send(Raw(404, b'{"detail": "Not Found"}'))
        cards = [{"id": name, "object": "model", "owned_by": "vllm"} for name in self.server.models]
        return self.send(Raw(200, json.dumps({"object": "list", "data": cards}).encode()))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.partition("?")[0] != "/v1/chat/completions":
            return self.send(Raw(404, b'{"detail": "Not Found"}'))
        if body["model"] not in self.server.models:
            return self.send(error(404, f"The model `{body['model']}` does not exist."))
        request = Request(body, dict(self.headers))
        self.server.requests.append(request)
        answer = self.server.respond(request)
        if isinstance(answer, str):
            answer = Answer(answer)
        if isinstance(answer, Answer):
            answer = Raw(200, json.dumps(_completion(answer, request)).encode())
        return self.send(answer)

    def send(self, raw):
        with suppress(ConnectionError):  # The client may have given up.
            self.send_response(raw.status)
            for name, value in {"Content-Length": len(raw.body), **raw.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            for chunk in (bytes([byte]) for byte in raw.body) if raw.drip else [raw.body]:
                self.wfile.write(chunk)
                time.sleep(raw.drip)

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def chat_server(respond, models=("test-model",)):
    """`respond` takes a Request and gives a string, an Answer or a Raw."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.respond, server.models, server.requests = respond, models, []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
