"""Learning how a show titles its chapters, as the JSON fields of a `Manner`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean, median
from typing import Any

import numpy as np

from chaptr.core.chapters import Chapter
from chaptr.core.evidence import Evidence
from chaptr.core.platforms import MAX_TITLE_CHARACTERS, PLATFORMS
from chaptr.titles.chapter import SpokenChapter, read_chapters
from chaptr.titles.manner import LONGEST_TITLE, Segment
from chaptr.titles.salience import is_everyday
from chaptr.titles.words import Word, split_words

FEWEST_USES = 3
FIXED_SHARE = 0.5
SEGMENT_CUES = 20
MOST_NAMES = 100
MOST_FAVOURITES = 300
SPONSOR = re.compile(r"(?i)((?:sponsor\w*|ad|werbung)(?: by|:| -| –) ).+")
OPENING = re.compile(r"(?i)intro|welcome|open|hello|begrüßung|einleitung")
CLOSING = re.compile(r"(?i)outro|wrap|clos|conclu|bye|final|recap|fazit|abschied|ende")


@dataclass(frozen=True)
class Titled:
    episode: int
    title: str
    words: tuple[Word, ...]
    heard: SpokenChapter
    is_last: bool

    @property
    def key(self) -> str:
        return " ".join(word.stem for word in self.words)


def learn_titles(episodes: Sequence[tuple[Evidence, Sequence[Chapter]]]) -> dict[str, Any]:
    titled = list(_titled(episodes))
    if not titled:
        return {}
    language = Counter(evidence.language or "und" for evidence, _ in episodes).most_common(1)[0][0]
    uses = Counter(item.key for item in titled)
    topical = [t for t in titled if uses[t.key] < FEWEST_USES and not SPONSOR.match(t.title)]
    return {
        **_looks(topical or titled, language),
        **_stock_titles(titled, len(episodes)),
        "names": _names(topical, language),
        "segments": [asdict(segment) for segment in _segments(titled)],
        "favourites": _favourites(topical),
    }


def _titled(episodes: Sequence[tuple[Evidence, Sequence[Chapter]]]) -> Iterator[Titled]:
    for number, (evidence, chapters) in enumerate(episodes):
        heard = read_chapters(evidence, [chapter.start for chapter in chapters])
        for chapter, spoken in zip(chapters, heard, strict=True):
            title = chapter.title.strip()
            words = split_words(title, spoken.language)
            if words and title.isprintable() and len(title) <= LONGEST_TITLE:
                yield Titled(number, title, words, spoken, spoken is heard[-1])


def _looks(titled: Sequence[Titled], language: str) -> dict[str, Any]:
    inner = [w.text for t in titled for w in t.words[1:] if w.is_content and w.text.isalpha()]
    case = "sentence"
    if fmean(item.title.islower() for item in titled) > 0.8:
        case = "lower"
    elif language != "de" and inner and fmean(not word.islower() for word in inner) > 0.8:
        case = "title"
    longest = np.percentile([len(item.title) for item in titled], 80)
    limit = PLATFORMS["youtube"].advised_title_characters
    return {
        "case": case,
        "max_characters": int(np.clip(longest, MAX_TITLE_CHARACTERS, limit)),
        "words": round(fmean(sum(word.is_content for word in t.words) for t in titled), 1),
    }


def _stock_titles(titled: Sequence[Titled], episodes: int) -> dict[str, str]:
    firsts = [item.title for item in titled if item.heard.index == 0]
    lasts = [item.title for item in titled if item.is_last]
    sponsors = (f"{named[1]}{{}}" for item in titled if (named := SPONSOR.match(item.title)))
    always = max(FEWEST_USES, FIXED_SHARE * episodes)
    found = {
        "first": _usual(firsts, always),
        "last": _usual(lasts, always),
        "intro": _usual(filter(OPENING.search, firsts), 2),
        "outro": _usual(filter(CLOSING.search, lasts), 2),
        "sponsor": _usual(sponsors, 2),
    }
    return {name: title for name, title in found.items() if title}


def _usual(titles: Iterable[str], fewest: float) -> str | None:
    return next((title for title, n in Counter(titles).most_common(1) if n >= fewest), None)


def _names(titled: Sequence[Titled], language: str) -> list[str]:
    """Uncommon words that the titles of several episodes write with a capital."""
    words = ((item.episode, word) for item in titled for word in item.words[1:] if word.is_content)
    spelt = {(episode, word.text.removesuffix("'s"), word.stem) for episode, word in words}
    counts = Counter(
        text
        for _, text, stem in sorted(spelt)
        if text != text.lower() and not is_everyday(stem, language)
    )
    return [text for text, count in counts.most_common(MOST_NAMES) if count > 1]


def _segments(titled: Sequence[Titled]) -> Iterator[Segment]:
    groups = defaultdict(list)
    for item in titled:
        groups[item.key].append(item)
    overall = Counter(cue for item in titled for cue in item.heard.cues)
    for own in groups.values():
        if len({item.episode for item in own}) < FEWEST_USES:
            continue
        cues = _telling_cues(own, overall, len(titled))
        trial = Segment(Counter(item.title for item in own).most_common(1)[0][0], cues, 0)
        usual = median(trial.share_heard(item.heard.cues) for item in own)
        strays = [trial.share_heard(t.heard.cues) for t in titled if t.key != own[0].key]
        # A segment may be confused with about one other chapter in ten episodes.
        stray = sorted(strays, reverse=True)[titled[-1].episode // 10 :][:1] or [0]
        threshold = max(0.4 * usual, stray[0] + 0.01, 2 / max(len(cues), 1))
        if threshold <= usual:
            yield Segment(trial.title, cues, round(threshold - 0.0005, 3))


def _telling_cues(own: Sequence[Titled], overall: Counter[str], total: int) -> tuple[str, ...]:
    counts = Counter(cue for item in own for cue in item.heard.cues)

    def elsewhere(cue: str) -> float:
        return (overall[cue] - counts[cue]) / max(total - len(own), 1)

    fewest = max(FEWEST_USES, 0.3 * len(own))
    telling = [c for c, n in counts.items() if n >= fewest and n / len(own) > 8 * elsewhere(c)]
    telling = [cue for cue in telling if len(cue) <= LONGEST_TITLE]
    telling.sort(key=lambda cue: (4 * elsewhere(cue) - counts[cue] / len(own), cue))
    return tuple(telling[:SEGMENT_CUES])


def _favourites(titled: Sequence[Titled]) -> dict[str, float]:
    """How much more or less often than expected the show puts each word in a title."""
    expected: dict[str, float] = defaultdict(float)
    used: Counter[str] = Counter()
    for item in titled:
        used.update({word.stem for word in item.words} & item.heard.salience.keys())
        for stem, chance in item.heard.salience.items():
            expected[stem] += chance
    usual = max(used.total(), 1) / max(sum(expected.values()), 1)
    ratios = {stem: (used[stem] + 1) / (usual * chance + 1) for stem, chance in expected.items()}
    # One use says more about its episode than about the show.
    notable = [stem for stem, r in ratios.items() if r < 0.75 or (r > 1.3 and used[stem] > 1)]
    notable.sort(key=lambda stem: (-abs(np.log(ratios[stem])), stem))
    return {stem: round(min(ratios[stem], 10), 2) for stem in notable[:MOST_FAVOURITES]}
