"""Candidate titles in English, from Flan-T5 with the shipped adapter."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from chaptr.models.devices import pick_device
from chaptr.models.lanes import map_in_lanes
from chaptr.models.loaded import kept
from chaptr.models.t5 import T5
from chaptr.titles.chapter import Chapter
from chaptr.titles.excerpt import prompt_for
from chaptr.titles.hub import ADAPTER_FILE, WRITER

BEAMS = 6
MAX_TOKENS = 14
# Each chapter in a batch holds about 15 MB.
CHAPTERS_AT_ONCE = 4


def written_titles(
    chapters: Sequence[Chapter], device: str | None, weights: Path
) -> Iterator[dict[str, float]]:
    """For each chapter, titles and their log-probabilities."""
    model = _load(device, weights)

    @torch.inference_mode()
    def write(batch: Sequence[Chapter]) -> list[dict[str, float]]:
        states = [model.encode(prompt_for(c.lines, c.salience)) for c in batch]
        return model.search(model.remember(states), BEAMS, MAX_TOKENS)

    for found in map_in_lanes(write, chapters, CHAPTERS_AT_ONCE, device):
        yield from found


@kept(1)
def _load(device: str | None, weights: Path) -> T5:
    return T5(WRITER, pick_device(device), weights / ADAPTER_FILE)
