"""Retrieving the short passages that are likeliest to answer a question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from chaptr.answers.features import Floats, standard
from chaptr.answers.terms import TermIndex
from chaptr.core.evidence import Evidence
from chaptr.core.transcript import UNSPACED, Sentence, join_words

# An answer follows the mention of its subject more often than it precedes it.
CHARACTERS_BEFORE = 160
CHARACTERS_AFTER = 340


@dataclass(frozen=True)
class Passage:
    """`similarity` and `coverage` are its best sentence's likeness to the question, and the
    share of the question's words in all of it."""

    sentences: tuple[Sentence, ...]
    similarity: float
    coverage: float

    @property
    def text(self) -> str:
        return join_words(turn_texts(self.sentences))

    def sentences_at(self, first: int, end: int) -> tuple[Sentence, ...]:
        """The sentences that hold these characters of an English `text`."""
        ends = list(accumulate(len(text) + 1 for text in turn_texts(self.sentences)))
        head, tail = np.searchsorted(ends, [first, end - 1], side="right")
        return self.sentences[head : tail + 1]


def turn_texts(sentences: Sequence[Sentence]) -> list[str]:
    """Each sentence, after its speaker's name where the speaker changes."""
    texts, speaker = [], None
    for sentence in sentences:
        is_new = sentence.speaker and sentence.speaker != speaker
        texts.append(f"{sentence.speaker}: {sentence.text}" if is_new else sentence.text)
        speaker = sentence.speaker
    return texts


def retrieve(evidence: Evidence, question: str, vector: Floats, count: int) -> list[Passage]:
    """Passages around the best sentences, best first. None holds the centre of a later one."""
    sentences = evidence.sentences
    hits = TermIndex(turn_texts(sentences), evidence.language).hits(question)
    similarity = evidence.embeddings @ vector
    nearby = hits.coverage(2, 3)
    relevance = standard(similarity) + 0.5 * standard(hits.coverage()) + 0.7 * standard(nearby)
    offsets = np.cumsum([0, *(_size(sentence.text) for sentence in sentences)])
    passages: list[Passage] = []
    covered = np.zeros(len(sentences), bool)
    for centre in np.argsort(-relevance, kind="stable"):
        if len(passages) == count:
            break
        if not covered[centre]:
            first = min(np.searchsorted(offsets, offsets[centre] - CHARACTERS_BEFORE), centre - 1)
            end = np.searchsorted(offsets, offsets[centre + 1] + CHARACTERS_AFTER - 50)
            first = max(first, 0)
            covered[first : max(end - 1, centre + 1)] = True
            passages.append(
                Passage(sentences[first:end], float(similarity[centre]), float(nearby[centre]))
            )
    return passages


def _size(text: str) -> int:
    """In letters. A character of a script without spaces says about as much as three."""
    return len(text) + 2 * len(re.findall(f"[{UNSPACED}]", text))
