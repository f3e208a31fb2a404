"""What a model's reply to the boundary question says, and how a training target is written."""

import re
from dataclasses import dataclass

from chaptr.lalm.prompts import NO, YES

_ANSWER_TAG = re.compile(r"<answer>([^<]*)(?:</answer>|<|$)", re.IGNORECASE)
_TIME_TAG = re.compile(r"<time>([^<]*)</time>", re.IGNORECASE)
_CLOCK = r"(?:(?:0?0:)?(\d{1,2}):)?(\d{1,4}(?:\.\d{1,6})?)"
_BARE_TIME = re.compile(rf"\W{{0,3}}{_CLOCK} ?(?:s|secs?|seconds?)?\W{{0,3}}", re.IGNORECASE)
# Without tags: "at 31.5 seconds", or MOSS-Audio's own "[31.50]".
_SPOKEN_TIME = re.compile(
    rf"\[{_CLOCK}\]|\b(?:at|around|about) {_CLOCK}(?: ?(?:s|secs?|seconds?)\b|(?<=:\d\d))",
    re.IGNORECASE,
)
# A letter counts where it cannot be the article: alone, in brackets, or named as the answer.
_LETTER = rf"([{YES}{NO}])"
_STATED = re.compile(
    rf"^\W{{0,3}}(?:{_LETTER}(?:[.:)\]]|\W{{0,3}}$)|(?i:(yes|no))(?:[.,:!]|\W{{0,3}}$))"
    rf"|\({_LETTER}\)"
    rf"|(?i:answer|option|choice|verdict)(?i: is)?\W{{1,5}}"
    rf"(?:{_LETTER}(?![\w'])(?! [a-z])|(?i:(yes|no))\b(?! [a-z]))",
    re.MULTILINE,
)
_DENIAL = re.compile(r"\b(?:not|neither|nor|either)\W{1,3}(?:option )?\(?[AB]\b")


@dataclass(frozen=True)
class Verdict:
    """`boundary` is None for an abstention. `time` counts from the start of the window."""

    boundary: bool | None
    time: float | None = None
    reasoning: str = ""


def split_reasoning(text: str) -> tuple[str, str]:
    """The think block and what follows it. A block that never ends leaves no answer."""
    reasoning, closed, answer = text.rpartition("</think>")
    if not closed and "<think>" in text:
        reasoning, tag, answer = text.partition("<answer>")
        answer = tag + answer if "</answer>" in answer and _ends_reply(answer) else ""
    return re.sub("</?think>", "", reasoning).strip(), answer.strip()


def cut_off(text: str) -> str:
    """A reply that met its token limit. What has not left its reasoning is no answer, also where
    the model reasons without tags or its template opened the block."""
    return text if "think>" in text else f"<think>{text}"


def parse_reply(text: str, seconds: float) -> Verdict:
    """`seconds` is the window's length; a time outside the window is dropped."""
    reasoning, answer = split_reasoning(text)
    tagged = _ANSWER_TAG.findall(answer)
    boundary = _stated("\n".join(map(_upper_if_letter, tagged)) if tagged else answer)
    if not reasoning and not tagged and len(answer.split()) > 3:
        reasoning = answer  # Audio Flamingo 3 reasons in the open.
    time = _time(answer) if boundary else None
    return Verdict(boundary, time if time is not None and time <= seconds else None, reasoning)


def render_reply(verdict: Verdict, *, thinks: bool = True) -> str:
    """The reply that `parse_reply` reads as this verdict."""
    reasoning = f"<think>\n{verdict.reasoning}\n</think>\n\n" if thinks else ""
    time = (
        f"<time>{verdict.time:.1f}</time>" if verdict.boundary and verdict.time is not None else ""
    )
    return f"{reasoning}<answer>{YES if verdict.boundary else NO}</answer>{time}"


def _ends_reply(answer: str) -> bool:
    return not _TIME_TAG.sub("", answer.partition("</answer>")[2]).strip()


def _upper_if_letter(text: str) -> str:
    text = text.strip()
    return text.upper() if len(text.strip("().*")) == 1 else text


def _stated(text: str) -> bool | None:
    """The verdict, if the text states one and no other."""
    words = {"".join(groups).upper() for groups in _STATED.findall(text)}
    verdicts = {word in (YES, "YES") for word in words}
    return verdicts.pop() if len(verdicts) == 1 and not _DENIAL.search(text) else None


def _time(answer: str) -> float | None:
    if tagged := _TIME_TAG.findall(answer):
        found = [_BARE_TIME.fullmatch(text.strip()) for text in tagged if "-" not in text]
    else:
        found = list(_SPOKEN_TIME.finditer(answer))
    times = {_seconds([part for part in match.groups() if part]) for match in found if match}
    return times.pop() if len(times) == 1 else None


def _seconds(parts: list[str]) -> float:
    return sum(float(part) * 60**place for place, part in enumerate(reversed(parts)))
