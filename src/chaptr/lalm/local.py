"""An audio language model on this machine: batches that fit, and audio that is encoded once."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, tee
from pathlib import Path
from typing import TypeVar, cast

import psutil
import torch
from torch import Tensor

from chaptr.core import progress
from chaptr.core.errors import ChaptrError
from chaptr.lalm.checkpoint import SMALLER_MODEL
from chaptr.lalm.inputs import add_timing_tokens, build_prompt, letter_ids
from chaptr.lalm.listener import Question
from chaptr.lalm.manner import Manner
from chaptr.lalm.prompts import ANSWER_OPENING, LETTERS
from chaptr.lalm.replies import cut_off
from chaptr.lalm.windows import HOP_SECONDS, Samples, Window, cut
from chaptr.models.audio_lm import AudioLM
from chaptr.models.devices import pick_device
from chaptr.models.generation import Prompt, generate, next_logits
from chaptr.models.loading import apply_adapter, half_dtype, read_model
from chaptr.models.placement import Placement, is_out_of_memory, release_memory
from chaptr.models.shards import shards

# The spectrogram's floor follows a clip's loudest frame, so blocks are as long as the windows.
BLOCK_SECONDS = 60
CLIPS_IN_A_STAGE = 16

Value = TypeVar("Value")

log = logging.getLogger(__name__)


class LocalBackend:
    def __init__(self, model: AudioLM, manner: Manner, device: torch.device) -> None:
        self.model, self.manner = model, manner
        self.is_slow = device.type != "cuda"
        self.placement = Placement(model, device)
        self._fitting(self.placement.place)
        self.rows = self.placement.rows()

    @classmethod
    def load(
        cls, folder: Path, adapter: Path | None, manner: Manner, device_name: str | None
    ) -> "LocalBackend":
        device = pick_device(device_name)
        dtype, size = half_dtype(device), sum(shard.stat().st_size for shard in shards(folder))
        # About half of the file is in 16 bits, and doubles in float32.
        needed = size * (1.5 if dtype == torch.float32 else 1)
        if device.type != "cuda" and needed > 0.8 * psutil.virtual_memory().total:
            raise _too_little_memory(device)  # The system would end the process without a word.
        with progress.step("Loading the audio model"):
            model = read_model(folder, dtype)
            if manner.layout.dedicated:
                add_timing_tokens(model)
            if adapter:
                apply_adapter(model, adapter)
            return cls(model, manner, device)

    def replies(
        self, questions: Iterable[Question], max_tokens: int, think: bool
    ) -> Iterator[list[str]]:
        opening = [] if think else self.model.tokenize(self.manner.without_reasoning)
        asked, heard = tee(questions)
        encodings = self._encoded(question.audio for question in heard)
        prompts = (
            build_prompt(self.model, audio, question.text, self.manner.layout, opening)
            for question, audio in zip(asked, encodings, strict=True)
        )

        def spell(ids: list[int]) -> str:
            text = self.model.detokenize(ids)
            return cut_off(text) if think and ids[-1] not in self.model.stop_ids else text

        def write(batch: list[Prompt]) -> list[str]:
            return list(map(spell, generate(self.model, batch, max_tokens)))

        return self._in_batches(write, prompts, self.rows)

    def leanings(
        self, blocks: Iterable[Samples], windows: Sequence[Window]
    ) -> Iterator[list[float | None]]:
        given = self.manner.without_reasoning + ANSWER_OPENING
        opening, yes, no = letter_ids(self.model, given, LETTERS)
        prompts = (
            build_prompt(self.model, audio, self.manner.question, self.manner.layout, opening)
            for audio in self.encode_windows(blocks, windows)
        )

        def lean(batch: list[Prompt]) -> list[float | None]:
            logits = next_logits(self.model, batch)
            odds = (logits[:, yes] - logits[:, no]).tolist()
            return [value if math.isfinite(value) else None for value in odds]

        # One window already keeps a processor busy, and smaller batches are saved sooner.
        return self._in_batches(lean, prompts, 1 if self.is_slow else self.rows)

    def encode_windows(
        self, blocks: Iterable[Samples], windows: Sequence[Window]
    ) -> Iterator[Tensor | None]:
        """Where the encoder's chunks fit the hop, every second of audio is encoded only once."""
        if HOP_SECONDS % self.model.chunk_seconds:
            yield from self._encoded(cut(blocks, windows))
            return
        numbers = sorted({number for window in windows for number in _blocks_of(window)})
        spans = [Window(n * BLOCK_SECONDS, (n + 1) * BLOCK_SECONDS) for n in numbers]
        arriving = zip(
            numbers, cast(Iterator[Tensor], self._encoded(cut(blocks, spans))), strict=True
        )
        held: dict[int, Tensor] = {}
        for window in windows:
            needed = _blocks_of(window)
            held = {number: held[number] for number in needed if number in held}
            held.update(islice(arriving, len(needed) - len(held)))
            first = round(window.start % BLOCK_SECONDS * self.model.tokens_per_second)
            count = math.ceil(window.seconds * self.model.tokens_per_second)
            yield torch.cat([held[number] for number in needed])[first : first + count]

    def _encoded(self, clips: Iterable[Samples | None]) -> Iterator[Tensor | None]:
        stream = iter(clips)
        while group := list(islice(stream, CLIPS_IN_A_STAGE if self.placement.staged else 1)):
            if all(clip is None for clip in group):  # Text alone needs no change of stage.
                yield from [None] * len(group)
            else:
                yield from self._fitting(partial(self._encode_group, group))

    @torch.no_grad()
    def _encode_group(self, clips: Sequence[Samples | None]) -> list[Tensor | None]:
        store = "cpu" if self.placement.staged else self.placement.device
        with self.placement.encoding():
            return [None if clip is None else self.model.encode(clip).to(store) for clip in clips]

    def _in_batches(
        self, work: Callable[[list[Prompt]], list[Value]], prompts: Iterator[Prompt], rows: int
    ) -> Iterator[list[Value]]:
        waiting: list[Prompt] = []

        def halve() -> bool:
            nonlocal rows
            tried, rows = min(rows, len(waiting)), max(1, min(rows, len(waiting)) // 2)
            return rows < tried

        while waiting := waiting + list(islice(prompts, max(0, rows - len(waiting)))):
            values = self._fitting(lambda: work(waiting[:rows]), halve)
            del waiting[: len(values)]
            yield values

    def _fitting(self, work: Callable[[], Value], shrink: Callable[[], bool] = bool) -> Value:
        """Out of memory, shrink the work; then load in stages; then say what would fit."""
        while True:
            try:
                return work()
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
            release_memory()  # Only here, as the exception holds on to the tensors.
            if not (shrink() or self.placement.economize()):
                raise _too_little_memory(self.placement.device)
            log.debug("Out of memory; trying again with less at once.")


def _blocks_of(window: Window) -> range:
    return range(int(window.start // BLOCK_SECONDS), math.ceil(window.end / BLOCK_SECONDS))


def _too_little_memory(device: torch.device) -> ChaptrError:
    needs = "6.5 GB free on the card" if device.type == "cuda" else "16 GB"
    return ChaptrError(
        f"The audio model does not fit into the memory of {device} (the 8B needs about {needs}); "
        f"close other programs, use --model {SMALLER_MODEL} (two thirds of that), or use "
        "--engine compact."
    )
