"""Audacity's label tracks."""

import re

from chaptr.core.chapters import Chapter, Result
from chaptr.core.errors import InputError
from chaptr.formats.fitting import ends
from chaptr.formats.listing import Entry, Listing, listing
from chaptr.formats.text import located, numbered_matches, one_line
from chaptr.formats.values import seconds

# Audacity writes a decimal comma in some locales, and editors swap its tabs for other marks.
LABEL = re.compile(
    r"[ \t]*+(\d++(?:[.,]\d++)?)(?:[\t;]|(?<=\d{6}) ) *+(\d++(?:[.,]\d++)?)"
    r"(?:(?:[\t;]|(?<=\d{6}) | ++$)(.*))?$",
    re.MULTILINE,
)
# Other lines are headings, or start with a backslash and give a label's frequency range.
_ROW = re.compile(r"^[ \t]*+(?:-?\d|[^\\\s][^\t\n]*+\t\d).*", re.MULTILINE)


def write(result: Result) -> str:
    return "".join(
        f"{chapter.start:.6f}\t{max(end or 0, chapter.start):.6f}\t{chapter.title}\n"
        for chapter, end in zip(result.chapters, ends(result), strict=True)
    )


def read(text: str) -> Listing:
    return listing(_entry(line, row[0]) for line, row in numbered_matches(_ROW, text))


def _entry(line: int, row: str) -> Entry:
    with located(f"line {line}"):
        if not (label := LABEL.match(row)):
            raise InputError("A label needs a start and an end in seconds, separated by a tab.")
        start, end = (seconds(float(time.replace(",", "."))) for time in label.group(1, 2))
    return line, Chapter(start, one_line(label[3] or ""), end)
