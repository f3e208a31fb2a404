"""Greedy Whisper decoding of a batch of windows into words with times."""

import json
import math
import re
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch import Tensor

from chaptr.core.errors import InputError
from chaptr.core.progress import Advance, ignore
from chaptr.core.transcript import UNSPACED, HeardWord
from chaptr.models.whisper import FRAME_SECONDS, MAX_TOKENS, Decoding, Whisper

CPU_BATCH_BYTES = 360e6
GPU_BATCH_BYTES = 1e9
# Added to the logit of the language heard so far, so that one odd window does not change it.
EXPECTED_LANGUAGE_BONUS = 3.0
LOOP_TOKENS = 24

_OPENS_WORD = re.compile(rf"\s|(?![。！？、，])[{UNSPACED}]")


@dataclass
class Hearing:
    """One window's words, timed in seconds from its start."""

    language: str
    silence: float
    words: list[HeardWord] = field(default_factory=list)
    log_probability: float = 0.0
    looped: bool = False


class Recognizer:
    def __init__(
        self,
        folder: Path,
        device: torch.device,
        hurried: bool = False,
        exact: bool = False,
    ) -> None:
        self.model = Whisper(folder, device, hurried, exact)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.settings = json.loads((folder / "generation_config.json").read_bytes())
        self.end = self.settings["eos_token_id"]
        self.languages = {
            name.strip("<|>"): token for name, token in self.settings.get("lang_to_id", {}).items()
        }
        suppressed = [token for token in self.settings["suppress_tokens"] if token < self.end]
        upper_half = range(len(self.model.decoder) // 2, len(self.model.decoder))
        # Fine-tuned checkpoints often do not say which heads follow the audio.
        self.aligners = self.settings.get("alignment_heads") or list(
            product(upper_half, range(self.model.heads))
        )
        self.suppressed = torch.tensor(suppressed, device=device)

    def _batch_size(self) -> int:
        model = self.model
        window_bytes = 2 * len(model.decoder) * (model.frames + MAX_TOKENS) * model.width
        budget = CPU_BATCH_BYTES if model.device.type == "cpu" else GPU_BATCH_BYTES
        return max(2, int(budget / (window_bytes * model.dtype.itemsize)))

    @torch.inference_mode()
    def identify(self, windows: list[NDArray[np.float32]]) -> list[str]:
        """The language of each window."""
        return [hearing.language for hearing in self._begin(Decoding(self.model, windows), None)]

    @torch.inference_mode()
    def transcribe(
        self,
        windows: list[NDArray[np.float32]],
        language: str | None,
        fixed: bool = False,
        advance: Advance = ignore,
    ) -> list[Hearing]:
        """Each window is heard in `language` unless it is clearly in another and not `fixed`."""
        if language and language not in (self.languages or ["en"]):
            raise InputError(
                f"The speech model does not know the language {language!r}; give --language a "
                "code such as en or de, with a multilingual --asr."
            )
        size = math.ceil(len(windows) / math.ceil(len(windows) / self._batch_size()))
        batches = (windows[first : first + size] for first in range(0, len(windows), size))
        hearings = []
        for batch in batches:
            hearings += self._hear(Decoding(self.model, batch, advance), language, fixed)
        return hearings

    def _hear(self, decoding: Decoding, language: str | None, fixed: bool) -> list[Hearing]:
        hearings = self._begin(decoding, language, fixed)
        if self.languages:
            decoding.step(self._tensor([self.languages[h.language] for h in hearings]))
            decoding.step(self._tensor([self.settings["task_to_id"]["transcribe"]] * len(hearings)))
        tokens, chances, attention = self._generate(decoding, hearings)
        sizes = decoding.sizes.cpu().numpy()
        for row, hearing in enumerate(hearings):
            frames = _monotonic_path(attention[row, : len(tokens[row])] / sizes[row])
            moments = (sizes[row].cumsum() - sizes[row] / 2)[frames] * FRAME_SECONDS
            hearing.words = self._words(tokens[row], moments, chances[row])
        return hearings

    def _begin(
        self, decoding: Decoding, expected: str | None, fixed: bool = False
    ) -> list[Hearing]:
        start = self.settings["decoder_start_token_id"]
        logits, _ = decoding.step(self._tensor([start] * len(decoding.rows)))
        # The token for "no speech" has different names in different checkpoints.
        silences = logits.softmax(1)[:, self.settings["no_timestamps_token_id"] - 1].tolist()
        if fixed or not self.languages:
            return [Hearing(expected or "en", silence) for silence in silences]
        if expected:
            logits[:, self.languages[expected]] += EXPECTED_LANGUAGE_BONUS
        names = list(self.languages)
        best = logits[:, list(self.languages.values())].argmax(1).tolist()
        return [Hearing(names[i], silence) for i, silence in zip(best, silences, strict=True)]

    def _generate(
        self, decoding: Decoding, hearings: list[Hearing]
    ) -> tuple[list[list[int]], NDArray[np.float64], NDArray[np.float32]]:
        """Each window's tokens, their probabilities, and their attention to the audio."""
        said: list[list[int]] = [[] for _ in hearings]
        latest = [self.settings["no_timestamps_token_id"]] * len(hearings)
        steps = MAX_TOKENS - decoding.position
        chances = np.zeros((len(hearings), steps))
        attention = np.empty((len(hearings), steps, self.model.frames), np.float32)
        for step in range(steps):
            logits, attentions = decoding.step(self._tensor(latest))
            aligned = [attentions[layer][:, head] for layer, head in self.aligners]
            attention[decoding.rows, step] = torch.stack(aligned).float().mean(0).cpu().numpy()
            choices = self._choose(logits, first=step == 0)
            for place, (token, log_probability) in reversed(list(enumerate(choices))):
                row = decoding.rows[place]
                hearing, chances[row, step] = hearings[row], math.exp(log_probability)
                hearing.log_probability += (log_probability - hearing.log_probability) / (step + 1)
                if token != self.end:
                    said[row].append(token)
                    hearing.looped = _trim_loop(said[row])
                if token == self.end or hearing.looped:
                    decoding.drop(place)
            if not decoding.rows:
                break
            latest = [said[row][-1] for row in decoding.rows]
        return said, chances, attention

    def _choose(self, logits: Tensor, first: bool) -> list[tuple[int, float]]:
        logits = logits[:, : self.end + 1].index_fill_(1, self.suppressed, -torch.inf)
        if first:
            logits[:, self.settings["begin_suppress_tokens"]] = -torch.inf
        # NumPy's argmax is vectorised and torch's is not.
        scores = logits.log_softmax(1).cpu().numpy()
        return [
            (int(best), float(row[best]))
            for row, best in zip(scores, scores.argmax(1), strict=True)
        ]

    def _words(self, tokens: list[int], moments: NDArray, chances: NDArray) -> list[HeardWord]:
        words: list[HeardWord] = []
        first = 0
        for last in range(len(tokens)):
            text = self.tokenizer.decode(tokens[first : last + 1])
            if text.endswith("\ufffd") and last - first < 3:  # A character spans several tokens.
                continue
            text = text.replace("\ufffd", "")
            # Doubt about a comma is no doubt about the word.
            chance = float(chances[first : last + 1].prod()) if re.search(r"\w", text) else 1.0
            if not words or _OPENS_WORD.match(text):
                words.append(HeardWord(float(moments[first]), text.strip(), chance))
            else:
                moment, begun, so_far = words[-1]
                words[-1] = HeardWord(moment, begun + text, so_far * chance)
            first = last + 1
        return [word for word in words if word.text]

    def _tensor(self, tokens: list[int]) -> Tensor:
        return torch.tensor(tokens, device=self.model.device)


def _trim_loop(tokens: list[int]) -> bool:
    """Whether the tokens end by repeating themselves over and over; the repeats are removed."""
    for period in range(1, len(tokens) // 3 + 1):
        repeats = max(LOOP_TOKENS, 2 * period)
        if tokens[-1] == tokens[-1 - period] and (
            tokens[-repeats:] == tokens[-repeats - period : -period]
        ):
            del tokens[-repeats:]
            return True
    return False


def _monotonic_path(attention: NDArray[np.float32]) -> NDArray[np.intp]:
    """For each token the frame it attends to most, such that time never runs backwards."""
    # Some frames soak up attention from every token, and would draw the whole path to them.
    drawn = attention.sum(0)
    totals = np.sqrt(attention / np.maximum(drawn, drawn.mean() + 1e-9))
    for token in range(1, len(totals)):
        totals[token] += np.maximum.accumulate(totals[token - 1])
    path = np.zeros(len(totals), np.intp)
    frame = attention.shape[1] - 1
    for token in reversed(range(len(totals))):
        path[token] = frame = int(totals[token, : frame + 1].argmax())
    return path
