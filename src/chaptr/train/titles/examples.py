"""Prompts and titles to fit the writer on. Every title is model-written.

`labels.tsv` titles chapters of the shows whose licences allow it, as their creators' own titles
are often jokes. `invented.tsv` has made-up chapters from the genres that those shows lack.
"""

import csv
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import resources

from chaptr.titles.excerpt import prompt_for
from chaptr.titles.salience import Weights, weigh_words
from chaptr.titles.words import Passage, read_line
from chaptr.train.corpus import Episode
from chaptr.train.titles.salience import passages_of

UNPUNCTUATED_PERCENT = 12
# Words are weighed against the other chapters of an episode, so invented ones are grouped.
INVENTED_EPISODE_CHAPTERS = 10


@dataclass(frozen=True)
class Example:
    prompt: str
    titles: Sequence[str]


def read_table(name: str) -> list[dict[str, str]]:
    text = resources.files(__package__).joinpath(name).read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))


def gather_examples(episodes: Iterable[Episode], weights: Weights) -> list[Example]:
    """Both tables, evenly interleaved. Each keeps its order, so its last rows count most."""
    tables = [list(_labelled(episodes, weights)), list(_invented(weights))]
    places = [(i / len(table), example) for table in tables for i, example in enumerate(table)]
    return [example for _, example in sorted(places, key=lambda place: place[0])]


def _labelled(episodes: Iterable[Episode], weights: Weights) -> Iterator[Example]:
    rows = read_table("labels.tsv")
    wanted = {(row["show"], row["episode"]) for row in rows}
    prompts = {
        (episode.show, episode.episode): _prompts(passages_of(episode), weights)
        for episode in episodes
        if (episode.show, episode.episode) in wanted
    }
    for row in rows:
        yield _example(prompts[row["show"], row["episode"]][int(row["chapter"])], row["titles"])


def _invented(weights: Weights) -> Iterator[Example]:
    rows = read_table("invented.tsv")
    for first in range(0, len(rows), INVENTED_EPISODE_CHAPTERS):
        group = rows[first : first + INVENTED_EPISODE_CHAPTERS]
        texts = [re.split(r"(?<=[.?!]) ", row["text"]) for row in group]
        passages = [[read_line(sentence, "en") for sentence in text] for text in texts]
        for row, prompt in zip(group, _prompts(passages, weights), strict=True):
            yield _example(prompt, row["titles"])


def _prompts(passages: Sequence[Passage], weights: Weights) -> list[str]:
    return list(map(prompt_for, passages, weigh_words(passages, "en", weights)))


def _example(prompt: str, titles: str) -> Example:
    is_raw = zlib.crc32(titles.encode()) % 100 < UNPUNCTUATED_PERCENT
    return Example(_as_raw_captions(prompt) if is_raw else prompt, titles.split("|"))


def _as_raw_captions(prompt: str) -> str:
    keywords, text = prompt.removeprefix("Keywords: ").split(" Text: ", 1)
    text, question = text.rsplit(" What is a short", 1)
    text = re.sub(r"[.,?!\"]+(?= |$)", "", text)
    return f"Keywords: {keywords.lower()} Text: {text.lower()}. What is a short{question}"
