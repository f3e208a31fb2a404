"""Slips in a typed list, which would otherwise lose a chapter or put it in the wrong place."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from chaptr.core.errors import InputError
from chaptr.core.times import format_time
from chaptr.formats.blocks import MAX_LINES_WITH_TIMES, Block, Row
from chaptr.formats.listing import Entry
from chaptr.formats.stamps import is_ratio

# 2.30, 2;30, 2: 30, 2::30, 2-30, 2'30, 2m30, 2:3O, 2:300 and 230, besides 2:30 itself.
_LOOSE_TIME = re.compile(
    r"(?<![0-9A-Za-z.:/-])[\dO]{1,3}(?:(?: ?[:：∶꞉]{1,2} ?|[.;'hm-])[\dO]{2,3}){1,2}"
    r"(?![\d/]|[.-]\d)|^\d{3,4}(?= )",
    re.MULTILINE,
)
_DOTTED = re.compile(r"\d\d?(?:[.,][0-5]\d){1,2}")
_ONLY_A_BULLET = re.compile(r"\W*+(?:\d{1,3}[.)]\W++)?")
_NO_WORDS = re.compile(r"\W*+")
_MOVE = "or move the line away from the list if it is no chapter."


def stray_lines(blocks: list[Block]) -> list[int]:
    """Lines outside the chapter list that look as if they were meant as chapters too."""
    layout = blocks[0][0].stamp.layout if blocks else None
    return sorted(
        row.line
        for block in blocks[1:]
        for row in block
        if len(block) > 1 or row.stamp.layout in ("leading", layout)
    )


def unread_lines(text: str, block: Block) -> Iterator[int]:
    """Lines in and next to a list with a time that would fall in order between its neighbours.

    The order tells a chapter from a price or a verse. A misspelled stamp is refused.
    """
    for above, below in pairwise([None, *block, None]):
        begin = above.begin if above else _neighbour_above(text, block)
        stop = below.begin if below else _neighbour_below(text, block)
        earliest = max(above.time or 0, above.end or 0) if above else -1
        latest = below.time or 0 if below else math.inf
        line = above.line if above else text.count("\n", 0, begin) + 1
        for match in islice(_LOOSE_TIME.finditer(text, begin, stop), MAX_LINES_WITH_TIMES):
            if not earliest < _seconds(match[0]) < latest:
                continue
            if above and match.start() < above.stop:
                if not _hides_a_chapter(match, above):
                    continue
            elif _is_misspelled_stamp(match, block[0]):
                raise _misspelled(line + text.count("\n", begin, match.start()), match[0])
            yield line + text.count("\n", begin, match.start())
            break


def refuse_other_meanings(block: Block) -> None:
    """Ratios, and the lengths that a track list gives in place of starts."""
    for row in block:
        if is_ratio(row.stamp.start):
            raise InputError(
                f"line {row.line}: {row.stamp.start} has one digit of seconds; write both, {_MOVE}"
            )
    if all(row.time and row.stamp.title and row.stamp.layout != "leading" for row in block):
        for before, row in pairwise(block):
            if (row.time or 0) <= (before.time or 0):
                raise InputError(
                    f"line {row.line}: The times do not rise, so they may be lengths; "
                    "give each chapter's start."
                )


def refuse_spreadsheet_hours(entries: Sequence[Entry]) -> None:
    """A spreadsheet saves a typed 25:10 as 25:10:00, but leaves 23:10 as it is."""
    for (_, before), (line, chapter) in pairwise(entries):
        if before.start < 24 * 60 and chapter.start >= 24 * 3600 and chapter.start % 60 == 0:
            minutes = format_time(chapter.start / 60)
            raise InputError(
                f"line {line}: {format_time(chapter.start)} looks like a spreadsheet's spelling "
                f"of {minutes}; write it as 0:{minutes}."
            )


def refuse_dotted(starts: Sequence[tuple[int, str]]) -> None:
    """Of a list's lines and starts: 1.30 is seconds only beside others that can be nothing else."""
    dotted = [start for start in starts if _DOTTED.fullmatch(start[1])]
    unmistakable = (t for _, t in starts if t.strip("0.,") and ":" not in t)
    if dotted and all(map(_DOTTED.fullmatch, unmistakable)) and dotted[-1][1].strip("0.,"):
        raise _misspelled(*dotted[-1])


def _misspelled(line: int, time: str) -> InputError:
    clock = ":".join(_fields(time))
    return InputError(f"line {line}: {time} could be the time {clock}; write it so, {_MOVE}")


def _neighbour_above(text: str, block: Block) -> int:
    stop = len(text[: block[0].begin].rstrip()) if _is_spaced(block) else block[0].begin - 1
    return text.rfind("\n", 0, max(stop, 0)) + 1


def _neighbour_below(text: str, block: Block) -> int:
    following = re.compile(r"\s*+.*" if _is_spaced(block) else r"\n?.*").match(text, block[-1].stop)
    return following.end() if following else len(text)


def _is_spaced(block: Block) -> bool:
    return all(b.line > a.line + 1 for a, b in pairwise(block))


def _hides_a_chapter(match: re.Match[str], row: Row) -> bool:
    """As in "2:30 Talk 5:00 News", which has lost a line break."""
    is_in_title = f" {match[0]} " in row.stamp.title
    return ":" in match[0] and is_in_title and row.stamp.layout == "leading"


def _is_misspelled_stamp(match: re.Match[str], first: Row) -> bool:
    text = match.string
    if re.fullmatch(r"\d+(?::\d\d)*", match[0]):
        return False
    if first.stamp.layout == "leading":
        begin = text.rfind("\n", 0, match.start()) + 1
        return bool(_ONLY_A_BULLET.fullmatch(text, begin, match.start()))
    stop = text.find("\n", match.end())
    return bool(_NO_WORDS.fullmatch(text, match.end(), len(text) if stop < 0 else stop))


def _fields(time: str) -> list[str]:
    first, *others = re.findall(r"\d+", time.replace("O", "0"))
    return [first, *(field[:2] for field in others)] if others else [first[:-2], first[-2:]]


def _seconds(time: str) -> float:
    first, *others = map(int, _fields(time))
    if max(others) > 59:
        return math.inf
    return sum(field * 60**place for place, field in enumerate(reversed([first, *others])))
