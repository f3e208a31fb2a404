"""The sizes that containers state for themselves, against the size of the file."""

import os
import re
import struct
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

# Some writers count their own header twice.
_SLACK_BYTES = 256
# Programs that write to a pipe cannot know the size, and put a huge one.
_UNKNOWN_SIZE = 0x7FFF_0000
_UNKNOWN_WIDE_SIZE = 1 << 62
# Less than this after a WAV's audio is padding or a tag.
_MIN_LOST_BYTES = 1 << 14
_MAX_CHUNKS_BEFORE_AUDIO = 100
_CHUNK_OR_TAG = re.compile(rb"ID3|TAG|APETAGEX|\0?(LIST|[iI][dD]3 )")
_CHUNK_NAME = re.compile(rb"[\w ]{4}")
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
# How far apart packets are, and how far before its end each has its sync byte.
_TRANSPORT_PACKETS = ((188, 188), (192, 188), (204, 204))
_OGG_HEADER_BYTES = 27
_OGG_MAX_PAGE_BYTES = 65_307
_OGG_LAST_PAGE = 0x04


def ends_abruptly(path: Path, container: str) -> bool:
    """Truncation that ffmpeg hides, because it takes these formats' length from what is there."""
    if container not in _CHECKS:
        return False
    with path.open("rb") as file:
        return _CHECKS[container](file, file.seek(0, os.SEEK_END))


def wav_outruns_its_header(path: Path) -> bool:
    """As when a recorder lost power before it wrote the size, or went on past 4 GiB."""
    with path.open("rb") as file:
        length, position = file.seek(0, os.SEEK_END), 12
        magic = _at(file, 0, 4)
        if magic in (b"RF64", b"BW64"):
            return not any(_at(file, 28, 8))
        for _ in range(_MAX_CHUNKS_BEFORE_AUDIO if magic == b"RIFF" else 0):
            name, size = struct.unpack("<4sI", _at(file, position, 8))
            position += 8 + size
            if name == b"data":
                lost = length - position
                return lost > _MIN_LOST_BYTES and not _is_chunk(_at(file, position, 9), lost)
            position += size % 2
    return False


def _is_chunk(head: bytes, room: int) -> bool:
    name, size = struct.unpack_from("<4sI", head.removeprefix(b"\0"))
    return bool(_CHUNK_OR_TAG.match(head) or (_CHUNK_NAME.match(name) and size < room))


def _riff(file: BinaryIO, length: int) -> bool:
    """A large AVI is a row of such chunks."""
    position = 0
    while (magic := _at(file, position, 4)) in (b"RIFF", b"RIFX", b"FORM"):
        size = int.from_bytes(file.read(4), "little" if magic == b"RIFF" else "big")
        if size >= _UNKNOWN_SIZE:
            return False
        position += 8 + size + size % 2
    return position > length + _SLACK_BYTES


def _wave64(file: BinaryIO, length: int) -> bool:
    return _is_short_of(_at(file, 16, 8), length)


def _asf(file: BinaryIO, length: int) -> bool:
    return _is_short_of(_at(file, 0, 1 << 20).partition(_ASF_FILE_PROPERTIES)[2][24:32], length)


def _is_short_of(wide_size: bytes, length: int) -> bool:
    return length + _SLACK_BYTES < int.from_bytes(wide_size, "little") < _UNKNOWN_WIDE_SIZE


def _flv(file: BinaryIO, length: int) -> bool:
    """Each tag is followed by its size, which its 11-byte header states too."""
    size = int.from_bytes(_at(file, length - 4, 4))
    return int.from_bytes(_at(file, length - 4 - size + 1, 3)) != size - 11


def _transport_stream(file: BinaryIO, length: int) -> bool:
    return not any(
        _at(file, length - back - step, step + 1)[::step] == b"GG"
        for step, back in _TRANSPORT_PACKETS
    )


def _ogg(file: BinaryIO, length: int) -> bool:
    file.seek(max(0, length - 2 * _OGG_MAX_PAGE_BYTES))
    page = b"OggS\0" + file.read().rpartition(b"OggS\0")[2]
    if len(page) < _OGG_HEADER_BYTES:
        return True
    body = _OGG_HEADER_BYTES + page[_OGG_HEADER_BYTES - 1]
    size = body + sum(page[_OGG_HEADER_BYTES:body])
    return not page[5] & _OGG_LAST_PAGE or len(page) < size


def _at(file: BinaryIO, position: int, count: int) -> bytes:
    file.seek(max(0, position))
    return file.read(count).ljust(count, b"\0")


_CHECKS: dict[str, Callable[[BinaryIO, int], bool]] = {
    **dict.fromkeys(("wav", "aiff", "avi"), _riff),
    "w64": _wave64,
    "asf": _asf,
    "flv": _flv,
    "mpegts": _transport_stream,
    "ogg": _ogg,
}
