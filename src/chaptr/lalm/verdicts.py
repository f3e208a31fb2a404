"""Asking about a recording's windows, and keeping the answers so that a stopped run resumes."""

import logging
import math
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import tee
from typing import Any, TypeVar

from chaptr.core import progress
from chaptr.core.cache import Cache, key_of
from chaptr.core.wav import SAMPLE_RATE
from chaptr.lalm.decoders import Judgment
from chaptr.lalm.listener import Listener, Question
from chaptr.lalm.prompts import REASONING_TOKENS
from chaptr.lalm.replies import Verdict, parse_reply, split_reasoning
from chaptr.lalm.windows import WINDOW_SECONDS, Samples, Window, cut
from chaptr.media.recording import Recording

# Answers are kept in pages, so that saving one more never rewrites all before it.
PAGE_SIZE = 64
SAVE_EVERY_SECONDS = 0.5

Request = tuple[Window | None, str]
Item = TypeVar("Item")
Answer = TypeVar("Answer")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Inquiry:
    """One model's cached answers about one recording."""

    listener: Listener
    recording: Recording
    cache: Cache

    def leanings(self, windows: Sequence[Window]) -> list[float | None]:
        """For each window, the log-odds of the two letters, without any reasoning."""

        def ask(missing: Sequence[Window]) -> Iterator[list[float | None]]:
            with closing(self._blocks()) as blocks:
                yield from self.listener.backend.leanings(blocks, missing)

        return self._resumed("Scoring windows", windows, ask, lambda leaning: leaning is not None)

    def judgments(self, windows: Sequence[Window], question: str) -> list[Judgment]:
        """Each window encoded on its own and reasoned about, as in the paper."""

        def ask(missing: Sequence[tuple[Window, str]]) -> Iterator[list[str]]:
            clips = self._clips([window for window, _ in missing])
            questions = (Question(clip, question) for clip in clips)
            return self.listener.backend.replies(questions, REASONING_TOKENS, think=True)

        def decides(text: str) -> bool:
            return parse_reply(text, WINDOW_SECONDS).boundary is not None

        replies = self._resumed("Reasoning", [(w, question) for w in windows], ask, decides)
        return [(w, parse_reply(text, w.seconds)) for w, text in zip(windows, replies, strict=True)]

    def answers(self, task: str, prompts: Sequence[Request], max_tokens: int) -> list[str]:
        """Replies without reasoning to prompts, each about a window or about its text alone."""

        def ask(missing: Sequence[Request]) -> Iterator[list[str]]:
            questions = (Question(self.recording.read(*w) if w else None, t) for w, t in missing)
            return self.listener.backend.replies(questions, max_tokens, think=False)

        return self._resumed(task, prompts, ask, lambda text: bool(split_reasoning(text)[1]))

    def _blocks(self) -> Generator[Samples, None, None]:
        """Closing this ends ffmpeg, also when the windows stop short of the last block."""
        yield from self.recording.blocks()

    def _clips(self, windows: Sequence[Window]) -> Iterator[Samples]:
        """Decoding straight through pays only if the windows leave few gaps."""
        if sum(window.seconds for window in windows) > windows[-1].end:
            with closing(self._blocks()) as blocks:
                yield from cut(blocks, windows)
        else:
            yield from (self.recording.read(*window) for window in windows)

    def _resumed(
        self,
        task: str,
        items: Sequence[Item],
        ask: Callable[[Sequence[Item]], Iterator[list[Answer]]],
        is_usable: Callable[[Answer], bool],
    ) -> list[Answer]:
        """An answer for each item. Only those that the cache lacks are asked for."""
        key = key_of(self.listener.key, self.recording.identity, items)
        journal = _Journal(self.cache, key, len(items))
        answers = dict(journal.answers)
        missing = [index for index in range(len(items)) if index not in answers]
        if missing:
            forecast = _Forecast(task, len(missing), self.listener.backend.is_slow)
            places = iter(missing)
            with progress.step(task, len(items)) as advance, closing(journal):
                advance(len(answers))
                for batch in ask([items[index] for index in missing]):
                    new = {next(places): answer for answer in batch}
                    answers |= new
                    keep_all = self.listener.repeats_itself
                    journal.add({i: said for i, said in new.items() if keep_all or is_usable(said)})
                    forecast.advance(len(batch))
                    advance(len(batch))
        return [answers[index] for index in range(len(items))]


def ask_clips(listener: Listener, clips: Iterable[Samples]) -> Iterator[Verdict]:
    """The verdict on each clip, reached as for a window of a recording, but not cached."""
    asked, timed = tee(clips)
    questions = (Question(clip, listener.manner.question) for clip in asked)
    for batch in listener.backend.replies(questions, REASONING_TOKENS, think=True):
        for text, clip in zip(batch, timed, strict=False):
            yield parse_reply(text, len(clip) / SAMPLE_RATE)


class _Journal:
    """Answers by index, which reach the cache soon after they come."""

    def __init__(self, cache: Cache, key: str, size: int) -> None:
        self._cache, self._key = cache, key
        self._unsaved: set[int] = set()
        self._saved_at = -math.inf
        pages = (cache.get("verdicts", key_of(key, first)) for first in range(0, size, PAGE_SIZE))
        self.answers: dict[int, Any] = {
            int(index): answer for page in pages if page for index, answer in page.items()
        }

    def add(self, answers: dict[int, Any]) -> None:
        self.answers |= answers
        self._unsaved |= {index - index % PAGE_SIZE for index in answers}
        if time.monotonic() - self._saved_at > SAVE_EVERY_SECONDS:
            self.close()

    def close(self) -> None:
        """Save what is not yet saved."""
        for first in self._unsaved:
            known = [index for index in range(first, first + PAGE_SIZE) if index in self.answers]
            page = {str(index): self.answers[index] for index in known}
            self._cache.put("verdicts", key_of(self._key, first), page)
        self._unsaved, self._saved_at = set(), time.monotonic()


class _Forecast:
    """Says once, from the first batch, how long a task will take on a slow device."""

    def __init__(self, task: str, total: int, wanted: bool) -> None:
        self._task, self._total, self._wanted = task, total, wanted
        self._began = time.monotonic()

    def advance(self, done: int) -> None:
        if self._wanted and done < self._total:
            left = (time.monotonic() - self._began) * (self._total - done) / done
            log.info("%s will take about %s more on this machine.", self._task, _rounded(left))
        self._wanted = False


def _rounded(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} hours"
