"""Giving an index to fragmented MP4 and live Matroska, as screen and browser recorders write."""

from pathlib import Path

from chaptr.media.chapters import is_chapter_track
from chaptr.media.containers import mp4
from chaptr.media.containers.marks import MalformedError
from chaptr.media.ffmpeg import remux_command
from chaptr.media.probe import Fields, Probe, probe, scan, tag
from chaptr.media.process import run


def reindex(header: Probe, target: Path) -> Probe:
    """Copy the streams unchanged to `target`, and return its header."""
    streams = [stream["index"] for stream in header.streams if _is_copied(stream, header)]
    finished = run(remux_command(header.input, streams, _muxer(header), target))
    if not finished.ok or set(finished.log) - set(header.log):
        raise MalformedError(f"ffmpeg could not copy it ({finished.reason})")
    if header.container == "mov":
        mp4.copy_tags(header.path, target)
    copy = probe(target)
    if _hashes(header) != _hashes(copy):
        raise MalformedError("a copy would alter its audio or video")
    return copy


def _is_copied(stream: Fields, header: Probe) -> bool:
    # An MP4's cover comes back with its tags, and ffmpeg writes a timecode track by itself.
    is_cover = header.container == "mov" and stream["disposition"]["attached_pic"]
    return not (is_cover or is_chapter_track(stream) or stream["codec_tag_string"] == "tmcd")


def _hashes(header: Probe) -> list[str]:
    playing = [s for s in header.streams if s.get("codec_type") in ("audio", "video")]
    return scan(header, [s["index"] for s in playing if _is_copied(s, header)]).hashes


def _muxer(header: Probe) -> str:
    if header.container == "mov":
        return "mov" if tag(header.format, "major_brand") == "qt" else "mp4"
    with header.path.open("rb") as file:
        return "webm" if b"webm" in file.read(64) else "matroska"
