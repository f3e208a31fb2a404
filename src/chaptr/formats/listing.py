"""Chapters as a file lists them, before they are put in order."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from chaptr.core.chapters import Chapter, Result
from chaptr.core.errors import InputError
from chaptr.core.limits import MAX_CHAPTERS
from chaptr.core.times import format_time, milliseconds
from chaptr.formats.text import numbered_matches, plain

Entry = tuple[int | None, Chapter]


@dataclass(frozen=True)
class Listing:
    """`result` has the file's order, and `lines` the line of each chapter where known."""

    result: Result
    lines: tuple[int | None, ...]

    def in_order(self) -> Result:
        chapters = sorted(self.result.chapters, key=lambda chapter: chapter.start)
        warnings = list(self.result.warnings)
        if chapters != list(self.result.chapters):
            warnings.append("The chapters were not in order of their starts, and were sorted.")
        shared = [b.start for a, b in pairwise(chapters) if a.start == b.start]
        if shared:
            warnings.append(f"More than one chapter starts at {format_time(shared[0])}.")
        if chapters and (duration := self.result.duration) and chapters[-1].start >= duration:
            warnings.append(f"The last chapter starts after the end at {format_time(duration)}.")
        return replace(self.result, chapters=tuple(chapters), warnings=tuple(warnings))


def listing(entries: Iterable[Entry], details: Result | None = None) -> Listing:
    """Collect a reader's chapters, reading no further than the limit."""
    found = list(islice(entries, MAX_CHAPTERS + 1))
    refuse_too_many(len(found))
    chapters = tuple(_tidy(chapter) for _, chapter in found)
    result = replace(details or Result(()), chapters=chapters)
    return Listing(result, tuple(line for line, _ in found))


def refuse_too_many(count: int) -> None:
    if count > MAX_CHAPTERS:
        raise InputError(f"There are over {MAX_CHAPTERS:,} chapters, the limit; split the list.")


def repeated(line: int, field: str) -> InputError:
    """Were the second to win, a chapter would vanish."""
    return InputError(f"line {line}: This chapter has a second {field}; begin a new one above it.")


def lines_matching(pattern: str, text: str, count: int) -> Sequence[int | None]:
    """The lines of `count` chapters, for parsers that do not tell. Unknown if it finds others."""
    refuse_too_many(count)
    matches = islice(numbered_matches(re.compile(pattern), text), count + 1)
    lines = [line for line, _ in matches]
    return lines if len(lines) == count else [None] * count


def _tidy(chapter: Chapter) -> Chapter:
    """Formats that must state an end mark an unknown one with a length of next to nothing."""
    end = chapter.end
    if end is not None and milliseconds(end) - milliseconds(chapter.start) <= 1:
        end = None
    return replace(chapter, title=plain(chapter.title), end=end)
