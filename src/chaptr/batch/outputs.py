"""One item's output file: whether batch may write it, and keeping its record true."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from chaptr.batch.job import Job
from chaptr.batch.manifest import Manifest, Record
from chaptr.batch.work import Outcome, Task
from chaptr.catalog import Item
from chaptr.catalog.item import resolved
from chaptr.core.cache import key_of
from chaptr.core.errors import ChaptrError
from chaptr.core.files import replacing
from chaptr.media.embed import embed_chapters
from chaptr.media.stamps import digest

Verdict = Literal["done", "due", "skipped", "failed"]


@dataclass(frozen=True)
class Report:
    """What this run did about one item. In a dry run, an item that would be made is `due`."""

    input: str
    output: Path
    status: Verdict
    reason: str | None = None
    warnings: tuple[str, ...] = ()


class Output:
    """Only the main process writes, so a task that ran twice or died changes nothing."""

    def __init__(self, item: Item, name: str, job: Job, settings: str, manifest: Manifest) -> None:
        self.item = item
        self.path = job.folder / name
        self._job = job
        self._manifest = manifest
        self._options = key_of(settings, item.title)

    def obstacle(self) -> Outcome | None:
        """Why the item needs no work at all, if so."""
        if self.item.problem:
            return Outcome("failed", self.item.problem)
        if self._is_an_input():
            return Outcome("failed", f"{self.path} is one of the inputs; choose another folder.")
        if self._job.force or not (self.path.exists() or self.path.is_symlink()):
            return None
        if self.path.is_file() and self._on_disk() in (self._record.sha256, self._record.replaces):
            return None
        cause = "was edited" if self._record.sha256 else "was not written by batch"
        return Outcome("kept", f"{self.path} {cause}, so it is kept; --force replaces it.")

    def task(self) -> Task:
        job, record = self._job, self._record
        intact = record.options == self._options and record.sha256 == self._on_disk()
        audio, stamp = (record.audio, record.stamp) if intact else (None, None)
        return Task(
            self.item, job.options, job.format, job.embed, job.force, job.dry_run, audio, stamp
        )

    def settle(self, outcome: Outcome) -> Report:
        if outcome.kind == "made":
            # The user may have edited the file while the item was being worked on.
            outcome = self.obstacle() or self._deliver(outcome)
        if outcome.kind == "made":
            return self._report("done", warnings=outcome.warnings)
        if outcome.kind == "due":
            return self._report("due")
        if outcome.kind == "current":
            self._note(status="done", reason=None, stamp=outcome.stamp)
            return self._report("skipped", "It is up to date.", self._record.warnings)
        status: Verdict = "failed" if outcome.kind == "failed" else "skipped"
        self._note(status=status, reason=outcome.reason)
        kept = outcome.kind == "kept"
        return self._report(status, outcome.reason, (str(outcome.reason),) if kept else ())

    def _is_an_input(self) -> bool:
        inputs = [self.item.input, *self.item.transcripts, *vars(self._job.options).values()]
        return resolved(self.path) in [resolved(path) for path in inputs if isinstance(path, Path)]

    def _deliver(self, outcome: Outcome) -> Outcome:
        assert outcome.result
        data = outcome.text.encode()
        sha256 = hashlib.sha256(data).hexdigest()
        self._note(status="writing", options=None, sha256=sha256, replaces=self._on_disk())
        try:
            with replacing(self.path) as temporary:
                temporary.write_bytes(data)
            if self._job.embed:
                added = embed_chapters(self.item.input, outcome.result, force=self._job.force)
                outcome = replace(outcome, warnings=tuple(dict.fromkeys(outcome.warnings + added)))
        except ChaptrError as error:
            return Outcome("failed", str(error))
        except OSError as error:
            return Outcome("failed", f"Could not write {self.path} ({error.strerror}); check it.")
        self._note_done(outcome)
        return outcome

    def _note_done(self, outcome: Outcome) -> None:
        assert outcome.result
        self._note(
            status="done",
            reason=None,
            chapters=len(outcome.result.chapters),
            duration=outcome.result.duration,
            warnings=outcome.warnings,
            audio=outcome.audio,
            options=self._options,
            stamp=outcome.stamp,
            replaces=None,
        )

    @property
    def _record(self) -> Record:
        blank = Record(self.item.id, self.item.shown, self.path.name, "writing")
        return self._manifest.records.get(self.path.name, blank)

    def _note(self, **changes: Any) -> None:
        if not self._job.dry_run:
            self._manifest.add(
                replace(self._record, id=self.item.id, input=self.item.shown, **changes)
            )

    def _report(
        self, status: Verdict, reason: str | None = None, warnings: tuple[str, ...] = ()
    ) -> Report:
        return Report(self.item.shown, self.path, status, reason, warnings)

    def _on_disk(self) -> str | None:
        return digest(self.path) if self.path.is_file() else None
