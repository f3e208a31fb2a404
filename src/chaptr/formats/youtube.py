"""Timestamps in a description, as YouTube, Spotify and Apple Podcasts read them."""

import re
from itertools import islice

from chaptr.core.chapters import Chapter, Result
from chaptr.core.limits import MAX_CHAPTERS
from chaptr.core.platforms import YOUTUBE_FORBIDDEN, problems
from chaptr.formats import slips
from chaptr.formats.blocks import Block, Row, find_blocks
from chaptr.formats.fitting import NAMED_IN_A_WARNING, from_zero, on_one_line, reword, warn
from chaptr.formats.listing import Entry, Listing, listing
from chaptr.formats.text import located, numbered_matches
from chaptr.formats.values import seconds

LOOKALIKES = dict(zip(YOUTUBE_FORBIDDEN, "‹›", strict=True))
REPLACED_BRACKETS = "Replaced < and > with ‹ and ›, since YouTube forbids them"

_FILLED_LINE = re.compile(r"^[ \t]*+([^#\s].*)", re.MULTILINE)
# "5 min" and "5 : 30" are not five seconds, and "5,30," is two columns.
_SECONDS_LINE = re.compile(
    r"(?![\d.]++,[\d.]++,)(\d++(?:[.,:]\d++)*+)"
    r"(?:[,;\s]++(?:[-–—]\s)?+(?!:|(?:h|m|mins?|minutes?)\b)(.*))?"
)


def fit(result: Result) -> Result:
    """A list that YouTube accepts, as far as that costs no chapter. The rest is warned about."""
    result = reword(from_zero(on_one_line(result)), without_brackets, REPLACED_BRACKETS)
    rejections = [problem.message for problem in problems(result) if problem.rejects]
    return warn(result, *rejections[:NAMED_IN_A_WARNING])


def without_brackets(text: str) -> str:
    return text.translate(str.maketrans(LOOKALIKES))


def read(text: str) -> Listing:
    blocks = find_blocks(text)
    if in_seconds := _list_in_seconds(text, len(blocks[0]) if blocks else 0):
        return listing(in_seconds)
    if not blocks:
        return listing([])
    entries = [_entry(row) for row in blocks[0]]
    slips.refuse_other_meanings(blocks[0])
    slips.refuse_spreadsheet_hours(entries)
    return listing(entries, Result((), warnings=_left_out(text, blocks)))


def _entry(row: Row) -> Entry:
    stamp = row.stamp
    with located(f"line {row.line}"):
        start = seconds(stamp.start)
        return row.line, Chapter(start, stamp.title, seconds(stamp.end) if stamp.end else None)


def _left_out(text: str, blocks: list[Block]) -> tuple[str, ...]:
    lines = sorted({*slips.stray_lines(blocks), *slips.unread_lines(text, blocks[0])})
    if not lines:
        return ()
    where = f"line {lines[0]}" + (f" and {len(lines) - 1} more" if len(lines) > 1 else "")
    return (f"Left out the time on {where}, as not part of the list on line {blocks[0][0].line}.",)


def _list_in_seconds(text: str, stamps: int) -> list[Entry]:
    """Lines that all begin with plain seconds: starts alone, or a titled list from zero."""
    rows = []
    for line, filled in islice(numbered_matches(_FILLED_LINE, text), MAX_CHAPTERS + 1):
        if not (match := _SECONDS_LINE.fullmatch(filled[1].strip())):
            return []
        rows.append((line, match[1], match[2] or ""))
    if len(rows) <= stamps or (any(title for *_, title in rows) and rows[0][1].strip("0.,")):
        return []
    slips.refuse_dotted([(line, time) for line, time, _ in rows])
    entries: list[Entry] = []
    for line, time, title in rows:
        with located(f"line {line}"):
            entries.append((line, Chapter(seconds(time), title)))
    return entries
