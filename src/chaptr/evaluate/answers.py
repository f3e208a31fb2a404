"""Running find, describe and summarize on questions with known answers, and scoring them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from chaptr import formats
from chaptr.answers.describe import describe
from chaptr.answers.find import find
from chaptr.answers.material import open_material
from chaptr.answers.results import Part
from chaptr.answers.summarize import summarize
from chaptr.core import progress
from chaptr.core.errors import InputError
from chaptr.core.options import Options
from chaptr.core.transcript import Sentence
from chaptr.evaluate.grounding import Grounding, Trial, round_share, score_by_duration
from chaptr.evaluate.judge import SummaryScore, judge_description, judge_summary
from chaptr.evaluate.questions import Question, read_question_file
from chaptr.lalm.engine import choose_engine
from chaptr.lalm.spans import Span
from chaptr.media.chapters import read_any_chapters
from chaptr.media.source import is_url
from chaptr.models.server import Server


@dataclass(frozen=True)
class AnswerReport:
    """A measure is None if there was no question, or no judge, for it."""

    grounding: dict[str, Grounding]
    round_share: float | None
    description_grade: float | None
    summary_tm: float | None
    summary_aes: float | None
    warnings: tuple[str, ...]


def listed_questions(path: Path) -> list[Question]:
    """The questions of a file, whose paths count from its folder."""
    if path.suffix.lower() != ".jsonl" or not path.is_file():
        raise InputError(f"{path} is not a .jsonl file of questions; name one, or add CHAPTERS.")
    return [
        question
        if is_url(question.audio)
        else replace(question, audio=str(path.parent / question.audio))
        for question in read_question_file(path)
    ]


def chapter_questions(input: str, chapters: Path, options: Options) -> list[Question]:
    """Each title is a query for its chapter, and the whole list stands for a summary."""
    result = read_any_chapters(chapters, options.encoding)
    with open_material(input, replace(options, llm=None), listen=False) as material:
        duration = material.evidence.duration
    pairs = zip(result.chapters, formats.ends(replace(result, duration=duration)), strict=True)
    spans = [Span(c.start, end, c.title, c.title) for c, end in pairs if end and c.start < end]
    queries = [Question(input, duration, "grounding", (span,)) for span in spans if span.text]
    return [*queries, Question(input, duration, "summary", tuple(spans))]


def evaluate_answers(questions: Sequence[Question], options: Options) -> AnswerReport:
    """`options.llm` is the judge. It does not word the answers, or it would judge itself."""
    if not questions:
        raise InputError("There are no questions to score; write one on each line.")
    # Chosen once, or the memory that the first question takes could change the next one's engine.
    has_audio = not any(formats.is_transcript(Path(question.audio)) for question in questions)
    answering = replace(options, llm=None, engine=choose_engine(options, has_audio))
    exam = _Exam(answering, Server(options.llm) if options.llm else None)
    with progress.step("Answering", len(questions)) as advance:
        for question in questions:
            getattr(exam, question.task)(question)
            advance(1)
    return exam.report()


class _Exam:
    """Has a method for each task, which answers one question and keeps its score."""

    def __init__(self, options: Options, judge: Server | None) -> None:
        self.options = options
        self.judge = judge
        self.trials: list[Trial] = []
        self.parts: list[Part] = []
        self.grades: list[float | None] = []
        self.scores: list[SummaryScore | None] = []
        self.warnings: list[str] = []

    def grounding(self, question: Question) -> None:
        span = question.spans[0]
        found = find(question.audio, span.text, self.options)
        best = next(((match.start, match.end) for match in found.matches), None)
        self.trials.append(Trial(best, (span.start, span.end), question.duration))
        self.warnings += found.warnings

    def description(self, question: Question) -> None:
        if not self.judge:
            self.warnings.append("Descriptions were not scored; name a judge with --llm.")
            return
        reference = _part(question.spans[0])
        ours = describe(question.audio, reference.start, reference.end, self.options)
        sentences = self._sentences(question)
        self.grades.append(judge_description(self.judge, sentences, reference, ours.text))
        self.warnings += ours.warnings

    def summary(self, question: Question) -> None:
        ours = summarize(question.audio, self.options)
        self.parts += ours.parts
        self.warnings += ours.warnings
        if self.judge:
            reference = [_part(span) for span in question.spans]
            sentences = self._sentences(question)
            self.scores.append(judge_summary(self.judge, sentences, reference, ours.parts))

    def report(self) -> AnswerReport:
        grades, scores = list(filter(None, self.grades)), list(filter(None, self.scores))
        warnings = list(dict.fromkeys(self.warnings))
        if unread := [*self.grades, *self.scores].count(None):
            warnings.append(f"{unread} of the judge's replies could not be read and were left out.")
        return AnswerReport(
            grounding=score_by_duration(self.trials),
            round_share=round_share((p.start, p.end) for p in self.parts) if self.parts else None,
            description_grade=fmean(grades) if grades else None,
            summary_tm=fmean(score.timing for score in scores) if scores else None,
            summary_aes=fmean(score.aes for score in scores) if scores else None,
            warnings=tuple(warnings),
        )

    def _sentences(self, question: Question) -> tuple[Sentence, ...]:
        with open_material(question.audio, self.options, listen=False) as material:
            return material.evidence.sentences


def _part(span: Span) -> Part:
    return Part(span.start, span.end, span.title, span.text)
