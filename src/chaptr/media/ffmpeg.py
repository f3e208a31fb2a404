"""Every ffmpeg and ffprobe command line that chaptr runs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import ffmpeg

from chaptr.core.limits import MAX_AUDIO_SECONDS
from chaptr.media.process import Command, run
from chaptr.media.sizes import wav_outruns_its_header

# Trying these first spares most runs a start of ffmpeg to list the others.
COMMON_FORMATS = "aac,aiff,flac,matroska,mov,mp3,mpegts,ogg,wav"
# ffmpeg holds all the silence for a hole in memory, and past some hours leaves it out. This
# spreads a long hole over the next few frames, two minutes before each.
_SHORT_HOLES = "asetpts='if(isnan(PREV_OUTPTS),PTS,min(PTS,PREV_OUTPTS+120/TB))'"

# These demuxers open whatever files, devices or addresses their input names, and ffmpeg picks
# them by content, so an "episode.mp3" from a feed could be one.
_INDIRECT_FORMATS = frozenset(
    {"avisynth", "concat", "dash", "hls", "image2", "imf", "lavfi", "mlv", "rtp", "rtsp", "sap"}
    | {"sdp", "vapoursynth", "vobsub", "webm_dash_manifest"}
)


@dataclass(frozen=True)
class Input:
    """A file, and the only demuxers that may read it, separated by commas."""

    path: Path
    formats: str

    def options(self) -> dict[str, str]:
        options = {"protocol_whitelist": "file", "format_whitelist": self.formats}
        if self.formats == "wav" and wav_outruns_its_header(self.path):
            options["ignore_length"] = "1"
        return options

    def open(self, **options: object) -> Any:
        return ffmpeg.input(_url(self.path), **self.options(), **options)


@cache
def direct_formats() -> str:
    """Every demuxer that keeps to the one file it was given."""
    table = run(["ffmpeg", "-v", "error", "-demuxers"]).output.rpartition("--")[2]
    rows = [line.split() for line in table.splitlines() if line.strip()]
    # Newer versions mark devices with a second flag, "d".
    return ",".join(row[1] for row in rows if row[1] != "d" and row[1] not in _INDIRECT_FORMATS)


def probe_command(input: Input) -> Command:
    """Prints streams, chapters and container as JSON."""
    guards = [word for name, value in input.options().items() for word in (f"-{name}", value)]
    sections = ["-show_format", "-show_streams", "-show_chapters", "-of", "json"]
    return ["ffprobe", "-v", "repeat+warning", *guards, *sections, _url(input.path)]


def scan_command(input: Input, streams: Sequence[int]) -> Command:
    """Prints a hash of each stream's packets, and their length, up to just past the limit."""
    source = input.open()
    output = ffmpeg.output(
        *(source[str(index)] for index in streams),
        "pipe:1",
        format="streamhash",
        hash="murmur3",
        c="copy",
        t=MAX_AUDIO_SECONDS + 60,
    )
    return _command(output, "-progress", "pipe:1")


def decode_command(
    input: Input,
    stream: int,
    channels: int,
    rate: int,
    *,
    timed: bool,
    seek: float,
    skip: float,
    length: float | None,
) -> Command:
    """Prints float samples of one audio stream: mono as it is, anything wider as two channels.

    ffmpeg jumps to `seek`, and from there decodes and drops `skip` seconds.
    """
    span = {"ss": f"{seek:.4f}"} if seek else {}
    # `async` fills holes in a `timed` stream with silence, so that later times stay right.
    filters = [*_fold(channels), *[_SHORT_HOLES] * timed, f"aresample={rate}:async={timed:d}"]
    if length is not None:
        first, last = round(skip * rate), round((skip + length) * rate)
        filters.append(f"atrim=start_sample={first}:end_sample={last}")
    output = input.open(threads=1, **span)[str(stream)].output(
        "pipe:1",
        format="f32le",
        af=",".join(filters),
        ac=min(channels, 2),
        ar=rate,
        # Otherwise each frame of a few hundred samples wakes the reader.
        flush_packets=0,
    )
    return _command(output, "-filter_threads", "1")


def remux_command(input: Input, streams: Sequence[int], muxer: str, target: Path) -> Command:
    """Copies streams, without the chapters, into a file that has an index."""
    source = input.open()
    output = ffmpeg.output(
        *(source[str(index)] for index in streams),
        _url(target),
        format=muxer,
        c="copy",
        map_chapters=-1,
        # Older versions call FLAC and Opus in MP4 experimental.
        strict="experimental",
    )
    return _command(output)


def _fold(channels: int) -> list[str]:
    # ffmpeg's own downmix drops the fourth of six channels as LFE; on a field recorder it is
    # somebody's microphone.
    if channels <= 2:
        return []
    left, right = ("+".join(f"c{n}" for n in range(side, channels, 2)) for side in (0, 1))
    return [f"pan=stereo|c0={left}|c1={right}"]


def _url(path: Path) -> bytes:
    """With a protocol in front, no colon or leading dash in a name means anything.

    As bytes, because ffmpeg-python fails on a name that is not Unicode.
    """
    return os.fsencode(f"file:{path.absolute()}")


def _command(output: Any, *options: str) -> Command:
    return ["ffmpeg", "-nostdin", "-v", "repeat+error", *options, *output.get_args()]
