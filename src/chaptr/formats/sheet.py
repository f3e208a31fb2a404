"""CSV and TSV with a header, from a spreadsheet or an editor's marker list. Read only."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from chaptr.core.chapters import Chapter
from chaptr.core.errors import InputError
from chaptr.core.limits import MAX_CHAPTERS
from chaptr.formats.listing import Entry, Listing, listing
from chaptr.formats.slips import refuse_dotted, refuse_spreadsheet_hours
from chaptr.formats.text import HEAD_BYTES, located
from chaptr.formats.values import optional_seconds, required_seconds

# Each column's headings, the preferred first, without spaces and punctuation.
_HEADINGS = {
    "start": ("start", "starttime", "begin", "timestamp", "timecode", "time", "position", "in"),
    "title": ("title", "chaptertitle", "name", "chaptername", "markername", "label", "topic",
              "chapter", "description"),
    "end": ("end", "endtime", "out"),
    "url": ("url", "link"),
    "image": ("image", "img"),
}  # fmt: skip
_UNIT_IN_SECONDS = re.compile(r"\((?:s|sec|seconds|[hms:]+:ss)\)")


def has_header(text: str) -> bool:
    return _header(text) is not None


def read(text: str) -> Listing:
    rows = list(islice(_rows(text), MAX_CHAPTERS + 1))
    refuse_dotted([(line, row.get("start", "")) for line, row in rows])
    entries = [_entry(line, row) for line, row in rows]
    refuse_spreadsheet_hours(entries)
    return listing(entries)


def _header(text: str) -> tuple[int, str, list[str]] | None:
    """The header's line, its delimiter and its headings. Title rows may stand above it."""
    for line, row in enumerate(text[:HEAD_BYTES].split("\n"), 1):
        for delimiter in "\t;,":
            cells = _UNIT_IN_SECONDS.sub("", row.lower()).split(delimiter)
            headings = [re.sub(r"[\W_]", "", cell) for cell in cells]
            if all(set(_HEADINGS[column]) & set(headings) for column in ("start", "title")):
                return line, delimiter, headings
    return None


def _rows(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line, and its filled cells by column."""
    header = _header(text)
    assert header is not None
    above, delimiter, headings = header
    columns = {
        headings.index(name): column
        for column, names in _HEADINGS.items()
        if (name := next((name for name in names if name in headings), None))
    }
    lines = io.StringIO("".join(text.split("\n", above)[above:]))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in filter(any, reader):
            if len(row) == 1 and not re.match(r"\W*+\d", row[0]):
                continue  # A heading or a note.
            if any(map(str.strip, row[len(headings) :])):
                raise csv.Error("more cells than the header has")
            cells = {columns[n]: c.strip() for n, c in enumerate(row) if n in columns and c.strip()}
            if cells:
                yield above + reader.line_num, cells
    except csv.Error as error:
        raise InputError(
            f"line {above + reader.line_num}: This row is broken ({error}); check its quotes."
        ) from None


def _entry(line: int, row: dict[str, str]) -> Entry:
    with located(f"line {line}"):
        start, end = required_seconds(row, "start"), optional_seconds(row, "end")
    return line, Chapter(
        start, row.get("title", ""), end, url=row.get("url"), image=row.get("image")
    )
