"""Time every command that answers at once, as a process and through the Python API.

The recording is heard beforehand, so its jobs run from the cache. The API's times are for calls in
a program that has made each once already. Starting Python alone is there for comparison.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from functools import partial
from pathlib import Path
from statistics import median

import typer

import chaptr

CHAPTR = Path(sys.executable).with_name("chaptr")
LIST = "chapters.txt"


def jobs(recording: Path, topic: str, question: str) -> dict:
    """Each job's arguments, and its call in the API if there is one."""
    copy, phrase = f"copy{recording.suffix}", f'"{topic}"'
    return {
        "--help": (["--help"], None),
        "convert from text": (
            ["convert", LIST, "-f", "podcast"],
            lambda: chaptr.write_chapters(chaptr.read_chapters(LIST), "podcast"),
        ),
        "check": (["check", LIST], lambda: chaptr.check(LIST)),
        "eval": (["eval", LIST, LIST], None),
        "embed": (
            ["embed", recording, LIST, "-o", copy, "--force"],
            lambda: chaptr.embed(recording, chaptr.read_chapters(LIST), copy, force=True),
        ),
        "convert from media": (["convert", copy], lambda: chaptr.read_chapters(copy)),
        "doctor": (["doctor"], None),
        "chapters again": ([recording, "-f", "json"], lambda: chaptr.make_chapters(recording)),
        "batch again": (["batch", recording, "-o", "batch"], None),
        "find a phrase": (["find", recording, phrase], lambda: chaptr.find(recording, phrase)),
        "find a topic": (["find", recording, topic], lambda: chaptr.find(recording, topic)),
        "describe": (["describe", recording, "0-60"], lambda: chaptr.describe(recording, 0, 60)),
        "summarize": (["summarize", recording], lambda: chaptr.summarize(recording)),
        "ask": (["ask", recording, question], lambda: chaptr.ask(recording, question)),
    }


def seconds(call, runs: int) -> float:
    times = []
    for _ in range(runs + 1):
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return median(times[1:])


def process(*command):
    return partial(subprocess.run, command, capture_output=True, check=True)


def main(recording: Path, topic: str, question: str, runs: int = 5) -> None:
    """RECORDING is an MP3, M4A or Opus file with at least a minute of talk."""
    table = jobs(recording.resolve(), topic, question)
    python = seconds(process(sys.executable, "-c", "import typer"), runs)
    print(f"Python with typer starts in {python:.2f} s.\n")
    print("| Command | CLI (s) | Times that start | API (s) |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path(LIST).write_text("0:00 Opening\n0:20 Middle\n0:40 Closing\n")
        for name, (arguments, call) in table.items():
            cli = seconds(process(CHAPTR, *arguments), runs)
            api = f"{seconds(call, runs):.3f}" if call else ""
            print(f"| {name} | {cli:.2f} | {cli / python:.1f} | {api} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
