"""Opus, Ogg and FLAC: CHAPTERnnn fields in the Vorbis comment."""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import mutagen
from mutagen.flac import FLAC, CueSheet
from mutagen.oggflac import OggFLAC
from mutagen.oggopus import OggOpus
from mutagen.oggspeex import OggSpeex
from mutagen.oggvorbis import OggVorbis

from chaptr.core.chapters import Chapter
from chaptr.core.times import format_time, parse_time
from chaptr.media.containers.marks import MalformedError, Mark

# The numbers have three digits.
MAX_MARKS = 1000

_FIELD = re.compile(r"CHAPTER(\d+)([A-Z]*)", re.IGNORECASE)


def read(path: Path) -> list[Chapter]:
    numbered: dict[int, dict[str, str]] = defaultdict(dict)
    for key, value in _open(path).tags or []:
        if field := _FIELD.fullmatch(key):
            numbered[int(field[1])][field[2].upper()] = value
    return [
        Chapter(parse_time(f[""]), f.get("NAME", ""), url=f.get("URL"), image=f.get("IMAGE"))
        for f in numbered.values()
        if "" in f
    ]


def check(path: Path) -> None:
    _open(path)


def write(source: Path, target: Path, marks: Sequence[Mark]) -> None:
    shutil.copyfile(source, target)
    audio = _open(target)
    if audio.tags is None:
        audio.add_tags()
    kept = [(key, value) for key, value in audio.tags if not _FIELD.fullmatch(key)]
    audio.tags.clear()
    audio.tags.extend([*kept, *_fields(marks)])
    if isinstance(audio, FLAC):
        # Players show a cue sheet as chapters, so it is part of what is replaced.
        blocks, audio.cuesheet = audio.metadata_blocks, None
        blocks[:] = [block for block in blocks if not isinstance(block, CueSheet)]
    audio.save()


def _fields(marks: Sequence[Mark]) -> Iterator[tuple[str, str]]:
    for number, mark in enumerate(marks, start=1 if len(marks) < MAX_MARKS else 0):
        time = format_time(mark.start / 1000, millis=True)
        # ffmpeg drops a name that comes before its time.
        values = {"": time, "NAME": mark.title, "URL": mark.url, "IMAGE": mark.image}
        yield from ((f"CHAPTER{number:03d}{key}", text) for key, text in values.items() if text)


def _open(path: Path) -> Any:
    # Each kind finds its own stream, even behind a video's; mutagen.File sees only the first.
    for kind in (FLAC, OggOpus, OggVorbis, OggFLAC, OggSpeex):
        try:
            return kind(path)
        except mutagen.MutagenError as error:
            if isinstance(error.__context__, OSError):
                raise error.__context__ from None
        except (IndexError, MemoryError):  # mutagen believes a damaged page or length.
            break
    raise MalformedError("its comment header cannot be read")
