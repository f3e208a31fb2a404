"""Model files from the Hugging Face Hub. Once they are on disk, nothing asks the network."""

import io
import logging
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chaptr.core import progress
from chaptr.core.cache import key_of
from chaptr.core.errors import ChaptrError, first_line

# The small weights that come with the package.
SHIPPED = Path(__file__).parents[1] / "weights"
MODEL_FILE = re.compile(r"[^/]+\.(json|txt|jinja|safetensors)")
SHOWN_BYTES = 20e6

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class HubModel:
    """`name` is a repository or a local folder; `files` are the ones that loading needs."""

    name: str
    revision: str = "main"
    files: Sequence[str] = ("config.json", "tokenizer.json", "model.safetensors")

    def local_folder(self) -> Path | None:
        """Where the files are, if all are on disk."""
        if Path(self.name).is_dir():
            return Path(self.name)
        from huggingface_hub import try_to_load_from_cache

        paths = [try_to_load_from_cache(self.name, f, revision=self.revision) for f in self.files]
        return Path(str(paths[0])).parent if all(isinstance(p, str) for p in paths) else None

    def folder(self) -> Path:
        """Where the files are, after downloading any that are missing."""
        return self.local_folder() or self._download()

    @property
    def key(self) -> str:
        """Stands for the weights, without looking for a download."""
        folder = Path(self.name)
        return folder_key(folder) if folder.is_dir() else key_of(self.name, self.revision)

    @contextmanager
    def opened(self) -> Iterator[Path]:
        """The folder, for a block that loads the model and would trip over a wrong file."""
        folder = self.folder()
        try:
            yield folder
        except (ChaptrError, ImportError, MemoryError, RuntimeError):
            raise
        except Exception as error:  # The tokenizer raises a bare Exception.
            place = folder if Path(self.name).is_dir() else folder.parents[1]
            raise ChaptrError(
                f"{place} is damaged or another kind of model ({type(error).__name__}: "
                f"{first_line(error)}); name another, or delete it and fetch it again."
            ) from error

    def _download(self) -> Path:
        from huggingface_hub import hf_hub_download

        # The client warns every user who has no token, which none of these models needs.
        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        log.info("Downloading %s (once).", self.name)
        began = time.time()
        try:
            for file in self.files:
                with ExitStack() as steps:
                    bar = _bar_class(f"Downloading {self.name}: {file}", steps)
                    path = hf_hub_download(self.name, file, revision=self.revision, tqdm_class=bar)
        except Exception as error:  # The client raises the errors of several HTTP libraries.
            raise ChaptrError(f"Could not download {self.name}{_explain(error)}") from error
        folder = Path(str(path)).parent
        # The client never resumes or removes what a killed download left.
        for part in folder.parents[1].glob("blobs/*.incomplete"):
            with suppress(OSError):
                if part.stat().st_mtime < began:
                    part.unlink()
        return folder


def folder_key(folder: Path) -> str:
    """Changes when a model in a folder is trained further or replaced."""
    files = [(file.name, file.stat()) for file in sorted(folder.iterdir()) if file.is_file()]
    stamps = [(name, s.st_size, s.st_mtime_ns) for name, s in files if MODEL_FILE.fullmatch(name)]
    return key_of(folder.resolve(), stamps)


def _explain(error: Exception) -> str:
    from huggingface_hub import errors

    if isinstance(error, errors.GatedRepoError):
        return "; accept its licence on the Hugging Face Hub, then run `hf auth login`."
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return ", as no such model or folder is to be found; check the name."
    if isinstance(error, errors.RemoteEntryNotFoundError):
        return ", as it lacks a file; name a model in transformers' format, with safetensors."
    cause = first_line(error.__cause__ or error)
    return f" ({cause}); check the connection and the free disk space, then run again."


def _bar_class(description: str, steps: ExitStack) -> Any:
    """The client reports progress only to a tqdm class; this one forwards it to a step."""
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, **settings: Any) -> None:
            total = settings.get("total")
            self.advance: progress.Advance = progress.ignore
            if not total or total > SHOWN_BYTES:
                self.advance = steps.enter_context(progress.step(description, total))
            self.advance(settings.get("initial", 0))
            super().__init__(total=total, file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            self.advance(n or 0)

    return Bar
