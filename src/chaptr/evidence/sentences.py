"""Cutting timed text into sentences, whether its cues are words, subtitles or whole turns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from chaptr.core.transcript import UNSPACED, Cue, Sentence, join_words
from chaptr.evidence.signposts import turns_to_next_part

MAX_SENTENCE_CHARACTERS = 300
MIN_PIECE_CHARACTERS = 60
BREAKING_PAUSE_SECONDS = 2.5
# Slower than anyone speaks: a cue without an end is not stretched over the silence after it.
SLOWEST_CHARACTERS_PER_SECOND = 7.0
USUAL_CHARACTERS_PER_SECOND = 15.0
CLAUSE_PAUSE_SECONDS = 0.25
SIGNPOST_WORDS = 6

_CLOSERS = "\"'”“’»«)\\]」』"
_WORD = re.compile(rf"\s*(?:[{UNSPACED}][。！？、，{_CLOSERS}]*|[^\s{UNSPACED}]{{1,100}})")
_FULL_STOP = re.compile(rf"[.!?…。！？؟।][{_CLOSERS}]*$")
_ABBREVIATION = re.compile(
    r"(?:[A-HJ-Z]|(?:\w\.)+\w|Mrs?|Ms|Dr|Prof|St|Jr|Sr|Mt|vs|bzw|ca|Nr|Mme|Sra?)\."
)


class Word(NamedTuple):
    """`text` keeps the space before it, where there is one."""

    start: float
    end: float
    text: str
    speaker: str | None
    opens_cue: bool


def split_sentences(cues: Sequence[Cue], duration: float | None = None) -> tuple[Sentence, ...]:
    """Sentences in order, which show nothing of where the cues began."""
    sentences = []
    pending: list[Word] = []
    length = 0
    for word in timed_words(cues, duration):
        if pending and _ends_sentence(pending[-1], word):
            sentences.append(_sentence(pending))
            pending, length = [], 0
        elif length > MAX_SENTENCE_CHARACTERS:
            cut = _best_cut(pending)
            sentences.append(_sentence(pending[:cut]))
            pending = pending[cut:]
            length = sum(len(kept.text) for kept in pending)
        pending.append(word)
        length += len(word.text)
    if pending:
        sentences.append(_sentence(pending))
    return tuple(sentences)


def with_missed_stops(words: Sequence[Cue]) -> tuple[Cue, ...]:
    """Recognition often writes a comma before "and that brings us to", where a part begins."""
    mended = list(words)
    length = 0
    for index, (word, following) in enumerate(pairwise(words)):
        length = 0 if _FULL_STOP.search(word.text) else length + len(word.text) + 1
        pauses = following.start - (word.end or word.start) >= CLAUSE_PAUSE_SECONDS
        if pauses and word.text.endswith(",") and length >= MIN_PIECE_CHARACTERS:
            clause = " ".join(cue.text for cue in words[index + 1 : index + 1 + SIGNPOST_WORDS])
            if turns_to_next_part(clause):
                mended[index] = replace(word, text=f"{word.text[:-1]}.")
                opening = following.text[0].upper() + following.text[1:]
                mended[index + 1] = replace(following, text=opening)
                length = 0
    return tuple(mended)


def timed_words(cues: Sequence[Cue], duration: float | None) -> Iterator[Word]:
    """The cues' words. Within a cue, time is shared out by the length of the words."""
    previous = ""
    latest = 0.0
    for index, cue in enumerate(cues):
        text = " ".join(cue.text.split())
        if not text:
            continue
        following = cues[index + 1].start if index + 1 < len(cues) else None
        end = _cue_end(cue, len(text), following, duration)
        text = join_words([previous, text])[len(previous) :]
        previous = text[-1]
        pace = (end - cue.start) / len(text)
        for match in _WORD.finditer(text):
            latest = max(latest, cue.start + pace * match.start())
            word_end = max(latest, cue.start + pace * match.end())
            yield Word(latest, word_end, match.group(), cue.speaker, match.start() == 0)


def _cue_end(cue: Cue, characters: int, following: float | None, duration: float | None) -> float:
    if cue.end is not None:
        end = cue.end
    else:
        pace = USUAL_CHARACTERS_PER_SECOND if following is None else SLOWEST_CHARACTERS_PER_SECOND
        end = cue.start + characters / pace
    return max(cue.start, min(limit for limit in (end, following, duration) if limit is not None))


def _ends_sentence(word: Word, following: Word) -> bool:
    if word.speaker != following.speaker or following.start - word.end > BREAKING_PAUSE_SECONDS:
        return True
    if not _FULL_STOP.search(word.text) or _ABBREVIATION.fullmatch(word.text.lstrip()):
        return False
    trails_off = word.text.endswith(("...", "…")) and following.text.lstrip()[0].islower()
    return not trails_off


def _best_cut(words: list[Word]) -> int:
    """Where to cut text that has no full stop: at a pause, a comma or else a new cue."""
    best = (-1.0, len(words))
    length = 0
    for index in range(1, len(words)):
        before, after = words[index - 1], words[index]
        length += len(before.text)
        if length >= MIN_PIECE_CHARACTERS:
            strength = round(after.start - before.end, 1) + 0.2 * after.opens_cue
            strength += 0.3 * before.text.endswith((",", ";", ":", "、", "，"))
            if strength > best[0]:
                best = (strength, index)
    return best[1] if best[0] > 0 else max(1, len(words) // 2)


def _sentence(words: list[Word]) -> Sentence:
    text = "".join(word.text for word in words).strip()
    return Sentence(round(words[0].start, 3), round(words[-1].end, 3), text, words[0].speaker)
