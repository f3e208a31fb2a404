"""The main options, declared once for every command that takes them."""

import functools
import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from chaptr.cli.terminal import set_verbosity
from chaptr.core.errors import InputError
from chaptr.core.options import Decoder, Engine, Options
from chaptr.core.times import parse_offset, parse_time

Command = Callable[..., None]


def main_option(panel: str, flags: str, help: str, **settings: Any) -> Any:
    """An option in a help panel that can also be set by a CHAPTR_* variable."""
    *names, last = flags.split()
    metavar = None if last.startswith("-") else last
    names += [] if metavar else [last]
    variable = "CHAPTR_" + names[0].removeprefix("--").replace("-", "_").upper()
    return typer.Option(
        *names,
        metavar=metavar,
        help=help,
        envvar=variable,
        show_envvar=False,
        rich_help_panel=panel,
        **settings,
    )


def _time_parser(parse: Callable[[str], float]) -> Callable[[str], float]:
    def parser(text: str) -> float:
        try:
            return parse(text)
        except InputError as error:
            raise typer.BadParameter(str(error)) from None

    return parser


seconds = _time_parser(parse_time)
signed_seconds = _time_parser(parse_offset)


def one_of(names: Callable[[], Iterable[str]]) -> dict[str, Any]:
    """The settings of an option whose choices are looked up only when it is used."""

    def parser(text: str) -> str:
        if text.lower() not in names():
            raise typer.BadParameter(f"{text!r} is not one of {', '.join(names())}.")
        return text.lower()

    return {"parser": parser, "autocompletion": lambda: list(names())}


def _format_names() -> Iterable[str]:
    from chaptr.formats import FORMATS

    return FORMATS


_output = functools.partial(main_option, "Output")
_chapters = functools.partial(main_option, "Chapters")
_input = functools.partial(main_option, "Input")
_models = functools.partial(main_option, "Models")

Input = Annotated[
    str,
    typer.Argument(
        metavar="INPUT", help="A media file, a URL, - for stdin, or a timed transcript."
    ),
]
ChapterFile = Annotated[
    Path,
    typer.Argument(
        metavar="FILE", help="A chapter file, a description, chaptered media, or - for stdin."
    ),
]
Duration = Annotated[
    float | None,
    typer.Option(
        metavar="TIME", parser=seconds, help="The recording's length, where the last chapter ends."
    ),
]
Format = Annotated[
    str | None,
    _output(
        "--format -f FORMAT",
        "youtube, ffmetadata, json, podcast, podlove, vtt, cue, audacity or html. "
        "By default the extension of -o decides, or else youtube.",
        **one_of(_format_names),
    ),
]
Output = Annotated[Path | None, _output("--output -o FILE", "Write here instead of to stdout.")]
Embed = Annotated[bool, _output("--embed", "Also put the chapters into the media file.")]
Force = Annotated[bool, _output("--force", "Replace chapters that are already there.")]
Description = Annotated[
    Path | None,
    _output(
        "--description FILE",
        "Print this description with the chapters merged in. The file is not edited.",
    ),
]
Strict = Annotated[bool, _output("--strict", "Exit with 3 if there is any warning.")]
_report_format = functools.partial(
    typer.Option, "--format", "-f", metavar="FORMAT", rich_help_panel="Output"
)
TableOrJson = Annotated[Literal["table", "json"], _report_format(help="table or json.")]
TextOrJson = Annotated[Literal["text", "json"], _report_format(help="text or json.")]

VERBOSITY = {
    "quiet": Annotated[bool, _output("--quiet -q", "Show only warnings and errors.")],
    "verbose": Annotated[bool, _output("--verbose -v", "Show details and tracebacks.")],
}
# The other panels hold the fields of Options, by name.
CHAPTERS = {
    "count": Annotated[int | None, _chapters("--count N", "Make this many chapters.")],
    "min_length": Annotated[
        float | None,
        _chapters("--min-length TIME", "The shortest chapter, as 90 or 1:30.", parser=seconds),
    ],
    "keep": Annotated[Path | None, _chapters("--keep FILE", "Pin these chapters, find the rest.")],
    "at": Annotated[
        Path | None, _chapters("--at FILE", "Keep exactly these starts and write every title.")
    ],
    "title": Annotated[
        str | None, _chapters("--title TEXT", "The episode's title, if not from tags, feed or URL.")
    ],
    "hint": Annotated[str | None, _chapters("--hint TEXT", "Names and terms to spell right.")],
    "style": Annotated[str | None, _chapters("--style SHOW", "A style made by `chaptr learn`.")],
}
INPUT = {
    "transcript": Annotated[
        Path | None, _input("--transcript FILE", "Use this and skip speech recognition.")
    ],
    "language": Annotated[
        str | None, _input("--language CODE", "The spoken language, as en or de; else detected.")
    ],
    "track": Annotated[
        int | None, _input("--track N", "Use this audio track, from 1; else all are mixed.")
    ],
    "encoding": Annotated[
        str | None,
        _input("--encoding NAME", "Of text files, if not UTF-8 or marked by a byte-order mark."),
    ],
    "cookies": Annotated[Path | None, _input("--cookies FILE", "A cookies.txt for downloads.")],
    "no_cache": Annotated[bool, _input("--no-cache", "Neither read nor write the cache.")],
}
MODELS = {
    "engine": Annotated[
        Engine,
        _models("--engine ENGINE", "compact runs on any CPU, lalm on a GPU; auto picks one."),
    ],
    "device": Annotated[str | None, _models("--device DEVICE", "cpu, cuda, cuda:1 or mps.")],
    "model": Annotated[
        str | None, _models("--model NAME", "The lalm engine's model: a hub name or a folder.")
    ],
    "adapter": Annotated[
        str | None,
        _models("--adapter FOLDER", "An adapter for that model, as from `chaptr train`."),
    ],
    "decoder": Annotated[
        Decoder,
        _models("--decoder DECODER", "How lalm picks starts: fused, runs, votes or summary."),
    ],
    "server": Annotated[
        str | None, _models("--server URL", "Send audio to this server to run the lalm engine.")
    ],
    "llm": Annotated[
        str | None, _models("--llm URL", "Send text to this OpenAI-compatible server for wording.")
    ],
    "asr": Annotated[
        str | None, _models("--asr MODEL", "The Whisper size, as tiny or small, or a hub name.")
    ],
}
JOB = CHAPTERS | INPUT | MODELS


def takes(*names: str, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Give a command --quiet, --verbose and the named options, which reach it as `options`.

    Unpack a panel to take all of it: `@takes(*INPUT, "device", without=("transcript",))`.
    """
    taken = {name: JOB[name] for name in names if name not in without}

    def decorate(function: Command) -> Command:
        @functools.wraps(function)
        def command(*, quiet: bool, verbose: bool, **values: Any) -> None:
            set_verbosity(quiet, verbose)
            if taken:
                fields = {name: values.pop(name) for name in taken}
                values["options"] = Options(cache=not fields.pop("no_cache", False), **fields)
            function(**values)

        _declare(command, VERBOSITY | taken)
        return command

    return decorate


def _declare(command: Any, added: dict[str, Any]) -> None:
    """Show Typer the added parameters in the place of `options`."""
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "options"]
    parameters = own + [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=getattr(Options, name, False),
            annotation=annotation,
        )
        for name, annotation in added.items()
    ]
    command.__signature__ = inspect.Signature(parameters)
    command.__annotations__ = {p.name: p.annotation for p in parameters}
