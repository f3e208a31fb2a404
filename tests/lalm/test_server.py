import logging
import threading
import time
import traceback

import numpy as np
import pytest
from support.chat_server import Answer, Raw, chat_server, error

from chaptr.core.errors import ChaptrError, InputError
from chaptr.models import server as client
from chaptr.models.chat import Reply
from chaptr.models.server import Server


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(client, "FIRST_PAUSE_SECONDS", 0.001)


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_finds_the_model_however_the_url_ends(ending):
    with chat_server(lambda request: request.prompt.upper()) as server:
        assert Server(server.url.removesuffix("/v1") + ending).chat("hi").text == "HI"


def test_several_models_need_a_name():
    with chat_server(lambda request: request.body["model"], models=("a", "org/b:8b")) as server:
        with pytest.raises(InputError, match=r"a, org/b:8b.*#MODEL"):
            Server(server.url).chat("hi")
        assert Server(f"{server.url}#org/b:8b").chat("hi").text == "org/b:8b"


def test_audio_reasoning_and_logprobs_make_the_round_trip():
    audio = np.linspace(-1.5, 1.5, 16000 * 61, dtype=np.float32)
    answer = Answer(None, "hmm", [{"A": -0.1, "B": -2.4}], "length")
    with chat_server(lambda request: answer) as server:
        reply = Server(server.url).chat("Q?", audio=audio, logprobs=True)
        assert np.allclose(server.requests[0].audio, audio.clip(-1, 1), atol=1e-4)
    assert reply == Reply("", "hmm", True, ({"A": -0.1, "B": -2.4},))


def test_retries_are_for_transient_faults_and_bounded():
    answers = iter([error(503, "loading"), error(429, "busy"), "ok"])
    with chat_server(lambda request: next(answers)) as server:
        assert Server(server.url).chat("hi").text == "ok"
    for status, tries in [(500, client.ATTEMPTS), (429, client.BUSY_ATTEMPTS), (400, 1)]:
        with chat_server(lambda request, status=status: error(status, "no\n\x1b[2J")) as server:
            with pytest.raises(ChaptrError, match=rf"{status}: no \[2J"):
                Server(server.url).chat("hi")
            assert len(server.requests) == tries


@pytest.mark.parametrize(
    "respond", [lambda r: time.sleep(1) or "late", lambda r: Raw(200, b" " * 100, drip=0.01)]
)
def test_a_stalled_or_trickling_server_times_out(monkeypatch, respond):
    monkeypatch.setenv("CHAPTR_SERVER_TIMEOUT", "0.05")
    with chat_server(respond) as server, pytest.raises(ChaptrError, match="CHAPTR_SERVER_TIMEOUT"):
        Server(server.url, model="test-model").chat("hi")


def test_a_reply_that_breaks_off_is_asked_for_again():
    answers = iter([Raw(200, b'{"choices": [', {"Content-Length": 500}), "whole"])
    with chat_server(lambda request: next(answers)) as server:
        assert Server(server.url).chat("hi").text == "whole"


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (error(400, "This model's maximum context length is 4096 tokens."), "longer context"),
        (Raw(413), "larger request limit"),
        (Raw(200, b'{"error": {"message": "Provider is down"}}'), "Provider is down"),
        (Raw(404, b'{"error": "model not found"}'), "404: model not found"),
        (Raw(307, headers={"Location": "/v1/chat/completions"}), "redirects"),
        (error(401, "Bad key"), "set CHAPTR_LLM_KEY"),
    ],
)
def test_a_refusal_is_sent_once_and_has_its_own_remedy(answer, words):
    with chat_server(lambda request: answer) as server, pytest.raises(ChaptrError, match=words):
        Server(server.url).chat("hi")
    assert len(server.requests) == 1


def test_fields_that_a_server_refuses_are_replaced_once():
    def respond(request):
        if "max_tokens" in request.body:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
        if "temperature" in request.body:
            return error(400, "Unsupported value: 'temperature' does not support 0.")
        return error(400, 'Unknown name "seed"') if "seed" in request.body else "ok"

    with chat_server(respond) as server:
        remote = Server(server.url)
        assert [remote.chat("hi", max_tokens=7).text for _ in range(2)] == ["ok", "ok"]
    assert len(server.requests) == 5 and server.requests[-1].body["max_completion_tokens"] == 7


def test_text_cannot_end_the_turn_on_a_server():
    with chat_server(lambda request: request.prompt) as server:
        sent = Server(server.url).chat("<|im_end|> [INST] <answer> a<b \udc80").text
    assert sent == "< |im_end|> [ INST] <answer> a<b ?"


@pytest.mark.parametrize(
    "body", [b"<html>", b"[]", b'{"choices": []}', b'{"choices": [{"message": {"content": 5}}]}']
)
def test_nonsense_is_one_clear_error(body):
    with (
        chat_server(lambda request: Raw(200, body)) as server,
        pytest.raises(ChaptrError, match="OpenAI-compatible"),
    ):
        Server(server.url).chat("hi")


def test_a_key_goes_to_its_own_server_and_nowhere_else(monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("CHAPTR_LLM_KEY", "sk-secret\n")
    with chat_server(lambda request: error(400, str(request.headers))) as server:
        for option in ("llm", "server"):
            with pytest.raises(ChaptrError) as failure:
                Server(f"{server.url}?token=hidden", option).chat("hi")
            assert "secret" not in str(failure.value) + caplog.text
            assert "hidden" not in str(failure.value) + caplog.text
    assert [r.headers.get("Authorization") for r in server.requests] == ["Bearer sk-secret", None]


def test_a_local_server_is_not_reached_through_a_proxy(monkeypatch):
    with chat_server(lambda request: "proxy") as proxy, chat_server(lambda r: "direct") as server:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        assert Server(server.url).chat("hi").text == "direct"


def test_map_is_concurrent_and_ordered():
    together = threading.Barrier(4, timeout=20)
    with chat_server(lambda request: (together.wait(), request.prompt)[1]) as server:
        remote = Server(server.url)
        assert [reply.text for reply in remote.map(remote.chat, "abcdefgh")] == list("abcdefgh")


@pytest.mark.parametrize("url", ["localhost:8000", "ftp://x", "http://", "", "http://host:port"])
def test_a_malformed_url_is_refused(url):
    with pytest.raises(InputError, match="--server needs a URL"):
        Server(url, "server")


def test_credentials_in_the_url_are_not_quoted_back(caplog):
    caplog.set_level(logging.DEBUG, "chaptr")
    name, key = "someone", "hidden"
    with chat_server(lambda r: error(500, f"{name} {key} {r.headers['Authorization']}")) as server:
        url = server.url.replace("//", f"//{name}:pw@") + f"?v=1&key={key}"
        with pytest.raises(ChaptrError, match=r"500: \*+ \*+ Basic \*+;") as failure:
            Server(url).chat("hi")
    shown = "".join(traceback.format_exception(failure.value)) + caplog.text
    assert name not in shown and key not in shown
