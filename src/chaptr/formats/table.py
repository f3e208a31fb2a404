"""The chapter formats by name, and reading and writing through them."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from chaptr.core.chapters import Chapter, Result
from chaptr.core.errors import InputError
from chaptr.core.platforms import timestamps
from chaptr.formats import (
    audacity,
    cue,
    description,
    ffmetadata,
    native,
    ogm,
    podcast,
    podlove,
    review,
    sheet,
    vtt,
    youtube,
)
from chaptr.formats.captions import WEBVTT_START
from chaptr.formats.fitting import on_one_line, warn, with_titles, without_links
from chaptr.formats.listing import Listing
from chaptr.formats.text import HEAD_BYTES, located, one_line, plain, read_text
from chaptr.formats.transcripts import NOT_CHAPTERS
from chaptr.formats.values import JSON_START

Reader = Callable[[str], Listing]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Format:
    """`fit` makes a result into one that the format can hold, with a warning for each change."""

    extension: str
    writer: Callable[[Result], str]
    reader: Reader | None
    fit: Callable[[Result], Result] = lambda result: result
    holds_links: bool = False


FORMATS = {
    "youtube": Format(".txt", timestamps, youtube.read, youtube.fit),
    "ffmetadata": Format(".ffmeta", ffmetadata.write, ffmetadata.read, ffmetadata.fit),
    "json": Format(".json", native.write, native.read, holds_links=True),
    "podcast": Format(".chapters.json", podcast.write, podcast.read, with_titles, holds_links=True),
    "podlove": Format(".psc", podlove.write, podlove.read, with_titles, holds_links=True),
    "vtt": Format(".vtt", vtt.write, vtt.read, vtt.fit),
    "cue": Format(".cue", cue.write, cue.read, cue.fit),
    "audacity": Format(".labels.txt", audacity.write, audacity.read, on_one_line),
    "html": Format(".html", review.write, None, holds_links=True),
}
_OTHER_EXTENSIONS = {".ffmetadata": "ffmetadata", ".xml": "podlove", ".htm": "html"}

_FLAGS = re.IGNORECASE | re.MULTILINE
_SIGNATURES: list[tuple[re.Pattern[str], Reader]] = [
    (re.compile(r"\A\s*+;FFMETADATA|^\[CHAPTER\]\s*+^\w+ ?=", _FLAGS), ffmetadata.read),
    (re.compile(r"\A\s*+<(?:\?xml|!DOCTYPE|rss\b)|^\s?<(?:\w+:)?chapters\b", _FLAGS), podlove.read),
    (re.compile(r"^[^\S\n]*+TRACK\s++\d++\s++AUDIO[^\S\n]*+$", _FLAGS), cue.read),
    (ogm.FIELD, ogm.read),
    (re.compile(f"^{audacity.LABEL.pattern}", _FLAGS), audacity.read),
]
_SUBRIP = re.compile(r"^\d++:\d\d:\d\d,\d{3} *--> *[\d:,]++ *$", re.MULTILINE)


def format_for(path: Path) -> str | None:
    """The format that a file's name asks for. `.chapters.json` wins over `.json`."""
    names = {entry.extension: name for name, entry in FORMATS.items()} | _OTHER_EXTENSIONS
    matching = [end for end in names if path.name.lower().endswith(end)]
    return names[max(matching, key=len)] if matching else None


def render(result: Result, name: str, into: str | None = None) -> tuple[str, Result]:
    """The text, and the result as written: its warnings now include what the format changed.

    `into` is a description to put a `youtube` list in.
    """
    if name not in FORMATS:
        raise InputError(f"{name!r} is not a format; choose {', '.join(FORMATS)}.")
    if into is not None and name != "youtube":
        raise InputError(f"A description holds YouTube timestamps; drop it, or drop -f {name}.")
    format = FORMATS[name]
    result = replace(result, chapters=tuple(map(_harmless, result.chapters)))
    result = format.fit(result if format.holds_links else without_links(result))
    text = format.writer(result)
    if into is not None:
        text, warnings = description.merge(into, text)
        result = warn(result, *warnings)
    return text, result


def _harmless(chapter: Chapter) -> Chapter:
    return replace(
        chapter,
        title=plain(chapter.title),
        reason=chapter.reason and plain(chapter.reason),
        url=chapter.url and one_line(chapter.url),
        image=chapter.image and one_line(chapter.image),
    )


def write_chapters(result: Result, name: str) -> str:
    """The text alone. What the format had to change is logged as a warning."""
    return _logged(result, *render(result, name))


def merge_description(text: str, result: Result) -> str:
    """A description with its chapter list added or replaced. Changes are logged as warnings."""
    return _logged(result, *render(result, "youtube", text))


def _logged(given: Result, text: str, written: Result) -> str:
    for warning in written.warnings:
        if warning not in given.warnings:
            log.warning("%s", warning)
    return text


def read_chapters(path: Path, encoding: str | None = None) -> Result:
    text = read_text(path, encoding)
    with located(path):
        return parse_chapters(text)


def parse_chapters(text: str) -> Result:
    result = reader_for(text)(text).in_order()
    if not result.chapters:
        raise InputError('There are no chapters; put each on a line of its own, like "0:00 Intro".')
    return result


def reader_for(text: str) -> Reader:
    """The reader that the content asks for. Whatever has no signature is a description."""
    if JSON_START.match(text):
        is_podcast = re.search(r'"startTime"\s*+:', text) and not re.search(
            r'"segments"\s*+:', text
        )
        return podcast.read if is_podcast else native.read
    if WEBVTT_START.match(text):
        return vtt.read
    head = text[:HEAD_BYTES]
    if re.match(r"\s*+<(?:!doctype )?html", head, re.IGNORECASE):
        raise InputError("This is a web page; on a review page, use Save JSON and give that file.")
    if _SUBRIP.search(head):
        raise InputError(NOT_CHAPTERS)
    signed = next((read for pattern, read in _SIGNATURES if pattern.search(head)), None)
    if signed in (None, audacity.read) and sheet.has_header(head):
        return sheet.read
    return signed or youtube.read
