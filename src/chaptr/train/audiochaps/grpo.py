"""Group Relative Policy Optimization against creators' boundaries.

TRL's trainer gives a model only the text when it scores replies, so the steps are here.
"""

import random
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import torch

from chaptr.core.options import Options
from chaptr.evaluate.clipset import Clip, read_clips
from chaptr.lalm.checkpoint import find_manner
from chaptr.models.generation import Prompt
from chaptr.train.audiochaps.advantages import advantages, divergence, reply_loss
from chaptr.train.audiochaps.rewards import Reward, reward
from chaptr.train.settings import Sampling, Training
from chaptr.train.tuning.likelihood import score_group
from chaptr.train.tuning.loop import Part
from chaptr.train.tuning.policy import Audio, Policy

FIGURES = ("reward", "format", "verdict", "time", "kl", "tokens")


class Group(NamedTuple):
    """The replies that were sampled for one clip, and what each earned."""

    clip: Clip
    prompt: Prompt
    replies: list[list[int]]
    rewards: list[Reward]


def align(
    folder: Path, output: Path, options: Options, training: Training, sampling: Sampling
) -> str | None:
    """From `--adapter` if there is one, and else from the base model, which is R1-Zero."""
    clips = read_clips(folder, "train")
    manner = find_manner(options)
    policy = Policy(options, manner, training, output)
    objective = GroupObjective(policy, folder, sampling, strict=bool(options.adapter))
    return policy.fit(clips, objective, FIGURES, sampling)


class GroupObjective:
    """The KL term holds the policy near the weights that it has when this is made."""

    def __init__(self, policy: Policy, folder: Path, sampling: Sampling, *, strict: bool) -> None:
        self.policy, self.folder, self.sampling, self.strict = policy, folder, sampling, strict
        self.reference = [weight.detach().clone() for weight in policy.weights]

    def __call__(self, clips: list[Clip], randomness: list[random.Random]) -> Iterator[Part]:
        return map(self._part, self.attempt(clips, randomness[0]))

    def attempt(self, clips: list[Clip], rng: random.Random) -> Iterator[Group]:
        """Sampling takes most of the time, and hardly more for several clips at once."""
        policy, size = self.policy, self.sampling.samples
        prompts = [
            policy.prompt(Audio(self.folder, c.audio), policy.manner.question) for c in clips
        ]
        torch.manual_seed(rng.getrandbits(63))
        rows = [prompt for prompt in prompts for _ in range(size)]
        sampled = iter(policy.sample(rows, self.sampling.max_tokens, self.sampling.temperature))
        for clip, prompt in zip(clips, prompts, strict=True):
            replies = list(islice(sampled, size))
            texts = map(policy.model.detokenize, replies)
            rewards = [reward(t, clip.boundary, policy.manner, strict=self.strict) for t in texts]
            yield Group(clip, prompt, replies, rewards)

    def _part(self, group: Group) -> Part:
        clip, prompt, replies, rewards = group
        totals = [earned.total(self.sampling.time_weight) for earned in rewards]
        reference = self._reference_scores(clip, prompt, replies)
        scores = score_group(self.policy.model, prompt, replies, self.sampling.temperature)
        losses, figures = [], []
        for ours, theirs, gain, earned, total in zip(
            scores, reference, advantages(totals).tolist(), rewards, totals, strict=True
        ):
            losses.append(reply_loss(ours, theirs, gain, self.sampling.kl_weight))
            kl = divergence(ours.detach(), theirs).mean().item()
            figures.append(asdict(earned) | {"reward": total, "kl": kl, "tokens": len(ours)})
        return torch.stack(losses).mean(), {
            name: fmean(f[name] for f in figures) for name in FIGURES
        }

    def _reference_scores(
        self, clip: Clip, prompt: Prompt, replies: list[list[int]]
    ) -> list[torch.Tensor]:
        with self.policy.using(self.reference):
            if self.policy.training.encoder_rate:  # The reference has its own ears.
                prompt = replace(prompt, audio=self.policy.hear(Audio(self.folder, clip.audio)))
            return score_group(self.policy.model, prompt, replies, self.sampling.temperature)
