"""LoRA weights on an audio language model: adding, continuing and saving them."""

import hashlib
import shutil
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model

from chaptr.core.scratch import scratch_folder
from chaptr.lalm.checkpoint import ADAPTER_FILES
from chaptr.lalm.inputs import add_timing_tokens, timing_ids
from chaptr.lalm.manner import Manner
from chaptr.models.audio_lm import AudioLM
from chaptr.train.settings import Training


def add_adapter(model: AudioLM, manner: Manner, training: Training) -> Any:
    """On every linear layer of the decoder, and of the audio stack if that is to learn."""
    parts = [model.decoder.layers, *(model.audio_stack if training.encoder_rate else ())]
    layers = {layer for part in parts for layer in part.modules()}
    named = model.network.named_modules()
    targets = [name for name, m in named if m in layers and isinstance(m, torch.nn.Linear)]
    if manner.layout.dedicated:
        add_timing_tokens(model)
    tokens = {"embed_tokens": timing_ids(model)} if manner.layout.dedicated else None
    config = LoraConfig(
        r=training.rank,
        lora_alpha=2 * training.rank,
        target_modules=targets,
        trainable_token_indices=tokens,
    )
    torch.manual_seed(training.seed)  # Every process must start from the same weights.
    return get_peft_model(model.network, config)


def fingerprint(folder: Path) -> str:
    """By content, so that saving or copying an adapter again does not disown a run begun on it."""
    with (folder / ADAPTER_FILES[-1]).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def save_adapter(adapter: Any, manner: Manner, folder: Path) -> None:
    """The weights arrive last, so that a folder that has them is complete."""
    manner.save(folder)
    config, weights = ADAPTER_FILES
    with scratch_folder(folder) as scratch:
        adapter.save_pretrained(str(scratch), save_embedding_layers=False)
        shutil.copymode(scratch / config, scratch / weights)  # They were written as private.
        for name in ADAPTER_FILES:
            (scratch / name).replace(folder / name)
