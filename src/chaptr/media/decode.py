"""Turning audio tracks into one mono signal, a block at a time."""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import numpy as np
from numpy.typing import NDArray

from chaptr.core.wav import SAMPLE_RATE
from chaptr.media.ffmpeg import Input, decode_command
from chaptr.media.probe import Track
from chaptr.media.process import Child, running

Samples = NDArray[np.float32]

BLOCK_SAMPLES = 30 * SAMPLE_RATE
_BLOCKS_AHEAD = 16
# Wide stereo stays well above this correlation; a miswired channel is near -1.
_INVERTED = -0.7


class TrackReader:
    """One track on the file's clock: silence until it begins, then what ffmpeg decodes."""

    def __init__(self, track: Track, child: Child, silence: float) -> None:
        self.track = track
        self.child = child
        self.decoded = 0
        self._silence = round(silence * SAMPLE_RATE)
        self._channels = min(track.channels, 2)

    def read(self, count: int) -> Samples:
        silence = min(self._silence, count)
        self._silence -= silence
        frame_bytes = 4 * self._channels
        data = self.child.stdout.read((count - silence) * frame_bytes)
        frames = len(data) // frame_bytes
        self.decoded += frames
        samples = np.frombuffer(data, "<f4", frames * self._channels)
        if not np.isfinite(samples).all():
            samples = np.nan_to_num(samples, posinf=0, neginf=0)
        mono = mix(list(samples.reshape(frames, self._channels).T)) / np.float32(self._channels)
        return np.pad(mono, (silence, 0)) if silence else mono


@contextmanager
def decoding(
    input: Input,
    tracks: Sequence[Track],
    start: float = 0,
    length: float | None = None,
    *,
    may_seek: bool = True,
) -> Iterator[list[TrackReader]]:
    with ExitStack() as children:
        readers = []
        for track in tracks:
            silence = max(0.0, track.offset - start)
            command = decode_command(
                input,
                track.stream,
                track.channels,
                SAMPLE_RATE,
                timed=track.timed,
                seek=start if may_seek and not silence else 0,
                skip=0 if may_seek else max(0.0, start - track.offset),
                length=length,
            )
            readers.append(TrackReader(track, children.enter_context(running(command)), silence))
        yield readers


def read_mixed(readers: Sequence[TrackReader], count: int) -> Samples:
    return mix([reader.read(count) for reader in readers])


def read_ahead(readers: Sequence[TrackReader]) -> Generator[Samples, None, None]:
    """Blocks until the longest track ends. A thread keeps ffmpeg busy while they are used."""
    pool = ThreadPoolExecutor(max_workers=1)
    try:
        ahead = deque(pool.submit(read_mixed, readers, BLOCK_SAMPLES) for _ in range(_BLOCKS_AHEAD))
        while (block := ahead.popleft().result()).size:
            ahead.append(pool.submit(read_mixed, readers, BLOCK_SAMPLES))
            yield block
        ahead[-1].result()
    finally:
        # A read in progress returns once its ffmpeg is killed, which the caller does next.
        pool.shutdown(wait=False, cancel_futures=True)


def mix(signals: Sequence[Samples]) -> Samples:
    """The sum of the signals, with any turned over that would cancel those before it."""
    if len(signals) == 1:
        return signals[0]
    total = np.zeros(max(map(len, signals)), np.float32)
    for signal in map(np.ascontiguousarray, signals):
        part = total[: len(signal)]
        scale = float(np.linalg.norm(part)) * float(np.linalg.norm(signal))
        part += -signal if float(part @ signal) < _INVERTED * scale else signal
    return total
