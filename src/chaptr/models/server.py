"""The client for OpenAI-compatible servers, behind both `--server` and `--llm`."""

import base64
import json
import logging
import math
import os
import re
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from functools import cached_property
from typing import Any, Literal, TypeVar

import httpx
import numpy as np
from numpy.typing import NDArray

from chaptr.core.errors import ChaptrError, InputError
from chaptr.models.chat import Reply, messages, read_reply

ATTEMPTS = 3
# For a rate limit, or a server that is still loading its model.
BUSY_ATTEMPTS = 6
FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 60.0
CONNECT_SECONDS = 10.0
REPLY_SECONDS = 180.0
CONCURRENCY = 8
MAX_REPLY_BYTES = 20_000_000
# The most that vLLM and OpenAI give by default.
TOP_LOGPROBS = 20
# Fields that some servers refuse, and what is then sent instead. OpenAI's reasoning models refuse
# the first two and Gemini the last, while Ollama knows only `max_tokens`.
SUBSTITUTES = {"max_tokens": "max_completion_tokens", "temperature": None, "seed": None}

_UNSUPPORTED = re.compile("unsupported|not support|unknown|not permitted", re.IGNORECASE)
_TOO_LONG = re.compile("context|too long|too large", re.IGNORECASE)

Item = TypeVar("Item")
Value = TypeVar("Value")

# httpx logs every URL, and a URL's query may hold a key.
logging.getLogger("httpx").setLevel(logging.WARNING)
log = logging.getLogger(__name__)


class RefusedError(ChaptrError):
    """The server answered with an error. `reason` has its words."""

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message)
        self.reason = reason


class _TransientError(Exception):
    """Stands for `error` until the request has been sent `attempts` times."""

    def __init__(self, error: ChaptrError, attempts: int = ATTEMPTS, pause: float = 0.0) -> None:
        self.error, self.attempts, self.pause = error, attempts, pause


