"""Timed replies as text: what a model is asked, how it should answer, and reading what it said."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from chaptr.core.errors import InputError
from chaptr.core.times import parse_time
from chaptr.lalm.markers import MarkerLayout

Style = Literal["clock", "seconds"]

NOTHING = "none"
MAX_TITLE_WORDS = 14

_CLOCK = r"\d{1,3}(?::\d\d){1,2}(?:[.,]\d{1,3})?(?!:?\d)"
_NUMBER = r"\d{1,6}(?:\.\d{1,3})?(?![.:]?\d)"
_UNIT = r"\s?(?:seconds?|secs?|s)\b"
_TO = r"[\])*]{0,3}\s?(?:-->|->|[-–—~→]|to|until|and)\s?[\[(*]{0,3}"
_ALONE = r"(?<![\w:.])"
# Bare numbers are times only where prose has none: in brackets, or opening a line.
_RANGE = re.compile(
    rf"{_ALONE}({_CLOCK}){_TO}({_CLOCK})"
    rf"|{_ALONE}({_NUMBER})(?:{_UNIT})?{_TO}({_NUMBER}){_UNIT}"
    rf"|\[({_NUMBER}|{_CLOCK})(?:, ?|{_TO})({_NUMBER}|{_CLOCK})\]"
    rf"|^[*(]{{0,3}}({_NUMBER})\s?[-–—~]\s?({_NUMBER})(?=[*)]|\s?[:|]|$)",
    re.IGNORECASE,
)
# The form in which MOSS-Audio was taught to transcribe: [1.20]Words.[3.40]
_ENCLOSED = re.compile(rf"\[({_NUMBER})\]([^\w\[\]]*+\w[^\[\]]*+)\[({_NUMBER})\]")
_POINT = re.compile(rf"{_ALONE}(?:({_CLOCK})|({_NUMBER}){_UNIT})", re.IGNORECASE)
_BULLET = re.compile(r"^(?:[-*•#>]+ |\d{1,3}[.)] )+")
_REFUSAL = re.compile(
    r"\b(?:none|no|not|never|nothing|nowhere|cannot)\b|n['’]t\b|\bнет?\b", re.IGNORECASE
)
_DENIAL = re.compile(
    r"^\W*no(?:ne)?\b|\bthere(?: is| are| was|['’]s) no\b"
    r"|(?:\bnot|n['’]t|\bnever) (?:any|occur|appear|happen|hear|mention|contain|present|discuss)",
    re.IGNORECASE,
)
_DECORATION = " *_#:|-–—,;"


@dataclass(frozen=True)
class Span:
    start: float
    end: float
    text: str = ""
    title: str = ""


@dataclass(frozen=True)
class Timed:
    """Spans in order of their starts."""

    spans: tuple[Span, ...]
    warnings: tuple[str, ...] = ()


def style_of(layout: MarkerLayout) -> Style:
    """A model answers in seconds if its markers count them, and else in hh:mm:ss."""
    return "seconds" if layout.spelling == "seconds" else "clock"


def spell(seconds: float, style: Style) -> str:
    return f"{seconds:.1f}s" if style == "seconds" else MarkerLayout().spell(seconds)


def grounding_prompt(query: str, style: Style) -> str:
    return (
        f"When does this occur in the audio: {query}\n"
        f"Give each interval on its own line as {_form(style)}. "
        f'If it does not occur, answer "{NOTHING}".'
    )


def description_prompt(start: float, end: float, style: Style) -> str:
    return (
        f"Describe what happens in the audio from {spell(start, style)} to {spell(end, style)}, "
        "in a few sentences and without timestamps."
    )


def summary_prompt(style: Style) -> str:
    return (
        "Summarize the audio in parts, one for each topic, from its start to its end. "
        f"Give each part on its own line as {_form(style)} Short title: what happens."
    )


def question_prompt(question: str, style: Style) -> str:
    return (
        f"Answer from the audio alone: {question}\n"
        f"Reply as {_form(style)} answer, with the interval that supports the answer. "
        f'If the audio does not say, answer "{NOTHING}".'
    )


def render_spans(spans: Iterable[Span], style: Style) -> str:
    """The reply that the prompts ask for."""
    lines = []
    for span in spans:
        words = " ".join((f"{span.title}: {span.text}" if span.title else span.text).split())
        lines.append(f"{spell(span.start, style)} - {spell(span.end, style)} {words}".rstrip())
    return "\n".join(lines) or NOTHING


def parse_spans(reply: str, duration: float) -> Timed:
    """A lone time gives a span of no length. What cannot be placed is left out with a warning."""
    lines = [_BULLET.sub("", " ".join(line.split())) for line in reply.splitlines()]
    lines = [_ENCLOSED.sub(r"[\1-\3] \2 ", line) for line in lines if line]
    entries = list(_entries(lines))
    if not entries:
        refuses = _REFUSAL.search(reply) and not re.search(r"\d:\w", reply)
        return Timed((), () if refuses else (f"The model gave no readable time: {_quote(reply)}.",))
    spans, warnings = [], []
    for times, words in entries:
        seconds = [value for value in map(_seconds, times) if value is not None]
        if not times or len(seconds) < len(times):
            shown = _quote(" - ".join(times) or words)
            warnings.append(f"The model wrote a time that cannot be read: {shown}.")
        elif min(seconds) >= duration:
            warnings.append(f"The model gave a time past the end of the audio: {times[0]}.")
        else:
            spans.append(Span(min(seconds), min(max(seconds), duration), _trimmed(words)))
    spans.sort(key=lambda span: (span.start, span.end))
    return Timed(tuple(spans), tuple(warnings))


def without_denials(reply: str) -> str:
    """A line like "There is no applause from 0:00 to 9:00" names an interval, but no match."""
    lines = reply.splitlines()
    leads = (re.split(r"\d", line, maxsplit=1)[0] for line in lines)
    kept = [line for line, lead in zip(lines, leads, strict=True) if not _DENIAL.search(lead)]
    return reply if len(kept) == len(lines) else "\n".join(kept) or NOTHING


def with_title(span: Span) -> Span:
    """A summary's span, with the title taken off the front of its text."""
    title, *rest = re.split(r":\**\s|\*\*\s|\s[-–—|]\s|\n", span.text, maxsplit=1)
    if len(title.split()) > MAX_TITLE_WORDS or (not rest and title.endswith(".")):
        return span
    return replace(span, title=_trimmed(title), text=_trimmed(" ".join(rest)))


