"""The recordings that a data set is made from, and the copies of their audio that it keeps."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from chaptr.catalog import Item, open_item
from chaptr.core.errors import InputError
from chaptr.core.files import replacing
from chaptr.core.options import Options
from chaptr.core.scratch import scratch_folder
from chaptr.core.wav import write_wav
from chaptr.lalm.windows import Samples
from chaptr.media.recording import Recording
from chaptr.media.source import Source, open_source

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Heard:
    """`options` have the item's own title and transcript."""

    source: Source
    recording: Recording
    options: Options


@contextmanager
def hearing(item: Item, options: Options) -> Iterator[Heard]:
    with open_item(item, options) as opened, open_source(opened.path, opened.options) as source:
        if not source.recording:
            raise InputError(f"{item.shown} is a transcript; training needs the recording too.")
        yield Heard(source, source.recording, opened.options)
        for warning in (*opened.warnings, *source.recording.warnings):
            log.warning("%s: %s", item.shown, warning)


def edits(item: Item) -> list[object]:
    """What changes when someone edits the item's files or the chapters in its feed."""
    places = (item.input, *item.transcripts, *item.chapter_files)
    stats = [place.stat() for place in places if isinstance(place, Path) and place.exists()]
    return [*item.chapter_texts, *((stat.st_size, stat.st_mtime_ns) for stat in stats)]


def outside(folder: Path, items: Iterable[Item]) -> list[Item]:
    """The items other than the data set's own audio, which may lie within an input folder."""
    own = (folder / "audio").resolve()
    return [i for i in items if not (isinstance(i.input, Path) and i.input.resolve().parent == own)]


def keep_audio(folder: Path, name: str, blocks: Iterable[Samples]) -> str:
    """The copy's path relative to `folder`."""
    relative = f"audio/{name}.wav"
    (folder / "audio").mkdir(parents=True, exist_ok=True)
    # Not beside the copies: looking for what a killed run left would list them all each time.
    with scratch_folder(folder) as scratch:
        with replacing(scratch / "whole.wav") as temporary, temporary.open("wb") as file:
            write_wav(file, blocks)
        (scratch / "whole.wav").replace(folder / relative)
    return relative
