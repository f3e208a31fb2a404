"""Choosing the few sentences that say the most about a stretch of talk and can be read alone."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from math import log

import numpy as np

from chaptr.answers.features import standard
from chaptr.answers.intervals import spoken_in
from chaptr.answers.results import Quote
from chaptr.core.evidence import Evidence
from chaptr.core.transcript import UNSPACED
from chaptr.titles.words import Line, content_stems, read_line

# Little enough to give in full.
SHORT_WORDS = 45
REPETITION_PENALTY = 2.0
# Sentences beyond the first must come this close to its score, in standard deviations.
MAX_BEHIND_BEST = 2.6
# Whoever talks most in a stretch usually has its substance; the others ask and react.
MINOR_SPEAKER_PENALTY = 2.0
# How a sentence's length in words changes its score.
LENGTHS = (4, 9, 14, 34, 55)
LENGTH_SCORES = (-5.0, -1.5, 0.0, 0.0, -1.5)

_LEAD_IN = re.compile(
    r"^(?:(?:and|so|but|yeah|yes|well|okay|oh|now|then|anyway|all right|alright|again|i mean)"
    r"\b[,.]?\s+(?!(?:far|much|many|that)\b))+",
    re.IGNORECASE,
)
_LEANS_ON_CONTEXT = re.compile(
    r"(?:it|that|this|these|those|they|he|she|which|because|or|like|if|whereas|no"
    r"|also|for example|let's say|one of them|the other|in other"
    r"|you (?:also |just )?(?:said|mentioned|told))\b",
    re.IGNORECASE,
)
_CHATTER = re.compile(
    r"\b(?:like|you know|i mean|kind of|sort of|i guess|i don't know|stuff|things?|whatever|yeah"
    r"|oh|okay|right|gonna|just|really|thanks?|subscribe|that|this|it|they|there|you|he|she|here|those)\b",
    re.IGNORECASE,
)
_EXPLAINS = re.compile(
    r"\b(?:the (?:\w+ )?(?:idea|point|reason|goal|problem|difference|key|lesson|takeaway|result)"
    r"\b[^,.]{0,30} (?:is|was)|is (?:a|an) [\w -]{1,30} (?:that|which|for|to)|turns out)\b",
    re.IGNORECASE,
)
_BROKEN_OFF = re.compile(r"--|\.\.\.|…|\w- |—$")
_FINISHED = re.compile(r"[.!。！][\"'”’)]*$")


class Excerpts:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.language = evidence.language or ""
        self.lines = [read_line(sentence.text, self.language) for sentence in evidence.sentences]
        self.stems = [{w.stem for w in line.words if w.is_content} for line in self.lines]
        self.overall = Counter(stem for stems in self.stems for stem in stems)
        self.mean = evidence.embeddings.sum(0) / max(len(self.lines), 1)

    def within(self, start: float, end: float) -> list[int]:
        """The sentences of an interval that hold words, and not just "[music]"."""
        inside = spoken_in(self.evidence.sentences, start, end)
        return [index for index in inside if self.lines[index].words]

    def choose(self, indices: list[int], count: int, title: str = "") -> tuple[Quote, ...]:
        """Up to `count` of the sentences, in their order; all of them if they are short.

        A title carries a part without weak sentences. Where there is none, they are kept.
        """
        if sum(_size(self.lines[index]) for index in indices) <= SHORT_WORDS:
            chosen = indices
        else:
            ranked = list(islice(self.ranked(indices, title), count))
            floor = ranked[0][1] - MAX_BEHIND_BEST if title else -np.inf
            chosen = [index for index, score in ranked if score >= floor]
        return tuple(map(self._quote, sorted(chosen)))

    def ranked(self, indices: list[int], title: str) -> Iterator[tuple[int, float]]:
        """Sentences with their scores, each the best that adds something to those before it."""
        vectors = self.evidence.embeddings[indices]
        scores = self._substance(indices, title) + [self._form(index) for index in indices]
        repetition = np.zeros(len(indices))
        places = np.linspace(0, 1, len(indices))
        for _ in indices:
            adjusted = scores - REPETITION_PENALTY * repetition
            best = int(adjusted.argmax())
            yield indices[best], float(adjusted[best])
            scores[best] = -np.inf
            nearness = 0.3 * np.maximum(1 - 4 * abs(places - places[best]), 0)
            likeness = 2 * np.maximum(vectors @ vectors[best] - 0.4, 0)
            repetition = np.maximum(repetition, likeness + nearness)

    def _substance(self, indices: list[int], title: str) -> np.ndarray:
        """Closeness to what sets this stretch apart, in meaning and in words."""
        vectors = self.evidence.embeddings[indices]
        sizes = np.array([min(len(self.stems[index]), 12) + 0.1 for index in indices])
        centre = sizes @ vectors / sizes.sum() - 0.6 * self.mean
        here = Counter(stem for index in indices for stem in self.stems[index])
        worth = {
            stem: log(0.5 + count) * log((len(self.lines) + 50) / self.overall[stem])
            for stem, count in here.items()
        }
        density = [
            sum(worth[stem] for stem in self.stems[index]) / (_size(self.lines[index]) + 15)
            for index in indices
        ]
        named = content_stems(title, self.language)
        on_title = [len(named & self.stems[index]) / (len(named) + 1) for index in indices]
        # People state a subject first and illustrate it later; the last words lead elsewhere.
        place = np.arange(len(indices))
        timing = 0.8 * np.exp(-place / (4 + len(place) / 8)) - 0.7 * (place >= len(place) - 2)
        closeness = standard(vectors @ centre) + 0.6 * standard(np.array(density))
        return closeness + 2 * np.array(on_title) + timing - self._minor(indices)

    def _minor(self, indices: list[int]) -> np.ndarray:
        """By how far each sentence's speaker trails the one who says most."""
        sentences = [self.evidence.sentences[index] for index in indices]
        said: Counter[str | None] = Counter()
        for sentence in sentences:
            said[sentence.speaker] += len(sentence.text)
        shares = np.array([said[sentence.speaker] for sentence in sentences]) / said.total()
        return MINOR_SPEAKER_PENALTY * (shares.max() - shares)

    def _form(self, index: int) -> float:
        """A penalty for what makes a sentence hard to read without its neighbours."""
        line, text = self.lines[index], self._text(index)
        score = float(np.interp(_size(line), LENGTHS, LENGTH_SCORES))
        score -= 1.5 * line.is_question + 1.0 * (not _FINISHED.search(text))
        score -= 1.0 * bool(_BROKEN_OFF.search(text))
        score -= 1.0 * self.evidence.sentences[index].text[0].islower()
        if self.language == "en":
            score -= 1.0 * bool(_LEANS_ON_CONTEXT.match(text))
            score += 0.8 * bool(_EXPLAINS.search(text))
            score -= 8 * len(_CHATTER.findall(text)) / (len(line.words) + 5)
        return score

    def _text(self, index: int) -> str:
        text = self.lines[index].text.lstrip(",;:- ")
        if self.language == "en":
            text = _LEAD_IN.sub("", text)
        return text[:1].upper() + text[1:] if text.split(" ")[0].islower() else text

    def _quote(self, index: int) -> Quote:
        sentence = self.evidence.sentences[index]
        return Quote(sentence.start, sentence.end, self._text(index), sentence.speaker)


def _size(line: Line) -> float:
    """A length in words, of which scripts without spaces have about one for two characters."""
    return len(line.words) + len(re.findall(f"[{UNSPACED}]", line.text)) / 2
