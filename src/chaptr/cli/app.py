"""The table of commands, and running one of them to an exit code."""

import logging
import re
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption
from typer.main import get_command

from chaptr.cli import INTERRUPTED, terminal
from chaptr.core.errors import ChaptrError, InputError, first_line

COMMANDS = {
    "embed": "Put chapters into a media file without re-encoding it.",
    "convert": "Rewrite chapters from a file, a description or media in any format.",
    "check": "Say what YouTube, Spotify or Apple would reject.",
    "batch": "Make chapters for files, folders, feeds and playlists.",
    "find": "Find when something is talked about.",
    "describe": "Say what happens between two times.",
    "summarize": "Summarize a recording, with times.",
    "ask": "Answer a question about a recording, with times.",
    "learn": "Adapt to one show's back catalogue.",
    "eval": "Score chapters and answers against a creator's.",
    "train": "Prepare data and train models.",
    "doctor": "Check ffmpeg, the GPU, the models and the cache.",
}
MEASURES: dict[str, str] = {
    "clips": "Score a model's verdicts on held-out clips, by acoustic kind.",
    "answers": "Score find, describe and summarize by GigaChat Audio's measures.",
}
# `chaptr eval clips` is the module eval_clips, imported only when called. A module's `command`
# is a function or a Typer app. Unlike in a Typer app, the parent here is a command itself.
SUBCOMMANDS: dict[tuple[str, ...], dict[str, str]] = {(): COMMANDS, ("eval",): MEASURES}
CONTEXT_SETTINGS: dict[str, Any] = {"help_option_names": ["-h", "--help"]}

log = logging.getLogger(__name__)


def run(arguments: Sequence[str]) -> int:
    """Run a command line. Whatever goes wrong becomes a line on stderr and an exit code."""
    with terminal.attached():
        try:
            _invoke(list(arguments))
        except typer.Exit as stop:
            return stop.exit_code
        except (KeyboardInterrupt, typer.Abort):
            log.info("Interrupted.")
            return INTERRUPTED
        except terminal.ReaderGone:
            return 1
        except Exception as error:
            log.debug("The error arose here:", exc_info=True)
            log.error("%s", _explain(error))
            return error.exit_code if isinstance(error, ChaptrError | typer.TyperException) else 1
    return 0


def load(*path: str) -> Any:
    """The command that follows `chaptr` by these words; without any, the main one."""
    app = import_module(f"chaptr.cli.{'_'.join(path) or 'chapters'}").command
    if not isinstance(app, typer.Typer):
        function, app = app, typer.Typer(add_completion=False)
        app.command(" ".join(path) or "chaptr", cls=_Command)(function)
    command: Any = get_command(app)
    command.summaries = SUBCOMMANDS.get(path)
    for each in (command, *getattr(command, "commands", {}).values()):
        for option in each.get_params(each.context_class(each, **CONTEXT_SETTINGS)):
            if isinstance(option, TyperOption) and option.is_flag:
                option.metavar = ""  # Typer's "<bool>" suggests that a value must follow.
    return command


class _Command(TyperCommand):
    summaries: dict[str, str] | None = None

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """List any subcommands too, without importing them."""
        if not self.summaries:
            return super().format_help(ctx, formatter)
        return TyperGroup(
            params=self.get_params(ctx),
            add_help_option=False,
            help=self.help,
            commands=[TyperCommand(name, help=text) for name, text in self.summaries.items()],
            subcommand_metavar="| COMMAND [ARGS]...",
        ).format_help(ctx, formatter)


def _invoke(arguments: list[str]) -> None:
    path: tuple[str, ...] = ()
    while (position := _subcommand_position(path, arguments)) is not None:
        path += (arguments.pop(position),)
    command = load(*path)
    program = " ".join(["chaptr", *path])
    settings = CONTEXT_SETTINGS if path else CONTEXT_SETTINGS | {"allow_extra_args": True}
    with command.make_context(program, arguments, **settings) as context:
        if not path:
            _check_input(context.params["input"], context.args)
        command.invoke(context)


def _check_input(input: str, extra: list[str]) -> None:
    """Without a command's name, a mistyped one or a list of files would be taken for INPUT."""
    if input.isalpha() and not Path(input).exists():
        for name in get_close_matches(input, [*COMMANDS, "--help", "--version"], n=1):
            raise InputError(f"{input} is no file and no command; did you mean `chaptr {name}`?")
    if extra:
        raise InputError(
            f"There are {1 + len(extra)} inputs; put a name with spaces in quotes, or use "
            "`chaptr batch` for several."
        )


def _subcommand_position(path: tuple[str, ...], arguments: list[str]) -> int | None:
    """Where a subcommand's name stands in the place of the first argument, if it does."""
    names = SUBCOMMANDS.get(path, {})
    if not names.keys() & arguments:
        return None
    if arguments[0] in names:
        return 0
    options = [option for option in load(*path).params if isinstance(option, TyperOption)]
    take_values = {flag for option in options if not option.is_flag for flag in option.opts}
    words = enumerate(arguments)
    for position, word in words:
        if word in take_values:
            next(words, None)
        elif word in ("-", "--") or not word.startswith("-"):
            return position if word in names else None
    return None


def _explain(error: Exception) -> str:
    if isinstance(error, ChaptrError):
        return str(error)
    if isinstance(error, typer.TyperException):
        context = getattr(error, "ctx", None)
        cause = " ".join(error.format_message().split()).replace("Value error, ", "")
        stop = "" if cause.endswith((".", "?", "?)")) else "."
        return f"{cause}{stop} See `{context.command_path if context else 'chaptr'} --help`."
    # torch has no class for this on a CPU, and importing it here would be slow.
    if isinstance(error, MemoryError) or re.search("out of memory|allocate memory", str(error)):
        return "Out of memory; close other programs, or try --device cpu or a smaller --asr."
    if isinstance(error, OSError) and error.strerror:
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror}; check the path, its permissions and the free disk space."
    cause = first_line(error)
    return (
        f"Unexpected {type(error).__name__} ({cause}); add --verbose to see where, and report it."
    )
