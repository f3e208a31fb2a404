"""JSON transcripts: Podcasting 2.0's, and those of Whisper and its ports."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from chaptr.core.errors import InputError
from chaptr.core.transcript import Cue, Transcript, join_words
from chaptr.formats.text import one_line
from chaptr.formats.values import (
    Record,
    language_code,
    optional_seconds,
    optional_text,
    parse_json,
    records,
    required_seconds,
)

MAX_WORD_CHARACTERS = 100


def read(text: str) -> Transcript:
    document = parse_json(text)
    if isinstance(document, list):
        document = {"segments": document}
    key = next((key for key in _READERS if document.get(key) is not None), None)
    if key is None and "chapters" in document:
        raise InputError("This is a chapter list, not a transcript; use `chaptr convert`.")
    if key is None:
        raise InputError('This JSON has no timed "segments"; export it with timestamps.')
    if key == "words" and "audio_duration" in document:
        raise InputError("AssemblyAI's JSON counts milliseconds; export SRT or WebVTT instead.")
    cues: list[Cue] = []
    for number, record in enumerate(records(document, key), 1):
        try:
            cues += _READERS[key](record)
        except InputError as error:
            raise InputError(f"segment {number}: {error}") from None
    details = document["result"] if isinstance(document.get("result"), dict) else document
    return Transcript(tuple(cues), language_code(details.get("language")))


def _segment(record: Record) -> list[Cue]:
    if "startTime" in record:
        return [_cue(record, "startTime", "endTime", "body")]
    segment = _cue(record, "start", "end", _text_key(record))
    # Aligners leave some words without a usable time.
    with suppress(InputError):
        if record.get("words"):
            speaker = {"speaker": segment.speaker}
            entries = records(record, "words")
            words = [_cue(speaker | entry, "start", "end", _text_key(entry)) for entry in entries]
            return (_as_spelled(words, segment.text) or [segment]) if segment.text else words
    return [segment]


def _as_spelled(parts: list[Cue], text: str) -> list[Cue]:
    """Whole words from parts such as "well" and "-known", or none if the text was corrected."""
    words: list[Cue] = []
    position = 0
    for part in filter(lambda part: part.text, parts):
        found = text.find(part.text, position)
        if found < 0 or text[position:found].strip():
            return []
        last = words[-1].text if words and found == position else ""
        if 0 < len(last) < MAX_WORD_CHARACTERS and " " in join_words([last[-1], part.text[0]]):
            words[-1] = replace(words[-1], end=part.end, text=last + part.text)
        else:
            words.append(part)
        position = found + len(part.text)
    return words if position == len(text) else []


def _whisper_cpp_segment(record: Record) -> list[Cue]:
    stamps = record.get("timestamps")
    return [_cue(record | (stamps if isinstance(stamps, dict) else {}), "from", "to", "text")]


def _transformers_chunk(record: Record) -> list[Cue]:
    span = record.get("timestamp")
    times = dict(zip(("start", "end"), span, strict=False)) if isinstance(span, list) else {}
    return [_cue(record | times, "start", "end", "text")]


def _text_key(record: Record) -> str:
    return "word" if "word" in record else "text"


def _cue(record: Record, start: str, end: str, text: str) -> Cue:
    return Cue(
        required_seconds(record, start),
        optional_seconds(record, end),
        one_line(optional_text(record, text) or ""),
        optional_text(record, "speaker"),
    )


_READERS: dict[str, Callable[[Record], list[Cue]]] = {
    "segments": _segment,
    "transcription": _whisper_cpp_segment,
    "chunks": _transformers_chunk,
    "words": _segment,
}
