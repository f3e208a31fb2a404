"""Reading an audio language model and its adapter from folders. No repository's code is run."""

import json
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from chaptr.core.errors import InputError, first_line
from chaptr.models.audio_lm import AudioLM
from chaptr.models.devices import pick_dtype

_LOADING_ERRORS = (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError)


def half_dtype(device: torch.device) -> torch.dtype:
    """16 bits wherever they are fast, as the unquantized parts alone take 8 GB in float32."""
    if device.type == "mps":
        return torch.bfloat16
    dtype = pick_dtype(device)
    return torch.float16 if device.type == "cuda" and dtype == torch.float32 else dtype


def read_model(folder: Path, dtype: torch.dtype = torch.float32) -> AudioLM:
    """The model on the CPU, in evaluation mode, quantized if the checkpoint is."""
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    try:
        kind = _model_class(json.loads((folder / "config.json").read_bytes())["model_type"])
        network, report = kind.network_class.from_pretrained(
            folder, dtype=dtype, device_map="cpu", use_safetensors=True, output_loading_info=True
        )
        if report["missing_keys"]:
            raise ValueError(f"it lacks {min(report['missing_keys'])}")
        model: AudioLM = kind.around(network, folder)
        if not model.tokenize("A"):  # Without its files, transformers makes an empty tokenizer.
            raise ValueError("it has no tokenizer")
    except _LOADING_ERRORS as error:
        raise InputError(
            f"The model in {folder} does not load ({_first_line(error)}); "
            "delete the folder and fetch it again."
        ) from error
    _cast(network, dtype)
    return model.eval()


def load_adapter(model: AudioLM, folder: Path, *, trainable: bool = False) -> Any:
    """Adapts the network in place. PEFT would only warn of weights that fit nowhere."""
    from peft import PeftModel

    try:
        return PeftModel.from_pretrained(
            model.network,
            str(folder),
            is_trainable=trainable,
            torch_device="cpu",
            autocast_adapter_dtype=trainable,
            strict_adapter_check="error",
        )
    except _LOADING_ERRORS as error:
        raise InputError(
            f"The adapter in {folder} does not fit this model ({_first_line(error)}); "
            "give the --model that it was trained on."
        ) from error


def apply_adapter(model: AudioLM, folder: Path) -> None:
    """Load an adapter for inference."""
    from peft.tuners.trainable_tokens import TrainableTokensLayer

    load_adapter(model, folder)
    for module in model.modules():
        if isinstance(module, TrainableTokensLayer):  # Else every step copies the whole table.
            module.merge()
    model.eval()


def _cast(network: Any, dtype: torch.dtype) -> None:
    """From a 4-bit checkpoint, transformers keeps each weight's saved type whatever is asked."""
    for weight in network.parameters():
        if weight.is_floating_point():
            weight.data = weight.data.to(dtype)
    for module in network.modules():
        if hasattr(module, "compute_dtype"):
            module.compute_dtype = dtype


def _model_class(model_type: str) -> Any:
    if model_type == "audioflamingo3":
        from chaptr.models.flamingo import Flamingo

        return Flamingo
    from chaptr.models.moss import Moss

    return Moss


def _first_line(error: Exception) -> str:
    return first_line(error)[:200]
