"""What stderr shows: log messages, and progress as bars on a terminal or as lines elsewhere."""

import logging
import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from datetime import timedelta
from time import monotonic
from typing import TYPE_CHECKING, TextIO

from chaptr.core.progress import Advance, ignore

if TYPE_CHECKING:
    from rich.progress import Progress

SECONDS_BETWEEN_LINES = 30
# Control characters other than tabs and line ends, which a terminal would act on.
CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")
LABELS = {logging.WARNING: ("Warning: ", "yellow"), logging.ERROR: ("Error: ", "bold red")}

log = logging.getLogger(__name__)


def printable(text: str) -> str:
    return CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


def discard(stream: TextIO) -> None:
    """Silence a stream that failed, or Python would flush it on exit and change the exit code."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class Display(logging.Handler):
    """A log handler that keeps messages above the bars. Rich is imported only for a terminal."""

    def __init__(self) -> None:
        super().__init__()
        self._on_terminal = sys.stderr is not None and sys.stderr.isatty()
        self._bars: Progress | None = None
        self._bars_lock = threading.Lock()
        self._notes: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        label, style = LABELS.get(record.levelno, ("", ""))
        message = printable(self.format(record))
        # A batch would else name its engine, or the full cache, for every item.
        if record.levelno == logging.INFO and record.name != log.name:
            if message in self._notes:
                return
            self._notes.add(message)
        try:
            if self._on_terminal:
                from rich.text import Text

                self.bars.console.print(Text.assemble((label, style), message), soft_wrap=True)
            elif sys.stderr is not None:
                print(label + message, file=sys.stderr, flush=True)
        except OSError:  # Nobody reads the messages, but the result may still be wanted.
            discard(sys.stderr)

    def close(self) -> None:
        """Give the cursor back even if an interrupted thread left its step open."""
        if self._bars and self._bars.live.is_started:
            self._bars.stop()
        super().close()

    def step(self, description: str, total: float | None) -> AbstractContextManager[Advance]:
        if not log.isEnabledFor(logging.INFO):
            return nullcontext(ignore)
        if self._on_terminal and self.bars.console.is_interactive:
            return self._bar(printable(description), total)
        return nullcontext(_report_in_lines(description, total))

    @property
    def bars(self) -> "Progress":
        if self._bars is None:
            self._bars = _make_bars()
        return self._bars

    @contextmanager
    def _bar(self, description: str, total: float | None) -> Iterator[Advance]:
        """The bars are live only while a step is open, so prompts and results find a clean line."""
        with self._bars_lock:
            task = self.bars.add_task(description, total=total)
            self.bars.start()
        try:
            yield lambda amount: self.bars.advance(task, amount)
        finally:
            with self._bars_lock:
                self.bars.remove_task(task)
                if not self.bars.tasks:
                    self.bars.stop()


def _make_bars() -> "Progress":
    from rich import progress
    from rich.console import Console
    from rich.table import Column

    description = Column(no_wrap=True, overflow="ellipsis", max_width=48)
    return progress.Progress(
        progress.SpinnerColumn("line"),
        progress.TextColumn("{task.description}", markup=False, table_column=description),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(compact=True),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        speed_estimate_period=120,
    )


def _report_in_lines(description: str, total: float | None) -> Advance:
    """For logs: a line when a step begins, and one now and then while it lasts."""
    log.info("%s...", description)
    began = reported = monotonic()
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done, reported
        done += amount
        now = monotonic()
        if total and 0 < done < total and now - reported >= SECONDS_BETWEEN_LINES:
            reported = now
            left = timedelta(seconds=round((now - began) * (total - done) / done))
            log.info("%s: %d%%, %s left", description, 100 * done / total, left)

    return advance
