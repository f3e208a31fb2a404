"""chaptr summarize"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from chaptr.cli import terminal
from chaptr.cli.options import JOB, Input, Strict, main_option, takes
from chaptr.core.options import Options


@takes(*JOB, without=("at", "decoder", "keep"))
def command(
    input: Input,
    *,
    options: Options,
    at: Annotated[
        Path | None,
        main_option("Chapters", "--at FILE", "Keep these starts, and the titles that they have."),
    ] = None,
    format: Annotated[
        Literal["markdown", "json"],
        typer.Option(
            "--format", "-f", metavar="FORMAT", help="markdown or json.", rich_help_panel="Output"
        ),
    ] = "markdown",
    strict: Strict = False,
) -> None:
    """Write timed show notes, in parts of its own choosing or at the starts in --at."""
    from chaptr.answers import render
    from chaptr.answers.summarize import summarize

    with terminal.may_ask():
        summary = summarize(input, replace(options, at=at))
    if format == "json":
        terminal.emit_json(render.as_json(summary))
    else:
        terminal.emit(render.summary_markdown(summary))
    terminal.warn(summary.warnings, strict)
