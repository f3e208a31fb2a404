"""Whisper's networks for batched inference, which spares importing transformers."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from chaptr.core.progress import Advance, ignore
from chaptr.models.devices import pick_dtype
from chaptr.models.hub import folder_key
from chaptr.models.lanes import stop_if_abandoned
from chaptr.models.layers import LayerNorm, Linear, merge_heads, split_heads
from chaptr.models.mel import log_mel
from chaptr.models.weights import Weights, load_weights, read_tensors, stacked

WINDOW_SAMPLES = 480_000
FRAMES = 1500
HURRIED_FRAMES = 600
# A sink is 13 to 38 times as long as the median frame, and no other frame is over 7 times.
SINK_RATIO = 10
FRAME_SECONDS = 0.02
MAX_TOKENS = 224


class Whisper:
    """A `hurried` encoder merges like frames after each layer, which saves a third of the time."""

    def __init__(
        self,
        folder: Path,
        device: torch.device,
        hurried: bool = False,
        exact: bool = False,
    ) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        identity = folder_key(folder)
        weights = load_weights(identity, lambda: _tensors(folder), _is_linear, device, exact)
        self.weights = weights
        self.device = device
        self.dtype = torch.float32 if exact else pick_dtype(device)
        self.frames = HURRIED_FRAMES if hurried else FRAMES
        self.width = config["d_model"]
        self.heads = config["decoder_attention_heads"]
        self.bands = config["num_mel_bins"]
        self.encoder = [
            _Layer(weights, f"encoder.layers.{index}", self.heads)
            for index in range(config["encoder_layers"])
        ]
        self.decoder = [
            _DecoderLayer(weights, f"decoder.layers.{index}", self.heads)
            for index in range(config["decoder_layers"])
        ]
        self.encoder_norm = LayerNorm(weights, "encoder.layer_norm")
        self.decoder_norm = LayerNorm(weights, "decoder.layer_norm")
        self.vocabulary = Linear(weights, "vocabulary")

    def encode(self, samples: NDArray[np.float32]) -> tuple[Tensor, Tensor]:
        """The states of up to 30 s of audio, and how many frames each state stands for."""
        audio = functional.pad(torch.from_numpy(samples), (0, WINDOW_SAMPLES - len(samples)))
        states = log_mel(audio, self.bands).to(self.device, self.dtype)[None]
        for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
            weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
            states = functional.gelu(functional.conv1d(states, weight, bias, stride, padding=1))
        states = self.weights["encoder.embed_positions.weight"] + states.transpose(1, 2)
        layers = len(self.encoder)
        counts = np.geomspace(FRAMES, self.frames, layers + 1)[1:].round().astype(int).tolist()
        encoded, sizes, has_sink = self._run_encoder(states, counts)
        if self.frames < FRAMES and not has_sink:
            encoded, sizes, _ = self._run_encoder(states, [FRAMES] * (layers - 1) + [self.frames])
        return self.encoder_norm(encoded), sizes

    def _run_encoder(self, states: Tensor, counts: list[int]) -> tuple[Tensor, Tensor, bool]:
        """`counts` are the frames to keep after each layer. Also tells whether a sink formed.

        Midway, Whisper turns a frame or two into huge sinks for attention; without one, the
        decoder stops after a word. Merging can lose the frames that it would choose, and early
        averaging often does.
        """
        sizes, has_sink = torch.ones(FRAMES, device=self.device), False
        for depth, (layer, count) in enumerate(zip(self.encoder, counts, strict=True), 1):
            # A merged frame draws the attention of all the frames that it stands for.
            weighting = sizes.log().to(self.dtype)[None] if len(sizes) < FRAMES else None
            states = layer.encode(states, weighting)
            if self.frames < FRAMES and not has_sink:
                norms = states[0].norm(dim=1)
                has_sink = bool(norms.max() > SINK_RATIO * norms.median())
            if count < len(sizes):
                states, sizes = _merge_alike(states, sizes, count, 2 * depth > len(counts))
        return states, sizes, has_sink


class Decoding:
    """The decoder's memory for a batch of windows, which advance a token at a time."""

    def __init__(
        self, model: Whisper, windows: list[NDArray[np.float32]], advance: Advance = ignore
    ) -> None:
        self.model = model
        self.position = 0
        self.rows = list(range(len(windows)))
        shape = (len(model.decoder), 2, len(windows), model.heads)
        empty = torch.empty(0, device=model.device, dtype=model.dtype).new_empty
        head_width = model.width // model.heads
        self._heard = empty((*shape, model.frames, head_width))
        self._said = empty((*shape, MAX_TOKENS, head_width))
        self.sizes = torch.empty(len(windows), model.frames, device=model.device)
        for row, samples in enumerate(windows):
            stop_if_abandoned()
            states, self.sizes[row] = model.encode(samples)
            for heard, layer in zip(self._heard, model.decoder, strict=True):
                keys_and_values = split_heads(layer.hear(states), 2 * model.heads)[0]
                heard[:, row] = keys_and_values.unflatten(0, (2, -1))
            advance(1)
        self._bias = self.sizes.log().to(model.dtype)[:, None, None]

    def step(self, tokens: Tensor) -> tuple[Tensor, list[Tensor]]:
        """For each of `rows`, the next token's logits and each layer's attention to the audio."""
        stop_if_abandoned()
        weights, count = self.model.weights, len(self.rows)
        states = weights["decoder.embed_tokens.weight"][tokens]
        states += weights["decoder.embed_positions.weight"][self.position]
        self.position += 1
        attentions = []
        for layer, said, heard in zip(self.model.decoder, self._said, self._heard, strict=True):
            said = said[:, :count, :, : self.position]
            states, attention = layer.decode(states, said, heard[:, :count], self._bias[:count])
            attentions.append(attention)
        return self.model.vocabulary(self.model.decoder_norm(states)).float(), attentions

    def drop(self, place: int) -> None:
        """Stop decoding `rows[place]`. The last row moves there, so that little is copied."""
        last = len(self.rows) - 1
        if place != last:
            self._heard[:, :, place] = self._heard[:, :, last]
            said = self._said[..., : self.position, :]
            said[:, :, place] = said[:, :, last]
            self._bias[place] = self._bias[last]
            self.rows[place] = self.rows[last]
        self.rows.pop()


