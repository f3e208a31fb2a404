"""chaptr doctor"""

from typing import Annotated, Literal

import typer

from chaptr.cli import terminal
from chaptr.cli.options import MODELS, takes
from chaptr.core.options import Options

MARKS = {True: "ok", False: "FAIL", None: "-"}


@takes("language", *MODELS, without=("decoder", "llm"))
def command(
    *,
    options: Options,
    fetch: Annotated[
        Literal["compact", "lalm", "ask"] | None,
        typer.Option(metavar="ENGINE", help="Download the models of compact, lalm or ask now."),
    ] = None,
    check: Annotated[
        Literal["compact", "lalm"] | None,
        typer.Option(metavar="ENGINE", help="Test compact or lalm on a known sample."),
    ] = None,
) -> None:
    """Check ffmpeg, the GPU, the models and the cache, and say which engine would run.

    The exit code is 1 if anything failed.
    """
    from chaptr import doctor

    if fetch:
        doctor.fetch(fetch, options)
    findings = list(doctor.examine(options)) + (doctor.try_out(check, options) if check else [])
    width = max(len(finding.name) for finding in findings)
    for finding in findings:
        terminal.emit(f"{MARKS[finding.passed]:4}  {finding.name:{width}}  {finding.detail}")
    if any(finding.passed is False for finding in findings):
        raise typer.Exit(1)
