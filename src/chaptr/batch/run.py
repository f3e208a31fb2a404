"""A batch run from the inputs to the last output."""

import logging
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing, nullcontext
from pathlib import Path

from chaptr.batch.job import Job
from chaptr.batch.manifest import Manifest, open_manifest
from chaptr.batch.names import output_names
from chaptr.batch.outputs import Output, Report
from chaptr.batch.work import Outcome, Task, work
from chaptr.catalog import list_items
from chaptr.catalog.item import resolved
from chaptr.core import progress
from chaptr.formats import FORMATS

log = logging.getLogger(__name__)


def run_batch(inputs: Iterable[str | Path], job: Job) -> list[Report]:
    """A report for each item, in the catalogue's order. Each is also logged when it is ready."""
    settings = job.fingerprint()
    with progress.step("Listing episodes"):
        items = list_items(inputs, job.options, job.limit, _written_before(job.folder))
    job.check(items)
    with (
        nullcontext(Manifest(job.folder)) if job.dry_run else open_manifest(job.folder) as manifest
    ):
        names = output_names(items, manifest.records.values(), FORMATS[job.format].extension)
        pairs = zip(items, names, strict=True)
        outputs = [Output(item, name, job, settings, manifest) for item, name in pairs]
        reports = {}
        with (
            progress.step(f"Chaptering {len(items):,} episodes", len(items)) as advance,
            closing(_outcomes(outputs, job)) as outcomes,
        ):
            for output, outcome in outcomes:
                reports[output] = output.settle(outcome)
                _announce(reports[output], f"{len(reports)}/{len(items)}")
                advance(1)
    return [reports[output] for output in outputs]


def _written_before(folder: Path) -> set[Path]:
    """So that an output folder among the inputs does not feed one run's chapters to the next."""
    records = Manifest(folder).records.values()
    return {resolved(folder / record.output) for record in records if record.sha256}


def _outcomes(outputs: Sequence[Output], job: Job) -> Generator[tuple[Output, Outcome], None, None]:
    pending = []
    for output in outputs:
        if obstacle := output.obstacle():
            yield output, obstacle
        else:
            pending.append(output)
    with closing(_execute([output.task() for output in pending], job)) as finished:
        for index, outcome in finished:
            yield pending[index], outcome


def _execute(tasks: Sequence[Task], job: Job) -> Generator[tuple[int, Outcome], None, None]:
    if job.scheduler and tasks and not job.dry_run:
        from chaptr.batch.cluster import on_cluster

        return on_cluster(tasks, job.scheduler)
    if job.jobs > 1 and len(tasks) > 1:
        from chaptr.batch.processes import in_processes

        return in_processes(tasks, job.jobs)
    return ((index, work(task)) for index, task in enumerate(tasks))


def _announce(report: Report, position: str) -> None:
    if report.status == "failed":
        reason = report.reason or ""
        log.error("%s", reason if report.input in reason else f"{report.input}: {reason}")
    elif report.status == "done":
        log.info("%s: wrote %s", position, report.output)
    elif report.status == "skipped" and not report.warnings:
        log.info("%s: skipped %s. %s", position, report.input, report.reason)
    for warning in report.warnings:
        log.warning("%s: %s", report.input, warning)
