"""A row of acoustic features for each second of a recording.

Only `LOUDNESS` depends on the recording's gain. The other columns describe the sound's shape.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from chaptr.core.wav import SAMPLE_RATE

Floats = NDArray[np.floating]

LOUDNESS_RATE = 10
ONSET_RATE = 50
SILENCE_DB = -100.0

LOUDNESS = slice(0, 10)  # dB of full scale, in each tenth of the second
LOW_ONSETS = slice(10, 60)  # dB of rise below 1 kHz, in each fiftieth of the second
HIGH_ONSETS = slice(60, 110)  # the same above 1 kHz
TIMBRE = slice(110, 150)  # dB in 40 mel bands, against the whole
SPREAD = slice(150, 160)  # how far the level of ten wider bands strays from its mean
FLUX = slice(160, 170)  # how fast it moves
PITCH = slice(170, 242)  # dB in each semitone from C2 to B7, against the whole
TONALITY = slice(242, 248)  # dB by which each of those octaves is less flat than a level line
TUNING = slice(248, 250)  # where in the semitone the partials lie, as a point in the unit circle
WIDTH = 250

_MEL_BANDS, _LOW_BANDS, _WIDE_BANDS = 40, 14, 10
_LOWEST_NOTE, _OCTAVES = 36, 6
_SHORT_FRAME, _SHORT_HOP = 512, SAMPLE_RATE // ONSET_RATE
_LONG_FRAME, _LONG_HOP = 4096, SAMPLE_RATE // 4
# Few enough for the spectra to stay in the processor's cache.
_BATCH_SAMPLES = 8 * SAMPLE_RATE
_TINY = 1e-12


class SoundMeter:
    """Takes mono samples in blocks of any size; the rows do not depend on where blocks end."""

    def __init__(self) -> None:
        # Each second is measured with the frame before it, so that its first onset is known.
        self._pending: Floats = np.zeros(_SHORT_FRAME, np.float32)
        self._rows = [np.empty((0, WIDTH), np.float16)]

    def add(self, block: Floats) -> None:
        # Damaged floating-point files hold NaN and huge values.
        clean = np.nan_to_num(np.clip(block, -1e3, 1e3), copy=False)
        self._pending = np.concatenate([self._pending, clean], dtype=np.float32)
        while seconds := (len(self._pending) - _SHORT_FRAME) // SAMPLE_RATE:
            taken = min(seconds * SAMPLE_RATE, _BATCH_SAMPLES)
            self._rows.append(_measure(self._pending[: _SHORT_FRAME + taken]))
            self._pending = self._pending[taken:]

    def finish(self) -> NDArray[np.float16]:
        """All rows. A last partial second is filled up with silence."""
        self.add(np.zeros((_SHORT_FRAME - len(self._pending)) % SAMPLE_RATE, np.float32))
        return np.concatenate(self._rows)


def measure_sound(samples: Floats) -> NDArray[np.float16]:
    meter = SoundMeter()
    meter.add(samples)
    return meter.finish()


def second_levels(rows: Floats) -> Floats:
    """The loudness of each whole second in dB."""
    return _decibels((10 ** (rows[:, LOUDNESS] / 10)).mean(axis=1))


def onset_curve(rows: Floats) -> Floats:
    """The strength of onsets, `ONSET_RATE` values a second."""
    return (rows[:, LOW_ONSETS] + rows[:, HIGH_ONSETS]).ravel()


def _measure(samples: Floats) -> NDArray[np.float16]:
    seconds = sliding_window_view(samples, _SHORT_FRAME + SAMPLE_RATE)[::SAMPLE_RATE]
    rows = np.empty((len(seconds), WIDTH), np.float16)
    tenths = samples[_SHORT_FRAME:].reshape(len(seconds), LOUDNESS_RATE, -1)
    rows[:, LOUDNESS] = np.maximum(_decibels(tenths.var(axis=2)), SILENCE_DB)
    _fill_texture(rows, _power(seconds, _SHORT_FRAME, _SHORT_HOP))
    _fill_harmony(rows, _power(seconds[:, -_LONG_FRAME - 3 * _LONG_HOP :], _LONG_FRAME, _LONG_HOP))
    return rows


def _fill_texture(rows: NDArray[np.float16], power: Floats) -> None:
    bands = power @ _mel_filters()
    total = bands.sum(axis=2, keepdims=True)
    # The floor keeps nearly empty bands, where codecs differ most, from making onsets.
    levels = _decibels(bands + 1e-6 * total)
    steps = np.clip(np.diff(levels, axis=1), -30, 30)
    rises = np.maximum(steps, 0)
    rows[:, LOW_ONSETS] = rises[..., :_LOW_BANDS].mean(axis=2)
    rows[:, HIGH_ONSETS] = rises[..., _LOW_BANDS:].mean(axis=2)
    rows[:, TIMBRE] = (levels - _decibels(total))[:, 1:].mean(axis=1)
    rows[:, SPREAD] = _widen(levels[:, 1:].std(axis=1))
    rows[:, FLUX] = _widen(np.abs(steps).mean(axis=1))


def _fill_harmony(rows: NDArray[np.float16], power: Floats) -> None:
    spectrum = power.mean(axis=1) + _TINY
    spectrum = spectrum / spectrum.sum(axis=1, keepdims=True) + 1e-9
    semitones, octaves, turns = _pitch_filters()
    rows[:, PITCH] = _decibels(spectrum @ semitones)
    rows[:, TONALITY] = _decibels(spectrum @ octaves) - _decibels(spectrum) @ octaves
    magnitude = np.sqrt(spectrum)
    rows[:, TUNING] = magnitude @ turns / (magnitude @ np.hypot(*turns.T))[:, None]


def _power(seconds: Floats, frame: int, hop: int) -> Floats:
    frames = sliding_window_view(seconds, frame, axis=1)[:, ::hop]
    # With the default scaling, numpy takes several times as long on float32.
    spectra = np.fft.rfft(frames * _window(frame), norm="ortho")
    return np.square(np.abs(spectra), dtype=np.float32)


def _decibels(power: Floats) -> Floats:
    return np.log(power + _TINY) * np.float32(10 / np.log(10))


def _widen(bands: Floats) -> Floats:
    return bands.reshape(len(bands), _WIDE_BANDS, -1).mean(axis=2)


@cache
def _window(frame: int) -> Floats:
    return np.hanning(frame).astype(np.float32)


def _triangles(positions: Floats, count: int) -> Floats:
    """Filters centred on positions 0 to `count` - 1."""
    return np.maximum(1 - np.abs(positions[:, None] - np.arange(count)), 0).astype(np.float32)


@cache
def _mel_filters() -> Floats:
    mels = np.log1p(np.fft.rfftfreq(_SHORT_FRAME, 1 / SAMPLE_RATE) / 700)
    return _triangles(mels / mels[-1] * (_MEL_BANDS + 1) - 1, _MEL_BANDS)


@cache
def _pitch_filters() -> tuple[Floats, Floats, Floats]:
    hertz = np.maximum(np.fft.rfftfreq(_LONG_FRAME, 1 / SAMPLE_RATE), 1)
    notes = 69 + 12 * np.log2(hertz / 440) - _LOWEST_NOTE
    octaves = (notes[:, None] // 12 == np.arange(_OCTAVES)).astype(np.float32)
    # Lower down, a semitone is too few bins wide to show its tuning.
    turns = np.exp(2j * np.pi * notes) * ((hertz > 250) & (hertz < 2500))
    circle = np.stack([turns.real, turns.imag], axis=1).astype(np.float32)
    return _triangles(notes, 12 * _OCTAVES), octaves / octaves.sum(axis=0), circle
