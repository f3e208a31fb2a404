"""What a platform would reject in a chapter file or a description, line by line."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from chaptr.core.platforms import Platform, Problem, forbidden_message, platform_named, problems
from chaptr.core.times import format_time
from chaptr.formats import youtube
from chaptr.formats.blocks import Row, find_blocks
from chaptr.formats.slips import stray_lines, unread_lines
from chaptr.formats.table import reader_for
from chaptr.formats.text import located, numbered_matches, read_text

MAX_FORBIDDEN_LINES = 100

_PLAIN_TIME = re.compile(r"(?:[0-9]{1,2}:)?[0-9]{1,2}:[0-9]{2}")
_ONE_MARK = re.compile(r"\)?\s*[^\w\s]?")


def check_file(
    path: Path,
    platform: str = "youtube",
    encoding: str | None = None,
    duration: float | None = None,
) -> list[Problem]:
    """`duration` lets the last chapter be checked where the file gives no end."""
    platform_named(platform)
    text = read_text(path, encoding)
    with located(path):
        return check_text(text, platform, duration)


def check_text(
    text: str, platform: str = "youtube", duration: float | None = None
) -> list[Problem]:
    reader = reader_for(text)
    listed = reader(text)
    result = replace(listed.result, duration=duration or listed.result.duration)
    description = text if reader is youtube.read else None
    found = [
        problem if problem.chapter is None else replace(problem, line=listed.lines[problem.chapter])
        for problem in problems(result, platform, description)
    ]
    if description:
        found += _description_problems(description, platform, listed.lines)
    distinct = {str(problem): problem for problem in found}
    return sorted(distinct.values(), key=lambda problem: problem.line or 0)


def _description_problems(
    text: str, platform: str, lines: tuple[int | None, ...]
) -> Iterator[Problem]:
    rules = platform_named(platform)
    if rules.forbidden:
        matches = numbered_matches(re.compile(f"[{re.escape(rules.forbidden)}].*"), text)
        for line, _ in islice(matches, MAX_FORBIDDEN_LINES):
            yield Problem(forbidden_message(rules), line=line)
    blocks = find_blocks(text)
    rows = blocks[0] if blocks else []
    if len(rows) != len(lines):
        yield Problem(f"{rules.name} does not read plain seconds; write MM:SS.", line=lines[0])
        return
    for index, row in enumerate(rows):
        if index and row.line == rows[index - 1].line:
            yield Problem(f"{rules.name} needs each chapter on a line of its own.", line=row.line)
        elif message := _spelling_fault(row, rules) or _layout_fault(row, text, platform):
            yield Problem(message, chapter=index, line=row.line)
    for line in (*stray_lines(blocks), *(unread_lines(text, rows) if rows else ())):
        yield Problem(f"{rules.name} may take this time for a chapter.", rejects=False, line=line)


def _spelling_fault(row: Row, rules: Platform) -> str | None:
    if _PLAIN_TIME.fullmatch(row.stamp.start):
        return None
    return f"{rules.name} does not read {row.stamp.start}; write {format_time(row.time or 0)}."


def _layout_fault(row: Row, text: str, platform: str) -> str | None:
    stamp = row.stamp
    if "\n" in text[row.begin : row.stop]:
        return f"{platform_named(platform).name} needs the time and its title on one line."
    if platform != "spotify":
        return None
    if stamp.layout != "leading" or stamp.prefix not in ("", "(") or stamp.end:
        return "Spotify needs the line to start with one time, bare or in parentheses."
    if not _ONE_MARK.fullmatch(stamp.separator) or re.match(r"[-–—:|]\s", stamp.title):
        return "Spotify allows one punctuation mark between the time and the title."
    return None
