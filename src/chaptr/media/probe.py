"""What a media file's header and packets say about it, without decoding it."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chaptr.core.errors import InputError
from chaptr.media.ffmpeg import COMMON_FORMATS, Input, direct_formats, probe_command, scan_command
from chaptr.media.process import Finished, run

Fields = dict[str, Any]

# Audible's and Apple's names for encrypted audio.
_PROTECTED_CODECS = ("aavd", "drms", "enca")


@dataclass(frozen=True)
class Track:
    """An audio stream. `offset` is how long after the start of the file it begins.

    `length` is what the header claims. `channels` is 0 where ffmpeg cannot decode the stream.
    It is `timed` if the file stores timestamps; the ones that ffmpeg makes up go wrong where
    the sample rate changes.
    """

    stream: int
    channels: int
    sample_rate: int
    offset: float
    length: float | None
    timed: bool


@dataclass(frozen=True)
class Probe:
    """ffprobe's own sections about a file, and the lines it logged."""

    path: Path
    format: Fields
    streams: list[Fields]
    chapters: list[Fields]
    log: tuple[str, ...]

    @property
    def container(self) -> str:
        """The demuxer's first name, such as mp3, mov, matroska, ogg or flac."""
        return str(self.format["format_name"]).partition(",")[0]

    @property
    def input(self) -> Input:
        return Input(self.path, self.container)

    @property
    def is_protected(self) -> bool:
        return any(stream.get("codec_tag_string") in _PROTECTED_CODECS for stream in self.audio)

    @property
    def duration(self) -> float | None:
        return _seconds(self.format, "duration")

    @property
    def start(self) -> float:
        """The stored time of the first frame, where it is more than an encoder's delay."""
        start = _seconds(self.format, "start_time") or 0.0
        return start if start >= 1 else 0.0

    @property
    def origin(self) -> float:
        """The stored time of a chapter at the first frame."""
        return self.start if self.container in ("mov", "matroska") else 0.0

    @property
    def length_is_guessed(self) -> bool:
        """Whether the duration is only file size over the first frames' bit rate."""
        return any("Estimating duration from bitrate" in line for line in self.log)

    @property
    def title(self) -> str | None:
        # Ogg keeps the file's tags on its streams; elsewhere a stream's title names the track.
        holders = [self.format, *(self.audio if self.container == "ogg" else [])]
        return next(filter(None, (tag(holder, "title") for holder in holders)), None)

    @property
    def audio(self) -> list[Fields]:
        return [stream for stream in self.streams if stream.get("codec_type") == "audio"]

    @property
    def tracks(self) -> list[Track]:
        zero = _seconds(self.format, "start_time") or 0.0
        return [
            Track(
                stream=stream["index"],
                channels=stream.get("channels", 0) if "sample_fmt" in stream else 0,
                sample_rate=int(stream.get("sample_rate", 0)),
                offset=max(0.0, (_seconds(stream, "start_time") or 0.0) - zero),
                # An Ogg claims no length: this is only the time on its last page.
                length=None if self.container == "ogg" else _seconds(stream, "duration"),
                timed=self.container not in ("mp3", "aac"),
            )
            for stream in self.audio
        ]


def probe(path: Path) -> Probe:
    require_file(path)
    finished = run(probe_command(Input(path, COMMON_FORMATS)))
    if _is_barred(finished):
        finished = run(probe_command(Input(path, direct_formats())))
    if _is_barred(finished):
        raise InputError(
            f"{path} is a list of other files or addresses, not media; give the media itself."
        )
    if not finished.ok:
        raise InputError(
            f"{path} is not audio or video that ffmpeg can read ({finished.reason}); "
            "check that it is the right file and was copied whole."
        )
    found = json.loads(finished.output)
    streams, chapters = found.get("streams", []), found.get("chapters", [])
    return Probe(path, found["format"], streams, chapters, finished.log)


def _is_barred(finished: Finished) -> bool:
    return any("not on whitelist" in line for line in finished.log)


@dataclass(frozen=True)
class Scan:
    """A hash of each stream's packets, the time at which they end, and ffmpeg's complaints."""

    hashes: list[str]
    seconds: float | None
    log: tuple[str, ...]


def scan(header: Probe, streams: Sequence[int]) -> Scan:
    finished = run(scan_command(header.input, streams))
    hashes = re.findall(r"murmur3=([0-9a-f]+)", finished.output)
    if len(hashes) != len(streams):
        raise InputError(
            f"{header.path} cannot be read ({finished.reason}); export or copy it again."
        )
    times = re.findall(r"out_time_us=(\d+)", finished.output)
    return Scan(hashes, int(times[-1]) / 1e6 if times else None, finished.log)


def require_file(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder; name one file, or use `chaptr batch`.")
    try:
        with path.open("rb") as file:
            first = file.read(1)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist; check the name.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}); check the file.") from None
    if not first:
        raise InputError(f"{path} is empty; export or copy it again.")


def tag(section: Fields, name: str) -> str | None:
    """A tag's text, in whichever letter case the container spells its name."""
    tags = {key.lower(): value for key, value in section.get("tags", {}).items()}
    return tags.get(name, "").strip() or None


def _seconds(section: Fields, name: str) -> float | None:
    return float(section[name]) if name in section else None
