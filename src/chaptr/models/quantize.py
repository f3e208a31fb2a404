"""A copy of a checkpoint with its decoder layers in NF4, made one tensor at a time.

Loading with transformers' own quantizer would need the whole model on the card, which an 8 GB
card cannot hold. The copy is in transformers' format, so it loads like any 4-bit checkpoint.
"""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import torch
from bitsandbytes.functional import quantize_4bit
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from chaptr.core import progress
from chaptr.models.shards import shards, write_index

_DECODER_WEIGHT = re.compile(r"language_model\.(model\.)?layers\.\d+\..*_proj\.weight$")
_SETTINGS = {
    "quant_method": "bitsandbytes",
    "load_in_4bit": True,
    "bnb_4bit_quant_type": "nf4",
    "bnb_4bit_use_double_quant": True,
    # Whole paths: a bare name such as audio_tower is silently not matched.
    "llm_int8_skip_modules": [
        "lm_head",
        "audio_encoder",
        "audio_adapter",
        "deepstack_audio_merger_list",
        "model.audio_tower",
        "model.multi_modal_projector",
    ],
}


def quantize(source: Path, target: Path, device: torch.device) -> None:
    """Write the copy into the empty folder `target`."""
    for file in source.iterdir():
        if file.suffix in (".json", ".txt", ".jinja") and file.is_file():
            shutil.copyfile(file, target / file.name)
    config = json.loads((source / "config.json").read_bytes())
    (target / "config.json").write_text(json.dumps({**config, "quantization_config": _SETTINGS}))
    files = shards(source)
    places: dict[str, str] = {}
    with progress.step("Quantizing (once)", sum(s.stat().st_size for s in files)) as advance:
        for number, shard in enumerate(files, 1):
            name = f"model-{number:05}.safetensors"
            tensors = dict(_converted(shard, device))
            save_file(tensors, target / name, metadata={"format": "pt"})
            shutil.copymode(target / "config.json", target / name)  # It was written as private.
            places |= dict.fromkeys(tensors, name)
            advance(shard.stat().st_size)
    write_index(target, places)


def _converted(shard: Path, device: torch.device) -> Iterator[tuple[str, Tensor]]:
    with safe_open(shard, "pt") as tensors:
        for name in list(tensors.keys()):
            tensor = tensors.get_tensor(name)
            if not _DECODER_WEIGHT.search(name):
                yield name, tensor
                continue
            # Through float32, which every card has and which holds either 16-bit type exactly.
            exact = tensor.to(device).float()
            packed, state = quantize_4bit(exact, quant_type="nf4", compress_statistics=True)
            state.dtype = tensor.dtype
            yield name, packed.cpu()
            for part, value in state.as_dict(packed=True).items():
                yield f"{name}.{part}", value.cpu().clone()
