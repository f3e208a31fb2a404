"""Which engine runs, and why. Nothing here imports torch or starts a download."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from chaptr.core.cache import data_folder
from chaptr.core.errors import InputError
from chaptr.core.options import Options
from chaptr.lalm.checkpoint import DEFAULT_DOWNLOAD_GB, find_adapter, find_checkpoint
from chaptr.models.cards import Card, list_cards, torch_advice

# Staged weights (5.4), CUDA itself and one window. An 8 GB card that drives a desktop has this.
NEEDED_GB = 6.5
FETCH = "`chaptr doctor --fetch lalm`"

Confirm = Callable[[str], bool]

_confirm: ContextVar[Confirm | None] = ContextVar("confirm_download", default=None)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Choice:
    """`offer` is a question to which a yes would make the engine lalm."""

    engine: Literal["compact", "lalm"]
    why: str
    offer: str | None = None


@contextmanager
def asking(confirm: Confirm) -> Iterator[None]:
    """Within this context there is a person to ask. Outside it, nothing is ever asked."""
    token = _confirm.set(confirm)
    try:
        yield
    finally:
        _confirm.reset(token)


def choose_engine(options: Options, has_audio: bool = True) -> Literal["compact", "lalm"]:
    choice = explain_engine(options, has_audio)
    if choice.offer and _agrees(choice.offer, insist=options.names_lalm):
        choice = Choice("lalm", "you agreed to download its model")
    if choice.engine == "compact" and options.names_lalm:
        raise InputError(
            f"--decoder and --adapter need the lalm engine's {DEFAULT_DOWNLOAD_GB} GB model; "
            f"run {FETCH}, or add --engine lalm to download it now."
        )
    if options.engine == "auto":
        log.info("Using the %s engine: %s.", choice.engine, choice.why)
    if choice.engine == "lalm" and not options.server:
        _warn_of_slowness(options)
    return choice.engine


def explain_engine(options: Options, has_audio: bool = True) -> Choice:
    """What would run if nobody were asked."""
    if options.engine == "compact":
        return Choice("compact", "--engine names it")
    if options.engine == "lalm" or options.names_lalm:
        return _requested(options, has_audio)
    if not has_audio:
        return Choice("compact", "there is a transcript but no audio")
    card = _card(options.device)
    if card is None:
        named = options.device not in (None, "auto")
        return Choice("compact", f"--device is {options.device}" if named else "no NVIDIA GPU")
    memory = f"the {card.name} has {card.free_gb:.1f} GB free"
    if card.free_gb < NEEDED_GB:
        return Choice("compact", f"{memory}, and lalm needs {NEEDED_GB}")
    if advice := torch_advice():
        return Choice(
            "compact", f"this torch cannot use the {card.name}; to fix that, run `{advice}`"
        )
    return _once_fetched(options, memory)


def _requested(options: Options, has_audio: bool) -> Choice:
    if not has_audio:
        raise InputError(
            "The lalm engine listens to audio, and this input is a transcript; give the "
            "recording (with --transcript to skip recognition), or use --engine compact."
        )
    find_adapter(options)  # A wrong folder is refused now, not after speech recognition.
    if options.server:
        return Choice("lalm", "--server names a model")
    checkpoint = find_checkpoint(options)
    if checkpoint.is_local:
        _ = checkpoint.config
    if options.engine == "lalm" or options.model:
        return Choice("lalm", "the options name it")
    return _once_fetched(options, "the options need it")


def _once_fetched(options: Options, why: str) -> Choice:
    checkpoint = find_checkpoint(options)
    if checkpoint.is_fetched:
        return Choice("lalm", why)
    return Choice(
        "compact",
        f"{why}, but the lalm model is not downloaded; {FETCH} gets it ({DEFAULT_DOWNLOAD_GB} GB)",
        f"Download {checkpoint.name} ({DEFAULT_DOWNLOAD_GB} GB, once) for the lalm engine?",
    )


def _card(device: str | None) -> Card | None:
    kind, _, number = (device or "auto").partition(":")
    cards = list_cards() if kind in ("auto", "cuda") else []
    return next((card for card in cards if str(card.index) == (number or "0")), None)


def _warn_of_slowness(options: Options) -> None:
    if options.device != "cpu" and (advice := torch_advice()):
        log.warning("This torch cannot use the NVIDIA card; to fix that, run `%s`.", advice)
    if not find_checkpoint(options).is_fetched and _card(options.device) is None:
        log.info("Without an NVIDIA GPU, an 8B model can take hours for each hour of audio.")


def _agrees(offer: str, *, insist: bool) -> bool:
    """A script never agrees, even after a person once did."""
    confirm = _confirm.get()
    if confirm is None:
        return False
    agreed = _remembered()
    if agreed is None or (insist and not agreed):
        _remember(agreed := confirm(offer))
    return agreed


def _answer_file() -> Path:
    return data_folder() / "download-lalm"


def _remembered() -> bool | None:
    try:
        return {b"yes": True, b"no": False}.get(_answer_file().read_bytes().strip())
    except OSError:
        return None


def _remember(agreed: bool) -> None:
    with suppress(OSError):  # Then the question comes again.
        _answer_file().parent.mkdir(parents=True, exist_ok=True)
        _answer_file().write_text("yes\n" if agreed else "no\n")
