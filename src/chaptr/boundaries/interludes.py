"""What happens between stretches of talk, and whether it opens a new part.

The probabilities here are set by judgement: no public recordings with creators' chapters were
at hand to fit them on.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from chaptr.boundaries.novelty import smooth
from chaptr.core.scores import Scores
from chaptr.evidence import sound
from chaptr.evidence.sound import LOUDNESS_RATE, Floats

Spans = NDArray[np.float64]

LONG_MUSIC_SECONDS = 40.0
_SHORTEST_SECONDS = 2.0
_EVEN_TENTHS = 27
_JINGLE_PROBABILITY = 0.75
_SWITCH_PROBABILITY = 0.85
# Less talk than this between two pieces of music announces the second.
_ANNOUNCEMENT_SECONDS = 30.0
# Whatever happens all the time is the recording's manner, not its structure. These are the most
# starts that pauses and music may stand for within `_HABIT_SECONDS` on either side.
_HABIT_SECONDS = 300.0
_MOST_PAUSE_STARTS, _MOST_MUSIC_STARTS = 1.2, 6.0


@dataclass(frozen=True)
class Interlude:
    """A time without talk. `prominence` and `musicality` run from 0 to 1.

    `sound_start` and `sound_seconds` describe what rises above the talk's background.
    """

    start: float
    end: float
    follows_talk: bool
    precedes_talk: bool
    silent_share: float
    sound_start: float
    sound_seconds: float
    prominence: float
    musicality: float

    @property
    def is_long_music(self) -> bool:
        return self.sound_seconds >= LONG_MUSIC_SECONDS and self.prominence > 0


def talk_stretches(rows: NDArray[np.float16], voice: Spans) -> Spans:
    """The stretches of voice that are talk, not singing or a stray sample in music.

    Between syllables, talk falls far below its peaks, even over game sound; a band does not.
    """
    voice = voice[voice[:, 0] < len(rows)]
    voiced = _tenths_within(voice, len(rows)).reshape(len(rows), -1).mean(axis=1, dtype=np.float32)
    swings_db = np.minimum(np.ptp(rows[:, sound.LOUDNESS].astype(np.float32), axis=1), 25)
    swing_db = smooth(swings_db * voiced, 21) / (smooth(voiced, 21) + 1e-6)
    density = smooth(voiced, 121)
    is_talk = (swing_db > np.interp(density, [0.5, 0.75], [13, 9.5])) & (density > 0.07)
    return voice[is_talk[np.minimum(voice.mean(axis=1).astype(int), len(rows) - 1)]]


def find_interludes(rows: NDArray[np.float16], talk: Spans) -> list[Interlude]:
    talking = _tenths_within(talk, len(rows))
    levels = rows[:, sound.LOUDNESS].astype(np.float32).ravel()
    if not talking.any():
        return []
    talking &= ~_unbroken(rows, levels, talking)
    gaps = np.flatnonzero(np.diff(talking, prepend=True, append=True)).reshape(-1, 2)
    # Pauses for breath belong to the talk, and are where its background is heard.
    gaps = gaps[gaps[:, 1] - gaps[:, 0] >= _SHORTEST_SECONDS * LOUDNESS_RATE]
    talk_tenths = np.flatnonzero(~_tenths_within(gaps / LOUDNESS_RATE, len(rows)))
    reach = 45 * LOUDNESS_RATE
    interludes = []
    for first, last in gaps.tolist():
        split = int(np.searchsorted(talk_tenths, first))
        sides = talk_tenths[max(split - reach, 0) : split], talk_tenths[split : split + reach]
        interludes.append(_describe(rows, levels, first, last, [levels[side] for side in sides]))
    return interludes


def score_interludes(interludes: Sequence[Interlude]) -> list[Scores]:
    """The starts that pauses suggest, those that music does, and the end of a wait for talk."""
    breaks = [
        each
        for each in interludes
        if each.follows_talk and each.precedes_talk and not each.is_long_music
    ]
    pauses = _tempered([(each.end, _pause(each)) for each in breaks], _MOST_PAUSE_STARTS)
    silences = [_ramp(each.silent_share, 0.5, 0.8) for each in breaks]
    music = [(each.sound_start, _jingle(each)) for each in breaks]
    music += _switches([each for each in interludes if each.is_long_music])
    waits = [each.end for each in interludes if _is_wait(each)]
    return [
        Scores(pauses.times, pauses.probabilities * silences),
        _tempered(music, _MOST_MUSIC_STARTS),
        Scores(np.array(waits), np.full(len(waits), _SWITCH_PROBABILITY)),
    ]


def _is_wait(interlude: Interlude) -> bool:
    """Silence or a faint bed before the first word, as when a stream has not yet begun."""
    is_long = interlude.end - interlude.start >= LONG_MUSIC_SECONDS
    return is_long and not interlude.follows_talk and not interlude.is_long_music


def _pause(interlude: Interlude) -> float:
    return float(np.interp(interlude.end - interlude.start, [2.8, 3, 8], [0, 0.1, 0.45]))


def _jingle(interlude: Interlude) -> float:
    length = _ramp(interlude.sound_seconds, 1.5, 3.5)
    return _JINGLE_PROBABILITY * length * interlude.prominence * interlude.musicality


def _switches(pieces: Sequence[Interlude]) -> list[tuple[float, float]]:
    """Where long music takes over from talk, and where the talk comes back."""
    marks = []
    talk_start = 0.0
    for piece in pieces:
        probability = _SWITCH_PROBABILITY * piece.prominence
        if piece.start - talk_start >= _ANNOUNCEMENT_SECONDS:
            marks.append((piece.sound_start, probability))
        if piece.precedes_talk:
            marks.append((piece.end, probability))
        talk_start = piece.end
    return marks


def _describe(
    rows: NDArray[np.float16], levels: Floats, first: int, last: int, sides: Sequence[Floats]
) -> Interlude:
    """`first` and `last` count tenths; `sides` hold the levels of the talk before and after."""
    talk_db = 10 * np.log10(np.mean(10 ** (np.concatenate(sides) / 10)))
    background_db = max(np.percentile(side, 4) for side in sides if len(side))
    # With nothing under the talk even a quiet jingle stands out. Over game sound it must be loud.
    foreground_db = np.clip(background_db + 18, talk_db - 18, talk_db - 8)
    foreground_db = max(foreground_db, background_db + 9)
    heard = 10 * np.log10(smooth(10 ** (levels[first:last] / 10), 3))
    sounding = np.flatnonzero(heard > foreground_db - 10)
    loud = np.flatnonzero(heard > foreground_db)
    excess_db = np.percentile(heard[sounding], 60) - foreground_db if len(loud) else -np.inf
    # Over a background, all of the gap is sounding, and only its loud part is the event.
    event = loud if background_db > foreground_db - 16 else sounding
    seconds, counts = np.unique((first + event) // LOUDNESS_RATE, return_counts=True)
    return Interlude(
        start=first / LOUDNESS_RATE,
        end=last / LOUDNESS_RATE,
        follows_talk=len(sides[0]) > 0,
        precedes_talk=len(sides[1]) > 0,
        silent_share=float(np.mean(heard < talk_db - 25)),
        sound_start=(first + (event[0] if len(event) else 0)) / LOUDNESS_RATE,
        sound_seconds=len(event) / LOUDNESS_RATE,
        prominence=_ramp(excess_db, -1, 3),
        musicality=_musicality(rows[seconds[counts == counts.max(initial=0)]]),
    )


def _musicality(rows: NDArray[np.float16]) -> float:
    """Applause and bangs have no notes. Laughter and missed words have unsteady ones."""
    if not len(rows):
        return 0.0
    tonality_db = float(np.median(rows[:, sound.TONALITY][:, 2:5].mean(axis=1)))
    spread_db = float(np.median(_spreads(rows)))
    steadiness = max(_ramp(-spread_db, -12, -9), _ramp(tonality_db, 9, 12))
    return _ramp(tonality_db, 1.2, 1.8) * steadiness


def _tempered(marks: list[tuple[float, float]], most: float) -> Scores:
    times, probabilities = np.array(sorted(marks)).reshape(-1, 2).T
    around = Scores(times, probabilities).mass(times - _HABIT_SECONDS, times + _HABIT_SECONDS)
    return Scores(times, probabilities * most / np.maximum(around, most))


def _unbroken(
    rows: NDArray[np.float16], levels: Floats, talking: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Tenths in sound too even for this talk. Voice detection often runs on through a jingle."""
    padded = np.pad(levels, _EVEN_TENTHS // 2, "edge")
    swings_db = np.ptp(sliding_window_view(padded, _EVEN_TENTHS), axis=1)
    even = swings_db < min(0.45 * np.median(swings_db[talking]), 15)
    spreads_db = np.repeat(_spreads(rows), LOUDNESS_RATE)
    even &= smooth(spreads_db, 11) < 0.6 * np.median(spreads_db[talking])
    # The ends of an even span can hold the last and first syllables.
    return smooth(even.astype(np.float32), _EVEN_TENTHS - 6) > 0


def _spreads(rows: NDArray[np.float16]) -> Floats:
    """How much the bands that carry speech vary within each second, in dB."""
    return rows[:, sound.SPREAD][:, 1:7].mean(axis=1, dtype=np.float32)


def _tenths_within(spans: Spans, seconds: int) -> NDArray[np.bool_]:
    within = np.zeros(seconds * LOUDNESS_RATE, bool)
    for first, last in np.rint(np.maximum(spans, 0) * LOUDNESS_RATE).astype(int):
        within[first:last] = True
    return within


def _ramp(value: float, low: float, high: float) -> float:
    return float(np.clip((value - low) / (high - low), 0, 1))