class _Layer:
    def __init__(self, weights: Weights, name: str, heads: int) -> None:
        self.heads = heads
        self.attention_norm = LayerNorm(weights, f"{name}.self_attn_layer_norm")
        self.project = Linear(weights, f"{name}.self_attn.all")
        self.attended = Linear(weights, f"{name}.self_attn.out_proj")
        self.feed_norm = LayerNorm(weights, f"{name}.final_layer_norm")
        self.widen = Linear(weights, f"{name}.fc1")
        self.narrow = Linear(weights, f"{name}.fc2")

    def encode(self, states: Tensor, bias: Tensor | None) -> Tensor:
        projected = self.project(self.attention_norm(states))
        query, key, value = split_heads(projected, 3 * self.heads).chunk(3, dim=1)
        attention = functional.scaled_dot_product_attention(query, key, value, bias)
        return self.feed(self.attended(merge_heads(attention)).add_(states))

    def feed(self, states: Tensor) -> Tensor:
        return self.narrow(functional.gelu(self.widen(self.feed_norm(states)))).add_(states)


class _DecoderLayer(_Layer):
    def __init__(self, weights: Weights, name: str, heads: int) -> None:
        super().__init__(weights, name, heads)
        self.listen_norm = LayerNorm(weights, f"{name}.encoder_attn_layer_norm")
        self.ask = Linear(weights, f"{name}.encoder_attn.q_proj")
        self.hear = Linear(weights, f"{name}.encoder_attn.all")
        self.listened = Linear(weights, f"{name}.encoder_attn.out_proj")

    def decode(
        self, states: Tensor, said: Tensor, heard: Tensor, bias: Tensor
    ) -> tuple[Tensor, Tensor]:
        """`said` and `heard` hold keys and values; the newest token's are written into `said`."""
        count = len(states)
        projected = self.project(self.attention_norm(states)).view(count, 3, self.heads, 1, -1)
        said[..., -1:, :] = projected[:, 1:].transpose(0, 1)
        mixed = functional.scaled_dot_product_attention(projected[:, 0], said[0], said[1])
        states = self.attended(mixed.reshape(count, -1)).add_(states)
        query = self.ask(self.listen_norm(states)).view(count, self.heads, 1, -1)
        attention = torch.add(bias, query @ heard[0].mT, alpha=query.shape[-1] ** -0.5).softmax(-1)
        states = self.listened((attention @ heard[1]).view(count, -1)).add_(states)
        return self.feed(states), attention[:, :, 0]


def _merge_alike(
    states: Tensor, sizes: Tensor, count: int, averaged: bool
) -> tuple[Tensor, Tensor]:
    """Cut the frames into `count` runs of similar ones, and keep each run's mean or middle."""
    frames = states[0].float()
    directions = functional.normalize(frames - frames.mean(0), dim=1)
    change = (1 - (directions[1:] * directions[:-1]).sum(1)) * (sizes[1:] + sizes[:-1])
    cuts = torch.zeros_like(sizes, dtype=torch.long)
    cuts[change.topk(count - 1).indices + 1] = 1
    groups = cuts.cumsum(0)
    merged_sizes = sizes.new_zeros(count).index_add_(0, groups, sizes)
    if not averaged:
        middles = merged_sizes.cumsum(0) - merged_sizes / 2
        return states[:, torch.searchsorted(sizes.cumsum(0), middles)], merged_sizes
    sums = frames.new_zeros(count, frames.shape[1]).index_add_(0, groups, frames * sizes[:, None])
    return (sums / merged_sizes[:, None]).to(states.dtype)[None], merged_sizes


def _tensors(folder: Path) -> Iterator[tuple[str, Tensor]]:
    def completed() -> Iterator[tuple[str, Tensor]]:
        for name, tensor in read_tensors(folder / "model.safetensors", prefix="model."):
            yield name, tensor
            if name.endswith("k_proj.weight"):
                yield name.replace("weight", "bias"), torch.zeros(len(tensor))
            elif name == "decoder.embed_tokens.weight":
                yield "vocabulary.weight", tensor.clone()

    own = stacked(completed(), [f"self_attn.{part}_proj" for part in "qkv"], "self_attn.all")
    return stacked(own, [f"encoder_attn.{part}_proj" for part in "kv"], "encoder_attn.all")


def _is_linear(name: str) -> bool:
    in_layer = ".layers." in name and name.endswith(".weight") and "norm" not in name
    return in_layer or name == "vocabulary.weight"
