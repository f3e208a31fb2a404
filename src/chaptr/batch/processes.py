"""Running tasks in several processes on this machine."""

import multiprocessing
import os
import signal
import tempfile
import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from chaptr.batch.work import Outcome, Task, work
from chaptr.core.scratch import sweep

_DIED = Outcome("failed", "Its worker died, most likely out of memory; rerun with fewer --jobs.")


def in_processes(tasks: Sequence[Task], jobs: int) -> Generator[tuple[int, Outcome], None, None]:
    """Each process is a pool of its own, so that one's death fails only the item it had."""
    # Forking is unsafe once threads or a GPU are in use.
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    jobs = min(jobs, len(tasks))
    threads = max(1, (os.cpu_count() or 1) // jobs)
    waiting = deque(enumerate(tasks))
    running: dict[Future[Outcome], tuple[int, ProcessPoolExecutor]] = {}

    def start(pool: ProcessPoolExecutor | None) -> None:
        pool = pool or ProcessPoolExecutor(1, context, _prepare_worker, (lifeline, threads))
        index, task = waiting.popleft()
        running[pool.submit(work, task)] = index, pool

    try:
        for _ in range(jobs):
            start(None)
        while running:
            future = wait(running, return_when=FIRST_COMPLETED).done.pop()
            index, pool = running.pop(future)
            died = isinstance(future.exception(), BrokenProcessPool)
            if died or not waiting:
                pool.shutdown()
            if waiting:
                start(None if died else pool)
            yield index, _DIED if died else future.result()
    finally:
        held.close()
        for _, pool in running.values():
            pool.shutdown()
        lifeline.close()
        sweep(Path(tempfile.gettempdir()))  # A stopped worker leaves its download.


def _prepare_worker(lifeline: Connection, threads: int) -> None:
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    # Ctrl-C reaches every process in the terminal; only the main one should answer it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_when_closed, args=(lifeline,), daemon=True).start()


def _exit_when_closed(lifeline: Connection) -> None:
    """The pipe closes when the run stops, even if it was killed."""
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)
