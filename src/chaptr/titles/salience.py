"""How likely each word of a chapter is to be in its title.

A small network reads where and how often the word occurs, in its chapter and in the others.
Those features hold in any language; English and German also have a table of word frequencies.
"""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from chaptr.models.hub import SHIPPED
from chaptr.titles.hub import SALIENCE_FILE
from chaptr.titles.words import Passage

LEXICON_LANGUAGES = ("en", "de")
LEXICON_SLOTS = 2**17
EVERYDAY_SHARE = 0.04
# A chapter's first words announce its topic, and so may the last words before it.
OPENING_WORDS = (15, 40, 100, 250)
LEAD_IN_WORDS = 50
DETERMINERS = frozenset({"the", "a", "an", "of", "your", "der", "die", "das", "ein", "eine", "von"})
ANNOUNCERS = frozenset({"about", "called", "topic", "question", "next", "über", "thema", "frage"})

Salience = dict[str, float]
Weights = Mapping[str, Any]


@dataclass(frozen=True)
class WordTable:
    """A row for each content word of each chapter. `slots` index the table of frequencies."""

    chapters: NDArray[np.int64]
    stems: list[str]
    slots: NDArray[np.int64]
    features: NDArray[np.float32]


@cache
def load_salience(folder: Path = SHIPPED) -> Weights:
    return {k: v.astype(np.float32) for k, v in load_file(folder / SALIENCE_FILE).items()}


def weigh_words(passages: Sequence[Passage], language: str, weights: Weights) -> list[Salience]:
    salience: list[Salience] = [{} for _ in passages]
    if not any(word.is_content for lines in passages for line in lines for word in line.words):
        return salience
    table = tabulate(passages, language)
    known = np.full((len(table.stems), 1), language in LEXICON_LANGUAGES, dtype=np.float32)
    chances = 1 / (1 + np.exp(-logits(table.features, table.slots, known, weights)))
    for chapter, stem, chance in zip(table.chapters, table.stems, chances.tolist(), strict=True):
        salience[chapter][stem] = chance
    return salience


def episode_share(stem: str, language: str) -> float:
    """The share of episodes that use the word, or zero in a language without a table."""
    is_known = language in LEXICON_LANGUAGES
    return float(load_salience()["frequency"][_slot(stem, language), 0]) if is_known else 0.0


def is_everyday(stem: str, language: str) -> bool:
    return episode_share(stem, language) >= EVERYDAY_SHARE


def logits(features: Any, slots: Any, known: Any, weights: Weights) -> Any:
    """The network, for NumPy arrays and for the tensors of training alike."""
    lexicon = (weights["frequency"][slots] @ weights["from_frequency"] + weights["known"]) * known
    hidden = (features @ weights["from_features"] + weights["bias"] + lexicon).clip(min=0)
    return hidden @ weights["output"] + weights["offset"] + weights["prior"][slots] * known[:, 0]


def tabulate(passages: Sequence[Passage], language: str) -> WordTable:
    numbers: dict[str, int] = {}
    mentions = np.array(
        [
            (chapter, numbers.setdefault(stem, len(numbers)), *facts)
            for chapter, lines in enumerate(passages)
            for stem, *facts in _mentions(lines)
        ],
        dtype=np.int64,
    )
    keys, first, rows = np.unique(
        mentions[:, 0] * len(numbers) + mentions[:, 1], return_index=True, return_inverse=True
    )
    sizes = np.array([sum(len(line.words) for line in lines) for lines in passages])
    vocabulary = list(numbers)
    stems = [vocabulary[number] for number in keys % len(numbers)]
    columns = [
        *_local_features(mentions, first, rows, sizes),
        *_episode_features(mentions, keys, rows, sizes, len(numbers)),
        np.array([min(len(stem), 14) / 7 for stem in stems]),
        np.array([stem[0].isdigit() for stem in stems]),
    ]
    slots = np.array([_slot(stem, language) for stem in stems])
    return WordTable(keys // len(numbers), stems, slots, np.stack(columns, 1).astype(np.float32))


def _slot(stem: str, language: str) -> int:
    return zlib.crc32(f"{language} {stem}".encode()) % LEXICON_SLOTS


def _mentions(lines: Passage) -> Iterator[tuple[Any, ...]]:
    """Each content word's stem, its position, and yes-or-no facts about its surroundings."""
    position = questions = 0
    for line in lines:
        is_question, words = line.is_question, line.words
        questions += is_question
        for index, word in enumerate(words):
            if word.is_content:
                before = words[index - 1] if index else None
                is_last = index + 1 == len(words)
                yield (
                    word.stem,
                    position + index,
                    is_question,
                    is_question and questions == 1 and position < OPENING_WORDS[-1],
                    bool(before and word.text[0].isupper()),
                    bool(before and before.is_content),
                    bool(before and before.stem in DETERMINERS),
                    any(w.stem in ANNOUNCERS for w in words[max(index - 4, 0) : index]),
                    not is_last and words[index + 1].is_content,
                    is_last,
                )
        position += len(words)


def _local_features(mentions: NDArray, first: NDArray, rows: NDArray, sizes: NDArray) -> list:
    positions, size = mentions[:, 2], sizes[mentions[:, 0]]
    counts = np.bincount(rows)
    facts = [np.bincount(rows, fact) for fact in mentions[:, 3:].T]
    fifths = np.unique(rows * 5 + positions * 5 // size) // 5
    return [
        np.log(counts),
        np.log(size[first]) - 6,
        np.log1p(positions[first]) / 3,
        np.bincount(rows, positions / size) / counts,
        np.bincount(fifths) / 3,
        *(np.log1p(np.bincount(rows, positions < limit)) for limit in OPENING_WORDS),
        *(np.log1p(fact) for fact in facts[:2]),
        *(fact / counts for fact in facts[2:]),
    ]


def _episode_features(
    mentions: NDArray, keys: NDArray, rows: NDArray, sizes: NDArray, width: int
) -> list:
    def in_chapter(offset: int, values: NDArray) -> NDArray:
        found = np.searchsorted(keys, keys + offset * width).clip(max=len(keys) - 1)
        return np.where(keys[found] == keys + offset * width, values[found], 0)

    counts, stems = np.bincount(rows), keys % width
    overall, spread = np.bincount(stems, counts)[stems], np.bincount(stems)[stems]
    closing = np.bincount(rows, sizes[mentions[:, 0]] - mentions[:, 2] <= LEAD_IN_WORDS)
    expected = overall * sizes[keys // width] / sizes.sum()
    return [
        np.log(overall) / 2,
        counts / overall,
        spread / len(sizes),
        np.log((counts + 0.5) / (expected + 0.5)),
        np.log1p(counts * np.log((len(sizes) + 1) / spread)),
        np.log1p(in_chapter(-1, counts)),
        np.log1p(in_chapter(1, counts)),
        np.log1p(in_chapter(-1, closing)),
    ]
