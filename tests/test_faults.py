"""The main job when it is killed, run twice at once, or cut off from the network."""

import os
import signal
import socket
import subprocess
import sys
import threading

import psutil
import pytest
from support.episodes import PARTS, spoken, write_audio
from support.website import website

import chaptr
from chaptr.core.cache import Cache
from chaptr.evidence.transcriber import whisper_model
from chaptr.models.hub import HubModel
from chaptr.models.loaded import release_models


@pytest.fixture
def talk(tmp_path):
    write_audio(tmp_path / "talk.wav", spoken(PARTS[1][:120]))
    return tmp_path / "talk.wav"


def start(*arguments, **variables):
    command = [sys.executable, "-m", "chaptr", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=os.environ | variables, **pipes)


def test_a_killed_run_leaves_nothing_and_two_reruns_at_once_agree(talk):
    killed = start(talk, "-o", talk.with_suffix(".txt"))
    assert any(line.startswith("Listening") for line in killed.stderr)
    children = psutil.Process(killed.pid).children(recursive=True)
    killed.kill()
    killed.communicate()
    assert list(talk.parent.iterdir()) == [talk]

    first, second = start(talk), start(talk)
    text = first.communicate()[0]
    assert text.startswith("00:00 ")
    assert second.communicate()[0] == text
    assert not any(c.is_running() and c.status() != psutil.STATUS_ZOMBIE for c in children)


def test_fetched_models_need_no_network_and_a_damaged_cache_is_rebuilt(talk, monkeypatch):
    expected = chaptr.make_chapters(talk)
    for path, _ in Cache().files():
        path.write_bytes(path.read_bytes()[:100])
    release_models()
    asked = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: asked.append(address))
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: asked.append(address))
    assert chaptr.make_chapters(talk) == expected
    assert not asked


def test_a_model_that_cannot_be_fetched_is_one_line(talk, tmp_path):
    run = start(talk, "-q", HF_HUB_CACHE=str(tmp_path / "empty"), HF_HUB_OFFLINE="1")
    out, err = run.communicate()
    assert (run.returncode, out, err.count("\n")) == (1, "", 1)
    assert "Could not download openai/whisper" in err


def fetch(site, tmp_path):
    """A run on a machine without models, whose hub is `site`."""
    script = "from chaptr.models.hub import HubModel as M; M('a/b', 'c' * 40, ['f.json']).folder()"
    variables = {"HF_ENDPOINT": site.url, "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "0"}
    command = [sys.executable, "-c", script]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def hub_reply(status, **headers):
    def reply(handler):
        handler.send_response(status)
        for name, value in {"Content_Length": 2, **headers}.items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        handler.wfile.write(b"{}" if handler.command == "GET" else b"")

    return {f"/a/b/resolve/{'c' * 40}/f.json": reply}


@pytest.mark.parametrize(
    ("status", "code", "remedy"),
    [
        (401, "GatedRepo", "accept its licence"),
        (401, "RepoNotFound", "check the name"),
        (404, "EntryNotFound", "transformers' format"),
    ],
)
def test_a_refused_download_names_its_remedy(tmp_path, status, code, remedy):
    with website(hub_reply(status, X_Error_Code=code)) as site:
        assert remedy in fetch(site, tmp_path).stderr.splitlines()[-1]


def test_what_a_killed_download_left_is_removed(tmp_path):
    left = tmp_path / "models--a--b" / "blobs" / "d.1234.incomplete"
    left.parent.mkdir(parents=True)
    left.touch()
    with website(hub_reply(200, X_Repo_Commit="c" * 40, ETag="d" * 40)) as site:
        assert fetch(site, tmp_path).returncode == 0
    assert not left.exists()


def test_ctrl_c_stops_a_stalled_download(talk, tmp_path):
    asked, over = threading.Event(), threading.Event()

    def stall(handler):
        asked.set()
        over.wait()

    model = whisper_model("base")
    with website({f"/{model.name}/resolve/{model.revision}/config.json": stall}) as site:
        hub = {"HF_ENDPOINT": site.url, "HF_HUB_CACHE": str(tmp_path / "hub")}
        run = start(talk, "--asr", "base", HF_HUB_OFFLINE="0", **hub)
        try:
            assert asked.wait(60)
            run.send_signal(signal.SIGINT)
            assert (run.communicate(timeout=20)[0], run.returncode) == ("", 130)
        finally:
            run.kill()
            over.set()


def test_a_folder_is_used_as_it_is(tmp_path):
    assert HubModel(str(tmp_path)).folder() == tmp_path
