"""Running two batches side by side.

Small products share cores badly, and ten times as badly when another program takes one of them.
"""

import math
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

Item = TypeVar("Item")
T = TypeVar("T")

LANES = 2

_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)
_counting = threading.Lock()


class Lanes:
    """Without a `pool`, work is done at once, by the caller's thread."""

    def __init__(self, pool: ThreadPoolExecutor | None, abandoned: threading.Event) -> None:
        self._pool = pool
        self._abandoned = abandoned
        self.used = False

    def submit(self, work: Callable[..., T], *arguments: Any) -> Future[T]:
        """Start `work` with its share of torch's threads. Importing torch is left to the lane."""
        if self._pool is None:
            done: Future[T] = Future()
            done.set_result(work(*arguments))
            return done

        def run() -> T:
            import torch

            _abandoned.set(self._abandoned)
            with _counting:
                torch.get_num_threads()  # A thread's first use would reset the number below.
                torch.set_num_threads(max(1, _all_threads() // LANES))
                self.used = True
            return work(*arguments)

        return self._pool.submit(copy_context().run, run)


@contextmanager
def open_lanes(device: str | None) -> Iterator[Lanes]:
    abandoned = threading.Event()
    pool = ThreadPoolExecutor(LANES)
    # Two threads on Apple's GPU abort the process: https://github.com/pytorch/pytorch/issues/197805
    lanes = Lanes(None if device and device.startswith("mps") else pool, abandoned)
    try:
        yield lanes
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)
        if lanes.used:
            import torch

            torch.set_num_threads(_all_threads())


def map_in_lanes(
    work: Callable[[Sequence[Item]], T], items: Sequence[Item], most: int, device: str | None
) -> Iterator[T]:
    """`work` on even shares of at most `most` items, with the results in order."""
    shares = LANES * math.ceil(len(items) / most / LANES)
    edges = sorted({len(items) * share // shares for share in range(shares)} | {len(items)})
    with open_lanes(device) as lanes:
        running = deque(lanes.submit(work, items[first:last]) for first, last in pairwise(edges))
        while running:
            yield running.popleft().result()


def stop_if_abandoned() -> None:
    """Long work in a lane calls this often, so that Ctrl-C does not wait for it."""
    abandoned = _abandoned.get()
    if abandoned and abandoned.is_set():
        raise CancelledError


@cache
def _all_threads() -> int:
    import torch

    return torch.get_num_threads()
