"""The messages of OpenAI's chat API: what is sent to a server, and what its answer says."""

import base64
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chaptr.core.wav import SAMPLE_RATE, write_wav

# Only `length` is OpenAI's token limit; vLLM says `abort` when it shuts down.
_UNFINISHED = ("length", "content_filter", "abort", "error")
# Servers read these as control tokens wherever they stand, so a transcript could end the turn.
_CONTROL_TOKEN_OPENING = re.compile(
    r"<(?=[|｜][^\s<>]{1,40}>|(?:/?s|sound|__media__|(?:start|end)_of_turn)>)|\[(?=/?INST\])"
)


@dataclass(frozen=True)
class Reply:
    """`reasoning` is set by servers that take the think block out of `text`.

    `logprobs` has, for each generated token, the likeliest tokens and their log-probabilities.
    """

    text: str
    reasoning: str = ""
    truncated: bool = False
    logprobs: tuple[Mapping[str, float], ...] = ()


def messages(
    system: str | None, prompt: str, audio: NDArray[np.float32] | None, opening: str
) -> list[dict[str, Any]]:
    text = _encodable(_CONTROL_TOKEN_OPENING.sub(r"\g<0> ", prompt))
    content = text if audio is None else [_audio_part(audio), {"type": "text", "text": text}]
    turns = {"system": system, "user": content, "assistant": opening}
    return [{"role": role, "content": said} for role, said in turns.items() if said]


def read_reply(completion: Mapping[str, Any]) -> Reply:
    choice = completion["choices"][0]
    message = choice["message"]
    tokens = (choice.get("logprobs") or {}).get("content") or []
    return Reply(
        text=_encodable(message.get("content") or ""),
        reasoning=_encodable(message.get("reasoning") or message.get("reasoning_content") or ""),
        truncated=choice.get("finish_reason") in _UNFINISHED,
        logprobs=tuple(
            {str(o["token"]): float(o["logprob"]) for o in [*(t.get("top_logprobs") or []), t]}
            for t in tokens
        ),
    )


def _audio_part(audio: NDArray[np.float32]) -> dict[str, Any]:
    buffer = io.BytesIO()
    write_wav(buffer, np.array_split(audio, 1 + len(audio) // (60 * SAMPLE_RATE)))
    data = base64.b64encode(buffer.getbuffer()).decode()
    return {"type": "input_audio", "input_audio": {"data": data, "format": "wav"}}


def _encodable(text: str) -> str:
    """JSON and command lines can carry half a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()
