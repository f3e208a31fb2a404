import io
import logging
import sys
from contextlib import redirect_stderr, redirect_stdout

import pytest

from chaptr.cli import display, terminal
from chaptr.core import progress

HOSTILE = "[/bold] :smile: \x1b]0;owned\x07"
HIDE_CURSOR, SHOW_CURSOR = "\x1b[?25l", "\x1b[?25h"
log = logging.getLogger("chaptr.test")


class Screen(io.TextIOWrapper):
    def __init__(self, typed=b""):
        super().__init__(io.BytesIO(typed), encoding="utf-8", write_through=True)

    def isatty(self):
        return True

    def getvalue(self):
        return self.buffer.getvalue().decode()


@pytest.fixture(autouse=True)
def capable_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "120")
    for name in ("TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)


def test_a_note_is_shown_once_but_every_step_is():
    err = io.StringIO()
    with redirect_stderr(err), terminal.attached():
        for _ in range(2):
            log.info("Using the compact engine.")
            with progress.step("Listening"):
                pass
    assert err.getvalue().splitlines() == ["Using the compact engine.", *["Listening..."] * 2]


def test_a_log_gets_plain_lines_with_the_time_left(monkeypatch):
    clock = iter([0, 10, 60])
    monkeypatch.setattr(display, "monotonic", clock.__next__)
    err = io.StringIO()
    with redirect_stderr(err), terminal.attached(), progress.step("Listening", 8) as advance:
        advance(1)
        advance(1)
    assert err.getvalue() == "Listening...\nListening: 25%, 0:03:00 left\n"


def test_quiet_shows_no_progress():
    with redirect_stderr(Screen()) as err, terminal.attached():
        terminal.set_verbosity(quiet=True, verbose=False)
        with progress.step("Listening", 8):
            log.info("Chatter.")
    assert err.getvalue() == ""


def test_a_terminal_gets_a_bar_and_users_text_as_text():
    err = Screen()
    with redirect_stderr(err), terminal.attached(), progress.step(HOSTILE, 4) as advance:
        advance(2)
        log.warning("Look: %s", HOSTILE)
    shown = err.getvalue()
    assert "━" in shown and "Look: [/bold] :smile: " in shown
    assert shown.count("[/bold] :smile:") > 1 and "\x1b]" not in shown


def test_the_cursor_comes_back_after_an_interruption():
    err = Screen()
    with (
        pytest.raises(KeyboardInterrupt),
        redirect_stderr(err),
        terminal.attached(),
        progress.step("Outer"),
        progress.step("Inner", 2),
    ):
        raise KeyboardInterrupt
    assert err.getvalue().rindex(SHOW_CURSOR) > err.getvalue().rindex(HIDE_CURSOR)


def test_a_result_cannot_steer_the_terminal():
    with redirect_stdout(Screen()) as out:
        terminal.emit(f"a\tb\rc {HOSTILE}")
    assert out.getvalue() == "a\tb�c [/bold] :smile: �]0;owned�\n"


def test_columns_line_up_with_wide_letters():
    with redirect_stdout(Screen()) as out:
        terminal.emit_table([("Show", "F1"), ("東京都", "100.0")])
    assert out.getvalue() == "Show       F1\n東京都  100.0\n"


@pytest.mark.parametrize(("typed", "answer"), [(b"Yes\n", True), (b"\n", False), (b"", False)])
def test_a_question_leaves_stdout_alone(monkeypatch, typed, answer):
    monkeypatch.setattr(sys, "stdin", Screen(typed))
    with redirect_stdout(Screen()) as out, redirect_stderr(Screen()) as err:
        assert terminal.confirm("Download?") is answer
    assert (out.getvalue(), err.getvalue()) == ("", "Download? [y/N] ")
