"""The short digest of a chapter that a title writer reads: key phrases and telling sentences."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from chaptr.titles.salience import Salience
from chaptr.titles.words import Passage, content_runs

PROMPT_WORDS = 98
# Speakers name a topic as they turn to it, so this much of the start is always read.
OPENING_WORDS = 28
KEY_PHRASES = 6
PIECE_WORDS = 28
# A word counts for this much less each time that a chosen sentence already has it.
REPEAT_DISCOUNT = 0.45


@dataclass(frozen=True)
class _Piece:
    text: str
    stems: frozenset[str]
    size: int
    bonus: float


def prompt_for(lines: Passage, salience: Salience) -> str:
    keywords = ", ".join(key_phrases(lines, salience))
    text = excerpt(lines, salience, PROMPT_WORDS)
    return f"Keywords: {keywords}. Text: {text} What is a short title for this text?"


def key_phrases(lines: Passage, salience: Salience, count: int = KEY_PHRASES) -> list[str]:
    """The most salient words, each with the neighbours that it usually has."""
    uses: dict[str, Counter[tuple[str, ...]]] = {stem: Counter() for stem in salience}
    spellings: dict[tuple[str, ...], Counter[str]] = {}
    for line in lines:
        for first, stop in content_runs(line):
            stems = tuple(word.stem for word in line.words[first:stop])
            spellings.setdefault(stems, Counter())[line.span(first, stop)] += 1
            for stem in stems:
                uses[stem][stems] += 1

    unused = dict(salience)

    def worth(stems: tuple[str, ...], times: int) -> float:
        if len(set(stems)) < len(stems) or min(salience[s] for s in stems) * times**2 < 0.1:
            return float(len(stems) == 1) * 1e-6
        return times**0.5 * len(stems) * sum(unused.get(stem, 0) for stem in stems)

    phrases: list[tuple[str, ...]] = []
    while unused and len(phrases) < count:
        best = max(unused, key=unused.__getitem__)
        phrases.append(max(uses[best].items(), key=lambda use: worth(*use))[0])
        for stem in phrases[-1]:
            unused.pop(stem, None)
    return [spellings[phrase].most_common(1)[0][0] for phrase in phrases]


def excerpt(lines: Passage, salience: Salience, words: int) -> str:
    """At most `words` words: the opening, then the sentences that best cover the salient words."""
    pieces = dict(enumerate(_pieces(lines)))
    worth = dict(salience)
    chosen: dict[int, str] = {}

    def gain(index: int) -> float:
        piece = pieces[index]
        return piece.bonus * sum(worth[stem] for stem in piece.stems) / (piece.size + 8) ** 0.6

    used = 0
    while pieces := {i: piece for i, piece in pieces.items() if used + piece.size <= words}:
        best = next(iter(pieces)) if used < OPENING_WORDS else max(pieces, key=gain)
        piece = pieces.pop(best)
        chosen[best] = piece.text
        used += piece.size
        for stem in piece.stems:
            worth[stem] *= REPEAT_DISCOUNT
    return " ".join(chosen[index] for index in sorted(chosen))


def _pieces(lines: Passage) -> Iterator[_Piece]:
    """Sentences, with the long and the unpunctuated cut into parts."""
    position = 0
    for line in lines:
        first = 0
        while first < len(line.words):
            stop = len(line.words)
            if stop - first > PIECE_WORDS:
                cuts = range(min(first + PIECE_WORDS, stop - 6), first + 9, -1)
                stop = next((cut for cut in cuts if line.gap(cut)), cuts[0])
            stems = frozenset(word.stem for word in line.words[first:stop] if word.is_content)
            opening = 0.5 ** ((position + first) / 80)
            bonus = 1 + opening * (1.2 if line.is_question else 0.6)
            if stems and (stop - first > 4 or position + first < 10):
                text = line.span(first, stop) + (line.gap(stop)[:1].strip('"“”(') or ".")
                yield _Piece(text, stems, stop - first, bonus)
            first = stop
        position += len(line.words)
