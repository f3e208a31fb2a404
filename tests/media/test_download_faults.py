"""Downloads when the program is interrupted or killed, or the disk is full."""

import os
import signal
import subprocess
import sys
import time

import pytest
from support.website import website

resource = pytest.importorskip("resource", reason="needs signals and resource limits")


def start(temporary, *arguments, **settings):
    return subprocess.Popen(
        [sys.executable, "-m", "chaptr", "-q", *map(str, arguments)],
        env=os.environ | {"TMPDIR": str(temporary)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **settings,
    )


def stall_midway(request):
    header = b"HTTP/1.0 200 OK\r\nContent-Type: audio/mpeg\r\nContent-Length: 999999\r\n\r\n"
    request.wfile.write(header + bytes(200_000))
    request.rfile.read(1)


@pytest.fixture
def site():
    with website({"/a.mp3": stall_midway, "/b.mp3": stall_midway}) as site:
        yield site


def signal_when_downloading(run, number, temporary, downloads):
    while len(list(temporary.glob("*/media.part"))) < downloads:
        assert run.poll() is None
        time.sleep(0.02)
    os.killpg(run.pid, number)
    run.communicate()


def test_an_interrupted_batch_leaves_no_download(site, tmp_path, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("temporary")
    urls = [f"{site.url}/a.mp3", f"{site.url}/b.mp3"]
    run = start(temporary, "batch", *urls, "-o", tmp_path, "--jobs", 2)
    signal_when_downloading(run, signal.SIGINT, temporary, downloads=2)
    assert run.returncode == 130
    assert not [*temporary.iterdir(), *tmp_path.iterdir()]


def test_a_full_disk_is_named_and_what_a_killed_run_left_is_cleared(site, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    signal_when_downloading(start(tmp_path, f"{site.url}/a.mp3"), signal.SIGKILL, tmp_path, 1)
    assert any(tmp_path.iterdir())
    run = start(tmp_path, f"{site.url}/a.mp3", preexec_fn=limit)
    assert run.communicate()[1].endswith("free some space or set TMPDIR.\n")
    assert run.returncode == 1 and not any(tmp_path.iterdir())
