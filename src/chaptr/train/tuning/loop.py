"""The training loop of every recipe.

A step's examples and random numbers follow from the seed and the step's number alone. A run
therefore ends with the same weights whether or not it was interrupted, and any number of
processes can continue it.
"""

import json
import logging
import math
import random
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import Any, Generic, TypeVar

import torch
from accelerate import Accelerator
from accelerate.utils import gather_object

from chaptr.core import progress
from chaptr.core.errors import ChaptrError, InputError
from chaptr.core.files import replacing
from chaptr.core.rows import read_rows
from chaptr.train.data.stage import digest
from chaptr.train.settings import Training
from chaptr.train.tuning.checkpoint import Checkpoint

CHECKPOINT = "checkpoint.safetensors"
LOG = "log.jsonl"
WARMUP_SHARE = 0.05
MAX_GRADIENT_NORM = 1.0

Item = TypeVar("Item")
# A loss and figures to log, both summed over some items.
Part = tuple[torch.Tensor, Mapping[str, float]]
# Takes items and a source of randomness for each. A part's graph is freed before the next is made.
Objective = Callable[[list[Item], list[random.Random]], Iterable[Part]]

log = logging.getLogger(__name__)


class Loop(Generic[Item]):
    """`groups` pairs weights with their peak learning rate. `figures` names what is logged."""

    def __init__(
        self,
        accelerator: Accelerator,
        groups: Sequence[tuple[list[torch.nn.Parameter], float]],
        items: Sequence[Item],
        objective: Objective[Item],
        training: Training,
        figures: Sequence[str] = (),
    ) -> None:
        self.accelerator, self.items, self.objective = accelerator, items, objective
        self.training, self.figures = training, ("loss", *figures)
        self.weights = [weight for weights, _ in groups for weight in weights]
        self.optimizer = torch.optim.AdamW(
            [{"params": weights, "peak": rate} for weights, rate in groups], weight_decay=0.0
        )
        self.draws = max(1, round(training.epochs * len(items)))
        self.steps = math.ceil(self.draws / training.batch_size)

    def run(self, description: str, folder: Path, settings: object) -> None:
        """Train to the end, from the checkpoint in `folder` if it has one."""
        stamp = digest(settings, self.training.essentials, self.items)
        checkpoint = Checkpoint(folder / CHECKPOINT, stamp, self.optimizer)
        done = checkpoint.restore()
        if len(set(gather_object([done]))) > 1:
            raise InputError(f"The processes see different files in {folder}; use a shared disk.")
        history = _history(folder / LOG, done)
        if done:
            log.info("Continuing after step %d of %d.", done, self.steps)
        with progress.step(description, self.steps) as advance:
            advance(done)
            for step in range(done + 1, self.steps + 1):
                history.append({"step": step, **self._step(step - 1)})
                due = step % self.training.save_every == 0 or step == self.steps
                if due and self.accelerator.is_main_process:
                    self._save(checkpoint, history)
                advance(1)

    def _save(self, checkpoint: Checkpoint, history: list[dict[str, float]]) -> None:
        with replacing(checkpoint.path.with_name(LOG)) as temporary:
            temporary.write_text("".join(json.dumps(line) + "\n" for line in history))
        checkpoint.save(int(history[-1]["step"]))
        recent = history[-self.training.save_every :]
        means = (f"{name} {fmean(line[name] for line in recent):.3g}" for name in self.figures)
        log.info("Saved step %d of %d: %s.", history[-1]["step"], self.steps, ", ".join(means))

    def _step(self, step: int) -> dict[str, float]:
        size, micro = self.training.batch_size, self.training.micro_batch
        batch = range(step * size, min((step + 1) * size, self.draws))
        share = batch[self.accelerator.process_index :: self.accelerator.num_processes]
        sums: Counter[str] = Counter()
        for first in range(0, len(share), micro):
            draws = share[first : first + micro]
            randomness = [random.Random(f"{self.training.seed} draw {draw}") for draw in draws]
            for loss, figures in self.objective([self._item(draw) for draw in draws], randomness):
                (loss / len(batch)).backward()
                sums.update({"loss": loss.item(), **figures})
        totals = self._add_across_processes([sums[name] for name in self.figures])
        self._update(step)
        return {n: round(t / len(batch), 5) for n, t in zip(self.figures, totals, strict=True)}

    def _item(self, draw: int) -> Item:
        epoch, place = divmod(draw, len(self.items))
        return self.items[_order(len(self.items), self.training.seed, epoch)[place]]

    def _add_across_processes(self, sums: list[float]) -> list[float]:
        """Add up gradients and `sums` in one exchange a step.

        DistributedDataParallel would need each process to make the same passes, which sampled
        replies and uneven shares do not.
        """
        if self.accelerator.num_processes == 1:
            return sums
        parts = [torch.zeros_like(w) if w.grad is None else w.grad for w in self.weights]
        parts.append(torch.tensor(sums, dtype=torch.float32, device=self.accelerator.device))
        flat = self.accelerator.reduce(torch.cat([part.flatten() for part in parts]), "sum")
        *gradients, totals = flat.split([part.numel() for part in parts])
        for weight, gradient in zip(self.weights, gradients, strict=True):
            weight.grad = gradient.view_as(weight)
        return totals.tolist()

    def _update(self, step: int) -> None:
        if not torch.nn.utils.clip_grad_norm_(self.weights, MAX_GRADIENT_NORM).isfinite():
            raise ChaptrError(f"Training diverged at step {step + 1}; lower --rate.")
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak"] * rate_share(step, self.steps)
        self.optimizer.step()
        self.optimizer.zero_grad()


def rate_share(step: int, steps: int) -> float:
    """The share of the peak learning rate: a short rise, then a straight fall."""
    warmup = math.ceil(WARMUP_SHARE * steps)
    return min((step + 1) / warmup, (steps - step) / (steps - warmup + 1))


@lru_cache(maxsize=2)
def _order(count: int, seed: int, epoch: int) -> list[int]:
    return random.Random(f"{seed} epoch {epoch}").sample(range(count), count)


def _history(path: Path, steps: int) -> list[dict[str, float]]:
    """The log may run ahead of the checkpoint, if the run was killed between writing the two."""
    if not (steps and path.exists()):
        return []
    return read_rows(path, dict[str, Any], "chaptr train")[:steps]
