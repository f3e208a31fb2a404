"""What only a real process shows: signals, broken streams, the locale and imports."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from subprocess import DEVNULL, PIPE

import pytest

CHAPTR = [sys.executable, "-m", "chaptr"]
HEAVY = {"torch", "transformers", "numpy", "yt_dlp", "httpx", "sklearn", "onnxruntime"}

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals and pipes")


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    "line",
    [
        "--help",
        "batch --help",
        "train --help",
        "convert chapters.txt -f json",
        "check chapters.txt",
        "embed episode.mp3 chapters.txt",
        "eval chapters.txt chapters.txt",
    ],
)
def test_commands_without_a_model_import_nothing_heavy(chapters, media, line):
    command = [sys.executable, "-X", "importtime", "-m", "chaptr", *line.split()]
    run = subprocess.run(command, cwd=media.parent, capture_output=True, text=True, check=True)
    assert not HEAVY & {row.split("|")[-1].strip() for row in run.stderr.splitlines()}


def test_results_are_utf8_in_any_locale(chapters):
    environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "cp1252", "PYTHONUTF8": "0"}
    printed = subprocess.check_output([*CHAPTR, "convert", chapters], env=environment)
    assert "Grüße aus 東京\n".encode() in printed


def test_a_closed_pipe_ends_the_run_without_a_word(chapters, closed_pipe):
    run = subprocess.run([*CHAPTR, "convert", chapters], stdout=closed_pipe, stderr=PIPE)
    assert (run.returncode, run.stderr) == (1, b"")


def test_the_result_arrives_although_nobody_reads_the_messages(chapters, closed_pipe):
    chapters.write_text("0:00 Only one\n")
    run = subprocess.run([*CHAPTR, "convert", chapters], stdout=PIPE, stderr=closed_pipe)
    assert (run.returncode, run.stdout) == (0, b"00:00 Only one\n")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_behind_stdout_is_a_failure(chapters):
    with Path("/dev/full").open("wb") as full:
        run = subprocess.run([*CHAPTR, "convert", chapters], stdout=full, stderr=PIPE, text=True)
    assert (run.returncode, run.stderr.count("\n")) == (1, 1)
    assert "No space left" in run.stderr


def test_a_write_that_fails_midway_leaves_the_old_file(chapters):
    import resource

    output = chapters.with_name("out.json")
    output.write_text("old")
    run = subprocess.run(
        [*CHAPTR, "convert", chapters, "-o", output],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
    )
    assert (run.returncode, output.read_text()) == (1, "old")
    assert set(output.parent.iterdir()) == {chapters, output}


@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGTERM", 143)])
def test_a_signal_leaves_no_temporary_file(tmp_path, name, code):
    process = subprocess.Popen(
        [*CHAPTR, "-"],
        stdin=PIPE,
        stdout=DEVNULL,
        stderr=PIPE,
        env=os.environ | {"TMPDIR": str(tmp_path)},
    )
    with process:
        while process.poll() is None and not any(tmp_path.rglob("stdin")):
            time.sleep(0.02)
        process.send_signal(getattr(signal, name))
        assert process.wait(timeout=60) == code
        assert b"Traceback" not in process.stderr.read()
    assert not any(tmp_path.rglob("stdin"))
