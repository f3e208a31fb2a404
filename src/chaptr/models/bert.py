"""A BERT encoder for inference, which spares the seconds that importing transformers takes."""

import json
from collections.abc import Iterator, Sequence

import torch
from tokenizers import Encoding, Tokenizer
from torch import Tensor
from torch.nn import functional

from chaptr.models.devices import pick_dtype
from chaptr.models.hub import HubModel, folder_key
from chaptr.models.layers import LayerNorm, Linear, merge_heads, split_heads
from chaptr.models.weights import Weights, load_weights, read_tensors, stacked

BATCH_TOKENS = 768


class Bert:
    """`weights` also holds the checkpoint's heads, under their names without `bert.`."""

    def __init__(
        self, model: HubModel, device: torch.device, max_tokens: int, exact: bool = False
    ) -> None:
        folder = model.folder()
        config = json.loads((folder / "config.json").read_bytes())
        self.device = device
        self.dtype = torch.float32 if exact else pick_dtype(device)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(max_tokens)

        def tensors() -> Iterator[tuple[str, Tensor]]:
            prefix = config["model_type"].removeprefix("xlm-") + "."
            stored = read_tensors(folder / "model.safetensors", prefix)
            return stacked(stored, ("self.query", "self.key", "self.value"), "self.all")

        self.weights = load_weights(folder_key(folder), tensors, _is_linear, device, exact)
        self.norm = LayerNorm(self.weights, "embeddings.LayerNorm", config["layer_norm_eps"])
        self.layers = [
            _Layer(self.weights, f"encoder.layer.{index}", config)
            for index in range(config["num_hidden_layers"])
        ]

    def states(
        self, texts: Sequence[str] | Sequence[tuple[str, str]]
    ) -> Iterator[tuple[list[int], Tensor, Tensor]]:
        """Batches of texts of like length: their indices, last states and masks of real tokens."""
        encodings = self.tokenizer.encode_batch_fast(list(texts))
        order = sorted(range(len(texts)), key=lambda index: -len(encodings[index]))
        done = 0
        while done < len(order):
            indices = order[done : done + max(1, BATCH_TOKENS // len(encodings[order[done]]))]
            done += len(indices)
            yield indices, *self._encode([encodings[index] for index in indices])

    @torch.inference_mode()
    def _encode(self, encodings: list[Encoding]) -> tuple[Tensor, Tensor]:
        for encoding in encodings:
            encoding.pad(len(encodings[0]))
        fields = [(e.ids, e.type_ids, e.attention_mask) for e in encodings]
        tokens, types, mask = torch.tensor(fields, device=self.device).unbind(1)
        states = self.weights["embeddings.word_embeddings.weight"][tokens]
        states += self.weights["embeddings.token_type_embeddings.weight"][types]
        states += self.weights["embeddings.position_embeddings.weight"][: tokens.shape[1]]
        states = self.norm(states)
        mask = mask.bool()
        for layer in self.layers:
            states = layer(states, mask[:, None, None])
        return states.float(), mask


class _Layer:
    def __init__(self, weights: Weights, name: str, config: dict) -> None:
        epsilon = config["layer_norm_eps"]
        self.heads = config["num_attention_heads"]
        self.project = Linear(weights, f"{name}.attention.self.all")
        self.attended = Linear(weights, f"{name}.attention.output.dense")
        self.attention_norm = LayerNorm(weights, f"{name}.attention.output.LayerNorm", epsilon)
        self.widen = Linear(weights, f"{name}.intermediate.dense")
        self.narrow = Linear(weights, f"{name}.output.dense")
        self.output_norm = LayerNorm(weights, f"{name}.output.LayerNorm", epsilon)

    def __call__(self, states: Tensor, mask: Tensor) -> Tensor:
        query, key, value = split_heads(self.project(states), 3 * self.heads).chunk(3, dim=1)
        attention = functional.scaled_dot_product_attention(query, key, value, mask)
        states = self.attention_norm(self.attended(merge_heads(attention)).add_(states))
        return self.output_norm(self.narrow(functional.gelu(self.widen(states))).add_(states))


def _is_linear(name: str) -> bool:
    return name.startswith("encoder.") and name.endswith(".weight") and "LayerNorm" not in name
