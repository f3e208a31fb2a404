"""Weights in the form that a device runs fastest, converted once and then mapped from disk."""

import logging
import mmap
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from chaptr.core.cache import key_of, models_folder
from chaptr.core.files import replacing
from chaptr.models.devices import pick_dtype, prefers_int8

Weights = dict[str, Tensor]
Named = Iterable[tuple[str, Tensor]]

# Without VNNI instructions, two products are summed in 16 bits, which 8-bit weights overflow.
_LARGEST_LEVEL = 63
# Raise this when the conversion changes, as saved copies are then wrong.
_LAYOUT = 1
_UNUSED_SECONDS = 30 * 24 * 3600

log = logging.getLogger(__name__)


def read_tensors(path: Path, prefix: str = "") -> Iterator[tuple[str, Tensor]]:
    """A checkpoint's tensors as float32, one in memory at a time, named without `prefix`."""
    with safe_open(path, "pt") as checkpoint:
        names = list(checkpoint.keys())
    for name in names:
        yield name.removeprefix(prefix), _mapped(path, name).float()


def stacked(tensors: Named, parts: Sequence[str], whole: str) -> Iterator[tuple[str, Tensor]]:
    """Projections of one input joined into one, so that the input is quantized once."""
    waiting: dict[str, Weights] = {}
    for name, tensor in tensors:
        part = next((part for part in parts if part in name), None)
        if part is None:
            yield name, tensor
            continue
        name = name.replace(part, whole)
        waiting.setdefault(name, {})[part] = tensor
        if len(waiting[name]) == len(parts):
            found = waiting.pop(name)
            yield name, torch.cat([found[part] for part in parts])


def load_weights(
    identity: object,
    tensors: Callable[[], Named],
    is_linear: Callable[[str], bool],
    device: torch.device,
    exact: bool = False,
) -> Weights:
    """`tensors()` converted for `device`; it is called only if `identity` has no saved copy.

    `is_linear` says which names are the weights of a `Linear`. `exact` keeps float32.
    """
    if exact:
        return {name: tensor.to(device) for name, tensor in tensors()}
    dtype, int8 = pick_dtype(device), prefers_int8(device)
    path = models_folder() / f"{key_of(_LAYOUT, identity, dtype, int8)}.safetensors"
    _drop_unused_copies(path)
    with suppress(OSError, SafetensorError):
        return _read(path, device)
    weights: Weights = {}
    for name, tensor in tensors():
        parts = _quantize(name, tensor) if int8 and is_linear(name) else {name: tensor.to(dtype)}
        weights |= {part: _off_heap(value) for part, value in parts.items()}
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, large=True) as temporary:
            save_file(weights, temporary)
    except (OSError, SafetensorError) as error:
        log.info("Could not keep converted weights in %s: %s.", path.parent, error)
        return {name: _ready(weights.pop(name), device) for name in list(weights)}
    weights.clear()
    return _read(path, device)


def _drop_unused_copies(used: Path) -> None:
    """Each upgrade and each other model would else leave hundreds of megabytes for good."""
    with suppress(OSError):
        os.utime(used)
    for copy in used.parent.glob(f"{'[0-9a-f]' * len(used.stem)}{used.suffix}"):
        with suppress(OSError):
            if time.time() - copy.stat().st_mtime > _UNUSED_SECONDS:
                copy.unlink()


def _read(path: Path, device: torch.device) -> Weights:
    weights = load_file(path)
    for name, tensor in weights.items():
        # Packing copies a weight. A mapping of its own lets the original leave memory again.
        weights[name] = _ready(
            _mapped(path, name) if tensor.dtype == torch.int8 else tensor, device
        )
    return weights


def _mapped(path: Path, name: str) -> Tensor:
    with safe_open(path, "pt") as checkpoint:
        return checkpoint.get_tensor(name)


def _ready(tensor: Tensor, device: torch.device) -> Tensor:
    if tensor.dtype == torch.int8:
        return torch.ops.onednn.qlinear_prepack(tensor, None)
    return tensor.to(device)


def _quantize(name: str, weight: Tensor) -> Weights:
    name = name.removesuffix(".weight")
    scale = torch.maximum(weight.amax(1), -weight.amin(1)).clamp(min=1e-8) / _LARGEST_LEVEL
    levels = (weight / scale[:, None]).round_()
    return {
        f"{name}.weight": levels.to(torch.int8),
        f"{name}.scale": scale,
        f"{name}.sum": levels.sum(1),
    }


def _off_heap(tensor: Tensor) -> Tensor:
    """Kept among the temporaries, a tensor would stop a gigabyte of them from being returned."""
    memory = torch.frombuffer(mmap.mmap(-1, tensor.nbytes), dtype=tensor.dtype)
    return memory.view(tensor.shape).copy_(tensor)
