"""The words spoken in each chapter."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from chaptr.core.transcript import Sentence, sentence_range
from chaptr.titles.words import Line, Passage, read_line, split_words

EDGE_LINES = 8
# How much of a chapter tells its language.
SAMPLE_LINES = 16
MIN_SAMPLE_BYTES = 100


def chapter_ranges(sentences: Sequence[Sentence], starts: Sequence[float]) -> list[slice]:
    ends = [*starts[1:], math.inf]
    return [sentence_range(sentences, *span) for span in zip(starts, ends, strict=True)]


def without_notices(passages: Sequence[Passage]) -> list[Passage]:
    """Without the credits that most chapters open or close with, as an audiobook's tracks do."""
    edges = [lines[:EDGE_LINES] + lines[EDGE_LINES:][-EDGE_LINES:] for lines in passages]
    counts = Counter(
        pair for lines in edges for pair in {p for line in lines for p in _pairs(line)}
    )
    fewest = max(3, len(passages) / 2)

    def is_notice(line: Line) -> bool:
        pairs = _pairs(line)
        return len(pairs) > 1 and 2 * sum(counts[pair] >= fewest for pair in pairs) >= len(pairs)

    kept = []
    for lines, edge in zip(passages, edges, strict=True):
        notices = {line.text for line in edge if is_notice(line)}
        rest = [line for line in lines if line.text not in notices]
        kept.append(rest if 2 * len(rest) > len(lines) else lines)
    return kept


def _pairs(line: Line) -> list[tuple[str, str]]:
    return list(pairwise("0" if word.stem.isdigit() else word.stem for word in line.words))


def read_passages(
    sentences: Sequence[Sentence], starts: Sequence[float], language: str
) -> list[Passage]:
    return [read_passage(sentences[span], language) for span in chapter_ranges(sentences, starts)]


def read_passage(sentences: Sequence[Sentence], language: str) -> Passage:
    return [line for sentence in sentences if (line := read_line(sentence.text, language)).words]


def languages_of(passages: Sequence[Passage], language: str) -> list[str]:
    """Each passage's own, given that all were read as `language`.

    The detector is slow to load, so it sees only those with few of that language's function words.
    """
    samples = [" ".join(line.text for line in _spread(lines)) for lines in passages]
    shares = {
        index: _function_share(text, language)
        for index, text in enumerate(samples)
        if len(text.encode()) >= MIN_SAMPLE_BYTES
    }
    languages = [language] * len(passages)
    usual = max(shares.values(), default=0)
    for index, share in shares.items():
        if share <= usual / 2:
            import py3langid

            guess = py3langid.classify(samples[index])[0]
            if _function_share(samples[index], guess) > 2 * share:
                languages[index] = guess
    return languages


def _spread(lines: Passage) -> Passage:
    return lines[:: 1 + len(lines) // SAMPLE_LINES]


def _function_share(text: str, language: str) -> float:
    words = split_words(text, language)
    return sum(not word.is_content for word in words) / max(len(words), 1)
