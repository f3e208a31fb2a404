"""When a phrase is said, or a topic talked about."""

import re
from bisect import bisect_right
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from chaptr.answers.material import checked_query, open_material
from chaptr.answers.phrases import PhraseIndex
from chaptr.answers.results import Found, Match
from chaptr.answers.terms import plain_words
from chaptr.core.evidence import Evidence
from chaptr.core.options import Options
from chaptr.core.style import Style
from chaptr.models.embedder import embed

if TYPE_CHECKING:
    from chaptr.answers.topics import TopicIndex

# A shell takes the quotes off, so this many words that are really said also count as a phrase.
MIN_UNQUOTED_WORDS = 6
MIN_UNQUOTED_LIKENESS = 0.85
MIN_MENTION_LIKENESS = 0.95
MAX_MENTIONS = 10

_QUOTED = re.compile(r"""["'“‘„‚«»「]([^"“”„«»「」]+)["'”’“‘»«」][.?!]?""")


def find(input: str | Path, query: str, options: Options) -> Found:
    query = checked_query(query, "query")
    with open_material(input, options, listen=not _QUOTED.fullmatch(query)) as material:
        if not material.hearing:
            return Found(tuple(Finder(material.evidence, options).find(query)), material.warnings)
        timed = material.hearing.locate(query)
        matches = [
            Match(span.start, span.end, 1.0, material.said(span.start, span.end).text or span.text)
            for span in timed.spans
        ]
        return Found(tuple(matches), material.warnings + timed.warnings)


class Finder:
    """The compact engine's search. No model is loaded until a query is not a phrase."""

    def __init__(self, evidence: Evidence, options: Options) -> None:
        self.evidence = evidence
        self.options = options
        self.phrases = PhraseIndex(evidence.cues, evidence.duration, evidence.language)

    def find(self, query: str) -> list[Match]:
        said = self.phrases.find(query)
        if _QUOTED.fullmatch(query) or _is_unquoted_phrase(query, said):
            return said
        if not self.evidence.sentences:
            return []
        mentions = [match for match in said if match.score >= MIN_MENTION_LIKENESS]
        vector = embed([query], self.evidence.language, self.options.device)[0]
        topics = self._topics.find(query, vector, is_said=bool(mentions))
        return topics + self._in_passing(mentions, topics)

    @cached_property
    def _topics(self) -> "TopicIndex":
        from chaptr.answers.features import start_probabilities
        from chaptr.answers.topics import TopicIndex
        from chaptr.boundaries.compact import score

        evidence = self.evidence
        scores = score(evidence, Style(), self.options)
        starts = start_probabilities(evidence.sentences, scores)
        return TopicIndex(evidence.sentences, evidence.embeddings, starts, evidence.language)

    def _in_passing(self, mentions: list[Match], topics: list[Match]) -> list[Match]:
        """Sentences outside the topic's intervals that hold the query's very words."""
        sentences = self.evidence.sentences
        found: list[Match] = []
        for mention in mentions:
            middle = (mention.start + mention.end) / 2
            if not any(match.start <= middle <= match.end for match in topics + found):
                holder = sentences[bisect_right(sentences, middle, key=lambda s: s.start) - 1]
                found.append(Match(holder.start, holder.end, topics[-1].score / 2, holder.text))
            if len(found) == MAX_MENTIONS:
                break
        return found


def _is_unquoted_phrase(query: str, said: list[Match]) -> bool:
    words = query.split()
    is_heading = sum(word[0].isupper() for word in words) > len(words) / 2
    is_long = len(words) >= MIN_UNQUOTED_WORDS or len(plain_words(query)) >= 2 * MIN_UNQUOTED_WORDS
    return is_long and not is_heading and any(m.score >= MIN_UNQUOTED_LIKENESS for m in said)
