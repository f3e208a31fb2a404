"""The lalm engine's part in a job: boundary scores with their reasons, and title drafts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chaptr.boundaries.fusion import fuse, refine
from chaptr.boundaries.select import select_starts
from chaptr.core.cache import Cache
from chaptr.core.evidence import Evidence
from chaptr.core.options import Options
from chaptr.core.scores import Scores
from chaptr.formats import one_line
from chaptr.lalm.decoders import Judgment, decode_runs, decode_votes
from chaptr.lalm.drafts import Brief, draft_titles
from chaptr.lalm.listener import open_listener
from chaptr.lalm.timed import Hearing
from chaptr.lalm.verdicts import Inquiry
from chaptr.lalm.windows import Window, slide
from chaptr.media.recording import Recording

# Reasoning costs many times what a letter does, so at most this share of the windows get it.
SHORTLIST_SHARE = 1 / 12
SHORTLIST_FLOOR = 8


@dataclass(frozen=True)
class Judged:
    """With `marks`, the scores are a decoder's marks, each certain, and there are no others."""

    scores: Scores
    warnings: tuple[str, ...] = ()
    marks: bool = False
    reasons: tuple[tuple[Window, str], ...] = ()

    def reason(self, time: float) -> str | None:
        """The reasoning that found a boundary in the window most nearly centred on `time`."""
        near = [(abs(w.middle - time), text) for w, text in self.reasons if w.start < time < w.end]
        return min(near)[1] if near else None


class Judge:
    """The model is loaded only for what the cache lacks."""

    def __init__(self, recording: Recording, evidence: Evidence, options: Options) -> None:
        self._evidence, self._options = evidence, options
        self._inquiry = Inquiry(open_listener(options), recording, Cache(options.cache))
        self._windows = slide(evidence.duration)
        self._summary_titles: dict[float, str] = {}

    def score(self, compact: Scores) -> Judged:
        if self._options.decoder == "fused":
            return self._fused(compact)
        return self._summarized() if self._options.decoder == "summary" else self._decoded()

    def titles(
        self,
        starts: Sequence[float],
        *,
        episode_title: str | None = None,
        given: Sequence[str | None] = (),
    ) -> list[str | None]:
        """A draft for each start without a given title, or None."""
        given = given or [None] * len(starts)
        summary = [
            None if own else self._summary_titles.get(start)
            for start, own in zip(starts, given, strict=True)
        ]
        settled = [own or title for own, title in zip(given, summary, strict=True)]
        chapters = list(map(Window, starts, [*starts[1:], self._evidence.duration]))
        brief = Brief(episode_title, self._options.hint, self._evidence.language)
        drafts = draft_titles(self._inquiry, chapters, self._evidence.sentences, brief, settled)
        return [title or draft for title, draft in zip(summary, drafts, strict=True)]

    def _fused(self, compact: Scores) -> Judged:
        leanings = self._inquiry.leanings(self._windows)
        fused = fuse(compact, self._windows, leanings)
        warnings = _abstained(
            leanings.count(None), len(leanings), "the compact scores decide there"
        )
        if leanings.count(None) == len(leanings):
            return Judged(compact, warnings)
        question = self._inquiry.listener.manner.question
        judgments = self._inquiry.judgments(shortlist(fused.scores, self._windows), question)
        unread = sum(verdict.boundary is None for _, verdict in judgments)
        warnings += _abstained(
            unread, len(judgments), "those have no reason", "shortlisted windows"
        )
        return Judged(refine(fused, judgments), warnings, reasons=_reasons(judgments))

    def _decoded(self) -> Judged:
        votes, manner = self._options.decoder == "votes", self._inquiry.listener.manner
        question = (manner.with_time if votes else manner).question
        judgments = self._inquiry.judgments(self._windows, question)
        marks = decode_votes(judgments) if votes else decode_runs(judgments)
        unread = sum(
            verdict.boundary is None or (votes and verdict.boundary and verdict.time is None)
            for _, verdict in judgments
        )
        warnings = _abstained(unread, len(judgments), "chapters may be missing")
        return Judged(_certain(marks), warnings, marks=True, reasons=_reasons(judgments))

    def _summarized(self) -> Judged:
        inquiry = self._inquiry
        duration = self._evidence.duration
        summary = Hearing(inquiry.listener, inquiry.recording, duration, inquiry.cache).summarize()
        # The first part is the first chapter, wherever the model lets it begin.
        starts = [0.0, *(span.start for span in summary.spans[1:])]
        parts = list(zip(starts, summary.spans, strict=False))
        self._summary_titles = {start: span.title for start, span in parts if span.title}
        reasons = [(Window(t - 1, t + 1), one_line(span.text)) for t, span in parts if span.text]
        return Judged(_certain(starts[1:]), summary.warnings, marks=True, reasons=tuple(reasons))


def shortlist(scores: Scores, windows: Sequence[Window]) -> list[Window]:
    """The windows centred nearest the best starts. `--count` has no say, so a rerun is cached."""
    starts = select_starts(scores, windows[-1].end)[1:]
    most = max(SHORTLIST_FLOOR, round(SHORTLIST_SHARE * len(windows)))
    best = sorted(starts, key=lambda start: -start.confidence)[:most]
    middles = np.array([window.middle for window in windows])
    return sorted({windows[int(np.abs(middles - start.time).argmin())] for start in best})


def _certain(marks: Sequence[float]) -> Scores:
    return Scores(np.array(marks, np.float64), np.ones(len(marks)))


def _reasons(judgments: Sequence[Judgment]) -> tuple[tuple[Window, str], ...]:
    return tuple((w, one_line(v.reasoning)) for w, v in judgments if v.boundary and v.reasoning)


def _abstained(count: int, total: int, effect: str, what: str = "windows") -> tuple[str, ...]:
    if not count:
        return ()
    return (f"The model abstained on {count} of {total} {what} (no readable verdict); {effect}.",)
