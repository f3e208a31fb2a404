"""The model in training: a frozen base, its adapter, and the manner in which it is asked."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch
from accelerate import Accelerator
from filelock import FileLock, Timeout
from safetensors import SafetensorError

from chaptr.core import progress
from chaptr.core.errors import ChaptrError, InputError
from chaptr.core.options import Options
from chaptr.core.wav import read_wav
from chaptr.lalm.checkpoint import ADAPTER_FILES, find_adapter, find_checkpoint
from chaptr.lalm.inputs import build_prompt
from chaptr.lalm.manner import Manner
from chaptr.models.devices import pick_device, pick_dtype
from chaptr.models.generation import Prompt, generate
from chaptr.models.loading import load_adapter, read_model
from chaptr.models.placement import is_out_of_memory
from chaptr.train.settings import Training
from chaptr.train.tuning.adapter import add_adapter, fingerprint, save_adapter
from chaptr.train.tuning.loop import CHECKPOINT, Item, Loop, Objective

LOCK = "training.lock"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Audio:
    """A span of a data set's WAV file. A run can continue after its `folder` has moved."""

    folder: Path = field(repr=False)
    name: str
    start: float = 0.0
    end: float | None = None


class Policy:
    """`options` name the base model and any adapter to continue; `output` gets the new one."""

    def __init__(self, options: Options, manner: Manner, training: Training, output: Path) -> None:
        checkpoint, earlier = find_checkpoint(options), find_adapter(options)
        if (output / ADAPTER_FILES[-1]).exists() and not (output / CHECKPOINT).exists():
            raise InputError(f"{output} already holds an adapter; name another -o.")
        self.manner = replace(manner, model=checkpoint.name)
        self.training, self.output = training, output
        self.origin = checkpoint.key, earlier and fingerprint(earlier)
        self.accelerator = Accelerator(cpu=options.device == "cpu")
        alone = self.accelerator.num_processes == 1 and options.device
        device = pick_device(options.device) if alone else self.accelerator.device
        folder = checkpoint.quantized(str(device)) if training.quantize else checkpoint.original()
        with progress.step("Loading the model"):
            self.model = read_model(folder, pick_dtype(device))
        if earlier:
            self.adapter = load_adapter(self.model, earlier, trainable=True)
        else:
            self.adapter = add_adapter(self.model, manner, training)
        with _explaining_failures(output):
            self.model.to(device).train()
        if device.type != "cpu":
            torch.backends.cuda.enable_cudnn_sdp(False)  # It plans anew for every length.
            self.model.network.activation_checkpointing_enable({"use_reentrant": False})
        self.groups = self._weight_groups()

    @property
    def weights(self) -> list[torch.nn.Parameter]:
        return [weight for weights, _ in self.groups for weight in weights]

    def hear(self, audio: Audio) -> torch.Tensor:
        return self.model.encode(read_wav(audio.folder / audio.name, audio.start, audio.end))

    def prompt(self, audio: Audio, question: str, opening: str = "") -> Prompt:
        ids = self.model.tokenize(opening)
        return build_prompt(self.model, self.hear(audio), question, self.manner.layout, ids)

    def sample(self, prompts: Sequence[Prompt], tokens: int, temperature: float) -> list[list[int]]:
        # A checkpointed layer keeps no cache while it trains. `eval()` would also reach the
        # 4-bit layers, which on some CPUs then repack themselves and pass no more gradient.
        caching = [self.model.decoder, *self.model.decoder.layers]
        for module in caching:
            module.training = False
        try:
            return generate(self.model, prompts, tokens, temperature)
        finally:
            self.model.train()

    @contextmanager
    def using(self, values: Sequence[torch.Tensor]) -> Iterator[None]:
        """The model with other values for its trainable weights, and no second copy of its base."""
        current = [weight.data for weight in self.weights]
        try:
            for weight, value in zip(self.weights, values, strict=True):
                weight.data = value
            with torch.no_grad():
                yield
        finally:
            for weight, value in zip(self.weights, current, strict=True):
                weight.data = value

    def fit(
        self,
        items: Sequence[Item],
        objective: Objective[Item],
        figures: Sequence[str] = (),
        settings: object = None,
    ) -> str | None:
        """Train, save the adapter and report, the last two in the main process alone."""
        loop = Loop(self.accelerator, self.groups, items, objective, self.training, figures)
        is_main = self.accelerator.is_main_process
        self.output.mkdir(parents=True, exist_ok=True)
        alone = FileLock(self.output / LOCK, blocking=False) if is_main else nullcontext()
        with _explaining_failures(self.output), alone:
            loop.run("Training", self.output, (self.origin, self.manner, settings))
            if is_main:
                save_adapter(self.adapter, self.manner, self.output)
        self.accelerator.end_training()
        report = f"Trained for {loop.steps} steps. Use it with --adapter {self.output}"
        return report if is_main else None

    def _weight_groups(self) -> list[tuple[list[torch.nn.Parameter], float]]:
        trainable = [weight for weight in self.model.parameters() if weight.requires_grad]
        audio = {id(weight) for part in self.model.audio_stack for weight in part.parameters()}
        encoder = [weight for weight in trainable if id(weight) in audio]
        decoder = [weight for weight in trainable if id(weight) not in audio]
        if self.training.encoder_rate and not encoder:
            log.warning("--adapter has no weights in the encoder, so only the decoder learns.")
        for weight in encoder:
            weight.requires_grad_(self.training.encoder_rate > 0)
        groups = (decoder, self.training.rate), (encoder, self.training.encoder_rate)
        return [(weights, rate) for weights, rate in groups if weights and rate]


@contextmanager
def _explaining_failures(output: Path) -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise InputError(f"Another run is training in {output}; name another -o.") from None
    except SafetensorError as error:
        raise ChaptrError(
            f"Could not write to {output} ({error}); free some space and run again."
        ) from error
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise ChaptrError(
            "Training ran out of memory; lower --micro-batch, --samples, --max-tokens or "
            "--minutes, and keep --quantize."
        ) from error
