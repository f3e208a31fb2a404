"""What the text model is told about each sentence, in training and in use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chaptr.boundaries import cohesion
from chaptr.core.transcript import Sentence
from chaptr.evidence.signposts import PATTERNS, signposts, tokenize

Floats = NDArray[np.float32]

SPEAKER, PAUSE, QUESTION = slice(0, 4), slice(4, 8), slice(8, 9)
SIGNPOSTS = slice(15, 15 + len(PATTERNS))
WIDTH = SIGNPOSTS.stop + cohesion.WIDTH

NAMED_MEASURES = {
    "new speaker": 1,
    "long turn": 2,
    "interviewer": 3,
    "pause": 4,
    "unusual pause": 5,
    "question": 8,
    "long sentence": 10,
}


@dataclass(frozen=True)
class Features:
    """A row for each sentence. `english` says which embedder made the embeddings."""

    embeddings: Floats
    measures: Floats
    english: bool


def describe(
    sentences: Sequence[Sentence], embeddings: Floats, duration: float, language: str | None
) -> Features:
    words = [tokenize(sentence.text) for sentence in sentences]
    lengths = np.array([max(len(sentence), 1) for sentence in words])
    columns = [
        *_turns(sentences, lengths),
        *_pauses(sentences),
        *_form(sentences, lengths, duration),
        *np.array([signposts(sentence) for sentence in words]).T * 2,
        *cohesion.measure_cohesion(words, lengths, embeddings),
    ]
    return Features(embeddings, np.stack(columns, axis=1, dtype=np.float32), language == "en")


def _turns(sentences: Sequence[Sentence], lengths: NDArray) -> list[NDArray]:
    """Changes of speaker, the length of the turn that follows, and who asks the questions."""
    names, speakers = np.unique([s.speaker or "" for s in sentences], return_inverse=True)
    if len(names) < 2:
        return [np.zeros(len(sentences))] * 4
    changes = np.diff(speakers, prepend=speakers[0]) != 0
    turns = changes.cumsum()
    asks = np.array([_is_question(sentence) for sentence in sentences])
    curiosity = np.bincount(speakers, asks) / (np.bincount(speakers) + 10) - asks.mean()
    turn_words = np.log(np.bincount(turns, lengths))[turns]
    return [np.ones(len(sentences)), changes, changes * turn_words / 4, 5 * curiosity[speakers]]


def _pauses(sentences: Sequence[Sentence]) -> list[NDArray]:
    """The silence before each sentence; where cues have no ends, it shows as slow speech."""
    starts, ends, sizes = np.array([(s.start, s.end, len(s.text)) for s in sentences]).T
    gaps = np.clip(starts - np.append(starts[0], ends[:-1]), 0, 10)
    pace = np.median((ends - starts) / sizes)
    slack = np.clip(np.append(0, np.diff(starts) - pace * sizes[:-1]), -4, 6)
    return [
        np.log1p(gaps),
        np.minimum(gaps / (np.quantile(gaps, 0.9) + 0.3), 3),
        slack / (slack.std() + 1),
        np.full(len(gaps), np.mean(gaps > 0.1)),
    ]


def _form(sentences: Sequence[Sentence], lengths: NDArray, duration: float) -> list[NDArray]:
    starts = np.array([sentence.start for sentence in sentences])
    left = np.maximum(duration - starts, 0)
    return [
        np.array([_is_question(sentence) for sentence in sentences]),
        np.log(lengths) - 2,
        np.log(lengths) - np.log(lengths).mean(),
        *(np.exp(-seconds / scale) for seconds in (starts, left) for scale in (30, 200)),
    ]


def _is_question(sentence: Sentence) -> bool:
    return any(mark in sentence.text[-3:] for mark in "?？؟")
