"""A disposable store of what was slow to work out, kept under a size cap."""

import hashlib
import io
import json
import logging
import math
import os
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

from chaptr.core.errors import InputError
from chaptr.core.files import replacing

DEFAULT_CAP_GB = 5.0
# Raise this when a change to code or weights alters what an entry would hold.
REVISION = 2
# Evicted first: large, and quicker to get again than a transcript.
BULKY_KINDS = ("downloads", "encodings")
# Trimming looks at every entry, so a long batch does it only after writing this share of the cap.
UNTRIMMED_SHARE = 0.01

Entry = dict[str, Any]

_untrimmed: dict[Path, float] = {}

log = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get("CHAPTR_CACHE_DIR") or platformdirs.user_cache_dir("chaptr"))


def models_folder() -> Path:
    """Converted and quantized weights. They are outside the cap, like the downloads they copy."""
    return Path(os.environ.get("CHAPTR_MODELS_DIR") or cache_folder() / "models")


def data_folder() -> Path:
    """What must outlive the cache: learned styles and remembered answers."""
    return Path(os.environ.get("CHAPTR_DATA_DIR") or platformdirs.user_data_dir("chaptr"))


def cap_bytes() -> float:
    setting = os.environ.get("CHAPTR_CACHE_GB") or DEFAULT_CAP_GB
    with suppress(ValueError):
        if float(setting) >= 0:
            return float(setting) * 1e9
    raise InputError(f"CHAPTR_CACHE_GB is {setting!r}; set it to a number, like 5.")


def key_of(*parts: object) -> str:
    """A file name that stands for the given settings. Manifests and 4-bit copies keep these."""
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Cache:
    """Entries are dicts of JSON values and NumPy arrays. A failing cache acts as an empty one."""

    enabled: bool = True

    def __post_init__(self) -> None:
        cap_bytes()  # A wrong setting is refused before the work whose result would be stored.

    @property
    def root(self) -> Path:
        return cache_folder() / "entries"

    def path(self, kind: str, key: str) -> Path:
        """Where an entry lives. A caller may keep a file of its own there, then call `trim`."""
        return self.root / kind / f"{REVISION}-{key}"

    def remember(self, kind: str, key: str, compute: Callable[[], Entry]) -> Entry:
        entry = self.get(kind, key)
        if entry is None:
            entry = compute()
            self.put(kind, key, entry)
        return entry

    def get(self, kind: str, key: str) -> Entry | None:
        if not self.enabled:
            return None
        path = self.path(kind, key)
        try:
            entry = _read(path)
        except (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile):
            return None
        with suppress(OSError):
            os.utime(path)
        return entry

    def put(self, kind: str, key: str, entry: Entry) -> None:
        if not self.enabled:
            return
        path = self.path(kind, key)
        try:
            # Transcripts of unpublished episodes are nobody else's business.
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.parent.mkdir(exist_ok=True)
            with replacing(path) as temporary:
                _write(temporary, entry)
            _untrimmed[self.root] = _untrimmed.get(self.root, math.inf) + path.stat().st_size
            if _untrimmed[self.root] > cap_bytes() * UNTRIMMED_SHARE:
                self.trim()
        except OSError as error:
            log.info("Could not write to the cache in %s: %s.", self.root, error.strerror)

    def files(self) -> list[tuple[Path, os.stat_result]]:
        found = []
        for path in self.root.glob("*/*"):
            with suppress(OSError):  # Another run may have just evicted it.
                found.append((path, path.stat()))
        return found

    def trim(self, spare: Path | None = None) -> None:
        """Evict entries until the cap holds: bulky kinds first, then the longest unused."""
        _untrimmed[self.root] = 0
        files = self.files()
        excess = sum(stat.st_size for _, stat in files) - cap_bytes()
        files.sort(key=lambda file: (file[0].parent.name not in BULKY_KINDS, file[1].st_mtime))
        for path, stat in files:
            if excess <= 0:
                break
            if path != spare:
                with suppress(OSError):
                    path.unlink()
                    excess -= stat.st_size


def _read(path: Path) -> Entry:
    import numpy as np

    with zipfile.ZipFile(path) as archive:
        entry, array_names = json.loads(archive.read("values.json"))
        for name in array_names:
            entry[name] = np.lib.format.read_array(io.BytesIO(archive.read(f"{name}.npy")))
    return entry


def _write(path: Path, entry: Entry) -> None:
    import numpy as np

    arrays = {name: value for name, value in entry.items() if isinstance(value, np.ndarray)}
    values = {name: value for name, value in entry.items() if name not in arrays}
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("values.json", json.dumps([values, list(arrays)]))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
