"""Private temporary folders that do not pile up, even when their run is killed."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = ".chaptr-scratch-"
# On Windows a file would keep the private folder's access list after being moved out of it.
_MODE = 0o700 if os.name == "posix" else 0o777


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A lock marks the folder as in use."""
    from filelock import FileLock

    root = parent or Path(tempfile.gettempdir())
    sweep(root)
    folder = root / f"{_PREFIX}{secrets.token_hex(8)}"
    lock = folder.with_suffix(".lock")
    try:
        with FileLock(lock):
            folder.mkdir(mode=_MODE)
            try:
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)
    finally:
        lock.unlink(missing_ok=True)


def sweep(root: Path) -> None:
    """Remove the unlocked folders, which dead runs left."""
    from filelock import FileLock

    for lock in root.glob(f"{_PREFIX}*.lock"):
        folder = lock.with_suffix("")
        with suppress(OSError):  # In use, or another user's.
            if folder.is_dir():
                with FileLock(lock, blocking=False):
                    shutil.rmtree(folder)
                lock.unlink()
