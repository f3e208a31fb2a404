"""What every audio language model shares: a text decoder that reads encoded audio."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

# In a prompt's ids, this stands for the next row of encoded audio. No token can be taken for it.
AUDIO = -1


class AudioLM(nn.Module):
    """`network` has the checkpoint's own parameter names, and is what PEFT adapts in place.

    Encoded audio has the shape (tokens, streams, width). The first stream takes the place of
    embeddings; stream j + 1 is added to the output of decoder layer j.
    """

    tokens_per_second: float
    # The encoder hears chunks of this length apart, so encodings can be cut between them.
    chunk_seconds: int

    def __init__(self, network: Any, tokenizer: Any) -> None:
        super().__init__()
        self.network = network
        self.tokenizer = tokenizer

    @property
    def decoder(self) -> Any:
        """The text model without its head."""
        raise NotImplementedError

    @property
    def audio_stack(self) -> list[nn.Module]:
        raise NotImplementedError

    def encode(self, samples: NDArray[np.float32]) -> Tensor:
        """Mono audio at 16 kHz, as the decoder reads it."""
        raise NotImplementedError

    def frame(self, question: str, has_audio: bool) -> tuple[list[int], list[int]]:
        """The ids that go before and after the audio, up to where the reply begins."""
        raise NotImplementedError

    @property
    def head(self) -> nn.Module:
        head: nn.Module = self.network.lm_head
        return head

    @property
    def device(self) -> torch.device:
        """Where the decoder's layers are. The other parts may be kept elsewhere."""
        return next(self.decoder.layers.parameters()).device

    @cached_property
    def stop_ids(self) -> list[int]:
        """The first one ends a turn."""
        ends = [self.tokenize(text) for text in ("<|im_end|>", "<|endoftext|>")]
        return [ids[0] for ids in ends if len(ids) == 1] or [self.tokenizer.eos_token_id]

    def tokenize(self, text: str) -> list[int]:
        ids: list[int] = self.tokenizer.encode(text, add_special_tokens=False)
        return ids

    def detokenize(self, ids: Sequence[int]) -> str:
        known = [token for token in ids if token < self.vocabulary_size]
        return str(self.tokenizer.decode(known, skip_special_tokens=True))

    @cached_property
    def vocabulary_size(self) -> int:
        """The tokenizer's; the embedding table may have spare rows beyond it."""
        return len(self.tokenizer)

    def as_plain_text(self, text: str) -> str:
        """Without control tokens, so that a title or a transcript cannot end the turn."""
        return self._control_tokens.sub(" ", text)

    @cached_property
    def _control_tokens(self) -> re.Pattern[str]:
        added = self.tokenizer.added_tokens_decoder.values()
        return re.compile("|".join(re.escape(t.content) for t in added if t.special) or "(?!)")

    def forward(
        self, input_ids: Tensor, audio: Tensor | None = None, logits_to_keep: int = 0, **kwargs: Any
    ) -> Tensor:
        """Logits for the last `logits_to_keep` positions, or for all."""
        logits: Tensor = self.head(self.states(input_ids, audio, **kwargs)[:, -logits_to_keep:])
        return logits

    def states(self, input_ids: Tensor, audio: Tensor | None = None, **kwargs: Any) -> Tensor:
        """The decoder's last hidden states.

        `audio` is the batch's encodings end to end, with a row for each AUDIO in `input_ids`.
        The keywords go to the decoder: attention_mask, position_ids, cache.
        """
        table = self.decoder.embed_tokens
        ids = input_ids.clamp(min=0).to(next(table.parameters()).device)
        embeddings = table(ids).to(self.device)
        kwargs["use_cache"] = "cache" in kwargs
        if audio is None or not len(audio):
            return self._decode(embeddings, kwargs)
        audio = audio.to(embeddings)
        places = tuple(index.to(self.device) for index in torch.where(input_ids == AUDIO))
        with self._injecting(audio, places):
            return self._decode(embeddings.index_put(places, audio[:, 0]), kwargs)

    def _decode(self, embeddings: Tensor, settings: dict[str, Any]) -> Tensor:
        length, mask = embeddings.shape[1], settings.get("attention_mask")
        if length > 1 and _lacks_flash(self.device) and (mask is None or mask.all()):
            causal = torch.ones(length, length, dtype=torch.bool, device=self.device).tril()
            settings["attention_mask"] = causal[None, None]
        states: Tensor = self.decoder(inputs_embeds=embeddings, **settings).last_hidden_state
        return states

    @contextmanager
    def _injecting(self, audio: Tensor, places: tuple[Tensor, ...]) -> Iterator[None]:
        """DeepStack. Hooks run outside a layer's activation checkpoint, so backward needs none."""

        def adding(stream: Tensor) -> Any:
            return lambda layer, inputs, output: output.index_put(
                places, output[places] + stream.to(output.dtype)
            )

        layers = zip(self.decoder.layers, audio.unbind(1)[1:], strict=False)
        hooks = [layer.register_forward_hook(adding(stream)) for layer, stream in layers]
        try:
            yield
        finally:
            for hook in hooks:
                hook.remove()


def _lacks_flash(device: torch.device) -> bool:
    """Without a mask, transformers asks for grouped attention. Only FlashAttention has that, and
    the fallback takes 9 GB for ten minutes of audio. With a mask, any card has a frugal kernel."""
    return device.type == "cuda" and not (
        torch.backends.cuda.is_flash_attention_available()
        and torch.cuda.get_device_capability(device) >= (8, 0)
    )
