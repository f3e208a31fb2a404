"""Putting chapters into a media file, so that it is either fully updated or untouched."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from mutagen import MutagenError

from chaptr import formats
from chaptr.core import progress
from chaptr.core.chapters import Result
from chaptr.core.errors import ChaptrError, InputError
from chaptr.core.scratch import scratch_folder
from chaptr.core.times import milliseconds
from chaptr.media import damage
from chaptr.media.addresses import STDIN, is_url
from chaptr.media.chapters import is_chapter_track, playing_time, stored_chapters
from chaptr.media.containers.fitting import fit, marks_of
from chaptr.media.containers.marks import MalformedError, Mark, StreamedError
from chaptr.media.containers.table import CONTAINERS, NAMES
from chaptr.media.probe import Probe, probe, tag
from chaptr.media.reindex import reindex


class AlreadyChapteredError(InputError):
    """The file has chapters, and nobody asked to replace them."""


def embed_chapters(
    media: str | Path, result: Result, output: Path | None = None, force: bool = False
) -> tuple[str, ...]:
    """Rewrite `media`, or write a copy to `output`. Returns warnings about what had to change."""
    path = Path(media)
    before = _version(path)
    header = check_embeddable(media, output, force)
    fitted = _fit(header, result)
    target = (output or path).resolve()
    with (
        _explained(path, target),
        progress.step("Embedding chapters"),
        scratch_folder(target.parent) as folder,
    ):
        staged = folder / "chaptered"
        _verify(staged, header, _write(header, staged, fitted))
        _inherit(staged, target)
        if _version(path) != before:
            raise ChaptrError(f"{path} changed meanwhile; wait until it is finished.")
        staged.replace(target)
    return fitted.warnings


def check_embeddable(media: str | Path, output: Path | None = None, force: bool = False) -> Probe:
    """Refuse a file that cannot take chapters, before anything slow has run."""
    path = Path(media)
    if is_url(media) or media == STDIN or path.is_fifo():
        raise InputError("Chapters can be embedded only in a file; save the media first.")
    if formats.is_transcript(path):
        raise InputError(f"{path} is a transcript; embed in the media, with --transcript for this.")
    header = probe(path)
    if header.container not in CONTAINERS:
        raise InputError(
            f"{path} is {header.container.upper()}, which cannot hold chapters; export as {NAMES}."
        )
    with _explained(path, path), suppress(StreamedError):
        CONTAINERS[header.container].check(path)
    if not force and (header.chapters or stored_chapters(header)):
        raise AlreadyChapteredError(f"{path} already has chapters; replace them with --force.")
    suffixes = [*CONTAINERS[header.container].suffixes.split(), path.suffix.lower()]
    if output and output.suffix.lower() not in suffixes:
        raise InputError(f"Embedding does not convert; end the output's name in {suffixes[0]}.")
    _check_room(path, (output or path).resolve())
    return header


def _check_room(path: Path, target: Path) -> None:
    if target.exists() and not target.is_file():
        raise InputError(f"{target} is not a regular file; give -o a file's name.")
    if not (target.parent.is_dir() and os.access(target.parent, os.W_OK)):
        raise InputError(f"Cannot write in {target.parent}; check that folder, or choose another.")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"{target} is read-only; change its permissions, or write a copy with -o.")
    if shutil.disk_usage(target.parent).free < path.stat().st_size:
        raise ChaptrError(f"{target.parent} has no room for a copy of {path}; free some space.")


def _fit(header: Probe, result: Result) -> Result:
    duration, damaged = playing_time(header)
    if not duration:
        raise InputError(f"{header.path} holds nothing to play; export or copy it again.")
    fitted = fit(result, CONTAINERS[header.container], duration)
    about_file = damaged or damage.seek_warnings(header, duration)
    return replace(fitted, warnings=(*fitted.warnings, *about_file))


def _write(header: Probe, staged: Path, fitted: Result) -> list[Mark]:
    try:
        return _write_indexed(header, staged, fitted)
    except StreamedError:
        return _write_indexed(reindex(header, staged.with_name("indexed")), staged, fitted)


def _write_indexed(header: Probe, staged: Path, fitted: Result) -> list[Mark]:
    container = CONTAINERS[header.container]
    marks = marks_of(fitted, header.origin)
    if container.starts_at_zero:
        marks[0] = replace(marks[0], start=0)
    container.write(header.path, staged, marks)
    return marks


def _verify(staged: Path, original: Probe, marks: list[Mark]) -> None:
    """Have ffprobe, which shares no code with the writers, read the new file."""
    try:
        written = probe(staged)
    except InputError:
        raise MalformedError("the new file would be unreadable") from None
    found = [(milliseconds(float(c["start_time"])), tag(c, "title")) for c in written.chapters]
    if found != [(mark.start, mark.title) for mark in marks]:
        raise MalformedError("they did not read back as they were written")
    if _contents(written) != _contents(original):
        raise MalformedError("one of its streams would be lost")


def _contents(header: Probe) -> list[tuple[object, ...]]:
    return [
        (stream.get("codec_type"), stream.get("codec_name"), stream["disposition"]["attached_pic"])
        for stream in header.streams
        if not is_chapter_track(stream)
    ]


def _version(path: Path) -> tuple[int, ...]:
    with suppress(OSError):
        stat = path.stat()
        return stat.st_ino, stat.st_size, stat.st_mtime_ns
    return ()


def _inherit(staged: Path, target: Path) -> None:
    """Take over the owner, permissions and extended attributes of the file being replaced."""
    if not target.exists():
        return
    # Otherwise a power cut just after the rename could leave neither file.
    with staged.open("r+b") as file:
        os.fsync(file.fileno())
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(staged, -1, target.stat().st_gid)
            os.chown(staged, target.stat().st_uid, -1)
    shutil.copystat(target, staged)
    os.utime(staged)


@contextmanager
def _explained(path: Path, target: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, MutagenError, MalformedError, StreamedError) as error:
        raise _failure(path, target, error) from error


def _failure(path: Path, target: Path, error: Exception) -> ChaptrError:
    cause = error.__context__ if isinstance(error, MutagenError) else error
    if isinstance(cause, OSError) and cause.strerror:
        return ChaptrError(
            f"Could not write {target} ({cause.strerror}), so nothing was changed; "
            "check the free space and permissions."
        )
    reason = str(error) if isinstance(error, MalformedError) else "its structure is damaged"
    return InputError(
        f"Chapters cannot be put into {path}, because {reason}. Nothing was changed; "
        "export the file again."
    )
