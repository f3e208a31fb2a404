"""Albums with known track changes, joined at random from single tracks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from chaptr.boundaries.tracks import audible_tenths, telling_seconds
from chaptr.core.wav import SAMPLE_RATE
from chaptr.evidence import sound
from chaptr.evidence.sound import Floats, measure_sound

_TENTH = SAMPLE_RATE // sound.LOUDNESS_RATE
_FULL_SCALE = 2**15
_CUTS = {"whole": 0.25, "no silence": 0.3, "no fades": 0.2, "excerpt": 0.25}
_JOINS = {"silence": 0.12, "gapless": 0.44, "crossfade": 0.44}


@dataclass(frozen=True)
class Track:
    samples: NDArray[np.int16]
    rows: NDArray[np.float16]

    @classmethod
    def of(cls, samples: Floats) -> "Track":
        scaled = samples / max(np.abs(samples).max(), 1e-6)
        return cls((scaled * (_FULL_SCALE - 1)).astype(np.int16), measure_sound(scaled))

    @cached_property
    def level(self) -> float:
        return float(np.percentile(self.rows[:, sound.LOUDNESS].astype(np.float32), 70))

    def span_above(self, below_db: float) -> tuple[int, int]:
        """The samples from the first to the last moment within `below_db` of the usual level."""
        loud = np.flatnonzero(self.rows[:, sound.LOUDNESS].ravel() >= self.level - below_db)
        return int(loud[0]) * _TENTH, min((int(loud[-1]) + 1) * _TENTH, len(self.samples))


@dataclass(frozen=True)
class Album:
    """`targets` sum to one around each track change."""

    rows: Floats
    targets: Floats


@dataclass
class _Piece:
    """Part of a track, from `start` to `end` in the album's samples.

    The track's own clock runs `shift` whole seconds behind, so that its rows can be reused.
    """

    track: Track
    shift: int
    start: int
    end: int
    gain_db: float
    fade_in: int = 0
    fade_out: int = 0


def random_album(tracks: Sequence[Track], rng: np.random.Generator) -> Album:
    """Neighbours in `tracks` are drawn together: they tend to share a composer, which is hard."""
    count = min(len(tracks), rng.choice([1, 3, 8, 12]))
    nearby = np.roll(np.arange(len(tracks)), rng.integers(len(tracks)))[: rng.choice([12, 40])]
    pieces = _arrange([tracks[index] for index in rng.permutation(nearby)[:count]], rng)
    rows = _render(pieces, curve=rng.choice([0.5, 1, 1]))
    audible = audible_tenths(rows)
    targets = np.zeros(len(rows), np.float32)
    for piece in pieces[1:]:
        middle = (piece.start + piece.fade_in // 2) // _TENTH
        change = (middle + audible[middle:].argmax()) / sound.LOUDNESS_RATE
        width = 0.6 + piece.fade_in / SAMPLE_RATE / 12
        bump = np.exp(-0.5 * ((np.arange(len(rows)) - change) / width) ** 2)
        targets += bump / bump.sum()
    kept = telling_seconds(audible)
    return Album(rows[kept].astype(np.float32), targets[kept])


def steady_track(rng: np.random.Generator) -> Track:
    """A held tone or chord, or coloured noise: sounds with no change, which music never is."""
    times = np.arange(rng.integers(40, 160) * SAMPLE_RATE) / SAMPLE_RATE
    if rng.random() < 0.4:
        spectrum = np.fft.rfft(rng.standard_normal(len(times)))
        spectrum /= (np.arange(len(spectrum)) + len(spectrum) / 200) ** rng.uniform(0, 1)
        return Track.of(np.fft.irfft(spectrum).astype(np.float32))
    pitches = 110 * 2 ** rng.uniform(0, 4, rng.choice([1, 1, 3, 6]))
    chord = np.sin(2 * np.pi * pitches[:, None] * times).sum(axis=0)
    pulse = 1 + rng.choice([0, 0, 0.8]) * np.sin(2 * np.pi * rng.uniform(0.2, 4) * times)
    return Track.of((chord * pulse).astype(np.float32))


def _draw(shares: dict[str, float], rng: np.random.Generator) -> str:
    return str(rng.choice(list(shares), p=list(shares.values())))


def _cut(track: Track, style: str, rng: np.random.Generator) -> tuple[int, int]:
    if style == "whole":
        return 0, len(track.samples)
    start, end = track.span_above(rng.uniform(20, 40) if style == "no silence" else 8)
    if style == "excerpt":
        length = min(end - start, int(rng.uniform(50, 200) * SAMPLE_RATE))
        start += rng.choice([0, 1, 1]) * rng.integers(end - start - length + 1)
        end = start + length
    return start, end


def _arrange(tracks: Sequence[Track], rng: np.random.Generator) -> list[_Piece]:
    style, join = _draw(_CUTS, rng), _draw(_JOINS, rng)
    fade = int(rng.choice([8, rng.uniform(1, 12)]) * SAMPLE_RATE) if join == "crossfade" else 0
    unevenness_db = rng.choice([1, 2, 5])
    pieces: list[_Piece] = []
    for track in tracks:
        start, end = _cut(track, style, rng)
        gap = int(rng.uniform(0.5, 5) * SAMPLE_RATE) if join == "silence" else 0
        wanted = pieces[-1].end + gap - fade if pieces else start
        shift, excess = divmod(wanted - start, SAMPLE_RATE)
        if pieces:
            pieces[-1].end -= excess
            pieces[-1].fade_out = fade
        gain_db = rng.normal(-20, unevenness_db) - track.level
        place = shift * SAMPLE_RATE
        pieces.append(
            _Piece(track, shift, place + start, place + end, gain_db, fade * bool(pieces))
        )
        pieces[0].start = 0
    return pieces


def _render(pieces: Sequence[_Piece], curve: float) -> NDArray[np.float16]:
    """Only the seconds around each join are measured anew."""
    rows = np.zeros((pieces[-1].end // SAMPLE_RATE, sound.WIDTH), np.float16)
    for piece in pieces:
        first, last = piece.start // SAMPLE_RATE, piece.end // SAMPLE_RATE
        rows[first:last] = piece.track.rows[first - piece.shift : last - piece.shift]
        loudness = rows[first:last, sound.LOUDNESS]
        loudness[loudness > sound.SILENCE_DB] += piece.gain_db
    for pair in pairwise(pieces):
        low, high = sorted([pair[0].end // SAMPLE_RATE, pair[1].start // SAMPLE_RATE])
        positions = np.arange((low - 1) * SAMPLE_RATE, (high + 2) * SAMPLE_RATE)
        mixed = _samples(pair[0], positions, curve) + _samples(pair[1], positions, curve)
        rows[low : high + 2] = measure_sound(mixed)[1:]
    return rows


def _samples(piece: _Piece, positions: NDArray[np.intp], curve: float) -> Floats:
    rising = (positions - piece.start + 1) / (piece.fade_in + 1)
    falling = (piece.end - positions) / (piece.fade_out + 1)
    envelope = np.clip(np.minimum(rising, falling), 0, 1) ** curve
    source = piece.track.samples.take(positions - piece.shift * SAMPLE_RATE, mode="clip")
    return (source * envelope * (10 ** (piece.gain_db / 20) / _FULL_SCALE)).astype(np.float32)
