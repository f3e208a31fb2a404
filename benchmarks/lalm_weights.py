"""MOSS-Audio checkpoints with random weights, and long speech, for timing and memory alone."""

import subprocess
from pathlib import Path

import torch
from safetensors.torch import save_file
from tokenizers import ByteLevelBPETokenizer
from transformers import PreTrainedTokenizerFast

from chaptr.lalm.check import SAMPLE
from chaptr.lalm.prompts import boundary_question
from chaptr.models.moss import MossConfig, MossNetwork
from chaptr.models.shards import INDEX, write_index

SHARD_BYTES = 4e9
# By what the widths and the depths of the 8B model are divided.
SIZES = {"full": (1, 1), "small": (16, 9)}


def configuration(size: str) -> MossConfig:
    narrower, shallower = SIZES[size]
    vocabulary = 151936 // narrower**2 + 1000 * (narrower > 1)
    return MossConfig(
        language_config={
            "hidden_size": 4096 // narrower,
            "intermediate_size": 12288 // narrower,
            "num_hidden_layers": 36 // shallower,
            "num_attention_heads": 32 // narrower,
            "num_key_value_heads": max(1, 8 // narrower),
            "head_dim": 128,
            "vocab_size": vocabulary,
        },
        audio_config={
            "d_model": 1280 // narrower,
            "encoder_ffn_dim": 5120 // narrower,
            "encoder_layers": 32 // shallower,
            "encoder_attention_heads": 20 // narrower,
            "downsample_hidden_size": 480 // narrower,
            "num_mel_bins": 128,
            "deepstack_encoder_layer_indexes": [index // shallower for index in (8, 16, 24)],
        },
        adapter_hidden_size=8192 // narrower,
        audio_start_id=vocabulary - 20,
        audio_end_id=vocabulary - 19,
    )


def random_checkpoint(parent: Path, size: str) -> Path:
    """Made once. Its replies never end by themselves, so they are as long as they may be."""
    folder = parent / f"moss-random-{size}"
    if not (folder / INDEX).exists():
        config = configuration(size)
        config.save_pretrained(folder)
        _write_weights(folder, config, _write_tokenizer(folder))
    return folder


def looped_speech(parent: Path, minutes: int) -> Path:
    path = parent / f"speech-{minutes}.flac"
    if not path.exists():
        source = ["-stream_loop", "-1", "-i", SAMPLE, "-t", str(60 * minutes)]
        output = ["-ar", "16000", "-sample_fmt", "s16", "-compression_level", "0", path]
        subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *source, *output], check=True)
    return path


def _write_tokenizer(folder: Path) -> list[int]:
    """One token for each word of the question, as in Qwen's. Gives the ids that end a reply."""
    special = ["<|endoftext|>", "<|im_end|>", "<|im_start|>"]
    bpe = ByteLevelBPETokenizer()
    texts = [boundary_question(timed=True), "system You are a helpful assistant. user assistant"]
    bpe.train_from_iterator(texts, 1000, 1, show_progress=False, special_tokens=special)
    bpe.save(str(folder / "tokenizer.json"))
    PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json")).save_pretrained(folder)
    return [bpe.token_to_id(token) for token in special[:2]]


def _write_weights(folder: Path, config: MossConfig, stop_ids: list[int]) -> None:
    with torch.device("meta"):
        shapes = {name: value.shape for name, value in MossNetwork(config).state_dict().items()}
    shards: dict[str, list[str]] = {}
    written = 0
    for name, shape in shapes.items():
        shards.setdefault(f"part-{written // SHARD_BYTES:.0f}.safetensors", []).append(name)
        written += 2 * shape.numel()
    torch.manual_seed(0)
    for file, names in shards.items():
        tensors = {name: _random(name, shapes[name]) for name in names}
        if "lm_head.weight" in tensors:
            tensors["lm_head.weight"][stop_ids] = 0
        save_file(tensors, folder / file)
    write_index(folder, {name: file for file, names in shards.items() for name in names})


def _random(name: str, shape: torch.Size) -> torch.Tensor:
    if len(shape) == 1:
        return torch.full(shape, float(name.endswith("weight")), dtype=torch.bfloat16)
    return (torch.randn(shape) * shape[1:].numel() ** -0.5).bfloat16()
