"""The containers that can hold chapters, by the name of ffmpeg's demuxer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from chaptr.core.limits import MAX_CHAPTERS
from chaptr.media.containers import id3, matroska, mp4, quicktime, vorbis
from chaptr.media.containers.marks import Mark

NAMES = "MP3, MP4, M4A, M4B, MKV, WebM, Opus, Ogg or FLAC"
_ANY_LINK = 65_535


@dataclass(frozen=True)
class Container:
    """`check` raises what `write` would about a file's structure, but writes nothing.

    `link_bytes` is the longest chapter link that it holds. `images` are addresses too.
    """

    suffixes: str
    check: Callable[[Path], None]
    write: Callable[[Path, Path, Sequence[Mark]], None]
    max_chapters: int = MAX_CHAPTERS
    link_bytes: int = _ANY_LINK
    images: bool = True
    starts_at_zero: bool = False


CONTAINERS = {
    "mp3": Container(".mp3", id3.check, id3.write),
    "mov": Container(
        ".mp4 .m4a .m4b .m4v .mov",
        mp4.check,
        mp4.write,
        link_bytes=quicktime.MAX_LINK_BYTES,
        images=False,
        starts_at_zero=True,
    ),
    "matroska": Container(
        ".mkv .mka .webm", matroska.check, matroska.write, link_bytes=0, images=False
    ),
    "ogg": Container(
        ".opus .ogg .oga .ogv", vorbis.check, vorbis.write, max_chapters=vorbis.MAX_MARKS
    ),
    "flac": Container(".flac", vorbis.check, vorbis.write, max_chapters=vorbis.MAX_MARKS),
}
