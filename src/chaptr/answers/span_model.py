"""A tiny network that gives every run of sentences a probability of being what a query names.

A run's logit is a score for its first sentence plus one for its last, so all runs are summed
in linear time.
"""

from functools import cache

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from chaptr.answers.features import FEATURES
from chaptr.models.hub import SHIPPED

WIDTH = 32
DILATIONS = ((1, 2, 4, 8), (16, 32, 4, 1))


class SpanModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.read = nn.Conv1d(FEATURES, WIDTH, 1)
        self.stages = nn.ModuleList(_Stage(dilations) for dilations in DILATIONS)
        self.edges = nn.Conv1d(WIDTH, 3, 3, padding=1)
        self.presence = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, 1))

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For each query: the scores of first and last sentences, and a logit of being there."""
        states = self.read(features)
        for stage in self.stages:
            states = stage(states)
        states = functional.gelu(states)
        first, last, inside = self.edges(states).unbind(1)
        # Each sentence within a run adds to its logit; running sums move that to its ends.
        inside = inside / 8
        running = inside.double().cumsum(1)
        presence = self.presence(torch.cat([states.amax(2), states.mean(2)], 1))
        return first + inside - running, last + running, presence[:, 0]


class _Stage(nn.Module):
    def __init__(self, dilations: tuple[int, ...]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Conv1d(WIDTH, WIDTH, 3, padding=dilation, dilation=dilation)
            for dilation in dilations
        )
        self.rivals = nn.Linear(WIDTH, WIDTH)

    def forward(self, states: Tensor) -> Tensor:
        for layer in self.layers:
            states = states + layer(functional.relu(states))
        # A passage is judged against the best that the rest of the recording has.
        return states + self.rivals(states.amax(2))[..., None] / 4


def starting_at(first: Tensor, last: Tensor) -> Tensor:
    """The log-sum of the logits of all runs that start with each sentence."""
    return first + last.flip(-1).logcumsumexp(-1).flip(-1)


def ending_at(first: Tensor, last: Tensor) -> Tensor:
    return last + first.logcumsumexp(-1)


@cache
def shipped_model() -> SpanModel:
    model = SpanModel()
    model.load_state_dict(load_file(SHIPPED / "search.safetensors"))
    return model.eval()
