"""Ordering a chapter's candidate titles: fluent, true to the chapter, and about its main point."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from chaptr.models.embedder import embed
from chaptr.titles.chapter import SpokenChapter
from chaptr.titles.manner import USUAL_WORDS
from chaptr.titles.words import content_stems, split_words

SHORTLIST = 12
ROOT_LETTERS = 5
# Words that frame a topic without claiming anything, so the chapter need not say them.
FRAMING_WORD = re.compile(
    "advice|approach|background|basic|becoming|building|challenge|choosing|comparing|explained"
    "|closing|conclusion|example|final|finding|future|history|idea|impact|importance|introducing"
    "|learning|lesson|making|need|origin"
    "|overview|plan|problem|process|recap|role|starting|story|summary|thought|tip|understanding"
    "|using|work(ing)?"
)
# English forms that were judged publishable more or less often than their fluency suggests.
FORMS = {
    re.compile(r"^(?:\w+ing|How|Why|What) "): 0.8,
    re.compile(r"(?i)\b(?:I|me|my|you)\b"): -2,
    re.compile(r" as "): -1,
}
MISHEARD_PENALTY = 3
LOOSE_END = re.compile(
    "an?|and|as|at|but|by|for|from|his|her|in|its|my|of|on|or|our|the|their|to|vs|with|your"
)


@dataclass(frozen=True)
class Priorities:
    """What each quality of a candidate is worth. The last three count for each word."""

    fluency: float
    overlap: float
    likeness: float
    word: float
    unsaid_word: float
    reused_word: float

    def for_length(self, words: float) -> "Priorities":
        """For a show whose titles have this many meaningful words."""
        return replace(self, word=self.word + 0.4 * self.word * (min(words, 6) - USUAL_WORDS))


WRITTEN = Priorities(1.0, overlap=3, likeness=6.5, word=0.7, unsaid_word=-1.5, reused_word=-0.4)
EXTRACTED = Priorities(4.0, overlap=12, likeness=5, word=0.25, unsaid_word=-1.5, reused_word=-0.9)


@dataclass(frozen=True)
class Ranker:
    """`language` is the episode's, which chose its embedder. `uses` counts its titles' stems."""

    chapter: SpokenChapter
    language: str
    uses: Counter[str]
    device: str | None

    def best(self, candidates: Mapping[str, float], priorities: Priorities) -> str:
        scores = {
            title: priorities.fluency * fluency + self._content_score(title, priorities)
            for title, fluency in candidates.items()
        }
        shortlist = sorted(scores, key=scores.__getitem__, reverse=True)[:SHORTLIST]
        likeness = embed(shortlist, self.language, self.device) @ self.chapter.direction
        totals = np.array([scores[title] for title in shortlist]) + priorities.likeness * likeness
        return shortlist[int(totals.argmax())]

    def _content_score(self, title: str, priorities: Priorities) -> float:
        stems = sorted(content_stems(title, self.chapter.language))
        hits = sum(self.chapter.salience.get(stem, 0) for stem in stems)
        return (
            # The word F1 against a creator's title that the salience leads one to expect.
            priorities.overlap * 2 * hits / (len(stems) + USUAL_WORDS)
            + priorities.word * len(stems)
            + priorities.unsaid_word * sum(map(self._unsaid, stems))
            + priorities.reused_word
            * sum(1 - 0.6 ** self.uses[stem.replace("-", "")] for stem in stems)
        )

    def _unsaid(self, stem: str) -> float:
        if self.chapter.salience.get(stem) == 0:
            return MISHEARD_PENALTY
        if stem in self.chapter.salience or FRAMING_WORD.fullmatch(stem):
            return 0
        is_inflected = stem[:ROOT_LETTERS] in self._roots or stem.removesuffix("ing") in self._roots
        return 0.25 if is_inflected else 1

    @cached_property
    def _roots(self) -> set[str]:
        return {stem[:ROOT_LETTERS] for stem in self.chapter.salience}


def fluencies(written: Mapping[str, float]) -> dict[str, float]:
    """The writer's well-formed titles, with their log-probabilities adjusted for their form."""
    return {
        title: score + sum(bonus for form, bonus in FORMS.items() if form.search(title))
        for title, score in written.items()
        if _is_well_formed(title)
    }


def _is_well_formed(title: str) -> bool:
    """Whether a title that the writer made in English is whole, no mere courtesy and no stutter."""
    words = split_words(title, "en")
    roots = [w.stem.removesuffix("ing")[: ROOT_LETTERS + 1] for w in words if w.is_content]
    if not roots or LOOSE_END.fullmatch(words[-1].stem) or words[-1].text.endswith("'s"):
        return False
    if words[0].stem in ("hello", "thank", "welcome", "goodbye"):
        return False
    is_contrast = any(word.stem == "vs" for word in words) and len(set(roots)) > 2
    return len(roots) - len(set(roots)) <= is_contrast
