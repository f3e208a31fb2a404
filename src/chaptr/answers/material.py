"""An opened input, with the evidence and the engine that every command starts from."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from chaptr.answers.intervals import text_in
from chaptr.answers.results import Quote
from chaptr.core.cache import Cache
from chaptr.core.errors import InputError
from chaptr.core.evidence import Evidence
from chaptr.core.options import Options
from chaptr.evidence.gather import gather
from chaptr.lalm.engine import choose_engine
from chaptr.media.source import open_source
from chaptr.models.loaded import release_models

if TYPE_CHECKING:
    from chaptr.answers.prose import Writer
    from chaptr.lalm.timed import Hearing

MAX_QUERY_CHARACTERS = 600
NO_SPEECH = "No speech was found, and the compact engine answers from speech alone."


@dataclass(frozen=True)
class Material:
    """`hearing` is set if the lalm engine answers, and `writer` if `--llm` is given."""

    evidence: Evidence
    options: Options
    title: str | None
    warnings: tuple[str, ...]
    hearing: "Hearing | None"
    writer: "Writer | None"

    def said(self, start: float, end: float) -> Quote:
        """The transcript of an interval, which is empty for music or applause."""
        return Quote(start, end, text_in(self.evidence.sentences, start, end))


@contextmanager
def open_material(input: str | Path, options: Options, listen: bool = True) -> Iterator[Material]:
    """With `--llm` or without `listen`, the lalm engine is used only if the options ask for it."""
    writer = _writer(options)
    listen = (listen and not writer) or options.engine == "lalm" or options.names_lalm
    with open_source(input, options) as source:
        engine = listen and choose_engine(options, has_audio=source.recording is not None)
        evidence = gather(source, options)
        warnings = list(evidence.warnings)
        hearing = None
        if engine == "lalm" and source.recording:
            from chaptr.lalm.listener import open_listener
            from chaptr.lalm.timed import Hearing

            release_models()
            listener = open_listener(options)
            hearing = Hearing(listener, source.recording, evidence.duration, Cache(options.cache))
        elif not evidence.sentences:
            warnings.append(NO_SPEECH)
        yield Material(evidence, options, source.title, tuple(warnings), hearing, writer)


def checked_query(text: str, name: str) -> str:
    text = " ".join(text.encode(errors="replace").decode().split())
    if not re.search(r"[^\W_]", text):
        raise InputError(f"The {name} has no words; put it in quotes after the input.")
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InputError(f"The {name} is over {MAX_QUERY_CHARACTERS} characters long; shorten it.")
    return text


def _writer(options: Options) -> "Writer | None":
    if not options.llm:
        return None
    from chaptr.answers.prose import Writer

    return Writer(options.llm, options)
