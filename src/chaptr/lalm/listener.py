"""The one interface to an audio language model, on this machine or behind `--server`."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

from chaptr.core.cache import key_of
from chaptr.core.options import Options
from chaptr.lalm.checkpoint import adapter_manner, find_adapter, find_checkpoint, find_manner
from chaptr.lalm.manner import Manner, native_manner
from chaptr.lalm.markers import MarkerLayout
from chaptr.lalm.replies import split_reasoning
from chaptr.lalm.windows import Samples, Window
from chaptr.models.hub import folder_key

if TYPE_CHECKING:
    from chaptr.models.server import Server

log = logging.getLogger(__name__)


class Question(NamedTuple):
    audio: Samples | None
    text: str


class Backend(Protocol):
    """Results come in order, a batch at a time, so that the caller can keep each batch."""

    is_slow: bool

    def replies(
        self, questions: Iterable[Question], max_tokens: int, think: bool
    ) -> Iterator[list[str]]:
        """Whole replies, think block included. With `think`, the block counts as tokens."""

    def leanings(
        self, blocks: Iterable[Samples], windows: Sequence[Window]
    ) -> Iterator[list[float | None]]:
        """The log-odds of a boundary in windows of the streamed audio. None is an abstention."""


class Listener:
    """Nothing heavy is imported or loaded until a question is asked."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._adapter = find_adapter(options)
        self.is_remote = bool(options.server)
        # A server's nonsense may pass, so it is not worth keeping. A local model's would recur.
        self.repeats_itself = not self.is_remote

    @cached_property
    def manner(self) -> Manner:
        if self.is_remote:
            return adapter_manner(self._options) or native_manner("", self._server.model)
        return find_manner(self._options)

    @property
    def layout(self) -> MarkerLayout:
        return self.manner.layout

    @property
    def max_seconds(self) -> float:
        return self.manner.max_seconds

    @cached_property
    def key(self) -> str:
        """Stands for the weights and the manner, in cache keys."""
        if self.is_remote:
            model = [self._server.url, self._server.model]
        else:
            model = [find_checkpoint(self._options).key]
        return key_of(model, self._adapter and folder_key(self._adapter), self.manner)

    @cached_property
    def backend(self) -> Backend:
        if self.is_remote:
            from chaptr.lalm.remote import RemoteBackend

            if self._adapter:
                log.info("The server runs %s; --adapter only says how to ask.", self._server.model)
            return RemoteBackend(self._server, self.manner)
        from chaptr.lalm.local import LocalBackend

        checkpoint = find_checkpoint(self._options)
        if checkpoint.config["model_type"] == "audioflamingo3":
            log.warning("Audio Flamingo 3's licence allows only non-commercial use.")
        folder = checkpoint.quantized(self._options.device)
        return LocalBackend.load(folder, self._adapter, self.manner, self._options.device)

    def reply(
        self, audio: Samples | None, prompt: str, max_tokens: int = 512, think: bool = False
    ) -> str:
        """The answer to a free prompt about at most `max_seconds` of audio, without reasoning."""
        [[text]] = self.backend.replies([Question(audio, prompt)], max_tokens, think)
        return split_reasoning(text)[1]

    @cached_property
    def _server(self) -> "Server":
        from chaptr.models.server import Server

        return Server(self._options.server or "", "server", self._options.model)


def open_listener(options: Options) -> Listener:
    return Listener(options)
