"""chaptr's own JSON, which holds everything. Every release must open version 1."""

from collections.abc import Callable

from chaptr.core.chapters import Chapter, Result
from chaptr.core.errors import InputError
from chaptr.formats.fitting import ends
from chaptr.formats.listing import Entry, Listing, lines_matching, listing
from chaptr.formats.text import located
from chaptr.formats.values import (
    Record,
    dump_json,
    known,
    optional_seconds,
    optional_text,
    parse_json,
    records,
    required_seconds,
)

VERSION = 1


def write(result: Result) -> str:
    return dump_json(as_document(result))


def as_document(result: Result) -> Record:
    chapters = [
        known(
            start=_rounded(chapter.start),
            end=_rounded(end),
            title=chapter.title,
            confidence=_rounded(chapter.confidence),
            reason=chapter.reason,
            url=chapter.url,
            image=chapter.image,
        )
        for chapter, end in zip(result.chapters, ends(result), strict=True)
    ]
    return known(
        version=VERSION,
        duration=_rounded(result.duration),
        engine=result.engine,
        language=result.language,
        warnings=list(result.warnings),
        chapters=chapters,
    )


def read(text: str) -> Listing:
    document = parse_json(text)
    _check_version(document)
    # The stored warnings are about the run that wrote the file, which may be corrected by now.
    details = Result(
        (),
        duration=optional_seconds(document, "duration"),
        engine=optional_text(document, "engine"),
        language=optional_text(document, "language"),
    )
    return listing(json_entries(text, document, "start", _chapter), details)


def json_entries(
    text: str, document: Record, start_key: str, chapter: Callable[[Record], Chapter]
) -> list[Entry]:
    """The `chapters` of a JSON document, each with the line of its start."""
    found = records(document, "chapters")
    lines = lines_matching(rf'"{start_key}"\s*+:', text, len(found))
    entries = []
    for number, (line, record) in enumerate(zip(lines, found, strict=True), 1):
        with located(f"chapter {number}"):
            entries.append((line, chapter(record)))
    return entries


def _check_version(document: object) -> None:
    fields = document if isinstance(document, dict) else {}
    version = fields.get("version")
    if isinstance(version, int | float) and version > VERSION:
        raise InputError(
            f"This is version {version} of chaptr's JSON, and this release reads version "
            f"{VERSION}; upgrade chaptr."
        )
    if isinstance(document, dict) and "chapters" not in fields:
        raise InputError('This JSON has no "chapters"; for a transcript, run `chaptr FILE`.')
    if version not in (VERSION, str(VERSION)):
        raise InputError(
            f'This is neither chaptr\'s JSON nor Podcasting 2.0 chapters; give it "version": '
            f'{VERSION} and a "start" and "title" for each chapter.'
        )


def _chapter(record: Record) -> Chapter:
    confidence = record.get("confidence")
    if confidence is not None and not (type(confidence) in (int, float) and 0 <= confidence <= 1):
        raise InputError('"confidence" must be a number from 0 to 1; correct it or leave it out.')
    return Chapter(
        start=required_seconds(record, "start"),
        title=optional_text(record, "title") or "",
        end=optional_seconds(record, "end"),
        confidence=confidence,
        reason=optional_text(record, "reason"),
        url=optional_text(record, "url"),
        image=optional_text(record, "image"),
    )


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(float(value), 3)
