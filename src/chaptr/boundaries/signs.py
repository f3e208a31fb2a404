"""The signs of a start that a style can weigh. Styles store these names, so they never change."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from chaptr.boundaries.features import NAMED_MEASURES, Features
from chaptr.core.transcript import Sentence
from chaptr.evidence.signposts import tokenize

# Shows keep their running order near the two ends.
TIMED_MINUTES = 8
# Longer sentences say what they are doing in their first words.
PHRASE_WORDS = 24


@dataclass(frozen=True)
class Signs:
    """Each sentence's `words` are signs that it has or lacks; `values` has a column for a name."""

    words: list[list[str]]
    names: list[str]
    values: NDArray[np.float32]

    def weigh(self, weights: Mapping[str, float]) -> NDArray[np.float64]:
        said = [sum(weights.get(sign, 0.0) for sign in signs) for signs in self.words]
        return said + self.values @ np.array([weights.get(name, 0.0) for name in self.names])


def find_signs(sentences: Sequence[Sentence], episode: Features, duration: float) -> Signs:
    meanings = episode.embeddings - episode.embeddings.mean(0)
    return Signs(
        list(_words(sentences, duration)),
        [*NAMED_MEASURES, *(f"meaning {index}" for index in range(meanings.shape[1]))],
        np.hstack([episode.measures[:, list(NAMED_MEASURES.values())], 4 * meanings]),
    )


def phrases(words: list[str]) -> list[str]:
    """A sentence's words and pairs of words, and its opening, which is marked with ^."""
    words = words[:PHRASE_WORDS]
    openings = {"^" + " ".join(words[:count]) for count in (1, 2, 3)}
    return sorted({*words, *(" ".join(pair) for pair in pairwise(words)), *openings})


def _words(sentences: Sequence[Sentence], duration: float) -> Iterator[list[str]]:
    previous: list[str] = []
    for sentence in sentences:
        own = phrases(tokenize(sentence.text))
        signs = [f"says {phrase}" for phrase in own] + [f"after {phrase}" for phrase in previous]
        for end, seconds in (("start", sentence.start), ("end", duration - sentence.start)):
            if seconds < 60 * TIMED_MINUTES:
                signs.append(f"minute {int(seconds // 60)} from the {end}")
        if sentence.speaker:
            signs.append(f"speaker {sentence.speaker}")
        yield signs
        previous = own
