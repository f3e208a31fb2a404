"""Results as text to read, as Markdown and as JSON."""

import math
import re
from dataclasses import asdict
from typing import Any

from chaptr.answers.results import Answer, Description, Found, Part, Quote, Summary
from chaptr.core.times import format_time
from chaptr.core.transcript import join_words
from chaptr.formats import one_line

PREVIEW_CHARACTERS = 160
NOT_SAID = "The recording does not say."
NOTHING_SAID = "Nothing is said."

_MARKUP = re.compile(r"[\\`*_\[\]<>|~#]|&(?=#?\w+;)|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)] )")


def as_json(result: Found | Description | Summary | Answer) -> dict[str, Any]:
    """The fields, with times to the millisecond and without speakers that are unknown."""

    def tidy(fields: list[tuple[str, Any]]) -> dict[str, Any]:
        return {
            name: round(value, 3) if isinstance(value, float) else value
            for name, value in fields
            if value is not None or name != "speaker"
        }

    return asdict(result, dict_factory=tidy)


def found_text(found: Found) -> str:
    return "\n".join(
        f"{_interval(match.start, match.end)}  {match.score:.2f}  {_preview(match.text)}".rstrip()
        for match in found.matches
    )


def description_text(description: Description) -> str:
    quotes = "\n".join(map(_quote_line, description.quotes))
    return quotes or one_line(description.text) or NOTHING_SAID


def answer_text(answer: Answer) -> str:
    if answer.text is None:
        return NOT_SAID
    lines = list(map(_quote_line, answer.support))
    is_quoted = answer.text == join_words(quote.text for quote in answer.support)
    return "\n".join(lines if is_quoted else [one_line(answer.text), "", *lines])


def summary_markdown(summary: Summary) -> str:
    blocks = [f"# {_escaped(summary.title)}"] if summary.title else []
    is_dialogue = len({quote.speaker for part in summary.parts for quote in part.quotes}) > 1
    for part in summary.parts:
        heading = f"## {format_time(part.start)} {_escaped(part.title)}".rstrip()
        blocks += [heading, _body(part, is_dialogue)]
    return "\n\n".join(filter(None, blocks))


def _body(part: Part, is_dialogue: bool) -> str:
    bullets = (
        f"- {_escaped(_spoken(quote) if is_dialogue else quote.text)} ({format_time(quote.start)})"
        for quote in part.quotes
    )
    return "\n".join(bullets) or _escaped(part.text)


def _quote_line(quote: Quote) -> str:
    return f"{_interval(quote.start, quote.end)}  {one_line(_spoken(quote))}".rstrip()


def _spoken(quote: Quote) -> str:
    return f"{quote.speaker}: {quote.text}" if quote.speaker else quote.text


def _interval(start: float, end: float) -> str:
    """Rounded outwards, in the form that `describe` takes."""
    return f"{format_time(start)}-{format_time(math.ceil(round(end, 3)))}"


def _preview(text: str) -> str:
    text = one_line(text)
    return (
        text if len(text) <= PREVIEW_CHARACTERS else text[: PREVIEW_CHARACTERS - 1].rstrip() + "…"
    )


def _escaped(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", one_line(text)))
