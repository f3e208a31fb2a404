"""Putting the chapter list into a YouTube description."""

import re
from itertools import pairwise

from chaptr.core.errors import InputError
from chaptr.core.platforms import YOUTUBE_DESCRIPTION_BYTES
from chaptr.formats.blocks import Block, find_blocks
from chaptr.formats.slips import stray_lines
from chaptr.formats.stamps import parse_stamp
from chaptr.formats.text import without_controls
from chaptr.formats.youtube import REPLACED_BRACKETS, without_brackets

# A list that starts later, with no heading, may be a timetable or another video's.
LATEST_OPENING_SECONDS = 360

_HEADING = re.compile(
    r"^[^\w\n]{0,10}(?:chapters|time ?(?:stamps|codes)|kapitel|chapitres|capítulos)[^\w\n]{0,10}$",
    re.IGNORECASE | re.MULTILINE,
)


def merge(text: str, stamps: str) -> tuple[str, list[str]]:
    """The description with `stamps` as its chapter list, and warnings. No prose is dropped."""
    original = without_controls(text).rstrip().lstrip("\n")
    merged = _with_list(without_brackets(original), stamps.rstrip("\n"))
    excess = len(merged.encode()) - YOUTUBE_DESCRIPTION_BYTES
    if excess > 0:
        raise InputError(
            f"With its chapters the description is {excess:,} bytes over YouTube's limit of "
            f"{YOUTUBE_DESCRIPTION_BYTES:,}; shorten it, or use fewer chapters."
        )
    warnings = []
    if merged != _with_list(original, stamps.rstrip("\n")):
        warnings.append(f"{REPLACED_BRACKETS} in a description.")
    blocks = find_blocks(merged)
    extra = [row.line for row in blocks[0][stamps.count("\n") :]] if blocks else []
    if lines := stray_lines(blocks) + extra:
        warnings.append(
            f"YouTube may take the time on line {min(lines)} of the description for a chapter."
        )
    return merged + "\n", warnings


def _with_list(text: str, stamps: str) -> str:
    if _has_list(text, stamps):
        return text
    blocks = find_blocks(text)
    if blocks and _is_old_list(text, blocks[0]):
        return _joined(text[: blocks[0][0].begin], stamps, _after_list(text, blocks[0]))
    if heading := _HEADING.search(text):
        below = text[heading.end() :].lstrip("\n")
        return _joined(text[: heading.end()], stamps, f"\n\n{below}")
    return _joined(f"{text}\n\n", stamps, "")


def _is_old_list(text: str, block: Block) -> bool:
    first = block[0]
    if first.time == 0 or _HEADING.match(text[: first.begin].rstrip().rpartition("\n")[2]):
        return True
    return len(block) > 1 and (first.time or 0) < LATEST_OPENING_SECONDS


def _has_list(text: str, stamps: str) -> bool:
    """Whether these very lines are there, with no further stamp right below them."""
    _, found, below = f"\n{text}\n".partition(f"\n{stamps}\n")
    return bool(found) and not parse_stamp(below.partition("\n")[0])


def _after_list(text: str, block: Block) -> str:
    """What follows the list, led by any notes and headings that stood between its lines."""
    gaps = (text[a.stop : b.begin].strip("\n") for a, b in pairwise(block) if a.line != b.line)
    notes = "\n".join(gap for gap in gaps if gap.strip())
    below = text[block[-1].stop :].lstrip(" \t)]")
    return f"\n\n{notes}{below}" if notes else below


def _joined(above: str, stamps: str, below: str) -> str:
    if above and not above.endswith("\n"):
        above = above.rstrip(" ") + "\n"
    below = below.removeprefix("\n")
    if parse_stamp(below.partition("\n")[0]):
        below = "\n" + below
    return f"{above}{stamps}\n{below}".rstrip().lstrip("\n")