def _entries(lines: list[str]) -> Iterator[tuple[tuple[str, ...], str]]:
    """The times of each span as written, and its words. A garbled line has no times."""
    has_ranges = any(map(_RANGE.search, lines))
    pending: list[tuple[tuple[str, ...], list[str]]] = []
    for line in lines:
        marks = list(_RANGE.finditer(line))
        opens_with_time = re.match(r"[\[(*]*\d+:\w", line)
        if not marks and (point := _POINT.search(line)):
            is_half = re.match(rf"{_TO}\d|:\w", line[point.end() :])
            if not is_half and (point.start() < 4 or not (has_ranges or pending)):
                marks = [point]
        for mark, following in zip(marks, [*marks[1:], None], strict=False):
            words = line[mark.end() : following.start() if following else None]
            if len(marks) == 1 and not re.search(r"\w", words):
                words = re.sub(r"\b(?:from|between|at)\s*$", "", line[: mark.start()], flags=re.I)
            pending.append((tuple(filter(None, mark.groups())), [words]))
        if not marks and opens_with_time:
            pending.append(((), [line]))
        elif not marks and pending:
            pending[-1][1].append(line)
    return ((times, "\n".join(words)) for times, words in pending)


def _seconds(text: str) -> float | None:
    try:
        return parse_time(text)
    except InputError:
        return None


def _trimmed(words: str) -> str:
    words = words.lstrip(_DECORATION + "\n]).").rstrip(_DECORATION + "\n[(")
    return "" if words.lower() in ("and", "or") else words


def _form(style: Style) -> str:
    return "12.0s - 34.5s" if style == "seconds" else "hh:mm:ss - hh:mm:ss"


def _quote(text: str) -> str:
    line = " ".join(text.split())
    return repr(line if len(line) <= 80 else f"{line[:80]}…")
