"""chaptr batch INPUT... -o DIR"""

import logging
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from chaptr.cli import terminal
from chaptr.cli.options import JOB, Embed, Format, Strict, takes
from chaptr.core.options import Options

log = logging.getLogger(__name__)

# So that a name cannot add a column or a row to the list of a dry run.
_ESCAPES = str.maketrans({"\t": r"\t", "\n": r"\n", "\r": r"\r"})
_batch = partial(typer.Option, rich_help_panel="Batch")
_output = partial(typer.Option, rich_help_panel="Output")


@takes(*JOB)
def command(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="Files, folders, feeds and playlists."),
    ],
    *,
    options: Options,
    output: Annotated[
        Path, _output("--output", "-o", metavar="DIR", help="For the chapters and the manifest.")
    ],
    format: Format = None,
    embed: Embed = False,
    force: Annotated[
        bool,
        _output("--force", help="Replace edited outputs, others' files and embedded chapters."),
    ] = False,
    strict: Strict = False,
    jobs: Annotated[
        int, _batch("--jobs", "-j", metavar="N", help="Work on this many episodes at once.")
    ] = 1,
    limit: Annotated[int | None, _batch(metavar="N", help="Take only the first episodes.")] = None,
    dry_run: Annotated[bool, _batch("--dry-run", help="List what would be done.")] = False,
    scheduler: Annotated[
        str | None, _batch(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
    ] = None,
) -> None:
    """Make chapters for files, folders, feeds and playlists.

    Run it again to go on after an interruption, or to take in new and changed episodes.
    """
    from chaptr.batch import Job, run_batch

    job = Job(
        folder=output,
        options=options,
        format=format or "youtube",
        embed=embed,
        force=force,
        jobs=jobs,
        limit=limit,
        dry_run=dry_run,
        scheduler=scheduler,
    )
    reports = run_batch(inputs, job)
    if dry_run:
        rows = ((report.status, report.input, str(report.output)) for report in reports)
        terminal.emit(
            "\n".join("\t".join(cell.translate(_ESCAPES) for cell in row) for row in rows)
        )
    counts = Counter(report.status for report in reports)
    log.info("%s.", ", ".join(f"{count} {status}" for status, count in sorted(counts.items())))
    if counts["failed"]:
        raise typer.Exit(1)
    if strict and any(report.warnings for report in reports):
        raise typer.Exit(terminal.REJECTED)
