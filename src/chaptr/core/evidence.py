"""Everything that was learned about one input before any chapter is chosen."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chaptr.core.transcript import Cue, Sentence


@dataclass(frozen=True)
class Evidence:
    """`key` identifies the content and settings, for caching what is derived from them.

    `cues` are single words when they come from speech recognition. `embeddings` has a unit
    vector for each sentence. `speech` has a (start, end) row for each stretch of voice, and
    `sound` a row of acoustic features for each second; both are None without a recording.
    `unsure` has the words, in lower case, that speech recognition has probably got wrong.
    """

    key: str
    duration: float
    language: str | None
    cues: tuple[Cue, ...]
    sentences: tuple[Sentence, ...]
    embeddings: NDArray[np.float32]
    speech: NDArray[np.float64] | None = None
    sound: NDArray[np.float16] | None = None
    warnings: tuple[str, ...] = ()
    unsure: frozenset[str] = frozenset()
