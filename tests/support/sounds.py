"""Synthetic music and talk with known structure."""

import subprocess
from functools import cache

import numpy as np

from chaptr.core.evidence import Evidence
from chaptr.core.wav import SAMPLE_RATE
from chaptr.evidence.sound import measure_sound

_SCRIPT = (
    "We left the harbour early, before the baker had opened. Nobody checked the weather. "
    "By ten the wind had picked up, and the captain decided to turn back. It took six hours. "
    "That evening we sat in the kitchen and argued about whose fault it had been."
)


def at_level(samples, decibels=0):
    """Scaled to `decibels` above the level of usual talk."""
    return (samples / samples.std() * 0.05 * 10 ** (decibels / 20)).astype(np.float32)


def silence(seconds):
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


def noise(seconds, seed=0):
    return at_level(np.random.default_rng(seed).standard_normal(round(seconds * SAMPLE_RATE)))


def tone(seconds, hertz=440):
    return at_level(np.sin(2 * np.pi * hertz / SAMPLE_RATE * np.arange(seconds * SAMPLE_RATE)))


def music(seconds, seed):
    """A looped tune whose key, tempo and instrument depend on the seed."""
    return np.resize(_tune(seed), round(seconds * SAMPLE_RATE))


@cache
def _tune(seed):
    rng = np.random.default_rng(seed)
    times = np.arange(int(rng.uniform(0.18, 0.4) * SAMPLE_RATE)) / SAMPLE_RATE
    root = 130 * 2 ** (seed * 7 % 12 / 12 + seed % 2)
    partials = rng.random(6) ** 2 / np.arange(1, 7) ** rng.uniform(0, 2)
    envelope = np.exp(-times * rng.uniform(2, 6))

    def note(step):
        phase = 2 * np.pi * root * 2 ** (step / 12) * times
        return partials @ np.sin(np.arange(1, 7)[:, None] * phase) * envelope

    steps = rng.choice([0, 2, 4, 7, 9, 12], 32)
    return at_level(np.concatenate([note(step) + 0.5 * note(-12) for step in steps]))


def talk(seconds, voice="en"):
    return np.resize(_spoken(voice), round(seconds * SAMPLE_RATE))


@cache
def _spoken(voice):
    def output(command, given=None):
        return subprocess.run(command, input=given, capture_output=True, check=True).stdout

    wave = output(["espeak-ng", "-v", voice, "--stdout", _SCRIPT])
    raw = output(["ffmpeg", "-i", "-", "-ar", str(SAMPLE_RATE), "-f", "f32le", "-"], wave)
    return at_level(np.frombuffer(raw, np.float32))


def sound_evidence(samples, speech=()):
    return Evidence(
        key="test",
        duration=len(samples) / SAMPLE_RATE,
        language=None,
        cues=(),
        sentences=(),
        embeddings=np.zeros((0, 384), np.float32),
        speech=np.array(speech, np.float64).reshape(-1, 2),
        sound=measure_sound(samples),
    )
