"""Whether this machine has what chaptr needs, and fetching and testing an engine."""

import os
import shutil
import time
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from chaptr.answers.hub import answer_models
from chaptr.core.cache import Cache, cache_folder, cap_bytes
from chaptr.core.errors import ChaptrError
from chaptr.core.options import Options
from chaptr.core.times import format_time
from chaptr.core.transcript import Sentence, sentence_range
from chaptr.evidence.transcriber import whisper_models
from chaptr.lalm import check
from chaptr.lalm.check import Finding
from chaptr.lalm.checkpoint import find_checkpoint
from chaptr.lalm.engine import FETCH, explain_engine
from chaptr.media import process
from chaptr.models import cards, embedder
from chaptr.models.hub import HubModel
from chaptr.titles.hub import WRITER

SAMPLE_THIRDS_SECONDS = (0, 30, 60, 90)


def examine(options: Options) -> Iterator[Finding]:
    """The state of things. It downloads nothing and loads no model."""
    yield from map(_program, ("ffmpeg", "ffprobe"))
    yield from _hardware()
    yield _compact_models(options)
    checkpoint = find_checkpoint(options)
    state = "is ready" if checkpoint.is_fetched else f"is not downloaded; {FETCH} gets it"
    yield Finding("lalm model", None, f"{checkpoint.name} {state}")
    yield _cache()
    choice = explain_engine(options)
    yield Finding("Engine", None, f"{choice.engine}: {choice.why}")


def fetch(part: str, options: Options) -> None:
    """Download what an engine or `ask` needs to work offline. All build on the compact engine."""
    readers = answer_models(options.language) if part == "ask" else []
    for model in compact_models(options) + readers:
        model.folder()
    if part == "lalm":
        check.fetch(options)


def try_out(engine: str, options: Options) -> list[Finding]:
    """Run the real models on a sample whose words and change of topic are known."""
    return check.check(options) if engine == "lalm" else _try_compact(options)


def compact_models(options: Options) -> list[HubModel]:
    """For `--language`, or else for any language."""
    english = [embedder.ENGLISH, WRITER] if options.language in (None, "en") else []
    others = [embedder.MULTILINGUAL] if options.language != "en" else []
    return [*whisper_models(options), *english, *others]


def _program(name: str) -> Finding:
    try:
        finished = process.run([name, "-version"])
    except ChaptrError as error:
        return Finding(name, False, str(error))
    if not finished.ok:
        return Finding(name, False, f"does not start ({finished.reason}); {process.INSTALL_FFMPEG}")
    return Finding(
        name, True, " ".join([*finished.output.split()[2:3], f"at {shutil.which(name)}"])
    )


def _hardware() -> Iterator[Finding]:
    advice = cards.torch_advice()
    remedy = f" cannot use the NVIDIA card; run `{advice}`" if advice else ""
    yield Finding(
        "torch", None if advice else True, f"{cards.torch_build()['__version__']}{remedy}"
    )
    found = cards.list_cards()
    for card in found:
        memory = f"{card.free_gb:.1f} of {card.total_gb:.1f} GB free"
        yield Finding("GPU", True, f"cuda:{card.index} is a {card.name} with {memory}")
    if not found:
        yield Finding("GPU", None, "no NVIDIA card; the compact engine needs none")


def _compact_models(options: Options) -> Finding:
    models = compact_models(options)
    missing = ", ".join(model.name for model in models if not model.local_folder())
    if missing:
        remedy = "they come when first needed, or with `chaptr doctor --fetch compact`"
        return Finding("compact models", None, f"not downloaded yet: {missing}; {remedy}")
    return Finding("compact models", True, ", ".join(model.name for model in models))


def _cache() -> Finding:
    folder = cache_folder().absolute()
    nearest: Path = next(path for path in (folder, *folder.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        return Finding("Cache", False, f"{folder} cannot be written; set CHAPTR_CACHE_DIR")
    used = sum(status.st_size for _, status in Cache().files())
    sizes = f"{used / 1e9:.2f} of {cap_bytes() / 1e9:g} GB used"
    return Finding(
        "Cache", True, f"{folder}, {sizes}, {shutil.disk_usage(nearest).free / 1e9:.0f} GB free"
    )


def _try_compact(options: Options) -> list[Finding]:
    from chaptr import pipeline

    began = time.monotonic()
    settings = Options(engine="compact", cache=False, device=options.device, asr=options.asr)
    result = pipeline.make_chapters(check.SAMPLE, settings)
    elapsed = time.monotonic() - began
    listed = ", ".join(f"{format_time(each.start)} {each.title}" for each in result.chapters)
    return [
        _hearing(result.review.sentences),
        _topics(result.review.sentences, options.device),
        Finding("Makes chapters", None, listed),
        Finding("Time", None, f"{elapsed:.0f} s, most of it to load the models"),
    ]


def _hearing(sentences: Sequence[Sentence]) -> Finding:
    from rapidfuzz import fuzz

    heard = " ".join(sentence.text for sentence in sentences)[: len(check.SENTENCE)].strip()
    likeness = fuzz.ratio(heard.lower(), check.SENTENCE.lower()) / 100
    return Finding("Hears a sentence", likeness >= check.HEARD_SHARE, repr(heard))


def _topics(sentences: Sequence[Sentence], device: str | None) -> Finding:
    """The sample's first two thirds are on one topic and its last on another."""
    spans = pairwise(SAMPLE_THIRDS_SECONDS)
    texts = [
        " ".join(s.text for s in sentences[sentence_range(sentences, *span)]) for span in spans
    ]
    first, second, other = embedder.embed(texts, "en", device)
    within, across = float(second @ first), float(second @ other)
    detail = f"similarity {within:.2f} within a topic, {across:.2f} across two"
    return Finding("Tells topics apart", within > across, detail)
