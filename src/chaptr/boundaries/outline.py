"""The chapters of either engine, before their titles are written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from chaptr.boundaries.judged import Judge, Judged
from chaptr.boundaries.request import Request
from chaptr.core.chapters import Chapter
from chaptr.core.evidence import Evidence
from chaptr.core.scores import Scores
from chaptr.media.source import Source
from chaptr.models.loaded import release_models


@dataclass(frozen=True)
class Outline:
    """`scores` are those that the starts were chosen by, and `drafts` the lalm engine's titles."""

    chapters: Sequence[Chapter]
    scores: Scores
    warnings: tuple[str, ...]
    drafts: Sequence[str | None] = ()

    @property
    def starts(self) -> list[float]:
        return [chapter.start for chapter in self.chapters]

    @property
    def given(self) -> list[str | None]:
        """The user's own titles."""
        return [chapter.title or None for chapter in self.chapters]


def plain_outline(request: Request, scores: Scores, evidence: Evidence) -> Outline:
    chapters = request.chapters(scores, evidence.duration)
    return Outline(chapters, scores, request.shortfall(len(chapters), evidence.duration))


def judged_outline(request: Request, scores: Scores, evidence: Evidence, source: Source) -> Outline:
    """With the audio language model's verdicts, reasons and titles."""
    assert source.recording
    release_models()
    judge = Judge(source.recording, evidence, request.options)
    judged = None if request.complete else judge.score(scores)
    outline = plain_outline(request, judged.scores if judged else scores, evidence)
    drafts = judge.titles(outline.starts, episode_title=source.title, given=outline.given)
    if judged is None:
        return replace(outline, drafts=drafts)
    chapters = [_explained(chapter, judged) for chapter in outline.chapters]
    return Outline(chapters, judged.scores, (*judged.warnings, *outline.warnings), drafts)


def _explained(chapter: Chapter, judged: Judged) -> Chapter:
    """With the model's reason. A paper decoder's mark comes with no probability."""
    confidence = None if judged.marks else chapter.confidence
    reason = chapter.reason or judged.reason(chapter.start)
    return replace(chapter, confidence=confidence, reason=reason)
