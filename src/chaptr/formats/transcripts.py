"""Timed transcripts, told apart by their content."""

from dataclasses import replace
from pathlib import Path
from statistics import median_low

from chaptr.core.errors import InputError
from chaptr.core.transcript import Cue, Transcript
from chaptr.formats import segments, subtitles
from chaptr.formats.captions import TIMING, WEBVTT_START
from chaptr.formats.text import located, read_text, text_head
from chaptr.formats.values import JSON_START

TRANSCRIPT_SUFFIXES = (".srt", ".vtt", ".json")
# Those of other exports too, so that the complaint is about a transcript and not from ffmpeg.
_TEXT_SUFFIXES = (*TRANSCRIPT_SUFFIXES, ".txt", ".md", ".csv", ".tsv", ".ass", ".ssa", ".ttml")
NOT_CHAPTERS = "This is a transcript, not a chapter list; run `chaptr FILE` on it."
# Speech has about 15 characters a second, or 5 in Chinese; a list of titles rarely has 1.
MIN_SPOKEN_CHARACTERS_PER_SECOND = 2


def is_transcript(path: Path) -> bool:
    """Whether a file is meant as a transcript rather than media, judged by how it begins."""
    head = text_head(path)
    if head is None:
        return False
    looks_timed = WEBVTT_START.match(head) or TIMING.search(head.replace("\r", "\n"))
    return bool(looks_timed or JSON_START.match(head)) or path.suffix.lower() in _TEXT_SUFFIXES


def is_speech(transcript: Transcript) -> bool:
    """Whether timed text is spoken words, as a WebVTT file may hold a chapter list instead."""
    cues = transcript.cues
    # A lone cue may be stretched over the whole recording, so its pace says little.
    if len(cues) == 1 and cues[0].text.endswith((".", "。")):
        return True
    stops = [*(cue.start for cue in cues[1:]), cues[-1].end or 0]
    paces = [len(c.text) / max(stop - c.start, 0.1) for c, stop in zip(cues, stops, strict=True)]
    return median_low(paces) > MIN_SPOKEN_CHARACTERS_PER_SECOND


def read_transcript(path: Path, encoding: str | None = None) -> Transcript:
    text = read_text(path, encoding)
    with located(path):
        return parse_transcript(text)


def parse_transcript(text: str) -> Transcript:
    transcript = (segments if JSON_START.match(text) else subtitles).read(text)
    cues = sorted((_sound(cue) for cue in transcript.cues if cue.text), key=lambda cue: cue.start)
    if not cues:
        raise InputError(
            "There is no timed text; export the transcript as SRT, WebVTT or Whisper JSON."
        )
    return replace(transcript, cues=tuple(cues))


def _sound(cue: Cue) -> Cue:
    """An end before the start says nothing about the end."""
    return replace(cue, end=None) if cue.end is not None and cue.end < cue.start else cue
