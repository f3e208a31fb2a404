"""Which weights the options name, and getting them onto the disk in 4 bits, once."""

import json
import logging
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from chaptr.core.cache import models_folder
from chaptr.core.errors import ChaptrError, InputError, first_line
from chaptr.core.options import Options
from chaptr.lalm.manner import Manner, native_manner
from chaptr.models.hub import MODEL_FILE, HubModel
from chaptr.models.shards import shards

DEFAULT_MODEL = "OpenMOSS-Team/MOSS-Audio-8B-Thinking"
DEFAULT_DOWNLOAD_GB = 18
SMALLER_MODEL = "OpenMOSS-Team/MOSS-Audio-4B-Thinking"
REVISIONS = {
    DEFAULT_MODEL: "3d09aad8d7803dd131c8f42d2c09364d1f9367db",
    "OpenMOSS-Team/MOSS-Audio-8B-Instruct": "6521a39181b47a18f2d9f4b3acfb5bca7b76b57f",
    "OpenMOSS-Team/MOSS-Audio-4B-Instruct": "6907a499dc0e87cc77c8ae0fe23fd0eb5476a02d",
}
MODEL_TYPES = ("moss_audio", "audioflamingo3")
ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors")
# The 4-bit copy's size over the original's: 0.43 for the 8B, 0.48 for the 4B.
COPY_SHARE = 0.5
LISTING_SECONDS = 30

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkpoint:
    """`name` is a repository on the Hugging Face Hub, or a folder."""

    name: str

    @property
    def is_local(self) -> bool:
        return Path(self.name).is_dir()

    def _hub(self, *files: str) -> HubModel:
        return HubModel(self.name, REVISIONS.get(self.name, "main"), files)

    @cached_property
    def key(self) -> str:
        return self._hub().key

    @property
    def copy(self) -> Path:
        return models_folder() / f"nf4-{self.key}"

    @property
    def is_fetched(self) -> bool:
        """Whether using it starts no download."""
        return self.is_local or self.copy.is_dir()

    @cached_property
    def config(self) -> dict[str, object]:
        is_copied = self.copy.is_dir() and not self.is_local
        folder = self.copy if is_copied else self._hub("config.json").folder()
        try:
            config: dict[str, object] = json.loads((folder / "config.json").read_bytes())
            model_type = config["model_type"]
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError(
                f"{folder} has no readable config.json; give --model a checkpoint's folder "
                "(an adapter's goes to --adapter)."
            ) from None
        if model_type not in MODEL_TYPES:
            raise InputError(
                f"{self.name} is a {model_type} model; --model loads MOSS-Audio and "
                "Audio Flamingo 3, and others run behind --server."
            )
        return config

    @property
    def manner(self) -> Manner:
        return native_manner(str(self.config["model_type"]), self.name)

    def original(self) -> Path:
        """The folder of the published weights, after downloading them if need be."""
        _ = self.config  # Refuses another kind of model before the long download.
        folder = self._hub("config.json").folder()
        if self.is_local or all(shard.exists() for shard in shards(folder)):
            return folder
        sizes = self._published_sizes()
        self._check_room_to_download(sizes)
        # The weights come last, so a folder that has them all is whole.
        return self._hub(*sorted(sizes, key=lambda file: file.endswith(".safetensors"))).folder()

    def quantized(self, device: str | None = None) -> Path:
        """The folder of the 4-bit copy. A second process waits for the one that is making it."""
        if self.copy.is_dir():
            return self.copy
        if "quantization_config" in self.config:
            return self.original()
        with self._making():
            if not self.copy.is_dir():
                self._make_copy(device)
        return self.copy

    @contextmanager
    def _making(self) -> Iterator[None]:
        from filelock import FileLock
        from safetensors import SafetensorError

        try:
            self.copy.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.copy.with_suffix(".lock")):
                yield
        except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
            cause = first_line(error)
            raise ChaptrError(
                f"Could not make a 4-bit copy of {self.name} ({cause}); check that its files are "
                f"whole and that {self.copy.parent} (CHAPTR_MODELS_DIR) can be written."
            ) from error

    def _make_copy(self, device: str | None) -> None:
        from chaptr.models.devices import pick_device
        from chaptr.models.quantize import quantize

        chosen, partial = pick_device(device), self.copy.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)  # What a killed run left.
        original = self.original()
        size = sum(shard.stat().st_size for shard in shards(original))
        _check_room(self.copy.parent, size * COPY_SHARE, "CHAPTR_MODELS_DIR")
        try:
            partial.mkdir()
            quantize(original, partial, chosen)
            partial.rename(self.copy)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
        if not self.is_local:
            log.info("The 4-bit copy is in %s. Chapters no longer need the download.", self.copy)

    def _published_sizes(self) -> dict[str, int]:
        from huggingface_hub import model_info

        revision = self._hub().revision
        try:
            listing = model_info(
                self.name, revision=revision, files_metadata=True, timeout=LISTING_SECONDS
            )
        except Exception as error:  # The client raises the errors of several HTTP libraries.
            raise ChaptrError(
                f"Could not list the files of {self.name} ({type(error).__name__}); check the "
                "name and the connection, then run again."
            ) from error
        sizes = {file.rfilename: file.size or 0 for file in listing.siblings or []}
        return {name: size for name, size in sizes.items() if MODEL_FILE.fullmatch(name)}

    def _check_room_to_download(self, sizes: dict[str, int]) -> None:
        from huggingface_hub.constants import HF_HUB_CACHE

        absent = [f for f in sizes if not self._hub(f).local_folder()]
        download, copy = sum(sizes[file] for file in absent), sum(sizes.values()) * COPY_SHARE
        hub, models = _existing(Path(HF_HUB_CACHE)), _existing(models_folder())
        same_disk = hub.stat().st_dev == models.stat().st_dev
        _check_room(hub, download + copy * same_disk, "HF_HOME")
        _check_room(models, copy, "CHAPTR_MODELS_DIR")


def find_checkpoint(options: Options) -> Checkpoint:
    """`--model`, or else the model that the adapter was trained on, or else the default."""
    manner = adapter_manner(options)
    name = options.model or (manner and manner.model) or DEFAULT_MODEL
    folder = Path(name).expanduser()
    if folder.is_dir():
        return Checkpoint(str(folder.absolute()))
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise InputError(
            f"The model {name} is no folder and no Hub name; give --model one such as "
            f"{DEFAULT_MODEL}."
        )
    return Checkpoint(name)


def find_adapter(options: Options) -> Path | None:
    if not options.adapter:
        return None
    folder = Path(options.adapter).expanduser()
    if not all((folder / name).is_file() for name in ADAPTER_FILES):
        raise InputError(f"--adapter needs a folder that holds {' and '.join(ADAPTER_FILES)}.")
    return folder


def find_manner(options: Options) -> Manner:
    """As the adapter was trained, or else as the local model was."""
    return adapter_manner(options) or find_checkpoint(options).manner


def adapter_manner(options: Options) -> Manner | None:
    folder = find_adapter(options)
    return Manner.load(folder) if folder else None


def _existing(path: Path) -> Path:
    return next(folder for folder in (path, *path.absolute().parents) if folder.exists())


def _check_room(folder: Path, needed: float, variable: str) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise ChaptrError(
            f"The model needs {needed / 1e9:.1f} GB in {folder}, which has {free / 1e9:.1f} GB "
            f"free; make room, point {variable} at a larger disk, or use --engine compact."
        )
