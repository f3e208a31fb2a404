"""Batches of prompts with audio, and the replies that a model writes to them."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import pad
from transformers import DynamicCache

from chaptr.models.audio_lm import AudioLM

# cuDNN, which torch prefers on recent cards, plans anew for every length, and so for every token.
_KERNELS = [
    SDPBackend.FLASH_ATTENTION,
    SDPBackend.EFFICIENT_ATTENTION,
    SDPBackend.OVERRIDEABLE,
    SDPBackend.MATH,
]


@dataclass(frozen=True)
class Prompt:
    """`ids` has one AUDIO for each row of `audio`."""

    ids: Sequence[int]
    audio: Tensor | None = None


def collate(prompts: Sequence[Prompt], device: torch.device) -> dict[str, Tensor]:
    """A model's keywords for a batch, padded on the left so that all prompts end together."""
    lengths = torch.tensor([len(prompt.ids) for prompt in prompts])
    longest = int(lengths.max())
    positions = torch.arange(longest) - (longest - lengths)[:, None]
    ids = torch.tensor([[0] * (longest - len(prompt.ids)) + [*prompt.ids] for prompt in prompts])
    audio = [prompt.audio.to(device) for prompt in prompts if prompt.audio is not None]
    return {
        "input_ids": ids,
        "attention_mask": (positions >= 0).to(device),
        "position_ids": positions.clamp(min=0).to(device),
        **({"audio": torch.cat(audio)} if audio else {}),
    }


@torch.no_grad()
def next_logits(model: AudioLM, prompts: Sequence[Prompt]) -> Tensor:
    """(prompts, vocabulary), for the token that follows each prompt."""
    logits: Tensor = model(**collate(prompts, model.device), logits_to_keep=1)
    return logits[:, 0].float()


@torch.no_grad()
@sdpa_kernel(_KERNELS)
def generate(
    model: AudioLM, prompts: Sequence[Prompt], max_tokens: int, temperature: float = 0.0
) -> list[list[int]]:
    """Each reply's ids, with its stop token if it reached one. Finished rows leave the batch."""
    cache = DynamicCache(config=model.decoder.config)
    inputs = collate(prompts, model.device)
    replies: list[list[int]] = [[] for _ in prompts]
    open_replies = list(replies)
    for _ in range(max_tokens):
        tokens = _pick(model(**inputs, cache=cache, logits_to_keep=1)[:, 0], temperature).tolist()
        for reply, token in zip(open_replies, tokens, strict=True):
            reply.append(token)
        rows = [row for row, token in enumerate(tokens) if token not in model.stop_ids]
        if not rows:
            break
        mask, positions = inputs["attention_mask"], inputs["position_ids"][:, -1:]
        if len(rows) < len(tokens):
            cache.batch_select_indices(torch.tensor(rows, device=model.device))
            open_replies = [open_replies[row] for row in rows]
            mask, positions = mask[rows], positions[rows]
        inputs = {
            "input_ids": torch.tensor([reply[-1:] for reply in open_replies]),
            "attention_mask": pad(mask, (0, 1), value=True),
            "position_ids": positions + 1,
        }
    return replies


def _pick(logits: Tensor, temperature: float) -> Tensor:
    if not temperature:
        return logits.argmax(-1)
    return torch.multinomial((logits.float() / temperature).softmax(-1), 1)[:, 0]
