"""Finding the command, and what each kind of failure becomes."""

import dataclasses
import errno

import pytest
from support.cli import chaptr

import chaptr as api
from chaptr.cli.app import COMMANDS, SUBCOMMANDS
from chaptr.cli.options import JOB

RESULT = api.Result(tuple(api.Chapter(40.0 * n, f"Part {n}") for n in range(3)), 120.0)


@pytest.fixture
def jobs(monkeypatch):
    """The calls that reach the slow work, which is left out."""
    calls = []
    monkeypatch.setattr(api, "make_chapters", lambda *call: calls.append(call) or RESULT)
    return calls


def failing(monkeypatch, error):
    def fail(*call):
        raise error

    monkeypatch.setattr(api, "make_chapters", fail)


def test_the_help_has_every_panel_and_command():
    run = chaptr("--help")
    assert run.code == 0
    assert all(f" {word} " in run.out for word in ("Output", "Chapters", "Models", *COMMANDS))


@pytest.mark.parametrize("path", [(*p, name) for p in SUBCOMMANDS for name in SUBCOMMANDS[p]])
def test_every_command_has_help(path):
    run = chaptr(*path, "-h")
    assert run.code == 0
    assert f"Usage: chaptr {' '.join(path)} " in run.out
    assert "<bool>" not in run.out


def test_every_setting_is_an_option():
    fields = {field.name for field in dataclasses.fields(api.Options)}
    assert fields - {"cache"} == JOB.keys() - {"no_cache"}


def test_options_and_variables_reach_the_job(jobs, monkeypatch):
    monkeypatch.setenv("CHAPTR_MIN_LENGTH", "1:30")
    monkeypatch.setenv("CHAPTR_NO_CACHE", "1")
    monkeypatch.setenv("CHAPTR_COUNT", "9")
    chaptr("a.mp3", "--count", "4")
    assert jobs == [("a.mp3", api.Options(count=4, min_length=90, cache=False))]


@pytest.mark.parametrize("arguments", [["./check"], ["--", "check"], ["--title", "check", "x"]])
def test_a_file_can_have_a_commands_name(jobs, arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "check").touch()
    assert chaptr(*arguments).code == 0
    assert jobs[0][0] == arguments[-1]


@pytest.mark.parametrize("before", [[], ["--quiet"], ["--encoding", "utf-8"]])
def test_a_commands_name_wins_over_a_file(jobs, chapters, monkeypatch, before):
    monkeypatch.chdir(chapters.parent)
    chapters.with_name("convert").touch()
    assert chaptr(*before, "convert", chapters).out.startswith("00:00 Intro")
    assert not jobs


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ([], "INPUT"),
        (["MEDIA", "--cuont", "3"], "--count"),
        (["MEDIA", "--count", "many"], "--count"),
        (["MEDIA", "--min-length", "soon"], "1:30"),
        (["MEDIA", "-f", "docx"], "podlove"),
        (["MEDIA", "other.mp3"], "chaptr batch"),
        (["covert", "chapters.txt"], "convert"),
        (["help"], "`chaptr --help`"),
        (["embed", "chapters.txt", "MEDIA"], "swap"),
        (["MEDIA", "--at", "chapters.txt", "--count", "3"], "--at"),
        (["MEDIA", "-o", "MEDIA"], "one of the inputs"),
        (["MEDIA", "--keep", "chapters.txt", "-o", "chapters.txt"], "one of the inputs"),
        (["MEDIA", "-o", "."], "folder"),
        (["MEDIA", "-o", "nowhere/out.txt"], "nowhere"),
        (["MEDIA", "-o", "tagged.mp3"], "chaptr embed"),
        (["MEDIA", "--description", "missing.txt"], "missing.txt"),
        (["MEDIA", "--description", "chapters.txt", "-f", "json"], "description"),
        (["-", "--embed"], "file"),
    ],
)
def test_a_wrong_call_gets_one_line_before_any_work(
    jobs, media, chapters, monkeypatch, arguments, named
):
    monkeypatch.chdir(media.parent)
    run = chaptr(*(media.name if word == "MEDIA" else word for word in arguments))
    assert (run.code, run.out, jobs) == (2, "", [])
    assert run.err.startswith("Error: ") and run.err.count("\n") == 1
    assert named in run.err


def test_embedding_is_refused_before_any_work_if_there_are_chapters(jobs, media):
    assert chaptr(media, "--embed").out == chaptr("convert", media).out
    assert (chaptr(media, "--embed").code, len(jobs)) == (2, 1)
    assert chaptr(media, "--embed", "--force").code == 0


def test_chapters_that_cannot_be_written_are_shown(tmp_path, monkeypatch):
    folder = tmp_path / "unplugged"
    folder.mkdir()
    monkeypatch.setattr(api, "make_chapters", lambda *call: folder.rmdir() or RESULT)
    run = chaptr("a.mp3", "-o", folder / "out.json", "--quiet")
    assert (run.code, run.out) == (1, "")
    assert "01:20 Part 2" in run.err and "Could not write" in run.err


@pytest.mark.parametrize(
    ("error", "code", "words"),
    [
        (api.InputError("Bad input."), 2, "Error: Bad input."),
        (api.ChaptrError("It failed."), 1, "Error: It failed."),
        (OSError(errno.ENOSPC, "No space left on device", "x"), 1, "x: No space"),
        (MemoryError(), 1, "Out of memory"),
        (RuntimeError("CUDA out of memory. Tried to allocate 2 GiB"), 1, "Out of memory"),
        (EOFError("first\nsecond"), 1, "Unexpected EOFError (first)"),
        (KeyboardInterrupt(), 130, "Interrupted"),
    ],
)
def test_a_failure_is_one_line_and_an_exit_code(monkeypatch, error, code, words):
    failing(monkeypatch, error)
    run = chaptr("a.mp3")
    assert (run.code, run.out, run.err.count("\n")) == (code, "", 1)
    assert words in run.err


def test_verbose_adds_the_traceback(monkeypatch):
    failing(monkeypatch, api.InputError("Bad input."))
    run = chaptr("a.mp3", "--verbose")
    assert "Traceback" in run.err and run.err.endswith("Error: Bad input.\n")


def test_a_name_stays_text_in_a_message():
    run = chaptr("convert", "\x1b]0;x\x07[red]a[/]")
    assert "[red]a[/]" in run.err and not set("\x1b\x07") & set(run.err)
