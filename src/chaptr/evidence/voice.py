"""Finding the speech in a recording, and packing it into full windows for recognition."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chaptr.core.wav import SAMPLE_RATE

Samples = NDArray[np.float32]

FRAME_SAMPLES = 512
FRAME_SECONDS = FRAME_SAMPLES / SAMPLE_RATE
CONTEXT_SAMPLES = 64
VOICED_PROBABILITY = 0.4
SMOOTHING_FRAMES = 5
PADDING_FRAMES = 5
MIN_PAUSE_SECONDS = 0.2
MIN_PHRASE_SECONDS = 0.6
USUAL_PEAK = 0.5
MAX_GAIN = 1000.0
WINDOW_FRAMES = int(30 / FRAME_SECONDS)
CUT_SEARCH_FRAMES = int(6 / FRAME_SECONDS)
_REACH_FRAMES = SMOOTHING_FRAMES + PADDING_FRAMES


@dataclass(frozen=True)
class SpeechWindow:
    """Up to 30 s of speech with its pauses shortened. `times` has each frame's true start."""

    samples: Samples
    times: NDArray[np.float64]

    @property
    def seconds(self) -> float:
        return len(self.samples) / SAMPLE_RATE

    def true_time(self, offset: float) -> float:
        return float(self.times[min(int(offset / FRAME_SECONDS), len(self.times) - 1)])

    def part(self, start: float, end: float) -> "SpeechWindow":
        first, last = int(start / FRAME_SECONDS), int(end / FRAME_SECONDS)
        samples = self.samples[first * FRAME_SAMPLES : last * FRAME_SAMPLES]
        return SpeechWindow(samples, self.times[first:last])

    def pieces(self, seconds: float) -> list["SpeechWindow"]:
        """Parts of less than `seconds`, cut at pauses."""
        if self.seconds < seconds:
            return [self]
        third = len(self.times) // 3
        frames = self.samples.reshape(-1, FRAME_SAMPLES)
        cut = (_best_cut(frames, self.times, slice(third, 2 * third)) + 0.5) * FRAME_SECONDS
        return self.part(0, cut).pieces(seconds) + self.part(cut, self.seconds + 1).pieces(seconds)


class VoiceDetector:
    """Silero VAD over the blocks of one recording, in order."""

    def __init__(self) -> None:
        self._state = [np.zeros((1, 1, 128), np.float32)] * 2
        self._unread = np.zeros(CONTEXT_SAMPLES, np.float32)
        self._probabilities: list[Samples] = [np.zeros(0, np.float32)]

    def add(self, block: Samples) -> tuple[Samples, Samples]:
        """The whole frames that the block completes, and the probability of voice in each."""
        samples = np.concatenate([self._unread, block])
        count = (len(samples) - CONTEXT_SAMPLES) // FRAME_SAMPLES
        self._unread = samples[count * FRAME_SAMPLES :]
        if count == 0:
            return np.zeros((0, FRAME_SAMPLES), np.float32), np.zeros(0, np.float32)
        frames = np.lib.stride_tricks.sliding_window_view(samples, CONTEXT_SAMPLES + FRAME_SAMPLES)
        frames = frames[::FRAME_SAMPLES]
        inputs = {"input": _amplified(frames), "h": self._state[0], "c": self._state[1]}
        probabilities, *self._state = _session().run(["speech_probs", "hn", "cn"], inputs)
        self._probabilities.append(probabilities.reshape(-1))
        return frames[:, CONTEXT_SAMPLES:], self._probabilities[-1]

    def stretches(self) -> NDArray[np.float64]:
        """A (start, end) row for each stretch of voice so far."""
        voiced = _voiced(np.concatenate(self._probabilities))
        edges = np.flatnonzero(np.diff(voiced, prepend=False, append=False)) * FRAME_SECONDS
        brief = 2 * np.flatnonzero(edges[2::2] - edges[1:-1:2] < MIN_PAUSE_SECONDS)
        return np.delete(edges, np.concatenate([brief + 1, brief + 2])).reshape(-1, 2)


def speech_windows(blocks: Iterable[Samples], detector: VoiceDetector) -> Iterator[SpeechWindow]:
    """The speech alone, in windows that end at a pause."""
    return filter(_has_a_phrase, _packed(blocks, detector))


