"""Fitting a low-rank adapter that makes Flan-T5 write chapter titles.

The frozen layers run in the arithmetic that they use in titling, forwards and backwards. On most
CPUs that is 8-bit, which is faster.
"""

import logging
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from chaptr.models.layers import Linear
from chaptr.models.t5 import T5, is_linear
from chaptr.models.weights import load_weights, read_tensors
from chaptr.titles.hub import WRITER
from chaptr.train.titles.examples import Example

RANK = 8
BATCH = 8
LEARNING_RATE = 1.5e-3
WARM_UP_STEPS = 12
# No gradient has to pass through the encoder's blocks below this one.
FIRST_ADAPTED_BLOCK = 8

log = logging.getLogger(__name__)


class _Frozen(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: Linear, transposed: Linear) -> Tensor:
        context.transposed = transposed
        return layer(inputs).clone()

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return context.transposed(gradients[0]), None, None


class LowRank(torch.nn.Module):
    def __init__(self, weight: Tensor, layer: Linear, transposed: Linear) -> None:
        super().__init__()
        self.frozen = layer, transposed
        outputs, inputs = weight.shape
        self.down = torch.nn.Parameter(torch.randn(RANK, inputs) * inputs**-0.5)
        # T5's layers differ a hundredfold in size, so each update is relative to its layer.
        self.scale = float(weight.std()) * inputs**0.5 / 8
        self.up = torch.nn.Parameter(torch.zeros(outputs, RANK))

    def forward(self, inputs: Tensor) -> Tensor:
        update = (inputs.float() @ self.down.T * self.scale) @ self.up.T
        return _Frozen.apply(inputs, *self.frozen) + update.to(inputs.dtype)


def fit_writer(examples: Sequence[Example]) -> dict[str, Tensor]:
    """The adapter, after one pass through `examples` in their order."""
    torch.manual_seed(0)
    model = T5(WRITER, torch.device("cpu"))
    layers = _adapt(model)
    parameters = [parameter for layer in layers.values() for parameter in layer.parameters()]
    optimizer = torch.optim.AdamW(parameters, LEARNING_RATE, weight_decay=0.01, fused=True)
    steps = len(examples) // BATCH
    for step in range(steps):
        rate = min((step + 1) / WARM_UP_STEPS, 1 - step / steps)
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * rate
        loss = _loss(model, examples[step * BATCH :][:BATCH])
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        log.info("Step %d of %d: loss %.2f", step + 1, steps, loss.item())
    downs = {f"{name}.down": layer.down for name, layer in layers.items()}
    ups = {f"{name}.up": layer.up * layer.scale for name, layer in layers.items()}
    return {name: tensor.detach().half() for name, tensor in (downs | ups).items()}


def _loss(model: T5, batch: Sequence[Example]) -> Tensor:
    memory = model.remember([model.encode(example.prompt) for example in batch])
    scores, tokens = model.likelihoods(memory, [example.titles for example in batch])
    return -scores.sum() / tokens.sum()


def _adapt(model: T5) -> dict[str, LowRank]:
    transposed = load_weights(
        (WRITER.key, "transposed", FIRST_ADAPTED_BLOCK),
        lambda: ((f"{name}.weight", weight.T.contiguous()) for name, weight in _upper_layers()),
        is_linear,
        model.device,
    )
    layers = {}
    for name, weight in _upper_layers():
        if name == "lm_head":
            # Eight bits would round away the gradient of all but the likeliest tokens.
            exact = weight.to(model.weights["shared.weight"].dtype)
            model.linears[name] = Linear({f"{name}.weight": exact}, name)
        else:
            frozen = Linear(model.weights, name), Linear(transposed, name)
            model.linears[name] = layers[name] = LowRank(weight, *frozen)
    return layers


def _upper_layers() -> Iterator[tuple[str, Tensor]]:
    lower = tuple(f"encoder.block.{block}." for block in range(FIRST_ADAPTED_BLOCK))
    for name, weight in read_tensors(WRITER.folder() / "model.safetensors"):
        if is_linear(name) and "embed_tokens" not in name and not name.startswith(lower):
            yield name.removesuffix(".weight"), weight
