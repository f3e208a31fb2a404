"""`CHAPTER01=` and `CHAPTER01NAME=` lists, as from mkvextract or Vorbis comments. Read only."""

import re

from chaptr.core.chapters import Chapter
from chaptr.core.errors import InputError
from chaptr.formats.listing import Entry, Listing, listing, refuse_too_many
from chaptr.formats.text import located, numbered_matches, plain
from chaptr.formats.values import seconds

FIELD = re.compile(r"^[ \t]*+CHAPTER(\d{1,6})(NAME|URL|) *+=(.*)", re.IGNORECASE | re.MULTILINE)


def read(text: str) -> Listing:
    chapters: dict[int, tuple[int, dict[str, str]]] = {}
    for line, match in numbered_matches(FIELD, text):
        fields = chapters.setdefault(int(match[1]), (line, {}))[1]
        if match[2].upper() in fields:
            raise InputError(f"line {line}: Chapter {match[1]} is there twice; renumber one.")
        fields[match[2].upper()] = plain(match[3])
        refuse_too_many(len(chapters))
    return listing(_entry(*chapters[number]) for number in sorted(chapters))


def _entry(line: int, fields: dict[str, str]) -> Entry:
    with located(f"line {line}"):
        start = seconds(fields.get(""))
    return line, Chapter(start, fields.get("NAME", ""), url=fields.get("URL") or None)
