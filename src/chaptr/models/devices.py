"""Where a model runs, and in which precision."""

import logging
from functools import cache

import torch

from chaptr.core.errors import InputError, first_line

# Whisper small with two batches under way, and the title model beside it.
SMALLEST_GPU_BYTES = 3.9e9

log = logging.getLogger(__name__)


def pick_device(name: str | None = None) -> torch.device:
    """The device that `--device` names, or else a graphics card that is up to the job."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if name in (None, "auto"):
        return accelerator if accelerator and _is_fit(accelerator) else torch.device("cpu")
    try:
        device = torch.device(name)
    except RuntimeError:
        raise InputError(
            f"--device {name} is not a device; use cpu, cuda, cuda:1 or mps."
        ) from None
    present = accelerator is not None and accelerator.type == device.type
    if device.type != "cpu" and not (
        present and (device.index or 0) < torch.accelerator.device_count()
    ):
        raise InputError(f"--device {name} is not available; `chaptr doctor` lists what is.")
    return device


@cache
def _is_fit(gpu: torch.device) -> bool:
    """Apple's GPU is used only when named, as the CPU beside it runs the path that is tested."""
    if gpu.type == "mps":
        return False
    try:
        # torch calls a card available even if its build has no code for one so old.
        torch.ones(1, device=gpu).add(1).item()
        return torch.accelerator.get_memory_info(gpu)[1] >= SMALLEST_GPU_BYTES
    except RuntimeError as error:
        log.info("Using the CPU, as the GPU failed: %s", first_line(error))
        return False


def pick_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it, as emulating it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    elif device.type == "cpu":
        features = torch.cpu.get_capabilities()
        uncapped = torch.backends.cpu.get_cpu_capability() == "AVX512"
        native = bool(uncapped and features.get("avx512_bf16"))
    else:
        native = False
    return torch.bfloat16 if native else torch.float32


def prefers_int8(device: torch.device) -> bool:
    """Whether this is an x86 CPU without bfloat16, where int8 products are twice as fast."""
    return (
        device.type == "cpu"
        and pick_dtype(device) == torch.float32
        and torch.backends.mkldnn.is_available()
        and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    )
