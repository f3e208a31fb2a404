"""From windows of speech to a transcript of single words."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from itertools import chain, groupby
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from chaptr.core.options import Options
from chaptr.core.progress import Advance
from chaptr.core.transcript import Cue, Transcript
from chaptr.evidence.sentences import with_missed_stops
from chaptr.evidence.signposts import tokenize
from chaptr.evidence.transcriber import Heard, hear, identify, whisper_models
from chaptr.evidence.voice import SpeechWindow
from chaptr.models.lanes import LANES, open_lanes

BATCH_SECONDS = 480
# Whisper attends to a word a little after it has begun.
ATTENTION_LAG_SECONDS = 0.1
LONGEST_WORD_SECONDS = 1.5
# Below this, about two words in three are misheard; above it, one in thirty.
UNSURE_CONFIDENCE = 0.4


def recognize(
    windows: Iterator[SpeechWindow], duration: float | None, options: Options, advance: Advance
) -> list[Heard]:
    """Hear the windows in batches while later ones are being found. `advance` gets seconds."""
    first = next(windows, None)
    if first is None:
        return []
    for model in whisper_models(options):
        model.folder()  # Ctrl-C would not reach a download in a lane.
    heard: list[Heard] = []
    running: deque[Future[list[Heard]]] = deque()
    language = None
    reached = 0.0
    with open_lanes(options.device) as lanes:
        opening = lanes.submit(identify, first, options)
        for batch in _batches(chain([first], windows), duration):
            # Always the batch two before, so that timing cannot change the result.
            lately = running.popleft().result() if len(running) == LANES else []
            heard += lately
            language = _main_language(lately) or language or opening.result()
            pace = (batch[-1].times[-1] - reached) / len(batch)
            reached = batch[-1].times[-1]
            running.append(lanes.submit(hear, batch, language, options, _scaled(advance, pace)))
        return heard + [part for batch_heard in running for part in batch_heard.result()]


def _scaled(advance: Advance, factor: float) -> Advance:
    return lambda amount: advance(amount * factor)


def as_transcript(heard: list[Heard], stretches: NDArray[np.float64]) -> Transcript:
    """Words that begin or end a stretch of voice take its edge as their time."""
    words = sorted((word for part in heard for word in part.words), key=lambda word: word.moment)
    if not words or not len(stretches):
        return Transcript(())
    moments = np.array([word.moment for word in words])
    # A word heard in a pause belongs to the speech that follows, unless it has only just ended.
    owners = np.searchsorted(stretches[:, 1], moments - ATTENTION_LAG_SECONDS / 2)
    voice_starts, voice_ends = stretches[np.minimum(owners, len(stretches) - 1)].T
    starts = np.clip(moments - ATTENTION_LAG_SECONDS, voice_starts, voice_ends)
    opens = (np.diff(owners, prepend=-1) > 0) & (starts - voice_starts < LONGEST_WORD_SECONDS)
    starts = np.maximum.accumulate(np.where(opens, voice_starts, starts))
    ends = np.minimum.reduce(
        [np.append(starts[1:], np.inf), voice_ends, starts + LONGEST_WORD_SECONDS]
    )
    times = zip(starts.round(2).tolist(), ends.round(2).tolist(), words, strict=True)
    cues = [Cue(start, end, word.text) for start, end, word in times]
    return Transcript(with_missed_stops(cues), _main_language(heard))


def unsure_words(heard: list[Heard]) -> list[str]:
    """The words that were mostly guessed wherever they occur."""
    confidences = defaultdict(list)
    for word in (word for part in heard for word in part.words):
        for token in tokenize(word.text):
            confidences[token].append(word.confidence)
    return [token for token, values in confidences.items() if fmean(values) < UNSURE_CONFIDENCE]


def unheard(
    transcript: Transcript, stretches: NDArray[np.float64], duration: float
) -> tuple[str, ...]:
    """A warning if a recording is mostly voice, but most of that gave no words."""
    voice = np.diff(stretches).sum()
    understood = sum((cue.end or cue.start) - cue.start for cue in transcript.cues)
    if voice < duration / 2 or understood > voice / 2:
        return ()
    return ("Most of the speech could not be understood; try --language or a larger --asr.",)


def _batches(
    windows: Iterable[SpeechWindow], duration: float | None
) -> Iterator[list[SpeechWindow]]:
    """Equal shares of the recording, as many as keep every lane busy to the end."""
    rounds = math.ceil(duration / BATCH_SECONDS / LANES) if duration else 0
    share = duration / rounds / LANES if duration else BATCH_SECONDS
    for _, batch in groupby(windows, key=lambda window: np.median(window.times) // share):
        yield list(batch)


def _main_language(heard: list[Heard]) -> str | None:
    words: Counter[str] = Counter()
    for part in heard:
        words[part.language] += len(part.words)
    return max(words, key=words.__getitem__, default=None)
