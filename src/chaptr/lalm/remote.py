"""An audio language model behind an OpenAI-compatible server, which adds the markers itself."""

import logging
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain

from chaptr.lalm.listener import Question
from chaptr.lalm.manner import Manner
from chaptr.lalm.prompts import ANSWER_OPENING, LETTERS, REASONING_TOKENS
from chaptr.lalm.replies import cut_off, parse_reply
from chaptr.lalm.windows import WINDOW_SECONDS, Samples, Window, cut
from chaptr.models.server import RefusedError, Server

# Enough for a model that starts its reply anew to get past an empty think block and the tag.
LETTER_TOKENS = 10
_BEFORE_LETTER = re.compile(r"(?:[\s(*>]|</?think>|<answer)*")

log = logging.getLogger(__name__)


class RemoteBackend:
    is_slow = False

    def __init__(self, server: Server, manner: Manner) -> None:
        self._server = server
        self._manner = manner

    def replies(
        self, questions: Iterable[Question], max_tokens: int, think: bool
    ) -> Iterator[list[str]]:
        # A served model cannot be relied on to skip its reasoning, so leave room for it.
        limit = max_tokens if think else max_tokens + REASONING_TOKENS
        for text in self._server.map(lambda question: self._reply(question, limit), questions):
            yield [text]

    def leanings(
        self, blocks: Iterable[Samples], windows: Sequence[Window]
    ) -> Iterator[list[float | None]]:
        clips = cut(blocks, windows)
        first, leaning = next(clips), None
        with suppress(RefusedError):
            leaning = self._from_letters(first)
        if leaning is None:
            log.info("The server gives no letter probabilities, so the model reasons throughout.")
            rest = self._server.map(self._from_verdict, chain([first], clips))
        else:
            yield [leaning]
            rest = self._server.map(self._from_letters, clips)
        yield from ([value] for value in rest)

    def _reply(self, question: Question, max_tokens: int) -> str:
        reply = self._server.chat(question.text, audio=question.audio, max_tokens=max_tokens)
        if reply.reasoning:  # A server takes all for reasoning if the model never closes the block.
            return f"<think>{reply.reasoning}" + (reply.text and f"</think>{reply.text}")
        return cut_off(reply.text) if reply.truncated else reply.text

    def _from_letters(self, clip: Samples) -> float | None:
        reply = self._server.chat(
            self._manner.question,
            audio=clip,
            opening=self._manner.without_reasoning + ANSWER_OPENING,
            max_tokens=LETTER_TOKENS,
            logprobs=True,
        )
        tokens = [max(options, key=options.__getitem__) for options in reply.logprobs]
        for index, token in enumerate(tokens):
            if _letter(token) in LETTERS and _BEFORE_LETTER.fullmatch("".join(tokens[:index])):
                return _log_odds(reply.logprobs[index])
        return None

    def _from_verdict(self, clip: Samples) -> float | None:
        text = self._reply(Question(clip, self._manner.question), REASONING_TOKENS)
        boundary = parse_reply(text, WINDOW_SECONDS).boundary
        return None if boundary is None else (1.0 if boundary else -1.0)


def _letter(token: str) -> str:
    return token.strip(" \n>(*")


def _log_odds(options: Mapping[str, float]) -> float | None:
    """A letter that is not among the options is at most as likely as the last of them."""
    floor = min(options.values())
    yes, no = (
        max((value for token, value in options.items() if _letter(token) == letter), default=floor)
        for letter in LETTERS
    )
    return yes - no if len(options) > 1 and math.isfinite(yes - no) else None
