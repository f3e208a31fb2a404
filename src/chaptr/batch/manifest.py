"""The record of a batch folder: one JSON line for each output."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from chaptr.core.errors import ChaptrError, InputError
from chaptr.core.files import replacing
from chaptr.media.stamps import Stamp

NAME = "manifest.jsonl"

Status = Literal["done", "skipped", "failed", "writing"]


@dataclass(frozen=True)
class Record:
    """`sha256` is the output as batch wrote it, from `audio` with `options` (both hashes).

    While an output is being written, `replaces` is the one before it, so that either is known
    as batch's own after a kill.
    """

    id: str
    input: str
    output: str
    status: Status
    reason: str | None = None
    chapters: int | None = None
    duration: float | None = None
    warnings: tuple[str, ...] = ()
    audio: str | None = None
    options: str | None = None
    stamp: Stamp | None = None
    sha256: str | None = None
    replaces: str | None = None


class Manifest:
    """Lines are appended as items finish; the last line about an output is the one that holds."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / NAME
        self.records = {record.output: record for record in self._read()}

    def add(self, record: Record) -> None:
        if self.records.get(record.output) != record:
            self.records[record.output] = record
            with self.path.open("ab") as file:
                file.write(_line(record))

    def compact(self) -> None:
        if self.path.exists():
            with replacing(self.path) as temporary:
                temporary.write_bytes(b"".join(_line(r) for _, r in sorted(self.records.items())))

    def _read(self) -> Iterator[Record]:
        lines = self.path.read_bytes().splitlines(keepends=True) if self.path.exists() else []
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    yield _record(line)
            except (ValueError, TypeError, AttributeError):
                was_being_written = not line.endswith(b"\n") and b'{"id": '.startswith(line[:7])
                if not was_being_written:
                    raise InputError(
                        f"Line {number} of {self.path} is not a batch record; "
                        "remove that line, or choose another folder."
                    ) from None


@contextmanager
def open_manifest(folder: Path) -> Iterator[Manifest]:
    """For one run at a time."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / f".{NAME}.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise ChaptrError(f"Another batch is writing to {folder}; wait for it to end.") from None
    try:
        manifest = Manifest(folder)
        manifest.compact()
        try:
            yield manifest
        finally:
            with suppress(OSError):  # The appended lines say the same.
                manifest.compact()
    finally:
        # While it is held, or it could be another run's by then.
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()


def _record(line: bytes) -> Record:
    fields = json.loads(line)
    record = Record(**{**fields, "warnings": tuple(fields.get("warnings", ()))})
    if Path(record.output).name != record.output:
        raise ValueError("not a file name")
    return record


def _line(record: Record) -> bytes:
    fields = {name: value for name, value in asdict(record).items() if value is not None}
    # A file name that is not Unicode becomes JSON's own escapes.
    return (json.dumps(fields, ensure_ascii=False) + "\n").encode(errors="backslashreplace")