class Server:
    """`url` may end in `#MODEL`. Each option has a key that the other server never sees."""

    def __init__(
        self, url: str, option: Literal["server", "llm"] = "llm", model: str | None = None
    ) -> None:
        address = _parse_url(url, option)
        self._option = option
        self._named_model = model or address.fragment
        self._key_variable = f"CHAPTR_{option.upper()}_KEY"
        self._key = _read_key(self._key_variable)
        self._address = address.copy_with(fragment=None)
        self._path = address.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._reply_seconds = _setting("CHAPTR_SERVER_TIMEOUT", REPLY_SECONDS)
        self._refused_fields: set[str] = set()
        self._concurrency = math.ceil(_setting("CHAPTR_SERVER_CONCURRENCY", CONCURRENCY))
        # Without credentials, so fit for messages and cache keys.
        self.url = f"{address.scheme}://{address.netloc.decode()}{self._path}"

    @cached_property
    def model(self) -> str:
        """The model that was named, or else the only one that the server lists."""
        if self._named_model:
            return self._named_model
        try:
            names = [str(entry["id"]) for entry in self._request("/models")["data"] or []]
        except (KeyError, TypeError):
            raise self._nonsense() from None
        if not names:
            raise InputError(f"{self.url} serves no model; load one there.")
        if len(names) > 1:
            raise InputError(
                f"{self.url} serves {len(names)} models ({self._quote(', '.join(names))}); "
                f"name one with --{self._option} '{self.url}#MODEL'."
            )
        return names[0]

    def chat(
        self,
        prompt: str,
        *,
        audio: NDArray[np.float32] | None = None,
        system: str | None = None,
        max_tokens: int = 512,
        temperature: float = 0.0,
        seed: int = 0,
        logprobs: bool = False,
        opening: str = "",
    ) -> Reply:
        """One turn. `audio` is mono at 16 kHz.

        `opening` is the reply's first words, for the model to continue. Not every server obeys.
        """
        request = {
            "model": self.model,
            "messages": messages(system, prompt, audio, opening),
            "max_tokens": max_tokens,
            "temperature": temperature,
            "seed": seed,
            **({"logprobs": True, "top_logprobs": TOP_LOGPROBS} if logprobs else {}),
            **({"continue_final_message": True, "add_generation_prompt": False} if opening else {}),
        }
        completion = self._complete(request)
        try:
            return read_reply(completion)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
            raise self._nonsense() from None

    def map(self, function: Callable[[Item], Value], items: Iterable[Item]) -> Iterator[Value]:
        """`function` over `items` in order, several at once. Items are taken only as needed."""
        _ = self.model, self._client  # Once here, not once in each thread.
        running: deque[Future[Value]] = deque()
        for item in items:
            running.append(_start(function, item))
            if len(running) >= self._concurrency:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    @cached_property
    def _client(self) -> httpx.Client:
        host = self._address.host
        try:
            return httpx.Client(
                headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
                timeout=httpx.Timeout(self._reply_seconds, connect=CONNECT_SECONDS),
                # What is meant for this machine must not leave it through a proxy.
                trust_env=not (host in ("localhost", "::1", "0.0.0.0") or host.startswith("127.")),
                limits=httpx.Limits(max_keepalive_connections=0),
            )
        except (ImportError, ValueError, httpx.InvalidURL):  # Its words may hold a password.
            raise InputError(
                "The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used; give an "
                "http:// one, or install socksio for a socks5:// one."
            ) from None

    def _complete(self, request: dict[str, Any]) -> Any:
        while True:
            for field in self._refused_fields & request.keys():
                value = request.pop(field)
                if substitute := SUBSTITUTES[field]:
                    request[substitute] = value
            try:
                return self._request("/chat/completions", request)
            except RefusedError as error:
                named = {field for field in SUBSTITUTES if field in error.reason} & request.keys()
                if not (named and _UNSUPPORTED.search(error.reason)):
                    raise
                self._refused_fields = self._refused_fields | named

    def _request(self, path: str, body: Mapping[str, Any] | None = None) -> Any:
        attempts = 0
        while True:
            try:
                return self._attempt(path, body)
            except _TransientError as failure:
                if (attempts := attempts + 1) >= failure.attempts:
                    raise failure.error from None
                pause = max(failure.pause, FIRST_PAUSE_SECONDS * 2 ** (attempts - 1))
                log.debug("Trying again in %g s: %s", pause, failure.error)
            time.sleep(min(pause, LONGEST_PAUSE_SECONDS))

    def _attempt(self, path: str, body: Mapping[str, Any] | None) -> Any:
        url = self._address.copy_with(path=self._path + path)
        deadline = time.monotonic() + self._reply_seconds
        try:
            with self._client.stream("POST" if body else "GET", url, json=body) as response:
                content = self._read(response, deadline)
        except httpx.RequestError as error:
            raise _TransientError(self._unanswered(error)) from None
        try:
            answer = json.loads(content)
        except (ValueError, RecursionError):
            answer = None
        # Gateways that began to answer before the model failed say 200 and give an error.
        reported = answer.get("error") if isinstance(answer, dict) else None
        if reported or not response.is_success:
            words = reported.get("message") if isinstance(reported, dict) else reported
            raise self._refusal(response, str(words or content.decode(errors="replace")))
        return answer

    def _read(self, response: httpx.Response, deadline: float) -> bytes:
        content = bytearray()
        for chunk in response.iter_bytes():
            content += chunk
            if time.monotonic() > deadline:  # httpx times each read, not the whole reply.
                raise httpx.ReadTimeout("")
            if len(content) > MAX_REPLY_BYTES:
                raise self._nonsense()
        return bytes(content)

    def _unanswered(self, error: httpx.RequestError) -> ChaptrError:
        if isinstance(error, httpx.ReadTimeout | httpx.WriteTimeout):
            return ChaptrError(
                f"{self.url} did not answer within {self._reply_seconds:g} s; raise "
                "CHAPTR_SERVER_TIMEOUT, or lower CHAPTR_SERVER_CONCURRENCY if it queues requests."
            )
        return ChaptrError(
            f"The connection to {self.url} failed ({self._quote(str(error))}); check that the "
            "server is up, then run again."
        )

    def _refusal(self, response: httpx.Response, words: str) -> Exception:
        status, reason = response.status_code, self._quote(words or response.reason_phrase)
        if status in (401, 403):
            return InputError(f"{self.url} refused the key ({status}); set {self._key_variable}.")
        cause = f"{self.url} answered {status}: {reason.rstrip('.')}"
        error = RefusedError(f"{cause}; {_remedy(status, reason)}.", reason)
        if status not in (408, 429) and status < 500:
            return error
        pause = response.headers.get("Retry-After", "")
        attempts = BUSY_ATTEMPTS if status in (429, 503) else ATTEMPTS
        return _TransientError(error, attempts, float(pause) if pause.isdecimal() else 0.0)

    def _nonsense(self) -> ChaptrError:
        return ChaptrError(
            f"{self.url} did not answer like an OpenAI-compatible server; check the URL, "
            "which usually ends in /v1."
        )

    def _quote(self, text: str) -> str:
        """A server's words as one short printable line, without any credential that it echoed."""
        address = self._address
        login = base64.b64encode(f"{address.username}:{address.password}".encode()).decode()
        query = [address.query.decode(), *(v for v in address.params.values() if len(v) > 3)]
        for secret in filter(None, (self._key, login, address.password, address.username, *query)):
            text = text.replace(secret, "***")
        return " ".join("".join(c if c.isprintable() else " " for c in text[:300]).split())


def _remedy(status: int, reason: str) -> str:
    if 300 <= status < 400:
        return "give the URL that it redirects to, as no key or audio is sent on unasked"
    if status == 429:
        return "check your quota, or lower CHAPTR_SERVER_CONCURRENCY"
    if status == 413 or _TOO_LONG.search(reason):
        return "start the server with a longer context or a larger request limit"
    if status >= 500:
        return "see the server's log, then run again"
    return "check the URL and the model that it serves"


def _parse_url(url: str, option: str) -> httpx.URL:
    try:
        address = httpx.URL(url.strip())
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host:
        raise InputError(f"--{option} needs a URL such as http://localhost:8000/v1.")
    return address


def _read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} has characters that no key has; copy the key again.")
    return key


def _setting(variable: str, default: float) -> float:
    try:
        value = float(os.environ.get(variable) or default)
    except ValueError:
        value = 0.0
    if not 0 < value < 1e6:
        raise InputError(f"{variable} must be a positive number, like {default:g}.")
    return value


def _start(function: Callable[[Item], Value], item: Item) -> Future[Value]:
    """Unlike an executor's threads, a daemon does not hold up Ctrl-C until a reply comes."""
    future: Future[Value] = Future()

    def work() -> None:
        try:
            future.set_result(function(item))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future
