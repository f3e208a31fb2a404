"""A chapter as the title writers see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from chaptr.core.evidence import Evidence
from chaptr.titles.passages import (
    EDGE_LINES,
    chapter_ranges,
    languages_of,
    read_passage,
    without_notices,
)
from chaptr.titles.salience import Salience, load_salience, weigh_words
from chaptr.titles.words import Passage

CUE_WORDS = 100
# A sentence says half as much about the topic with each so many characters before it.
OPENING_CHARACTERS = 400
QUESTION_EMPHASIS = 4
MIN_TOPIC_WORDS = 3
# Recognition hears a few stray or looping words in music. Talk has more, and more different ones.
MIN_WORDS_PER_MINUTE = 8
SPARSE_VOICE_SHARE = 0.25
SPARSE_VOICE_TOPIC_WORDS = 12


@dataclass(frozen=True)
class SpokenChapter:
    """`opening` still has the notices that `lines` are rid of.

    `voiced` is its seconds of voice, known only with a recording.
    `direction` is how its embeddings, and above all its opening's, differ from the episode's.
    """

    index: int
    seconds: float
    language: str
    opening: str
    lines: Passage
    salience: Salience
    voiced: float | None
    direction: NDArray[np.float32]

    @cached_property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @cached_property
    def cues(self) -> frozenset[str]:
        """The words and pairs of words that it opens with, which give a recurring segment away."""
        words = list(islice((word for line in self.lines for word in line.words), CUE_WORDS))
        pairs = (f"{a.stem} {b.stem}" for a, b in pairwise(words) if a.is_content or b.is_content)
        return frozenset([*(word.stem for word in words if word.is_content), *pairs])

    @cached_property
    def has_speech(self) -> bool:
        topic_words = sum(any(map(str.isalpha, stem)) for stem in self.salience)
        if self.voiced is None:
            return topic_words >= MIN_TOPIC_WORDS
        words = sum(len(line.words) for line in self.lines)
        is_sparse = self.voiced < SPARSE_VOICE_SHARE * self.seconds
        needed = SPARSE_VOICE_TOPIC_WORDS if is_sparse else MIN_TOPIC_WORDS
        return topic_words >= needed and words >= MIN_WORDS_PER_MINUTE * self.seconds / 60


def read_chapters(evidence: Evidence, starts: Sequence[float]) -> list[SpokenChapter]:
    ranges = chapter_ranges(evidence.sentences, starts)
    languages, whole = _in_own_languages(evidence, ranges)
    passages = without_notices(whole)
    salience = _weigh_by_language(passages, languages)
    directions = _directions(evidence, ranges)
    edges = [*starts, max(evidence.duration, starts[-1])]
    voiced = _voiced(evidence, edges)
    return [
        SpokenChapter(
            index=index,
            seconds=end - start,
            language=languages[index],
            opening=" ".join(line.text for line in whole[index][:EDGE_LINES]),
            lines=passages[index],
            salience=salience[index],
            voiced=voiced[index],
            direction=directions[index],
        )
        for index, (start, end) in enumerate(pairwise(edges))
    ]


def _in_own_languages(
    evidence: Evidence, ranges: Sequence[slice]
) -> tuple[list[str], list[Passage]]:
    main = evidence.language or "und"
    passages = [read_passage(evidence.sentences[span], main) for span in ranges]
    languages = languages_of(passages, main)
    for index, language in enumerate(languages):
        if language != main:
            passages[index] = read_passage(evidence.sentences[ranges[index]], language)
    return languages, passages


def _weigh_by_language(passages: Sequence[Passage], languages: list[str]) -> dict[int, Salience]:
    salience: dict[int, Salience] = {}
    for language in set(languages):
        indices = [index for index, own in enumerate(languages) if own == language]
        weighed = weigh_words([passages[index] for index in indices], language, load_salience())
        salience.update(zip(indices, weighed, strict=True))
    return salience


def _voiced(evidence: Evidence, edges: Sequence[float]) -> Sequence[float | None]:
    if evidence.speech is None:
        return [None] * len(edges)
    times = np.append(0, evidence.speech)
    is_voice = np.arange(len(times)) % 2 == 0
    so_far = np.cumsum(np.diff(times, prepend=0) * is_voice)
    return np.diff(np.interp(edges, times, so_far)).tolist()


def _directions(evidence: Evidence, ranges: Sequence[slice]) -> list[NDArray[np.float32]]:
    sizes = np.array([min(len(s.text), 150) for s in evidence.sentences], np.float32)
    asks = np.array([s.text.endswith(("?", "？")) for s in evidence.sentences])

    def centre(span: slice, emphasis: NDArray | float = 1) -> NDArray[np.float32]:
        total = (sizes[span] * emphasis) @ evidence.embeddings[span]
        return total / max(float(np.linalg.norm(total)), 1e-6)

    def opening(span: slice) -> NDArray[np.float32]:
        fading = 0.5 ** ((np.cumsum(sizes[span]) - sizes[span]) / OPENING_CHARACTERS)
        return centre(span, fading * np.where(asks[span], QUESTION_EMPHASIS, 1))

    episode = centre(slice(None))
    return [0.5 * centre(span) + 0.75 * opening(span) - 0.6 * episode for span in ranges]
