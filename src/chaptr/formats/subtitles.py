"""SRT and WebVTT transcripts."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from chaptr.core.transcript import Cue, Transcript, join_words
from chaptr.formats.captions import Caption, captions, payload_lines
from chaptr.formats.values import language_code

# YouTube's rolling captions hold a finished line for 10 ms before scrolling it up.
FLASH_SECONDS = 0.05
MAX_ROLLING_LINES = 4
MIN_ROLLING_SHARE = 0.2
# A label that opens this many cues is a speaker's name rather than a word before a colon.
MIN_SPEAKER_TURNS = 3

_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?[ \t]([^<>]++)>", re.IGNORECASE)
_LABEL = re.compile(
    r"\[?([^\W\d][\w.'’-]{0,24}(?:,? [\w.'’-]{1,24}){0,2}(?: \([^()]{1,40}\))?)\]?(?:: +|：)"
)
_LANGUAGE = re.compile(r"^Language: *(\S+)", re.MULTILINE | re.IGNORECASE)


class _Screen(NamedTuple):
    start: float
    end: float
    lines: list[str]
    speaker: str | None


def read(text: str) -> Transcript:
    # Converters leave the line breaks and hard spaces of ASS in place.
    text = text.replace("\\N", "\n").replace("\\h", " ") if "{\\" in text else text
    screens = [_screen(caption) for caption in captions(text)]
    cues = [
        Cue(screen.start, screen.end, join_words(screen.lines[repeated:]), screen.speaker)
        for screen, repeated in zip(screens, _repeated_lines(screens), strict=True)
        if len(screen.lines) > repeated
    ]
    header = _LANGUAGE.search(text[:500].partition("-->")[0])
    return Transcript(_with_speakers(cues), language_code(header[1]) if header else None)


def _screen(caption: Caption) -> _Screen:
    voice = _VOICE.search(caption.payload)
    speaker = " ".join(payload_lines(voice[1])) if voice else None
    return _Screen(caption.start, caption.end, payload_lines(caption.payload), speaker)


def _repeated_lines(screens: list[_Screen]) -> list[int]:
    """How many lines of each screen have only scrolled up from the one before."""
    counts = [0, *(_carried_over(*pair) for pair in pairwise(screens))][: len(screens)]
    is_rolling = sum(map(bool, counts)) >= MIN_ROLLING_SHARE * len(screens)
    return counts if is_rolling else [0] * len(screens)


def _carried_over(before: _Screen, screen: _Screen) -> int:
    if screen.start - before.end > FLASH_SECONDS:
        return 0
    flashes = min(screen.end - screen.start, before.end - before.start) <= FLASH_SECONDS
    most = min(len(screen.lines) - (not flashes), MAX_ROLLING_LINES)
    return next((n for n in range(most, 0, -1) if screen.lines[:n] == before.lines[-n:]), 0)


def _with_speakers(cues: list[Cue]) -> tuple[Cue, ...]:
    """Take `Name:` labels out of the text, and let each speaker go on until the next."""
    turns = Counter(label[1] for cue in cues if (label := _LABEL.match(cue.text)))
    named = []
    speaker = None
    for cue in cues:
        label = _LABEL.match(cue.text)
        if label and not cue.speaker and turns[label[1]] >= MIN_SPEAKER_TURNS:
            cue = Cue(cue.start, cue.end, cue.text[label.end() :], label[1])
        speaker = cue.speaker or speaker
        named.append(cue if cue.speaker == speaker else replace(cue, speaker=speaker))
    return tuple(named)
