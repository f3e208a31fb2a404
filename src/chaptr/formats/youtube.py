"""Timestamps in a description, as YouTube, Spotify and Apple Podcasts read them."""

import re
from itertools import islice, pairwise

from chaptr.core.chapters import Chapter, Result
from chaptr.core.errors import InputError
from chaptr.core.limits import MAX_CHAPTERS
from chaptr.core.platforms import YOUTUBE_DESCRIPTION_BYTES, YOUTUBE_FORBIDDEN, problems
from chaptr.core.times import format_time
from chaptr.formats.blocks import Block, Row, find_blocks
from chaptr.formats.fitting import NAMED_IN_A_WARNING, from_zero, on_one_line, reword, warn
from chaptr.formats.listing import Entry, Listing, listing
from chaptr.formats.slips import refuse_dotted, unread_lines
from chaptr.formats.stamps import is_ratio
from chaptr.formats.text import located, numbered_matches
from chaptr.formats.values import seconds

LOOKALIKES = dict(zip(YOUTUBE_FORBIDDEN, "‹›", strict=True))
REPLACED_BRACKETS = "Replaced < and > with ‹ and ›, since YouTube forbids them"

_FILLED_LINE = re.compile(r"^[ \t]*+([^#\s].*)", re.MULTILINE)
# "5 min" and "5 : 30" are not five seconds, and "5,30," is two columns.
_SECONDS_LINE = re.compile(
    r"(?![\d.]++,[\d.]++,)(\d++(?:[.,:]\d++)*+)(?:[,;\s]++(?:[-–—]\s)?+(?!:|(?:h|m|mins?|minutes?)\b)(.*))?"
)


def fit(result: Result) -> Result:
    """A list that YouTube accepts, as far as that costs no chapter. The rest is warned about."""
    result = reword(from_zero(on_one_line(result)), without_brackets, REPLACED_BRACKETS)
    rejections = [problem.message for problem in problems(result) if problem.rejects]
    result = warn(result, *rejections[:NAMED_IN_A_WARNING])
    if (size := len(write(result).encode())) > YOUTUBE_DESCRIPTION_BYTES:
        allowed = f"a YouTube description holds {YOUTUBE_DESCRIPTION_BYTES:,}"
        return warn(result, f"The list takes {size:,} bytes, and {allowed}.")
    return result


def without_brackets(text: str) -> str:
    return text.translate(str.maketrans(LOOKALIKES))


def write(result: Result) -> str:
    return "".join(f"{format_time(chapter.start)} {chapter.title}\n" for chapter in result.chapters)


def read(text: str) -> Listing:
    blocks = find_blocks(text)
    if in_seconds := _list_in_seconds(text, len(blocks[0]) if blocks else 0):
        return listing(in_seconds)
    if not blocks:
        return listing([])
    entries = [_entry(row) for row in blocks[0]]
    _refuse_lengths(blocks[0])
    return listing(
        entries, Result((), warnings=_left_out(text, blocks))
    ).without_spreadsheet_hours()


def _entry(row: Row) -> Entry:
    stamp = row.stamp
    with located(f"line {row.line}"):
        if is_ratio(stamp.start):
            raise InputError(
                f"{stamp.start} needs two digits of seconds, or a blank line above it."
            )
        start = seconds(stamp.start)
        return row.line, Chapter(start, stamp.title, seconds(stamp.end) if stamp.end else None)


def _refuse_lengths(block: Block) -> None:
    """A track list gives each title's length where a chapter list gives its start."""
    if all(row.time and row.stamp.title and row.stamp.layout != "leading" for row in block):
        for before, row in pairwise(block):
            if (row.time or 0) <= (before.time or 0):
                raise InputError(
                    f"line {row.line}: The times do not rise, so they may be lengths; "
                    "give each chapter's start."
                )


def stray_lines(blocks: list[Block]) -> list[int]:
    """Lines outside the chapter list that look as if they were meant as chapters too."""
    layout = blocks[0][0].stamp.layout if blocks else None
    return sorted(
        row.line
        for block in blocks[1:]
        for row in block
        if len(block) > 1 or row.stamp.layout in ("leading", layout)
    )


def _left_out(text: str, blocks: list[Block]) -> tuple[str, ...]:
    lines = sorted({*stray_lines(blocks), *unread_lines(text, blocks[0])})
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
    refuse_dotted([(line, time) for line, time, _ in rows])
    entries: list[Entry] = []
    for line, time, title in rows:
        with located(f"line {line}"):
            entries.append((line, Chapter(seconds(time), title)))
    return entries
