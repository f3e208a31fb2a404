"""Writing files that are either whole or absent."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from chaptr.core.scratch import scratch_folder


@contextmanager
def replacing(path: Path, *, large: bool = False) -> Iterator[Path]:
    """A temporary path that takes the place of `path` if the block succeeds.

    A symlink is written through, and an existing file's permissions are kept. A `large` file
    takes long enough for the run to be killed meanwhile, so the next one clears up after it.
    """
    target = path.resolve()
    with scratch_folder(target.parent) if large else nullcontext(target.parent) as folder:
        temporary = folder / f".chaptr-{secrets.token_hex(6)}{target.suffix}"
        try:
            yield temporary
            # Or a power cut could leave the new name with no content.
            with temporary.open("r+b") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
