"""The timed blocks that SRT and WebVTT share."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from chaptr.core.errors import InputError
from chaptr.formats.text import numbered_matches, one_line, unescaped
from chaptr.formats.values import seconds

WEBVTT_START = re.compile(r"\s*+WEBVTT", re.IGNORECASE)
# Also SBV's "0:00:01.000,0:00:02.000", and Whisper's "[00:01.000 --> 00:02.000] Words".
TIMING = re.compile(
    r"^[ \t\u200e\u200f\ufeff]*+(?:\d++ )?(\[)?(?P<start>-?\d++[:.][\d:.]*+(?:,\d++(?!:))?)"
    r"(?:[ \t]*+(?:-{1,3}>|[–—]>)[ \t]*+|(?<=\.\d{3}),(?=\d:))(?P<end>[^\s\]]*+)(?(1)\]|.*)",
    re.MULTILINE,
)
# What is left of a timing that was mistyped or cut off, and would be read as words.
_BROKEN_TIMING = re.compile(
    r"\n\n(?<=.\n\n)(?:\d++\n)?(\d\d:\d\d[:.][^\n\d]?\d[\d\W]{0,40}?)$", re.M
)
_COMMENT = re.compile(r"\n\n(?:NOTE\b|STYLE\n|REGION\n).*+(?:\n.++)*+")
_MARKUP = re.compile(
    r"<rt>[^<>]*+|</?(?:[biuscv]|font|ruby|rt|lang|span|br|em|strong)(?:[ .\t/][^<>]*+)?>"
    r"|<\d[\d:.]*+>|\{\\[^{}]*+\}",
    re.IGNORECASE,
)
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)


class Caption(NamedTuple):
    """`payload` still has its markup. `line` is that of the timing."""

    start: float
    end: float
    payload: str
    line: int


def captions(text: str) -> Iterator[Caption]:
    """Split at the timings, since real files have blank lines both missing and to spare."""
    numbered = None
    for current, following in pairwise(chain(numbered_matches(TIMING, text), [None])):
        assert current is not None
        line, timing = current
        if numbered is None:
            numbered = text[: timing.start()].rstrip().rpartition("\n")[2].strip().isdigit()
        body = text[timing.end() : following[1].start() if following else None]
        try:
            if broken := _BROKEN_TIMING.search(body):
                line += body.count("\n", 0, broken.start(1))
                raise InputError("This timing is broken; write it like 00:01.000 --> 00:02.000.")
            start, end = seconds(timing["start"]), seconds(timing["end"])
        except InputError as error:
            raise InputError(f"line {line}: {error}") from None
        body = _COMMENT.sub("", body)
        yield Caption(start, end, _without_identifier(body, numbered) if following else body, line)


def _without_identifier(body: str, numbered: bool) -> str:
    """Drop the number or name that belongs to the next caption."""
    rest, _, last = body.rstrip().rpartition("\n")
    stands_apart = not rest.rpartition("\n")[2].strip() and "\n" in rest
    touches_next = body.count("\n", len(rest) + 1) == 1
    is_number = numbered and last.strip().isdigit() and (touches_next or rest.strip())
    return rest if is_number or (stands_apart and touches_next) else body


def payload_lines(payload: str) -> list[str]:
    """The words of each line, without tags and entities."""
    if "<" in payload or "{" in payload:
        payload = _MARKUP.sub("", _BREAK.sub("\n", payload))
    payload = unescaped(payload)
    return [words for line in payload.split("\n") if line and (words := one_line(line))]
