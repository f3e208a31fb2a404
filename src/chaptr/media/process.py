"""Running ffmpeg and ffprobe so that they neither hang on a pipe nor outlive the job."""

import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Thread
from typing import IO

from chaptr.core.errors import ChaptrError

Command = Sequence[str | bytes]

INSTALL_FFMPEG = (
    "install it with `apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`"
)
# A damaged file can draw a complaint for every frame.
_LOG_LINES = 500
# The component and level that lead a line. ffmpeg and ffprobe name the same component differently.
_LABELS = re.compile(r"^(\[[^]]*\] )+")
# Said of timestamps in ffmpeg's own output, which is written all the same.
_HARMLESS = "non monotonically increasing dts"
# What ffmpeg exits with after it caught a signal.
_SIGNALLED = 255


@dataclass(frozen=True)
class Finished:
    """`log` has each distinct complaint once."""

    ok: bool
    output: str
    log: tuple[str, ...]

    @property
    def reason(self) -> str:
        """The last complaint, without the file name that leads it."""
        return self.log[-1].rpartition(": ")[2].rstrip(".") if self.log else "no reason given"


class Child:
    def __init__(self, program: str, process: subprocess.Popen[bytes]) -> None:
        assert process.stdout
        self.stdout: IO[bytes] = process.stdout
        self._program = program
        self._process = process
        self._log: list[str] = []
        self._listener = Thread(target=self._listen, args=(process.stderr,), daemon=True)
        self._listener.start()

    def finish(self) -> Finished:
        output = self.stdout.read().decode(errors="replace")
        status = self._process.wait()
        if status < 0 or status == _SIGNALLED:
            raise ChaptrError(
                f"{self._program} was stopped before it finished (status {status}); "
                "check that memory is free and run again."
            )
        self._listener.join()
        return Finished(status == 0, output, tuple(self._log))

    def _listen(self, stderr: IO[bytes]) -> None:
        """Through a pipe, because a file would lose the complaints on a full disk."""
        with stderr:
            for raw in stderr:
                line = _LABELS.sub("", raw.decode(errors="replace")).strip()
                is_news = len(self._log) < _LOG_LINES and line not in self._log
                if line and is_news and _HARMLESS not in line:
                    self._log.append(line)


@contextmanager
def running(command: Command) -> Iterator[Child]:
    """A child that is killed when the block ends, however it ends."""
    program, pipe = str(command[0]), subprocess.PIPE
    try:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe)
    except FileNotFoundError:
        raise ChaptrError(f"{program} was not found; {INSTALL_FFMPEG}.") from None
    assert process.stdout
    with process.stdout:
        try:
            yield Child(program, process)
        finally:
            process.kill()
            process.wait()


def run(command: Command) -> Finished:
    with running(command) as child:
        return child.finish()
