"""Finding the chapter list among the prose of a description."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from chaptr.core.errors import InputError
from chaptr.core.limits import MAX_CHAPTERS
from chaptr.core.times import parse_time
from chaptr.formats.listing import refuse_too_many
from chaptr.formats.stamps import HINT, TIME, Stamp, parse_stamp
from chaptr.formats.text import numbered_matches

MAX_LINES_WITH_TIMES = 5 * MAX_CHAPTERS

_WORD = re.compile(r"\S")


@dataclass(frozen=True)
class Row:
    """A stamp at `text[begin:stop]`. `time` is None where it is not a valid time.

    `passage` counts the stretches of other text above it, so rows with only blank lines between
    them share one.
    """

    stamp: Stamp
    time: float | None
    line: int
    begin: int
    stop: int
    passage: int

    @property
    def end(self) -> float | None:
        return _time(self.stamp.end) if self.stamp.end else None


Block = list[Row]


def find_blocks(text: str) -> list[Block]:
    """Each run of lines that could be a chapter list, the likeliest first."""
    blocks: list[Block] = []
    longest: Block = []
    for count, row in enumerate(_rows(text)):
        refuse_too_many(count // 2)
        block = next((b for b in (longest, *blocks[-1:]) if b and _continues(b, row)), None)
        if block is None:
            blocks.append(block := [])
        block.append(row)
        longest = max(
            block, longest, key=lambda rows: (bool(rows) and rows[0].time == 0, len(rows))
        )
    lists = map(_without_prepositions, filter(_is_list, map(_without_footer, blocks)))
    blocks = [_with_titles_from_next_lines(block, text) for block in lists]
    return sorted(blocks, key=_likelihood, reverse=True)


def _likelihood(block: Block) -> tuple[bool, int, bool]:
    return len(block) > 1 and block[0].time == 0, len(block), block[0].time == 0


def _without_footer(block: Block) -> Block:
    """As "Total time: 1:10:00" is, right below lines that begin with their times."""
    *others, last = (row.stamp.layout == "leading" for row in block)
    return block[:-1] if len(others) > 1 and all(others) and not last else block


def _is_list(block: Block) -> bool:
    opens = block[0].time == 0 and (len(block) > 1 or block[0].stamp.layout == "leading")
    return opens or not all(row.stamp.like_prose for row in block)


def _rows(text: str) -> Iterator[Row]:
    passage = position = 0
    in_units = False
    for count, (line, hint) in enumerate(numbered_matches(HINT, text)):
        if count == MAX_LINES_WITH_TIMES:
            raise InputError(f"Over {count:,} lines hold a time; give the chapter list alone.")
        begin = text.rfind("\n", 0, hint.start()) + 1
        for start, stop in _parts(text, begin, hint.end()):
            stamp = parse_stamp(text[start:stop])
            if stamp and (in_units or not _could_be_words(stamp)):
                in_units = stamp.start[-1].isalpha()
                passage += bool(_WORD.search(text, position, start))
                position = stop
                yield Row(stamp, _time(stamp.start), line, start, stop, passage)


def _could_be_words(stamp: Stamp) -> bool:
    """As in "80s music", which is a time only in a list that is spelled with units."""
    return bool(stamp.title and not TIME.match(stamp.start) and _time(stamp.start))


def _parts(text: str, begin: int, stop: int) -> list[tuple[int, int]]:
    """A line, or its chapters where a whole list from 0:00 has lost its line breaks."""
    starts: list[int] = []
    last = -1.0
    for match in TIME.finditer(text, begin, stop):
        time = _time(match[0])
        if time is None or time <= last or (not starts and time > 0):
            return [(begin, stop)]
        starts.append(match.start() - (text[match.start() - 1 : match.start()] in ("(", "[")))
        refuse_too_many(len(starts))
        last = time
    # Above further stamps, these are more likely verses or scores in the first title.
    if len(starts) < 3 or parse_stamp(text[slice(*_line_at(text, stop + 1))]):
        return [(begin, stop)]
    if not re.search(r"\w", text[match.end() : stop]):
        # The times close their chapters, or stand alone.
        stops = [match.end() for match in TIME.finditer(text, begin, stop)]
        return [(_skip_mark(text, a, b), b) for a, b in pairwise([begin, *stops])]
    return [(a, a + len(text[a:b].rstrip(" \t,;|•·/-–—"))) for a, b in pairwise([*starts, stop])]


def _skip_mark(text: str, begin: int, stop: int) -> int:
    return stop - len(text[begin:stop].lstrip(" \t,;|•·/)]"))


def _time(typed: str) -> float | None:
    try:
        return parse_time(typed)
    except InputError:
        return None


def _continues(block: Block, row: Row) -> bool:
    last = block[-1]
    rises = last.time is None or row.time is None or row.time > last.time
    same_layout = row.stamp.layout == last.stamp.layout
    alike = same_layout and row.stamp.like_prose == last.stamp.like_prose
    if row.line <= last.line + 1:
        if same_layout and row.stamp.layout == "leading":
            return alike or rises or len(block) > 1
        return alike or (rises and not row.stamp.like_prose and not last.stamp.like_prose)
    fits = row.stamp.layout in (block[0].stamp.layout, last.stamp.layout)
    if not fits or (row.stamp.like_prose and not alike):
        return False
    if len(block) > 1 and last.line == block[-2].line + 1:
        return rises and not _goes_on_in_words(block, row)
    return rises or (alike and row.passage == last.passage and row.time != 0)


def _goes_on_in_words(block: Block, row: Row) -> bool:
    """As in "20:00 is when we go live", below a list of capitalized titles."""
    titles = (block[0].stamp.title, block[-1].stamp.title)
    starts_small = row.stamp.title.partition(" ")[0].islower()
    return starts_small and all(title[:1].isupper() for title in titles)


def _without_prepositions(block: Block) -> Block:
    """Where every line reads like "Intro at 0:00", the "at" is no part of the title."""
    if not all(row.stamp.layout == "bare" and row.stamp.like_prose for row in block):
        return block
    titles = (row.stamp.title.rpartition(" ")[0] for row in block)
    return [
        replace(row, stamp=replace(row.stamp, title=title))
        for row, title in zip(block, titles, strict=True)
    ]


def _with_titles_from_next_lines(block: Block, text: str) -> Block:
    """Where times and titles take turns on lines of their own, pair them up."""
    if len(block) < 2 or any(row.stamp.title for row in block):
        return block
    if any(a.passage == b.passage for a, b in pairwise(block)):
        return block
    below = [_line_at(text, _filled_from(text, row.stop)) for row in block]
    above = [_line_at(text, row.begin - 1) for row in block]
    # A title that touches its time wins over one that a blank line sets off.
    touches = all(begin == row.stop + 1 for row, (begin, _) in zip(block, below, strict=True))
    for lines in (below,) if touches else (above, below):
        if all(text[begin:stop].strip() for begin, stop in lines):
            return [_joined(row, text, *line) for row, line in zip(block, lines, strict=True)]
    return block


def _filled_from(text: str, position: int) -> int:
    word = _WORD.search(text, position)
    return word.start() if word else -1


def _line_at(text: str, position: int) -> tuple[int, int]:
    if not 0 <= position <= len(text):
        return 0, 0
    stop = text.find("\n", position)
    return text.rfind("\n", 0, position) + 1, len(text) if stop < 0 else stop


def _joined(row: Row, text: str, begin: int, stop: int) -> Row:
    stamp = replace(row.stamp, title=text[begin:stop].strip(), layout="trailing")
    return replace(row, stamp=stamp, begin=min(row.begin, begin), stop=max(row.stop, stop))
