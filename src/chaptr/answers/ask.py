"""An answer to a question, with the times that support it."""

import re
from dataclasses import replace
from pathlib import Path

from chaptr.answers.material import Material, checked_query, open_material
from chaptr.answers.passages import retrieve
from chaptr.answers.results import Answer, Quote
from chaptr.core.errors import ChaptrError
from chaptr.core.options import Options
from chaptr.core.style import Style
from chaptr.core.transcript import Sentence, sentence_range
from chaptr.models.embedder import embed

RANKED_PASSAGES = 10
LLM_PASSAGES = 14
OPENING_SECONDS = 300
# Speakers introduce themselves and their subject here, in words that no question shares.
LLM_OPENING_SENTENCES = 15
UNSUPPORTED = (
    "The --llm answer could not be checked against the transcript, so the transcript is quoted."
)

_RECORDING = r"(?:(?:this|the) (?:episode|recording|podcast|video|talk|show|lecture)|this|it)"
_ASKS_FOR_TOPICS = re.compile(
    rf"(?:what(?: is|['’]s) {_RECORDING} about|what does {_RECORDING} cover"
    r"|what do they (?:talk about|discuss)|what (?:is|are) the (?:main )?(?:topic|subject)s?"
    rf"|(?:what|which) topics are (?:covered|discussed))(?: (?:of|in) {_RECORDING})?\W*",
    re.IGNORECASE,
)
_ASKS_FOR_GUEST = re.compile(
    rf"who(?: is| are| was|['’]s) (?:the|today['’]s) guests?(?: (?:of|in|on) {_RECORDING})?\W*",
    re.IGNORECASE,
)
_INTRODUCES_GUEST = re.compile(
    r"\b(?i:guests?|joined|joining (?:us|me)|conversation with|here with)\b.*\b[A-Z][a-z]"
)


def ask(input: str | Path, question: str, options: Options) -> Answer:
    question = checked_query(question, "question")
    with open_material(input, options) as material:
        answer = _heard(material, question) if material.hearing else _read(material, question)
        return replace(answer, warnings=material.warnings + answer.warnings)


def _heard(material: Material, question: str) -> Answer:
    assert material.hearing
    timed = material.hearing.answer(question)
    spans = [span for span in timed.spans if span.text]
    if not spans and (timed.warnings or timed.spans):
        raise ChaptrError(
            f"{' '.join(timed.warnings[:1]) or 'The model gave times but no answer.'} "
            "Reword the question, or use --engine compact."
        )
    text = " ".join(dict.fromkeys(span.text for span in spans))
    support = tuple(material.said(span.start, span.end) for span in spans)
    return Answer(text or None, support, timed.warnings)


def _read(material: Material, question: str) -> Answer:
    from chaptr.answers.reading import quoted, read_answer

    evidence, device = material.evidence, material.options.device
    if not evidence.sentences:
        return Answer(None)
    if _ASKS_FOR_TOPICS.fullmatch(question):
        return _topics(material)
    vector = embed([question], evidence.language, device)[0]
    passages = retrieve(evidence, question, vector, LLM_PASSAGES)
    warnings: tuple[str, ...] = ()
    if material.writer:
        shown = {*evidence.sentences[:LLM_OPENING_SENTENCES]}.union(
            *(p.sentences for p in passages)
        )
        in_order = [sentence for sentence in evidence.sentences if sentence in shown]
        if answer := material.writer.answer(question, in_order, evidence):
            return answer
        warnings = (UNSUPPORTED,)
    if _ASKS_FOR_GUEST.fullmatch(question) and (introduction := _introduction(evidence.sentences)):
        return replace(quoted(introduction), warnings=warnings)
    answer = read_answer(question, passages[:RANKED_PASSAGES], evidence.language, device)
    return replace(answer, warnings=warnings)


def _topics(material: Material) -> Answer:
    """No one passage says what all of the recording is about, but its parts' titles do."""
    from chaptr.answers.summarize import titled_spans
    from chaptr.boundaries.request import Request

    spans, warnings = titled_spans(material, Request(material.options), Style())
    support = tuple(Quote(span.start, span.end, span.title) for span in spans)
    return Answer("; ".join(span.title for span in spans), support, warnings)


def _introduction(sentences: tuple[Sentence, ...]) -> list[Sentence]:
    opening = sentences[sentence_range(sentences, 0, OPENING_SECONDS)]
    return [sentence for sentence in opening if _INTRODUCES_GUEST.search(sentence.text)][:1]
