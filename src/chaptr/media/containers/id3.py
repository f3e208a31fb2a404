"""MP3: CHAP and CTOC frames in the ID3v2 tag."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

from mutagen import id3

from chaptr.core.chapters import Chapter
from chaptr.media.containers.marks import Mark, copy_range
from chaptr.media.mpeg import ID3_HEADER_BYTES, id3_size, synchsafe

_CHAPTER_FRAMES = {"CHAP": id3.CHAP, "CTOC": id3.CTOC}
# A CTOC counts its entries in one byte.
_MAX_ENTRIES = 255
# The media type of a picture frame that holds an address.
_LINKED_PICTURE = "-->"
# Room for a tagger to edit in place.
_PADDING = bytes(1024)


def read(path: Path) -> list[Chapter]:
    return [_chapter(frame) for frame in _load(path).getall("CHAP")]


def has_pictures(path: Path) -> bool:
    """Whether a chapter holds a picture itself, and not its address."""
    pictures = (p for frame in _load(path).getall("CHAP") for p in frame.sub_frames.getall("APIC"))
    return any(picture.mime != _LINKED_PICTURE for picture in pictures)


def check(path: Path) -> None:
    _load(path)


def write(source: Path, target: Path, marks: Sequence[Mark]) -> None:
    version, kept = _other_frames(source)
    # mutagen orders the frames of one tag by size, so each is rendered alone.
    frames = b"".join(_render([frame], version) for frame in _chapter_frames(marks))
    with source.open("rb") as old, target.open("wb") as new:
        new.write(_tag(kept + frames + _PADDING, version))
        copy_range(old, new, id3_size(old.read(ID3_HEADER_BYTES)), source.stat().st_size)


def _chapter(frame: Any) -> Chapter:
    parts = frame.sub_frames
    links = [link.url for link in parts.getall("WXXX")]
    images = [p.data.decode("latin-1") for p in parts.getall("APIC") if p.mime == _LINKED_PICTURE]
    return Chapter(
        start=frame.start_time / 1000,
        end=frame.end_time / 1000,
        title=" ".join(parts["TIT2"].text) if "TIT2" in parts else "",
        url=next(filter(None, links), None),
        image=next(filter(None, images), None),
    )


def _chapter_frames(marks: Sequence[Mark]) -> list[id3.Frame]:
    # Some players sort the IDs as text.
    ids = [f"chp{number:05d}" for number in range(len(marks))]
    chapters = [
        id3.CHAP(element_id=name, start_time=mark.start, end_time=mark.end, sub_frames=_parts(mark))
        for name, mark in zip(ids, marks, strict=True)
    ]
    groups = []
    if len(ids) > _MAX_ENTRIES:
        firsts = range(0, len(ids), _MAX_ENTRIES)
        groups = [_contents(f"toc{n:05d}", ids[n : n + _MAX_ENTRIES]) for n in firsts]
        ids = [group.element_id for group in groups]
    return [_contents("toc", ids, id3.CTOCFlags.TOP_LEVEL), *groups, *chapters]


def _contents(name: str, ids: list[str], flags: int = 0) -> Any:
    return id3.CTOC(element_id=name, flags=flags | id3.CTOCFlags.ORDERED, child_element_ids=ids)


def _parts(mark: Mark) -> list[id3.Frame]:
    # UTF-16 is the one Unicode encoding that both versions of the tag have.
    parts: list[id3.Frame] = [id3.TIT2(encoding=id3.Encoding.UTF16, text=[mark.title])]
    latin = id3.Encoding.LATIN1
    if mark.url:
        parts.append(id3.WXXX(encoding=latin, desc="chapter url", url=mark.url))
    if mark.image:
        other = id3.PictureType.OTHER
        parts.append(id3.APIC(latin, _LINKED_PICTURE, other, "", mark.image.encode("latin-1")))
    return parts


def _other_frames(path: Path) -> tuple[int, bytes]:
    """The tag's version, and every frame in it that is not about chapters."""
    parsed = _load(path)
    for name in _CHAPTER_FRAMES:
        parsed.delall(name)
    version = 4 if parsed.version[1] == 4 else 3
    # mutagen passes through the frames it is told nothing about, malformed ones included.
    untouched = b"".join(_load(path, known_frames=_CHAPTER_FRAMES).unknown_frames)
    reread = _load(BytesIO(_tag(untouched, version)))
    if dict(reread) == dict(parsed) and _sizes_add_up(untouched, version):
        return version, untouched
    # Version 2.2 and tags with the wrong kind of sizes cannot sit beside new frames as they are.
    return version, _render(parsed.values(), version)


def _sizes_add_up(frames: bytes, version: int) -> bool:
    position = 0
    while position < len(frames):
        size = frames[position + 4 : position + 8]
        position += ID3_HEADER_BYTES + (synchsafe(size) if version == 4 else int.from_bytes(size))
    return position == len(frames)


def _load(file: Path | BytesIO, **options: Any) -> Any:
    try:
        return id3.ID3(file, translate=False, load_v1=False, **options)
    except id3.ID3NoHeaderError:
        empty = id3.ID3()
        empty.version = (2, 3, 0)
        return empty


def _render(frames: Iterable[id3.Frame], version: int) -> bytes:
    tag, file = id3.ID3(), BytesIO()
    for frame in frames:
        tag.add(frame)
    tag.save(file, v1=0, v2_version=version, v23_sep=None, padding=lambda info: 0)
    return file.getvalue()[ID3_HEADER_BYTES:]


def _tag(body: bytes, version: int) -> bytes:
    size = bytes(len(body) >> shift & 0x7F for shift in (21, 14, 7, 0))
    return b"ID3" + bytes([version, 0, 0]) + size + body
