"""Counting an MP3's frames. Its header may be missing or stale, and ffmpeg skips holes."""

import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import BinaryIO

from chaptr.core.limits import MAX_AUDIO_SECONDS

ID3_HEADER_BYTES = 10

_ID3_HAS_FOOTER = 0x10
_ID3V1_BYTES = 128
_APE_HEADER_BYTES = 32
_APE_IS_HEADER = 0x20
# Where something may begin again after stray bytes.
_START = re.compile(rb"\xff[\xe2-\xfd]|ID3[\x02-\x04]\x00|APETAGEX")
_SEARCH_BYTES = 4096
# A splice, as for an inserted advert, leaves the rest of one frame.
_MAX_STRAY_BYTES = 2048
# Padding, or a kind of tag that is not known here.
_MAX_TRAILING_BYTES = 16_384
# By the header's version bits: MPEG 2.5, 2 and 1.
_SAMPLE_RATES = {0: (11025, 12000, 8000), 2: (22050, 24000, 16000), 3: (44100, 48000, 32000)}
_LOW_KILOBITS = (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160)
_MPEG1_KILOBITS = {
    2: (32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384),
    3: (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
}


@dataclass(frozen=True)
class Frames:
    """`is_cut` if the file ends inside a frame."""

    seconds: float
    has_holes: bool
    is_cut: bool


def count_frames(path: Path) -> Frames:
    """Layers II and III, up to the limit on length. Tags may stand anywhere, as in joined files."""
    seconds, position, has_holes = 0.0, 0, False
    with path.open("rb") as file:
        end = file.seek(0, os.SEEK_END)
        while position < end and seconds <= MAX_AUDIO_SECONDS:
            file.seek(position)
            header = file.read(3)
            if frame := _frame(header):
                position += frame[0]
                seconds += frame[1]
            elif len(header) < 3 and header.startswith(b"\xff"):
                position += 3
            elif size := _tag_size(file, position):
                position += size
            else:
                resumed = _next_start(file, position + 1, end)
                allowed = _MAX_STRAY_BYTES if resumed < end else _MAX_TRAILING_BYTES
                has_holes |= seconds > 0 and resumed - position > allowed
                position = resumed
    return Frames(seconds, has_holes, position > end)


def id3_size(header: bytes) -> int:
    """Of the whole ID3v2 tag that begins with `header`, or 0 if none does."""
    if not header.startswith(b"ID3") or len(header) < ID3_HEADER_BYTES:
        return 0
    frame = ID3_HEADER_BYTES * (2 if header[5] & _ID3_HAS_FOOTER else 1)
    return frame + synchsafe(header[6:ID3_HEADER_BYTES])


def synchsafe(size: bytes) -> int:
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(reversed(size)))


def _frame(header: bytes) -> tuple[int, float] | None:
    return _measure(header[1], header[2]) if len(header) == 3 and header[0] == 0xFF else None


@cache
def _measure(kind: int, rates: int) -> tuple[int, float] | None:
    """A frame's bytes and seconds, from the second and third byte of its header."""
    version, layer = kind >> 3 & 3, 4 - (kind >> 1 & 3)
    bit_rate, sample_rate, padding = rates >> 4, rates >> 2 & 3, rates >> 1 & 1
    if kind < 0xE0 or version == 1 or layer in (1, 4) or bit_rate in (0, 15) or sample_rate == 3:
        return None
    kilobits = (_MPEG1_KILOBITS[layer] if version == 3 else _LOW_KILOBITS)[bit_rate - 1]
    samples = 576 if layer == 3 and version != 3 else 1152
    hertz = _SAMPLE_RATES[version][sample_rate]
    return samples * kilobits * 125 // hertz + padding, samples / hertz


def _tag_size(file: BinaryIO, position: int) -> int:
    file.seek(position)
    header = file.read(_APE_HEADER_BYTES).ljust(_APE_HEADER_BYTES)
    if header.startswith(b"APETAGEX"):
        rest = int.from_bytes(header[12:16], "little") if header[23] & _APE_IS_HEADER else 0
        return _APE_HEADER_BYTES + rest
    return _ID3V1_BYTES if header.startswith(b"TAG") else id3_size(header)


def _next_start(file: BinaryIO, start: int, end: int) -> int:
    """A tag, or a frame that another follows: noise often looks like a single one."""
    for offset in range(start, end, _SEARCH_BYTES):
        file.seek(offset)
        data = file.read(2 * _SEARCH_BYTES)
        for match in _START.finditer(data, 0, _SEARCH_BYTES + len(b"APETAGEX")):
            at = match.start()
            frame = _frame(data[at : at + 3])
            if data[at] != 0xFF or (frame and _frame(data[at + frame[0] : at + frame[0] + 3])):
                return offset + at
    return end
