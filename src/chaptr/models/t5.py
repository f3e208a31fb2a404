"""Flan-T5 in plain torch: encoding, beam search, and the likelihood of given texts.

Each prompt has several candidate texts, which share its encoding. Their tensors are shaped
(prompts, candidates, tokens).
"""

import json
import math
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from chaptr.models.hub import HubModel
from chaptr.models.layers import Linear, merge_heads, split_heads
from chaptr.models.weights import Weights, load_weights, read_tensors

PAD, END, UNKNOWN = 0, 1, 2
FIRST_SENTINEL = 32000
MAX_PROMPT_TOKENS = 384
# A search ends when no beam is within this log-probability of the best finished text.
SEARCH_MARGIN = 5.0
POSITION_TABLE = "block.0.layer.0.SelfAttention.relative_attention_bias.weight"

Layer = Callable[[Tensor], Tensor]
KeysValues = tuple[Tensor, Tensor]


@dataclass(frozen=True)
class Memory:
    """Encoded prompts as each decoder block attends to them. `mask` is true on real tokens."""

    blocks: list[KeysValues]
    mask: Tensor


class T5:
    """`adapter` holds low-rank updates, `NAME.up` times `NAME.down`, which are merged in."""

    def __init__(
        self, hub: HubModel, device: torch.device, adapter: Path | None = None, exact: bool = False
    ) -> None:
        folder = hub.folder()
        self.config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.device = device
        identity = (hub.key, adapter and zlib.crc32(adapter.read_bytes()))
        self.weights = load_weights(
            identity, lambda: _merged(folder, adapter), is_linear, device, exact
        )
        self.linears: dict[str, Layer] = {}

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self.tokenizer.encode_batch(list(texts))]

    def encode(self, prompt: str) -> Tensor:
        """The states of one prompt, shaped (tokens, width). A long one loses its beginning."""
        ids = torch.tensor(self.tokenize([prompt]), device=self.device)[:, -MAX_PROMPT_TOKENS:]
        states = self.weights["shared.weight"][ids]
        bias = self._position_bias("encoder", 0, ids.shape[1])
        for block in range(self.config["num_layers"]):
            name = f"encoder.block.{block}.layer"
            states = self._attend_to_self(f"{name}.0", states, bias, {})
            states = self._feed_forward(f"{name}.1", states)
        return self._norm("encoder.final_layer_norm", states)[0]

    def remember(self, prompts: Sequence[Tensor]) -> Memory:
        states = pad_sequence(list(prompts), batch_first=True)
        lengths = torch.tensor([len(prompt) for prompt in prompts], device=self.device)
        mask = torch.arange(states.shape[1], device=self.device) < lengths[:, None]
        blocks = []
        for block in range(self.config["num_decoder_layers"]):
            name = f"decoder.block.{block}.layer.1.EncDecAttention"
            blocks.append((self._heads(f"{name}.k", states), self._heads(f"{name}.v", states)))
        return Memory(blocks, mask[:, None, None])

    def likelihoods(self, memory: Memory, texts: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor]:
        """Each text's log-probability and its count of tokens. Rows may differ in length."""
        rows = [self.tokenize(row) for row in texts]
        longest = max(len(ids) for row in rows for ids in row)
        targets = torch.full((len(rows), max(map(len, rows)), longest), PAD)
        for prompt, row in enumerate(rows):
            for candidate, ids in enumerate(row):
                targets[prompt, candidate, : len(ids)] = torch.tensor(ids)
        targets = targets.to(self.device)
        real = targets != PAD
        states = self._decode(functional.pad(targets[..., :-1], (1, 0), value=PAD), 0, memory, {})
        parts = zip(states[real].split(128), targets[real].split(128), strict=True)
        chosen = [self._next_token(part).gather(1, ids[:, None])[:, 0] for part, ids in parts]
        scores = torch.zeros(real.shape, device=self.device).masked_scatter(real, torch.cat(chosen))
        return scores.sum(2), real.sum(2)

    def search(self, memory: Memory, beams: int, steps: int) -> list[dict[str, float]]:
        """For each prompt, every text that a beam could have ended as, and its log-probability."""
        prompts = torch.arange(len(memory.mask), device=self.device)[:, None]
        tokens = torch.full((len(prompts), 1, 1), PAD, device=self.device)
        totals = torch.zeros(len(prompts), 1, device=self.device)
        best = totals[:, 0] - math.inf
        found: list[dict[str, float]] = [{} for _ in prompts]
        past: dict[str, KeysValues] = {}
        for step in range(steps):
            states = self._decode(tokens[..., -1:], step, memory, past)[:, :, 0]
            options = totals[..., None] + self._next_token(states)
            self._note_endings(found, tokens, options[..., END])
            best = torch.maximum(best, options[..., END].amax(1))
            options = options[..., UNKNOWN + 1 : FIRST_SENTINEL]
            totals, picks = options.flatten(1).topk(beams)
            if (totals[:, 0] < best - SEARCH_MARGIN).all():
                break
            parents, latest = picks // options.shape[2], picks % options.shape[2] + UNKNOWN + 1
            rows = (prompts * tokens.shape[1] + parents).flatten()
            past = {name: (keys[rows], values[rows]) for name, (keys, values) in past.items()}
            tokens = torch.cat([tokens[prompts, parents], latest[..., None]], 2)
        return found

    def _note_endings(self, found: list[dict[str, float]], tokens: Tensor, scores: Tensor) -> None:
        for texts, beams, totals in zip(found, tokens.tolist(), scores.tolist(), strict=True):
            for text, total in zip(self.tokenizer.decode_batch(beams), totals, strict=True):
                if text := text.strip():
                    texts[text] = max(total, texts.get(text, -math.inf))

    def _decode(
        self, tokens: Tensor, first: int, memory: Memory, past: dict[str, KeysValues]
    ) -> Tensor:
        states = self.weights["shared.weight"][tokens.flatten(0, 1)]
        bias = self._position_bias("decoder", first, first + tokens.shape[2])
        for block, prompt in enumerate(memory.blocks):
            name = f"decoder.block.{block}.layer"
            states = self._attend_to_self(f"{name}.0", states, bias, past)
            states = self._attend_to_prompt(f"{name}.1", states, prompt, memory.mask)
            states = self._feed_forward(f"{name}.2", states)
        return self._norm("decoder.final_layer_norm", states).unflatten(0, tokens.shape[:2])

    def _next_token(self, states: Tensor) -> Tensor:
        return self._linear("lm_head", states).float().log_softmax(-1)

    def _attend_to_self(
        self, name: str, states: Tensor, bias: Tensor, past: dict[str, KeysValues]
    ) -> Tensor:
        normed = self._norm(f"{name}.layer_norm", states)
        queries, keys, values = (self._heads(f"{name}.SelfAttention.{p}", normed) for p in "qkv")
        if name in past:
            keys, values = (
                torch.cat([past[name][0], keys], 2),
                torch.cat([past[name][1], values], 2),
            )
        past[name] = keys, values
        mixed = functional.scaled_dot_product_attention(queries, keys, values, bias, scale=1)
        return states + self._linear(f"{name}.SelfAttention.o", merge_heads(mixed))

    def _attend_to_prompt(
        self, name: str, states: Tensor, prompt: KeysValues, mask: Tensor
    ) -> Tensor:
        normed = self._norm(f"{name}.layer_norm", states).view(len(mask), -1, states.shape[-1])
        queries = self._heads(f"{name}.EncDecAttention.q", normed)
        mixed = functional.scaled_dot_product_attention(queries, *prompt, mask, scale=1)
        return states + self._linear(f"{name}.EncDecAttention.o", merge_heads(mixed)).view_as(
            states
        )

    def _feed_forward(self, name: str, states: Tensor) -> Tensor:
        normed, dense = self._norm(f"{name}.layer_norm", states), f"{name}.DenseReluDense"
        gate = functional.gelu(self._linear(f"{dense}.wi_0", normed), approximate="tanh")
        return states + self._linear(f"{dense}.wo", gate * self._linear(f"{dense}.wi_1", normed))

    def _position_bias(self, stack: str, first: int, stop: int) -> Tensor:
        """For the queries from `first` to `stop`. The decoder's also hides later tokens."""
        positions = torch.arange(stop, device=self.device)
        ahead = positions - positions[first:, None]
        both_ways = stack == "encoder"
        count = self.config["relative_attention_num_buckets"] // (2 if both_ways else 1)
        near, distance = count // 2, ahead.abs()
        reach = math.log(self.config["relative_attention_max_distance"] / near)
        far = near + (torch.log(distance.clamp(min=1) / near) / reach * (count - near)).long()
        buckets = torch.where(distance < near, distance, far.clamp(max=count - 1))
        table = self.weights[f"{stack}.{POSITION_TABLE}"]
        bias = table[buckets + (ahead > 0) * count * both_ways].permute(2, 0, 1)[None]
        return (bias if both_ways else bias.masked_fill(ahead > 0, -math.inf)).contiguous()

    def _heads(self, name: str, states: Tensor) -> Tensor:
        return split_heads(self._linear(name, states), self.config["num_heads"])

    def _norm(self, name: str, states: Tensor) -> Tensor:
        weight = self.weights[f"{name}.weight"]
        return functional.rms_norm(states, weight.shape, weight, self.config["layer_norm_epsilon"])

    def _linear(self, name: str, states: Tensor) -> Tensor:
        if name not in self.linears:
            self.linears[name] = Linear(self.weights, name)
        return self.linears[name](states)


def is_linear(name: str) -> bool:
    return not any(part in name for part in ("norm", "shared", "relative_attention"))


def _merged(folder: Path, adapter: Path | None) -> Iterator[tuple[str, Tensor]]:
    updates: Weights = load_file(adapter) if adapter else {}
    for name, tensor in read_tensors(folder / "model.safetensors"):
        layer = name.removesuffix(".weight")
        if f"{layer}.up" in updates:
            tensor = tensor.addmm(updates[f"{layer}.up"].float(), updates[f"{layer}.down"].float())
        if "embed_tokens" not in name:
            yield name, tensor
