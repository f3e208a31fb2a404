"""Answering from the transcript's own words: rank passages, then mark the answer in the best."""

import re
from collections.abc import Sequence

from chaptr.answers import readers
from chaptr.answers.passages import Passage
from chaptr.answers.results import Answer, Quote
from chaptr.core.transcript import Sentence, join_words

# The thresholds are logits. They lean towards "does not say" over an answer that is none.
MIN_BEARING = 1.0
MIN_SCORE = 2.0
MARGIN_WEIGHT = 0.4
MIN_MULTILINGUAL_BEARING = 0.0
# The ranker overlooks a fact said in passing, so a passage with the question's words needs less.
LITERAL_COVERAGE = 0.6
MIN_LITERAL_BEARING = -5.0
MIN_LITERAL_MARGIN = -7.0
READ_PASSAGES = 3
MAX_BEHIND_BEST = 4.0
# A verdict or an explanation is seldom one run of words, so the reader's doubt counts less.
LOWEST_OPEN_MARGIN = -5.0
MIN_EXPLANATION_CHARACTERS = 160

_OPEN_QUESTION = re.compile(
    r"(?:is|are|was|were|do|does|did|can|could|should|would|will|has|have|why"
    r"|how(?! (?:many|much|long|old|often|far|big|large|fast)))(?:n['’]t)?\b"
    r"|.*\b(?:advice|opinion|view|think|say about|said about|explain|happened"
    r"|cause[sd]|difference)\b",
    re.IGNORECASE,
)


def read_answer(
    question: str, passages: Sequence[Passage], language: str | None, device: str | None
) -> Answer:
    bearings = readers.rank(question, [passage.text for passage in passages], language, device)
    ranked = sorted(zip(bearings, passages, strict=True), key=lambda pair: -pair[0])
    if language != "en":
        bearing, passage = ranked[0]
        return quoted(passage.sentences) if bearing >= MIN_MULTILINGUAL_BEARING else Answer(None)
    is_open = bool(_OPEN_QUESTION.match(question))
    likely = [
        (bearing, passage)
        for bearing, passage in ranked[:READ_PASSAGES]
        if bearing >= ranked[0][0] - MAX_BEHIND_BEST
        and _is_worth_reading(bearing, passage, is_open)
    ]
    return _marked(question, likely, is_open, device) if likely else Answer(None)


def quoted(sentences: Sequence[Sentence], text: str | None = None) -> Answer:
    """An answer that rests on these sentences, and consists of them unless `text` is given."""
    words = join_words(sentence.text for sentence in sentences)
    support = (Quote(s.start, s.end, s.text, s.speaker) for s in sentences)
    return Answer(text or words, tuple(support))


def _is_worth_reading(bearing: float, passage: Passage, is_open: bool) -> bool:
    is_literal = not is_open and passage.coverage >= LITERAL_COVERAGE
    return bearing >= (MIN_LITERAL_BEARING if is_literal else MIN_BEARING)


def _marked(
    question: str, likely: list[tuple[float, Passage]], is_open: bool, device: str | None
) -> Answer:
    readings = readers.read(question, [passage.text for _, passage in likely], device)
    accepted = []
    for (bearing, passage), reading in zip(likely, readings, strict=True):
        margin = max(reading.margin, LOWEST_OPEN_MARGIN) if is_open else reading.margin
        score = bearing + MARGIN_WEIGHT * margin
        is_literal = passage.coverage >= LITERAL_COVERAGE and margin >= MIN_LITERAL_MARGIN
        if is_literal or score >= MIN_SCORE:
            accepted.append((score, passage, reading))
    if not accepted:
        return Answer(None)
    _, passage, reading = max(accepted, key=lambda candidate: candidate[0])
    marked = passage.sentences_at(reading.first, reading.end)
    if is_open:
        return quoted(_explanation(passage.sentences, marked))
    return quoted(marked, passage.text[reading.first : reading.end].strip(" ,;:"))


def _explanation(sentences: Sequence[Sentence], marked: Sequence[Sentence]) -> list[Sentence]:
    """The marked sentences and what follows, until enough of it is not a question."""
    chosen = list(marked)
    for sentence in sentences[sentences.index(marked[-1]) + 1 :]:
        stated = sum(len(s.text) for s in chosen if not s.text.endswith("?"))
        if stated >= MIN_EXPLANATION_CHARACTERS or (stated and sentence.text.endswith("?")):
            break
        chosen.append(sentence)
    return chosen
