"""Boundary scores from the words."""

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import nn

from chaptr.boundaries.features import Features, describe
from chaptr.boundaries.network import BoundaryNetwork
from chaptr.boundaries.signs import Signs, find_signs
from chaptr.core.evidence import Evidence
from chaptr.core.scores import Scores
from chaptr.core.style import Style
from chaptr.models.hub import SHIPPED

Logits = NDArray[np.float64]

WEIGHTS = SHIPPED / "boundaries.safetensors"
# Creators' counts grow as the root of the length: about 9 in 20 minutes and 15 in an hour.
STARTS_IN_AN_HOUR = 15.0
CONTENT_SHARE = 0.5
TYPICAL_LOGIT = -4.0


class Reading:
    """The model's view of an episode of two sentences or more, which any style can adjust."""

    def __init__(self, evidence: Evidence, members: Sequence[BoundaryNetwork] = ()) -> None:
        self.evidence = evidence
        self.features = describe(
            evidence.sentences, evidence.embeddings, evidence.duration, evidence.language
        )
        self.logits = text_logits(self.features, members or load_members())

    @cached_property
    def signs(self) -> Signs:
        return find_signs(self.evidence.sentences, self.features, self.evidence.duration)

    def scores(self, style: Style) -> Scores:
        logits = TYPICAL_LOGIT + style.trust * (self.logits - TYPICAL_LOGIT)
        if style.cues and style.language == self.evidence.language:
            logits += self.signs.weigh(style.cues)
        total = style.pace * usual_starts(self.logits[1:], self.evidence.duration)
        times = np.array([sentence.start for sentence in self.evidence.sentences])
        return Scores(times[1:], with_total(logits[1:], total))


@cache
def load_members(path: Path = WEIGHTS) -> list[BoundaryNetwork]:
    weights = load_file(path)
    members = [BoundaryNetwork() for _ in {name.partition(".")[0] for name in weights}]
    nn.ModuleList(members).eval().load_state_dict(weights)
    return members


@torch.inference_mode()
def text_logits(episode: Features, members: Sequence[BoundaryNetwork]) -> Logits:
    chances = torch.stack([member(episode).sigmoid() for member in members]).mean(0)
    return chances.double().logit(1e-7).numpy()


def usual_starts(logits: Logits, duration: float) -> float:
    """How many starts to expect, from what the words suggest and from the length alone.

    The model was fitted on episodes of about an hour, and shorter ones are cut more finely.
    """
    hours = max(duration, 1) / 3600
    an_hour = _sigmoid(logits).sum() / hours
    return float(hours**0.5 * an_hour**CONTENT_SHARE * STARTS_IN_AN_HOUR ** (1 - CONTENT_SHARE))


def with_total(logits: Logits, total: float) -> NDArray[np.float64]:
    """Probabilities in the logits' order of odds that add up to `total`, if they can."""
    shift = 0.0
    for _ in range(8):
        shift = min(shift + np.log(total / _sigmoid(logits + shift).sum()), 3.0)
    return _sigmoid(logits + shift)


def _sigmoid(logits: Logits) -> NDArray[np.float64]:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))
