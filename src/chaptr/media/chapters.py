"""Reading the chapters that a media file already has."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mutagen import MutagenError

from chaptr import formats
from chaptr.core.chapters import Chapter, Result, Review
from chaptr.core.errors import InputError
from chaptr.formats.listing import listing
from chaptr.formats.text import located
from chaptr.media import damage
from chaptr.media.containers import id3, mp4, vorbis
from chaptr.media.containers.marks import MalformedError
from chaptr.media.probe import Fields, Probe, probe, scan, tag

# A count of packets ends where the last one begins.
_LAST_PACKET_SECONDS = 0.5
_PICTURES_LEFT_OUT = (
    "The chapters' pictures are stored inside the file, and were left out; "
    "only the addresses of pictures are carried over."
)


def read_any_chapters(path: Path, encoding: str | None = None) -> Result:
    """From a chapter file, a description or chaptered media."""
    if formats.is_text(path):
        return formats.read_chapters(path, encoding)
    result = read_embedded(path)
    if result is None:
        raise InputError(f"{path} has no chapters; make some with `chaptr FILE`.")
    return result


def read_embedded(path: Path) -> Result | None:
    header = probe(path)
    chapters = stored_chapters(header)
    if not chapters:
        return None
    duration, warnings = playing_time(header)
    if _has_pictures(header):
        warnings.append(_PICTURES_LEFT_OUT)
    details = Result((), duration, warnings=tuple(warnings), review=Review(header.title, path))
    with located(path):
        return listing(((None, chapter) for chapter in chapters), details).in_order()


def stored_chapters(header: Probe) -> list[Chapter]:
    """In the file's order. ffprobe does not show links, so tags are read directly."""
    with suppress(MutagenError, MalformedError, InputError):
        if header.container == "mov":
            return _with_links(header)
        if header.container == "mp3":
            return id3.read(header.path) or _probed_chapters(header)
        if header.container in ("ogg", "flac"):
            return vorbis.read(header.path) or _probed_chapters(header)
    return _probed_chapters(header)


def _probed_chapters(header: Probe) -> list[Chapter]:
    def time(fields: Fields, name: str) -> float:
        return round(max(0.0, float(fields.get(name, 0)) - header.origin), 6)

    return [
        Chapter(time(fields, "start_time"), tag(fields, "title") or "", time(fields, "end_time"))
        for fields in header.chapters
    ]


def playing_time(header: Probe) -> tuple[float | None, list[str]]:
    """The length, counted where the header cannot be trusted, and warnings of damage."""
    survey = damage.survey(header)
    counted, stated = survey.seconds, header.duration
    # A FLAC's header keeps its length when the file is cut.
    if not counted and (not stated or header.start or header.container == "flac"):
        playing = [s["index"] for s in header.streams if s.get("codec_type") in ("audio", "video")]
        counted = scan(header, playing).seconds if playing else None
    is_right = not counted or (stated and abs(counted - stated) < _LAST_PACKET_SECONDS)
    length = stated if is_right else counted
    claimed = None if header.start else stated
    return length, damage.damage_warnings(header, survey.is_broken, claimed, length or 0)


def _has_pictures(header: Probe) -> bool:
    with suppress(MutagenError):
        if header.container == "mp3":
            return id3.has_pictures(header.path)
    return any(stream["disposition"].get("timed_thumbnails") for stream in header.streams)


def is_chapter_track(stream: Fields) -> bool:
    """Whether a stream of an MP4 holds its chapters' titles, links or images."""
    is_text = stream.get("codec_type") == "data" and stream["codec_tag_string"] in ("text", "tx3g")
    return is_text or bool(stream["disposition"].get("timed_thumbnails"))


def _with_links(header: Probe) -> list[Chapter]:
    links = {round(time - header.origin, 2): url for time, url in mp4.links(header.path)}
    return [replace(c, url=links.get(round(c.start, 2))) for c in _probed_chapters(header)]
