"""MP4, M4A, M4B and MOV: a QuickTime chapter track and a Nero chapter list."""

import struct
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from chaptr.media.containers import quicktime
from chaptr.media.containers.boxes import (
    SAMPLE_TABLE,
    Box,
    Extent,
    after_dates,
    chunk_table,
    chunks_in,
    extents,
    integers,
    parse,
)
from chaptr.media.containers.marks import MalformedError, Mark, StreamedError, copy_range

# Nero counts chapters, and the bytes of a title, in one byte.
_NERO_MAX = 255
_NERO_TICKS_PER_MILLISECOND = 10_000
_MAX_TRACK_NUMBER = 0xFFFF_FFFF


def check(path: Path) -> None:
    with path.open("rb") as file:
        _read_movie(file, list(extents(file)))


def write(source: Path, target: Path, marks: Sequence[Mark]) -> None:
    with source.open("rb") as old:
        layout = list(extents(old))
        index, movie = _read_movie(old, layout)
        removed = _remove_chapters(movie)
        unused = _holders(layout, removed) - _holders(layout, movie.find(b"trak"))
        kept = [extent for extent in layout if extent not in unused or extent.kind != b"mdat"]
        titles = Box(b"mdat", b"".join(map(quicktime.sample, marks))).render()
        _add_chapters(movie, marks)
        _relocate(movie, kept, index, len(titles))
        with target.open("wb") as new:
            for extent in kept:
                if extent == index:
                    new.write(movie.render() + titles)
                else:
                    copy_range(old, new, extent.start, extent.end)


def links(path: Path) -> Iterator[tuple[float, str]]:
    """Each chapter link with its time. Some writers give them a track of their own."""
    with path.open("rb") as file:
        for track in _chapter_tracks(_parse_movie(file, list(extents(file)))[1]):
            if _handler(track) == b"text":
                yield from quicktime.links(track, file)


def copy_tags(source: Path, target: Path) -> None:
    """Give a copy that ffmpeg made, with its index last, the tags of the original."""
    with source.open("rb") as old, target.open("r+b") as new:
        original = _parse_movie(old, list(extents(old)))[1]
        index, movie = _parse_movie(new, list(extents(new)))
        for kind in (b"udta", b"meta"):
            movie.remove(kind)
            movie.children += original.find(kind)
        new.seek(index.start)
        new.write(movie.render())
        new.truncate()


def _parse_movie(file: BinaryIO, layout: Sequence[Extent]) -> tuple[Extent, Box]:
    indexes = [extent for extent in layout if extent.kind == b"moov"]
    if len(indexes) != 1:
        raise MalformedError("it does not have exactly one index")
    file.seek(indexes[0].body)
    return indexes[0], parse(b"moov", file.read(indexes[0].end - indexes[0].body))


def _read_movie(file: BinaryIO, layout: Sequence[Extent]) -> tuple[Extent, Box]:
    index, movie = _parse_movie(file, layout)
    if movie.find(b"trak", *SAMPLE_TABLE, b"saio"):
        raise MalformedError("it is encrypted")
    if movie.find(b"mvex"):
        raise StreamedError
    return index, movie


def _chapter_tracks(movie: Box) -> list[Box]:
    references = movie.find(b"trak", b"tref", b"chap")
    numbers = {number for box in references for number in integers(box.data)}
    tracks = movie.find(b"trak")
    return [track for track in tracks if _number(track) in numbers and _handler(track) != b"soun"]


def _remove_chapters(movie: Box) -> list[Box]:
    """Take out the Nero list and the title, link and image tracks, and return those tracks."""
    removed = _chapter_tracks(movie)
    movie.children = [box for box in movie.children if box not in removed]
    for box in movie.find(b"trak", b"tref"):
        box.remove(b"chap")
    for box in movie.find(b"udta"):
        box.remove(b"chpl")
    return removed


def _add_chapters(movie: Box, marks: Sequence[Mark]) -> None:
    header, tracks = movie.one(b"mvhd"), movie.find(b"trak")
    number = max(map(_number, tracks), default=_MAX_TRACK_NUMBER) + 1
    if number >= _MAX_TRACK_NUMBER:
        raise MalformedError("its list of tracks is damaged")
    header.data = header.data[:-4] + struct.pack(">I", number + 1)
    for track in tracks:
        if _handler(track) in (b"soun", b"vide"):
            if not track.find(b"tref"):
                track.children.insert(track.children.index(track.one(b"mdia")), Box(b"tref"))
            track.one(b"tref").children.append(Box(b"chap", struct.pack(">I", number)))
    after_tracks = movie.children.index(tracks[-1]) + 1
    movie.children.insert(after_tracks, quicktime.text_track(marks, number, after_dates(header)))
    if len(marks) <= _NERO_MAX:
        if not movie.find(b"udta"):
            movie.children.append(Box(b"udta"))
        movie.one(b"udta").children.append(_nero_list(marks))


def _nero_list(marks: Sequence[Mark]) -> Box:
    data = struct.pack(">B7xB", 1, len(marks))
    for mark in marks:
        title = mark.title.encode()[:_NERO_MAX].decode(errors="ignore").encode()
        data += struct.pack(">QB", mark.start * _NERO_TICKS_PER_MILLISECOND, len(title)) + title
    return Box(b"chpl", data)


def _relocate(movie: Box, kept: Sequence[Extent], index: Extent, titles_size: int) -> None:
    """Point each track at where its chunks will lie, with the titles right after the index."""
    *tables, title_table = map(chunk_table, movie.find(b"trak"))
    chunks = [chunks_in(table) for table in tables]
    starts = [extent.start for extent in kept]
    size = 0
    # Offsets that pass 4 GiB need a wider table, which moves everything once more.
    while size != (size := len(movie.render())):
        position, shifts = 0, []
        for extent in kept:
            shifts.append(position - extent.start)
            if extent == index:
                _set_chunks(title_table, [position + size + 8])
            position += size + titles_size if extent == index else extent.end - extent.start
        for table, offsets in zip(tables, chunks, strict=True):
            _set_chunks(table, [old + shifts[bisect_right(starts, old) - 1] for old in offsets])


def _holders(layout: Sequence[Extent], tracks: Sequence[Box]) -> set[Extent]:
    starts = [extent.start for extent in layout]
    offsets = (offset for track in tracks for offset in chunks_in(chunk_table(track)))
    return {layout[place - 1] for place in {bisect_right(starts, offset) for offset in offsets}}


def _set_chunks(table: Box, offsets: Sequence[int]) -> None:
    if max(offsets, default=0) >= 1 << 32:
        table.kind = b"co64"
    code = "Q" if table.kind == b"co64" else "I"
    table.data = struct.pack(f">4xI{len(offsets)}{code}", len(offsets), *offsets)


def _number(track: Box) -> int:
    return after_dates(track.one(b"tkhd"))


def _handler(track: Box) -> bytes:
    return track.one(b"mdia", b"hdlr").data[8:12]
