"""Making an item ready for a job: its audio on this machine, with a transcript that fits."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from chaptr import formats
from chaptr.catalog.item import Item, Place, shown
from chaptr.core.cache import Cache
from chaptr.core.errors import ChaptrError, InputError
from chaptr.core.options import Options
from chaptr.core.scratch import scratch_folder
from chaptr.core.times import format_time
from chaptr.core.transcript import Transcript
from chaptr.evidence.fit import misfit
from chaptr.media.download import downloaded
from chaptr.media.recording import Recording
from chaptr.media.source import known_as, open_source
from chaptr.media.stamps import Stamp, digest, is_current
from chaptr.media.web import fetch

# Feeds round their durations.
_SAME_LENGTH_SECONDS = 5.0


@dataclass(frozen=True)
class Opened:
    """`path` and `options` are ready for `open_source` or the pipeline.

    `identity` is the recording's, and None for a transcript. `stamp` is a download's.
    """

    path: Path
    options: Options
    identity: str | None
    stamp: Stamp | None
    warnings: tuple[str, ...]


@contextmanager
def open_item(item: Item, options: Options) -> Iterator[Opened]:
    if item.problem:
        raise InputError(item.problem)
    with ExitStack() as resources:
        stamp, title = None, options.title or item.title
        warnings: list[str] = []
        if isinstance(path := item.input, str):
            download = resources.enter_context(downloaded(path, options))
            path, title = download.path, title or download.title
            stamp = download.stamp and download.stamp | _transcript_stamp(item, options)
            warnings += download.warnings
            resources.enter_context(known_as(item.shown, path))
        options = replace(options, title=title)
        recording = resources.enter_context(open_source(path, options)).recording
        if recording and (duration := recording.estimated_duration):
            warnings += _length_warnings(item, duration)
            if item.transcripts and not options.transcript:
                folder = resources.enter_context(scratch_folder())
                transcript = _fitting_transcript(item, recording, options, folder, warnings)
                options = replace(options, transcript=transcript)
        identity = recording.identity if recording else None
        yield Opened(path, options, identity, stamp, tuple(warnings))


def local_copy(place: Place, options: Options, folder: Path) -> Path:
    return place if isinstance(place, Path) else fetch(place, options, folder / "document")


def is_unchanged(item: Item, stamp: Stamp, options: Options) -> bool:
    """Whether the servers still have the audio and transcript that `open_item` stamped."""
    audio = {name: value for name, value in stamp.items() if name != "transcript"}
    return (
        is_current(str(item.input), audio, options)
        and _transcript_stamp(item, options).items() <= stamp.items()
    )


def _transcript_stamp(item: Item, options: Options) -> Stamp:
    """Of the first that can be had, since a host makes each format from the same text."""
    for place in item.transcripts:
        with suppress(ChaptrError), scratch_folder() as folder:
            return {"transcript": digest(local_copy(place, options, folder))}
    return {}


def _length_warnings(item: Item, duration: float) -> list[str]:
    if not item.duration or abs(item.duration - duration) <= _SAME_LENGTH_SECONDS:
        return []
    return [
        f"The download lasts {format_time(duration)}, but the feed says "
        f"{format_time(item.duration)}. If adverts are inserted, these times fit only this "
        "download; use the master file instead."
    ]


def _fitting_transcript(
    item: Item, recording: Recording, options: Options, folder: Path, warnings: list[str]
) -> Path | None:
    """The first that fits. If none does, the reason is added to `warnings`."""
    reasons = []
    for place in item.transcripts:
        try:
            path = local_copy(place, options, folder)
            with known_as(shown(place), path):
                transcript = formats.read_transcript(path, options.encoding)
        except ChaptrError as error:
            # A JSON file beside a recording is rarely meant as its transcript.
            if not (isinstance(place, Path) and place.suffix.lower() == ".json"):
                reasons.append(str(error))
            continue
        if formats.is_speech(transcript):
            if not (problem := _misfit(item, transcript, recording, options)):
                return path
            reasons.append(f"{shown(place)}: {problem}.")
    warnings += [f"A transcript was not used. {reason}" for reason in reasons[:1]]
    return None


def _misfit(
    item: Item, transcript: Transcript, recording: Recording, options: Options
) -> str | None:
    last, duration = transcript.cues[-1], recording.estimated_duration or 0
    # Some feeds misstate the length, so a transcript that ends with the audio is still trusted.
    if _length_warnings(item, duration) and duration - (last.end or 0) > _SAME_LENGTH_SECONDS:
        return "It belongs to audio of another length"
    return misfit(transcript, recording, Cache(options.cache))
