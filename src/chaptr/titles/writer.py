"""Candidate titles in English, from Flan-T5 with the shipped adapter."""

from collections.abc import Iterator, Sequence

import torch

from chaptr.models.devices import pick_device
from chaptr.models.hub import SHIPPED
from chaptr.models.lanes import map_in_lanes
from chaptr.models.loaded import kept
from chaptr.models.t5 import T5
from chaptr.titles.chapter import SpokenChapter
from chaptr.titles.excerpt import prompt_for
from chaptr.titles.hub import ADAPTER_FILE, WRITER

BEAMS = 8
MAX_TOKENS = 14
# Each chapter in a batch holds about 15 MB.
CHAPTERS_AT_ONCE = 4

Written = tuple[SpokenChapter, dict[str, float]]


def written_titles(chapters: Sequence[SpokenChapter], device: str | None) -> Iterator[Written]:
    """Each chapter, with titles and their log-probabilities."""
    model = _load(device)

    @torch.inference_mode()
    def write(batch: Sequence[SpokenChapter]) -> list[Written]:
        states = [model.encode(prompt_for(c.lines, c.salience)) for c in batch]
        found = model.search(model.remember(states), BEAMS, MAX_TOKENS)
        return list(zip(batch, found, strict=True))

    for written in map_in_lanes(write, chapters, CHAPTERS_AT_ONCE, device):
        yield from written


@kept(1)
def _load(device: str | None) -> T5:
    with WRITER.opened():
        return T5(WRITER, pick_device(device), SHIPPED / ADAPTER_FILE)
