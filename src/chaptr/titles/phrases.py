"""Titles made of a chapter's own phrases, for any language."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, pairwise

from chaptr.titles import german
from chaptr.titles.chapter import SpokenChapter
from chaptr.titles.languages import language_named
from chaptr.titles.salience import episode_share
from chaptr.titles.words import IS_UNSPACED, Line, Span, Word, content_runs, content_stems

KEPT_PHRASES = 14
PAIRED_PHRASES = 7
# A word that this share of all episodes use says nothing about one.
VAGUE_SHARE = 0.6
# Doubts that a phrase is well formed. One that was said once may be an accident of word order.
ONCE_SAID = 0.3
NOT_A_NOUN = 0.35
FRAGMENT = 0.5
VAGUE = 0.35
PAIR = 0.2
MOST_DOUBT = 0.9


def phrase_titles(chapter: SpokenChapter) -> dict[str, float]:
    """Candidates, the best first, each with a fluency that is zero for a faultless one."""
    language = chapter.language
    doubts = _phrases(chapter, language)
    stems = {text: content_stems(text, language) & chapter.salience.keys() for text in doubts}
    for text in doubts:
        is_vague = all(episode_share(stem, language) > VAGUE_SHARE for stem in stems[text])
        doubts[text] = min(doubts[text] + VAGUE * is_vague, MOST_DOUBT)

    def worth(text: str) -> float:
        gain = sum(chapter.salience[stem] for stem in sorted(stems[text]))
        return gain / math.sqrt(len(stems[text]) or 1) * (1 - doubts[text])

    best = sorted(doubts, key=worth, reverse=True)[:KEPT_PHRASES]
    titles = {text: doubts[text] for text in best}
    for first, second in combinations(best[:PAIRED_PHRASES], 2):
        if not _overlap(stems[first], stems[second]) and "?" not in first + second:
            pair = f"{first}{language_named(language).conjunction}{second}"
            titles[pair] = PAIR + doubts[first] + doubts[second]
    return {text: -doubt for text, doubt in titles.items()}


def _phrases(chapter: SpokenChapter, language: str) -> dict[str, float]:
    # German marks its nouns with capitals, unless the transcript has none.
    by_capitals = language == "de" and not chapter.text.islower()
    nouns = german.nouns(chapter.lines) if by_capitals else _nouns(chapter, language)
    said: Counter[str] = Counter()
    words: dict[str, tuple[Word, ...]] = {}
    for line in chapter.lines:
        runs = list(german.noun_runs(line, nouns) if by_capitals else content_runs(line))
        for first, stop in [*runs, *_linked(line, runs, language)]:
            said[line.span(first, stop)] += 1
            words[line.span(first, stop)] = line.words[first:stop]
    inside = _times_inside(said, words)
    doubts = {
        text: _doubt(words[text], times, inside[text], None if by_capitals else nouns)
        for text, times in said.items()
    }
    if by_capitals:
        doubts |= dict.fromkeys(german.questions(chapter.lines), 0.0)
    if unfit := language_named(language).unfit:
        doubts = {text: doubt for text, doubt in doubts.items() if not re.search(unfit, text, re.I)}
    return doubts or dict.fromkeys(chapter.salience, NOT_A_NOUN)


def _doubt(words: tuple[Word, ...], times: int, inside: int, nouns: set[str] | None) -> float:
    text = words[0].text
    if len(words) == 1 and (text.isdigit() or (len(text) == 1 and IS_UNSPACED.match(text))):
        return MOST_DOUBT
    once_said = ONCE_SAID * (len(words) > 1) / times**2 / (2 if nouns is None else 1)
    lacks_noun = bool(nouns and words[0].stem not in nouns)
    return once_said + FRAGMENT * (inside / times) ** 2 + NOT_A_NOUN * lacks_noun


def _times_inside(said: Counter[str], words: dict[str, tuple[Word, ...]]) -> Counter[str]:
    """How often each phrase is only part of a set phrase, as "machine" is of "machine learning"."""
    inside: Counter[str] = Counter()
    for text, parts in words.items():
        if len(parts) > 1 and said[text] > 1 and all(word.is_content for word in parts):
            offset = parts[0].start
            for part in (text[parts[1].start - offset :], text[: parts[-2].end - offset]):
                inside[part] = max(inside[part], said[text])
    return inside


def _nouns(chapter: SpokenChapter, language: str) -> set[str]:
    """The words that follow an article or look like names; none if no articles are known."""
    articles = set(language_named(language).articles.split())
    return {
        word.stem
        for line in (chapter.lines if articles else ())
        for before, word in pairwise(line.words)
        if word.text[0].isupper() or before.stem in articles or word.text.startswith(("l'", "l’"))
    }


def _linked(line: Line, runs: list[Span], language: str) -> Iterator[Span]:
    """Two runs with a link such as "of" between them."""
    links = language_named(language).links.split("|")
    for first, middle in runs:
        for resume, stop in runs:
            if 0 < resume - middle <= 2 and line.span(middle, resume) in links:
                is_cut = stop < len(line.words) and line.words[stop].text[0].isupper()
                if not is_cut and not any(map(line.gap, range(middle, resume + 1))):
                    yield first, stop


def _overlap(first: set[str], second: set[str]) -> bool:
    """Whether two phrases share a word, in any inflection or as part of a compound."""
    ours, theirs = ({re.sub(r"\W", "", stem) for stem in stems} for stems in (first, second))
    return any(a[:5] == b[:5] or a in b or b in a for a in ours for b in theirs)
