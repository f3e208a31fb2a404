"""From what the user named to a recording, a transcript or both."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from chaptr import formats
from chaptr.core.cache import Cache
from chaptr.core.errors import ChaptrError, InputError
from chaptr.core.options import Options
from chaptr.core.scratch import scratch_folder
from chaptr.core.transcript import Transcript
from chaptr.media.addresses import STDIN, is_url, public
from chaptr.media.probe import require_file
from chaptr.media.recording import Recording, open_recording


@dataclass(frozen=True)
class Source:
    """`file` is the user's own media file: None for a download, a pipe or a transcript."""

    recording: Recording | None
    transcript: Transcript | None
    title: str | None = None
    warnings: tuple[str, ...] = ()
    file: Path | None = None


@contextmanager
def open_source(input: str | Path, options: Options) -> Iterator[Source]:
    """A string may be a URL or "-"; a Path is always a file."""
    with ExitStack() as resources:
        source = _open(input, options, resources)
        if source.recording:
            resources.callback(source.recording.close)
        yield source


@contextmanager
def known_as(name: str, path: Path) -> Iterator[None]:
    """Make complaints about a temporary file name what the user gave."""
    try:
        yield
    except InputError as error:
        if str(path) not in str(error):
            raise
        raise InputError(str(error).replace(str(path), name)) from None


def _open(input: str | Path, options: Options, resources: ExitStack) -> Source:
    given = options.transcript
    transcript = formats.read_transcript(given, options.encoding) if given else None
    cache = Cache(options.cache)
    if is_url(input):
        from chaptr.media.download import downloaded

        download = resources.enter_context(downloaded(str(input), options))
        resources.enter_context(known_as(public(str(input)), download.path))
        options = replace(options, title=options.title or download.title)
        source = _open_file(download.path, transcript, options, cache, download.digest)
        return replace(source, warnings=download.warnings, file=None)
    # To ffmpeg, /dev/stdin would be its own.
    is_stdin = input in (STDIN, "/dev/stdin")
    if is_stdin or Path(input).is_fifo():
        with nullcontext(_stdin()) if is_stdin else Path(input).open("rb") as pipe:
            path = resources.enter_context(_spooled(pipe))
        resources.enter_context(known_as("The piped input", path))
        return replace(_open_file(path, transcript, options, None), file=None)
    return _open_file(Path(input), transcript, options, cache)


def _stdin() -> BinaryIO:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("Nothing is piped in; pipe media to `chaptr -`, or name a file.")
    return sys.stdin.buffer


def _open_file(
    path: Path,
    transcript: Transcript | None,
    options: Options,
    cache: Cache | None,
    digest: str | None = None,
) -> Source:
    require_file(path)
    if formats.is_transcript(path):
        if transcript or options.track:
            raise InputError(
                f"{path} is a transcript, but --transcript and --track go with media; drop them."
            )
        return Source(None, formats.read_transcript(path, options.encoding), options.title)
    recording = open_recording(path, options.track, cache, digest)
    return Source(recording, transcript, options.title or recording.header.title, file=path)


@contextmanager
def _spooled(pipe: BinaryIO) -> Iterator[Path]:
    """A copy that can be read twice and out of order, as MP4 needs."""
    with scratch_folder() as folder:
        path = folder / "stdin"
        try:
            with path.open("wb") as file:
                shutil.copyfileobj(pipe, file)
        except OSError as error:
            raise ChaptrError(
                f"Could not keep the piped input in {folder.parent} ({error.strerror}); "
                "free some space or set TMPDIR."
            ) from None
        if not path.stat().st_size:
            raise InputError("The pipe was empty; check the command before it.")
        yield path
