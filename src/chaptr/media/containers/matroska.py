"""MKV, MKA and WebM: a Chapters element at the end of the segment, listed in its seek head."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from chaptr.media.containers.marks import MalformedError, Mark, StreamedError, copy_range

# Element IDs, from RFC 9559.
SEGMENT, CLUSTER, VOID = 0x18538067, 0x1F43B675, 0xEC
SEEK_HEAD, SEEK, SEEK_ID, SEEK_POSITION = 0x114D9B74, 0x4DBB, 0x53AB, 0x53AC
CHAPTERS, EDITION, EDITION_IS_ORDERED, ATOM = 0x1043A770, 0x45B9, 0x45DD, 0xB6
UID, START, END, DISPLAY, STRING, LANGUAGE = 0x73C4, 0x91, 0x92, 0x80, 0x85, 0x437C

_NANOSECONDS_PER_MILLISECOND = 1_000_000
_WIDE_SIZE_BYTES = 8


@dataclass(frozen=True)
class _Element:
    id: int
    start: int
    body: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start


def check(path: Path) -> None:
    with path.open("rb") as file:
        _read_segment(file)


def write(source: Path, target: Path, marks: Sequence[Mark]) -> None:
    """Old chapters are blanked where they lie, so no cluster moves and the cues stay right."""
    with source.open("rb") as old:
        length = old.seek(0, os.SEEK_END)
        segment, parts = _read_segment(old)
        slot = _seek_head_slot(parts)
        stale = [part for part in parts if part.id in (CHAPTERS, SEEK_HEAD)]
        parts = [part for part in parts if part.id not in (CHAPTERS, SEEK_HEAD, VOID)]
        end = parts[-1].end
        listed = [(part.id, part.start - segment.body) for part in parts if part.id != CLUSTER]
        tail = _chapters(marks)
        head = _seek_head([*listed, (CHAPTERS, end - segment.body)])
        if not _fits(head, slot):
            head, tail = _seek_head([(SEEK_HEAD, end - segment.body + len(tail))]), tail + head
        size_bytes = segment.body - segment.start - 4
        if not _fits(head, slot) or size_bytes < _WIDE_SIZE_BYTES:
            raise StreamedError
        with target.open("wb") as new:
            copy_range(old, new, 0, end)
            new.write(tail)
            copy_range(old, new, segment.end, length)
            _put(new, segment.start + 4, _size(end + len(tail) - segment.body, size_bytes))
            for part in stale:
                if part.start < end:
                    _put(new, part.start, _void(part.size))
            _put(new, slot.start, head + _void(slot.size - len(head)))


def _read_segment(file: BinaryIO) -> tuple[_Element, list[_Element]]:
    """The segment and the elements in it."""
    outermost = _elements(file, 0, file.seek(0, os.SEEK_END))
    segment = next((part for part in outermost if part.id == SEGMENT), None)
    if segment is None:
        raise MalformedError("it has no segment")
    parts = list(_elements(file, segment.body, segment.end))
    if any(_is_ordered(file, part) for part in parts if part.id == CHAPTERS):
        raise MalformedError("its ordered chapters decide what is played")
    return segment, parts


def _seek_head_slot(parts: Sequence[_Element]) -> _Element:
    """The segment's first seek head, with the blank space that follows it."""
    for place, part in enumerate(parts):
        if part.id == CLUSTER:
            break
        if part.id == SEEK_HEAD:
            after = next((later for later in parts[place + 1 :] if later.id != VOID), None)
            if after and any(later.id == CLUSTER for later in parts[place:]):
                return replace(part, end=after.start)
    raise StreamedError


def _fits(head: bytes, slot: _Element) -> bool:
    # The smallest Void takes two bytes.
    return len(head) == slot.size or len(head) + 2 <= slot.size


def _is_ordered(file: BinaryIO, chapters: _Element) -> bool:
    file.seek(chapters.body)
    data = file.read(chapters.end - chapters.body)
    content = BytesIO(data)
    return any(
        flag.id == EDITION_IS_ORDERED and any(data[flag.body : flag.end])
        for edition in _elements(content, 0, len(data))
        if edition.id == EDITION
        for flag in _elements(content, edition.body, edition.end)
    )


def _chapters(marks: Sequence[Mark]) -> bytes:
    atoms = [
        _element(
            ATOM,
            _element(UID, _integer(number)),
            _element(START, _integer(mark.start * _NANOSECONDS_PER_MILLISECOND)),
            _element(END, _integer(mark.end * _NANOSECONDS_PER_MILLISECOND)),
            _element(DISPLAY, _element(STRING, mark.title.encode()), _element(LANGUAGE, b"und")),
        )
        for number, mark in enumerate(marks, start=1)
    ]
    return _element(CHAPTERS, _element(EDITION, *atoms))


def _seek_head(entries: Sequence[tuple[int, int]]) -> bytes:
    seeks = [
        _element(SEEK, _element(SEEK_ID, _integer(id)), _element(SEEK_POSITION, _integer(position)))
        for id, position in entries
    ]
    return _element(SEEK_HEAD, *seeks)


def _elements(file: BinaryIO, start: int, end: int) -> Iterator[_Element]:
    while start < end:
        file.seek(start)
        id, size = _read_variable(file), _read_variable(file)
        marker = 1 << size.bit_length() - 1
        if size - marker == marker - 1:  # All ones mean "unknown".
            raise StreamedError
        element = _Element(id, start, file.tell(), file.tell() + size - marker)
        if element.end > end:
            raise MalformedError("it is truncated or damaged")
        yield element
        start = element.end


def _read_variable(file: BinaryIO) -> int:
    """A number whose leading zeros count the bytes that follow, with its marker bit still set."""
    first = file.read(1)
    if not any(first):
        raise MalformedError("it is truncated or damaged")
    return int.from_bytes(first + file.read(8 - first[0].bit_length()))


def _element(id: int, *content: bytes) -> bytes:
    body = b"".join(content)
    return _integer(id) + _size(len(body), -(-(len(body) + 1).bit_length() // 7)) + body


def _void(total: int) -> bytes:
    if not total:
        return b""
    width = min(total - 1, _WIDE_SIZE_BYTES)
    return _integer(VOID) + _size(total - 1 - width, width) + bytes(total - 1 - width)


def _size(size: int, width: int) -> bytes:
    return (1 << 7 * width | size).to_bytes(width)


def _integer(value: int) -> bytes:
    return value.to_bytes(max(1, -(-value.bit_length() // 8)))


def _put(file: BinaryIO, position: int, data: bytes) -> None:
    file.seek(position)
    file.write(data)
