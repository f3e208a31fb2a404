"""Where one piece of music gives way to another."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from chaptr.boundaries.novelty import REACH, novelty, smooth
from chaptr.core.scores import Scores
from chaptr.evidence import sound
from chaptr.evidence.sound import Floats
from chaptr.models.hub import SHIPPED

Weights = dict[str, Floats]

WEIGHTS_FILE = SHIPPED / "sound.safetensors"
DILATIONS = (1, 2, 4, 8, 16, 32)
CONTEXT = sum(DILATIONS)
# So many seconds hold one change at most, and compete for it.
RIVAL_SECONDS = 21

_CHUNK_SECONDS = 2400
_SILENCE_BELOW_DB = 45
_KEPT_SILENCE_SECONDS = 3
_FAINT_MASS = (0.15, 0.3)


def score_tracks(rows: NDArray[np.float16], weights: Weights | None = None) -> Scores:
    """The probability, for each second that has sound, that a new track starts in it."""
    audible = audible_tenths(rows)
    seconds = telling_seconds(audible)
    weights = weights or load_weights()
    probabilities = np.zeros(len(seconds))
    for first in range(0, len(seconds), _CHUNK_SECONDS):
        lead = min(first, REACH + CONTEXT)
        chunk = rows[seconds[first - lead : first + _CHUNK_SECONDS + REACH + CONTEXT]]
        values = chunk.astype(np.float32)
        found = predict(novelty(values, weights["projection"]), weights) * _unsteadiness(values)
        found = found[lead : lead + _CHUNK_SECONDS]
        probabilities[first : first + len(found)] = found
    times, owners = np.unique(_move_to_sound(seconds, audible), return_inverse=True)
    return Scores(times, np.bincount(owners, probabilities, len(times)).astype(np.float64))


@cache
def load_weights(path: Path = WEIGHTS_FILE) -> Weights:
    return {name: array.astype(np.float32) for name, array in load_file(path).items()}


def audible_tenths(rows: NDArray[np.float16]) -> NDArray[np.bool_]:
    """Whether each tenth of a second has sound, judged against the recording's loud parts."""
    tenths = rows[:, sound.LOUDNESS].ravel()
    present = tenths > sound.SILENCE_DB + 10
    if not present.any():
        return present
    loud = np.percentile(tenths[present].astype(np.float32), 90)
    return present & (tenths > loud - _SILENCE_BELOW_DB)


def telling_seconds(audible: NDArray[np.bool_]) -> NDArray[np.intp]:
    """All seconds from the first sound to the last, with long silences shortened."""
    sounding = audible.reshape(-1, sound.LOUDNESS_RATE).max(axis=1)
    seconds = np.arange(len(sounding))
    last_sound = np.maximum.accumulate(np.where(sounding, seconds, -np.inf))
    more_follows = np.logical_or.accumulate(sounding[::-1])[::-1]
    return seconds[more_follows & (seconds - last_sound <= _KEPT_SILENCE_SECONDS)]


def pad_features(features: Floats, weights: Weights) -> Floats:
    """The networks' input: each layer uses up some of the empty rows on either side."""
    return np.pad((features - weights["mean"]) / weights["scale"], ((CONTEXT, CONTEXT), (0, 0)))


def predict(features: Floats, weights: Weights) -> Floats:
    """The ensemble's calibrated probability for each row."""
    probabilities = run_members(pad_features(features, weights), weights)
    mass = nearby_mass(probabilities)
    slope, shift = weights["calibration"]
    odds = np.exp(slope * log_odds(mass) + shift)
    probabilities = (probabilities / mass * odds / (1 + odds)).mean(axis=1)
    # Faint doubts keep their order, for --count, but never add up to a start in one long piece.
    return probabilities * np.interp(nearby_mass(probabilities), _FAINT_MASS, [0.1, 1])


def nearby_mass(probabilities: Floats) -> Floats:
    return np.clip(RIVAL_SECONDS * smooth(probabilities, RIVAL_SECONDS), 1e-4, 1 - 1e-4)


def log_odds(mass: Floats) -> Floats:
    return np.log(mass / (1 - mass))


def run_members(padded: Floats, weights: Weights) -> Floats:
    """A column of probabilities from each network of dilated convolutions."""

    def layer(name: str, inputs: Floats) -> Floats:
        return inputs @ weights[f"{name}.weight"].swapaxes(1, 2) + weights[f"{name}.bias"][:, None]

    states = layer("narrow", np.maximum(layer("read", padded), 0))
    for index, step in enumerate(DILATIONS):
        middle = states[:, step:-step]
        taps = np.concatenate([states[:, : -2 * step], middle, states[:, 2 * step :]], axis=2)
        states = middle + layer(f"steps.{index}", np.maximum(taps, 0))
    logits = layer("answer", np.maximum(states, 0))[..., 0]
    return _share_out(np.exp(np.minimum(logits.T, 30)))


def _share_out(odds: Floats) -> Floats:
    """A softmax over each window's seconds and "no change", averaged over the windows."""
    return odds * smooth(1 / (1 + RIVAL_SECONDS * smooth(odds, RIVAL_SECONDS)), RIVAL_SECONDS)


def _unsteadiness(rows: Floats) -> Floats:
    """Nearly 0 where the timbre stays as it is. Noise never repeats, and so can seem new."""
    timbre = np.pad(smooth(rows[:, sound.TIMBRE], RIVAL_SECONDS), ((12, 12), (0, 0)), "edge")
    shift_db = np.abs(timbre[24:] - timbre[:-24]).mean(axis=1)
    return np.interp(shift_db, [0.25, 0.5], [0.001, 1]).astype(np.float32)


def _move_to_sound(seconds: NDArray[np.intp], audible: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Seconds in or beside a silence become the moment at which it ends."""
    rate = sound.LOUDNESS_RATE
    edges = np.flatnonzero(np.diff(audible, prepend=True, append=True)).reshape(-1, 2) / rate
    times = seconds.astype(np.float64)
    for start, end in edges[edges[:, 1] < len(audible) / rate]:
        if end - start > 0.25:
            times[slice(*np.searchsorted(seconds, [start - 2, end + 1]))] = end
    return times
