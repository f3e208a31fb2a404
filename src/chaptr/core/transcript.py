"""Timed text. All times are seconds from the start of the recording."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

# Thai, Lao, Burmese, Khmer, Japanese and Chinese, for use in a character class.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f"
_UNSPACED_PAIR = re.compile(f"[{UNSPACED}]{{2}}")


@dataclass(frozen=True, slots=True)
class Cue:
    """Text as its source timed it: a word, a subtitle or a whole speaker turn."""

    start: float
    end: float | None
    text: str
    speaker: str | None = None


class HeardWord(NamedTuple):
    """A word from speech recognition, with a moment within it and the chance that it is right."""

    moment: float
    text: str
    confidence: float = 1.0


@dataclass(frozen=True)
class Transcript:
    """Cues in order of their starts."""

    cues: tuple[Cue, ...]
    language: str | None = None


@dataclass(frozen=True, slots=True)
class Sentence:
    start: float
    end: float
    text: str
    speaker: str | None = None


def sentence_range(sentences: Sequence[Sentence], start: float, end: float) -> slice:
    """The sentences whose middle lies between `start` and `end`."""

    def middle(sentence: Sentence) -> float:
        return (sentence.start + sentence.end) / 2

    return slice(bisect_left(sentences, start, key=middle), bisect_left(sentences, end, key=middle))


def join_words(words: Iterable[str]) -> str:
    """Words with spaces between them, except in scripts that are written without."""
    parts: list[str] = []
    for word in filter(None, words):
        if parts and not _UNSPACED_PAIR.match(parts[-1][-1] + word[0]):
            parts.append(" ")
        parts.append(word)
    return "".join(parts)
