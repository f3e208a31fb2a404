"""Time-anchored questions to an audio model, in overlapping parts where a recording is too long."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from chaptr.core import progress
from chaptr.core.cache import Cache, key_of
from chaptr.core.times import format_time
from chaptr.lalm import spans
from chaptr.lalm.listener import Listener
from chaptr.lalm.spans import Span, Style, Timed
from chaptr.media.recording import Recording

MAX_OVERLAP_SECONDS = 60.0
MAX_OVERLAP_SHARE = 0.2
REPLY_TOKENS = 512
SUMMARY_TOKENS = 4096
# A summary that ends this long before its audio was cut off, or the model lost its place.
MAX_UNSUMMARIZED_SECONDS = 90.0


@dataclass(frozen=True)
class Hearing:
    """One model and one recording of `duration` seconds."""

    listener: Listener
    recording: Recording
    duration: float
    cache: Cache

    @property
    def style(self) -> Style:
        return spans.style_of(self.listener.layout)

    def locate(self, query: str) -> Timed:
        return self._merged(spans.grounding_prompt(query, self.style), spans.without_denials)

    def answer(self, question: str) -> Timed:
        """Each span's text is an answer, and its times are the support."""
        return self._merged(spans.question_prompt(question, self.style))

    def describe(self, start: float, end: float) -> str:
        """The model hears the whole recording if it can, and else only the interval."""
        if self.duration <= self.listener.max_seconds:
            return self._reply(0, self.duration, spans.description_prompt(start, end, self.style))
        texts = [
            self._reply(first, last, spans.description_prompt(0, last - first, self.style))
            for first, last in cut_parts(start, end, self.listener.max_seconds)
        ]
        return " ".join(filter(None, texts))

    def summarize(self) -> Timed:
        """Titled spans that follow each other without overlap."""
        joined: list[Span] = []
        warnings: list[str] = []
        heard_until = 0.0
        for start, end, timed in self._each_part(spans.summary_prompt(self.style), SUMMARY_TOKENS):
            warnings += timed.warnings
            found = _consecutive([spans.with_title(span) for span in timed.spans], end)
            reached = found[-1].end if found else start
            if end - reached > MAX_UNSUMMARIZED_SECONDS or not (found or timed.warnings):
                left = f"{format_time(reached)} to {format_time(end)}"
                warnings.append(f"The model gave no summary from {left}.")
            joined = _stitched(joined, found, (start + heard_until) / 2, heard_until)
            heard_until = end
        return Timed(tuple(_consecutive(joined, self.duration)), tuple(warnings))

    def _merged(self, prompt: str, tidy: Callable[[str], str] = str) -> Timed:
        """What two parts both heard, or each heard half of, becomes one span."""
        parts = [timed for _, _, timed in self._each_part(prompt, REPLY_TOKENS, tidy)]
        merged: list[Span] = []
        for span in sorted((s for part in parts for s in part.spans), key=lambda s: s.start):
            if merged and span.start <= merged[-1].end:
                end = max(merged[-1].end, span.end)
                merged[-1] = Span(merged[-1].start, end, merged[-1].text or span.text)
            else:
                merged.append(span)
        return Timed(tuple(merged), tuple(warning for part in parts for warning in part.warnings))

    def _each_part(
        self, prompt: str, max_tokens: int, tidy: Callable[[str], str] = str
    ) -> Iterator[tuple[float, float, Timed]]:
        """Each part's start and end, and its reply in the recording's time."""
        parts = cut_parts(0, self.duration, self.listener.max_seconds)
        with progress.step("Listening", len(parts)) as advance:
            for start, end in parts:
                timed = self._timed(start, end, prompt, max_tokens, tidy)
                moved = [replace(s, start=s.start + start, end=s.end + start) for s in timed.spans]
                where = f"In the part from {format_time(start)}: " if start else ""
                yield start, end, Timed(tuple(moved), tuple(where + w for w in timed.warnings))
                advance(1)

    def _timed(
        self, start: float, end: float, prompt: str, max_tokens: int, tidy: Callable[[str], str]
    ) -> Timed:
        def read(reply: str) -> Timed:
            return spans.parse_spans(tidy(reply), end - start)

        return read(self._reply(start, end, prompt, max_tokens, lambda r: not read(r).warnings))

    def _reply(
        self,
        start: float,
        end: float,
        prompt: str,
        max_tokens: int = REPLY_TOKENS,
        is_usable: Callable[[str], bool] = bool,
    ) -> str:
        key = key_of(self.listener.key, self.recording.identity, start, end, prompt)
        if entry := self.cache.get("replies", key):
            return entry["text"]
        text = self.listener.reply(self.recording.read(start, end), prompt, max_tokens).strip()
        if is_usable(text) or self.listener.repeats_itself:
            self.cache.put("replies", key, {"text": text})
        return text


def cut_parts(start: float, end: float, limit: float) -> list[tuple[float, float]]:
    """The fewest overlapping parts of one length, at most `limit`, that cover an interval."""
    if end - start <= limit:
        return [(start, end)]
    overlap = min(MAX_OVERLAP_SECONDS, MAX_OVERLAP_SHARE * limit)
    count = math.ceil((end - start - overlap) / (limit - overlap))
    hop = (end - start - overlap) / count
    firsts = [start + index * hop for index in range(count)]
    return [(first, min(first + hop + overlap, end)) for first in firsts]


def _consecutive(found: list[Span], end: float) -> list[Span]:
    """One span for each start. It ends with the next, if it had no end or ran past that."""
    distinct = list({span.start: span for span in found}.values())
    limits = [*(span.start for span in distinct[1:]), end]
    return [
        replace(span, end=min(span.end, limit) if span.end > span.start else limit)
        for span, limit in zip(distinct, limits, strict=False)
    ]


def _stitched(before: list[Span], after: list[Span], seam: float, heard_until: float) -> list[Span]:
    """Each side of the seam has its own part's starts, so the cut itself starts no topic."""
    kept = [span for span in before if span.start < seam]
    if not kept or not after:
        return before + after
    for span in after:
        if span.start >= seam:
            kept.append(span)
        elif span.end > heard_until:
            text = f"{kept[-1].text} {span.text or span.title}".strip()
            kept[-1] = replace(kept[-1], end=span.end, text=text)
    return kept