def _has_a_phrase(window: SpeechWindow) -> bool:
    """Music sets the detector off for moments, in which Whisper would make up words."""
    breaks = np.flatnonzero(np.diff(window.times) > 2 * MIN_PHRASE_SECONDS)
    longest = np.diff([-1, *breaks, len(window.times) - 1]).max()
    return bool((longest - 2 * PADDING_FRAMES) * FRAME_SECONDS >= MIN_PHRASE_SECONDS)


def _packed(blocks: Iterable[Samples], detector: VoiceDetector) -> Iterator[SpeechWindow]:
    frames, times = np.zeros((0, FRAME_SAMPLES), np.float32), np.zeros(0)
    for new_frames, new_times in _frames_near_voice(blocks, detector):
        frames, times = np.concatenate([frames, new_frames]), np.concatenate([times, new_times])
        while len(frames) > WINDOW_FRAMES:
            cut = _best_cut(frames, times, slice(WINDOW_FRAMES - CUT_SEARCH_FRAMES, WINDOW_FRAMES))
            yield SpeechWindow(_amplified(frames[:cut]).reshape(-1), times[:cut])
            frames, times = frames[cut:], times[cut:]
    if len(frames):
        yield SpeechWindow(_amplified(frames).reshape(-1), times)


def _best_cut(frames: Samples, times: NDArray[np.float64], span: slice) -> int:
    """A long pause, late in the span: Whisper tends to skip a sentence that it joins midway."""
    loudness = np.abs(frames[span]).mean(1)
    quiet = np.clip(1 - 2 * loudness / (loudness.mean() + 1e-9), 0, 1)
    silence = np.convolve(quiet, np.hanning(13) * FRAME_SECONDS, "same")
    removed = np.minimum(np.diff(times[span], prepend=times[span][0]) - FRAME_SECONDS, 1)
    return span.start + int((silence + removed + np.linspace(0, 0.2, len(silence))).argmax())


def _frames_near_voice(
    blocks: Iterable[Samples], detector: VoiceDetector
) -> Iterator[tuple[Samples, NDArray[np.float64]]]:
    """Frames and their times. The last few of a block wait, as voice may begin just after."""
    waiting = np.zeros((0, FRAME_SAMPLES), np.float32)
    probabilities = np.zeros(_REACH_FRAMES, np.float32)
    position = 0
    for block in _then_silence(blocks):
        frames, latest = detector.add(block)
        waiting = np.concatenate([waiting, frames])
        probabilities = np.concatenate([probabilities, latest])
        ready = len(waiting) - _REACH_FRAMES
        if ready > 0:
            near = np.convolve(_voiced(probabilities), np.ones(2 * PADDING_FRAMES + 1), "same")
            kept = np.flatnonzero(near[_REACH_FRAMES:][:ready])
            yield waiting[kept], (position + kept).astype(float) * FRAME_SECONDS
            waiting, probabilities = waiting[ready:], probabilities[ready:]
            position += ready


def _then_silence(blocks: Iterable[Samples]) -> Iterator[Samples]:
    yield from blocks
    yield np.zeros((_REACH_FRAMES + 1) * FRAME_SAMPLES, np.float32)


def _voiced(probabilities: Samples) -> NDArray[np.bool_]:
    padded = np.pad(probabilities, (SMOOTHING_FRAMES // 2, SMOOTHING_FRAMES // 2 + 1))
    sums = np.convolve(padded, np.ones(SMOOTHING_FRAMES, np.float32), "valid")[:-1]
    return sums > VOICED_PROBABILITY * SMOOTHING_FRAMES


def _amplified(frames: Samples) -> Samples:
    """Quiet frames brought to a usual level. The odd click or bump does not set that level."""
    loud = np.quantile(np.abs(frames).max(1), 0.95)
    return np.clip(frames * np.float32(np.clip(USUAL_PEAK / (loud + 1e-9), 1, MAX_GAIN)), -1, 1)


@cache
def _session() -> Any:
    # Its telemetry starts on import, so the function that turns it off comes too late.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = settings.inter_op_num_threads = 1
    # Importing the package would import torch, which music never needs.
    model = distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k_sequence.onnx")
    return onnxruntime.InferenceSession(str(model), settings, ["CPUExecutionProvider"])
