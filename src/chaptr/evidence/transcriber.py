"""Which recogniser hears which window: a quick one first, a careful one where that failed."""

import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from chaptr.core.errors import InputError
from chaptr.core.options import Options
from chaptr.core.progress import Advance, ignore
from chaptr.core.transcript import HeardWord
from chaptr.evidence.voice import SpeechWindow
from chaptr.models.cards import runs_on_gpu
from chaptr.models.hub import HubModel
from chaptr.models.loaded import kept

if TYPE_CHECKING:
    from chaptr.models.recognizer import Hearing, Recognizer

DOUBTFUL_LOG_PROBABILITY = -0.7
NONSENSE_LOG_PROBABILITY = -1.2
LIKELY_SILENCE = 0.6
# Windows hold only speech, so this long without a word means that Whisper skipped some.
SKIPPED_SECONDS = 4.0
WORD_SECONDS = 0.4
STRANDED_WORDS = 3
# What the careful recogniser failed on is heard in pieces too short to skip in, or to merge.
SHORT_SECONDS = 10.0
RETRIES = 2

_FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")
_SIZE = re.compile(r"(?:tiny|base|small|medium)(?:\.en)?|large(?:-v\d(?:-turbo)?)?|turbo")
_REVISIONS = {
    "tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "tiny.en": "87c7102498dcde7456f24cfd30239ca606ed9063",
    "base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "base.en": "911407f4214e0e1d82085af863093ec0b66f9cd6",
    "small": "973afd24965f72e36ca33b3055d56a652f456b4d",
}
_loading = threading.Lock()


@dataclass(frozen=True)
class Heard:
    """Words in one language, on the recording's clock."""

    language: str
    words: list[HeardWord]


def whisper_model(name: str) -> HubModel:
    """A size such as `small`, a repository or a folder."""
    if _SIZE.fullmatch(size := name.lower()):
        size = {"large": "large-v3", "turbo": "large-v3-turbo"}.get(size, size)
        return HubModel(f"openai/whisper-{size}", _REVISIONS.get(size, "main"), _FILES)
    if "/" not in name and not Path(name).is_dir():
        raise InputError(
            f"--asr {name} is no model; use tiny, base, small, medium, large or turbo, "
            "a hub name or a folder."
        )
    return HubModel(name, files=_FILES)


def whisper_sizes(options: Options) -> tuple[str, str]:
    """The recogniser that hears English first, and the one for other languages and doubts."""
    if options.asr:
        return options.asr, options.asr
    return ("small", "small") if runs_on_gpu(options.device) else ("tiny.en", "base")


def whisper_models(options: Options) -> list[HubModel]:
    """The recognisers that a recording may need."""
    quick, careful = whisper_sizes(options)
    sizes = [quick, careful] if options.language in (None, "en") else [careful]
    return list(map(whisper_model, dict.fromkeys(sizes)))


def identify(window: SpeechWindow, options: Options) -> str:
    """The language to expect. This also loads the models while the audio is still decoding."""
    quick, careful = whisper_sizes(options)
    language = options.language or _recognizer(careful, options).identify([window.samples])[0]
    _recognizer(quick if language == "en" else careful, options)
    return language


def hear(
    windows: list[SpeechWindow], language: str, options: Options, advance: Advance
) -> list[Heard]:
    """What is said in the windows. `language` is the one to expect; `advance` counts windows."""
    quick, careful = whisper_sizes(options)
    size = quick if language == "en" else careful
    heard = []
    for _ in range(1 + RETRIES):
        again = []
        for window, hearing in _transcribe(windows, size, language, options, advance):
            doubtful = hearing.log_probability < DOUBTFUL_LOG_PROBABILITY
            if doubtful and hearing.silence > LIKELY_SILENCE:
                continue
            if (doubtful or hearing.looped) and size != careful:
                again.append(window)
            elif hearing.words and hearing.log_probability > NONSENSE_LOG_PROBABILITY:
                words, skipped = _followed(window, hearing)
                timed = [word._replace(moment=window.true_time(word.moment)) for word in words]
                heard.append(Heard(hearing.language, timed))
                again += skipped
            elif window.seconds >= SHORT_SECONDS:
                again.append(window)
        if size == careful:
            again = [part for window in again for part in window.pieces(SHORT_SECONDS)]
        windows, size, advance = again, careful, ignore
    return heard


def _transcribe(
    windows: list[SpeechWindow], size: str, language: str, options: Options, advance: Advance
) -> Iterator[tuple[SpeechWindow, "Hearing"]]:
    if windows:
        samples = [window.samples for window in windows]
        hearings = _recognizer(size, options).transcribe(
            samples, language, bool(options.language), advance
        )
        yield from zip(windows, hearings, strict=True)


def _followed(
    window: SpeechWindow, hearing: "Hearing"
) -> tuple[list[HeardWord], list[SpeechWindow]]:
    """The words that keep pace with the audio, and the parts that Whisper skipped.

    It often stops or jumps ahead at a change of speaker, and strands a word or two on the way.
    """
    runs: list[list[HeardWord]] = []
    for word in hearing.words:
        if not runs or word.moment - runs[-1][-1].moment > SKIPPED_SECONDS:
            runs.append([])
        runs[-1].append(word)
    whole = [run for run in runs if len(run) > STRANDED_WORDS or window.seconds < SHORT_SECONDS]
    # Invented words can lie in the padding after a short window.
    words = [word for run in whole for word in run if word.moment < window.seconds]
    moments = [-WORD_SECONDS, *(word.moment for word in words), window.seconds + WORD_SECONDS]
    skipped = [
        window.part(before + WORD_SECONDS, after - WORD_SECONDS / 2)
        for before, after in pairwise(moments)
        if after - before > SKIPPED_SECONDS
    ]
    return words, skipped


def _recognizer(size: str, options: Options) -> "Recognizer":
    with _loading:
        return _load(size, options.device, not options.asr and size != "small")


@kept(2)
def _load(size: str, device: str | None, hurried: bool) -> "Recognizer":
    from chaptr.models.devices import pick_device
    from chaptr.models.recognizer import Recognizer

    with whisper_model(size).opened() as folder:
        return Recognizer(folder, pick_device(device), hurried)
