"""The compact engine's boundary scores, from words and sound together."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from chaptr.core.cache import Cache, Entry, key_of
from chaptr.core.evidence import Evidence
from chaptr.core.options import Options
from chaptr.core.scores import Scores
from chaptr.core.style import Style

if TYPE_CHECKING:
    from chaptr.boundaries.network import BoundaryNetwork
    from chaptr.boundaries.text import Reading

SNAP_SECONDS = 3.0
DRAW_SECONDS = 25.0
DRAWING_PROBABILITY = 0.1
# Between these shares of speech, the words come to count in full.
TALK_SHARES = (0.1, 0.3)
# The same around one sentence, for the few minutes of talk in a programme of music.
NEARBY_TALK_SHARES = (0.4, 0.6)
NEARBY_SECONDS = 60.0


def score(evidence: Evidence, style: Style, options: Options) -> Scores:
    def compute() -> Entry:
        return vars(styled_scores(evidence, read_words(evidence), style))

    key = key_of(evidence.key, vars(style))
    return Scores(**Cache(options.cache).remember("scores", key, compute))


def read_words(evidence: Evidence, members: Sequence["BoundaryNetwork"] = ()) -> "Reading | None":
    """The text model's view, or None where there is no talk."""
    if not _trust_in_words(evidence).any():
        return None
    from chaptr.boundaries.text import Reading

    return Reading(evidence, members)


def styled_scores(evidence: Evidence, reading: "Reading | None", style: Style) -> Scores:
    words = Scores(np.zeros(0), np.zeros(0))
    if reading:
        words = reading.scores(style)
        words = Scores(words.times, _trust_in_words(evidence) * words.probabilities)
    return _combined(words, _from_sound(evidence, style))


def _combined(words: Scores, sound: Scores) -> Scores:
    """The words tell roughly where a subject changes; a jingle or a silence nearby tells exactly.

    So each change in the sound draws its own chance's share of the words' scores around it.
    """
    left, drawn = words.probabilities.copy(), np.zeros(len(sound.times))
    for index in np.flatnonzero(sound.probabilities > DRAWING_PROBABILITY):
        time, chance = sound.times[index], sound.probabilities[index]
        near = slice(*np.searchsorted(words.times, [time - DRAW_SECONDS, time + DRAW_SECONDS]))
        drawn[index] = chance * min(left[near].sum(), 1)
        left[near] *= 1 - chance
    raised = np.minimum(sound.probabilities + drawn, 1)
    return _merged(Scores(words.times, left), Scores(sound.times, raised))


def _merged(first: Scores, second: Scores) -> Scores:
    """Where both name one time, either may be the reason for a start."""
    times, owners = np.unique(np.append(first.times, second.times), return_inverse=True)
    misses = np.ones(len(times))
    np.multiply.at(misses, owners, 1 - np.append(first.probabilities, second.probabilities))
    return Scores(times, 1 - misses)


def _trust_in_words(evidence: Evidence) -> NDArray[np.float64]:
    """For each sentence after the first: 1 in talk, and 0 in music with the odd word."""
    if evidence.sound is None or len(evidence.sentences) < 2:
        return np.ones(len(evidence.sentences[1:]))
    starts, ends = np.array([(sentence.start, sentence.end) for sentence in evidence.sentences]).T
    spoken = np.append(0, np.cumsum(ends - starts))
    first, last = np.searchsorted(starts, [starts - NEARBY_SECONDS, starts + NEARBY_SECONDS])
    nearby = (spoken[last] - spoken[first]) / (2 * NEARBY_SECONDS)
    overall = np.interp(spoken[-1] / evidence.duration, TALK_SHARES, (0, 1))
    return np.maximum(overall, np.interp(nearby, NEARBY_TALK_SHARES, (0, 1)))[1:]


def _from_sound(evidence: Evidence, style: Style) -> Scores:
    """Changes in the sound; those in or just before a sentence move to the nearest opening."""
    from chaptr.boundaries.jingle import Jingle, find_jingle
    from chaptr.boundaries.sound import score_sound

    scores = score_sound(evidence)
    if style.jingle and evidence.sound is not None:
        rows = np.array(style.jingle["rows"], np.float16)
        jingle = Jingle(rows, style.jingle["offset"], style.jingle["probability"])
        scores = _merged(scores, find_jingle(evidence.sound, jingle))
    if not evidence.sentences or not len(scores.times):
        return scores
    starts, ends = np.array([(sentence.start, sentence.end) for sentence in evidence.sentences]).T
    nearest = np.searchsorted((starts[1:] + starts[:-1]) / 2, scores.times)
    current = np.searchsorted(starts, scores.times, "right") - 1
    inside = (current >= 0) & (scores.times < ends[current])
    close = np.abs(starts[nearest] - scores.times) < SNAP_SECONDS
    times, owners = np.unique(
        np.where(inside | close, starts[nearest], scores.times), return_inverse=True
    )
    return Scores(times, np.minimum(np.bincount(owners, scores.probabilities), 1))
