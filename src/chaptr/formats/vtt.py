"""WebVTT chapters."""

import html
from itertools import islice

from chaptr.core.chapters import Chapter, Result
from chaptr.core.errors import InputError
from chaptr.core.times import format_time
from chaptr.core.transcript import Cue, Transcript, join_words
from chaptr.formats.captions import captions, payload_lines
from chaptr.formats.fitting import expecting_an_end, on_one_line, spans
from chaptr.formats.listing import Listing, listing
from chaptr.formats.transcripts import NOT_CHAPTERS, is_speech

# So many cues at the pace of speech are no dense list of chapters.
MIN_SPOKEN_CUES = 20


def fit(result: Result) -> Result:
    return expecting_an_end(on_one_line(result))


def write(result: Result) -> str:
    blocks = (
        f"\n{number}\n{_stamp(start)} --> {_stamp(end)}\n{_escaped(chapter.title)}\n"
        for number, (start, end, chapter) in enumerate(spans(result), 1)
    )
    return "WEBVTT\n" + "".join(blocks)


def _stamp(milliseconds: int) -> str:
    return format_time(milliseconds / 1000, millis=True)


def _escaped(title: str) -> str:
    # Subtitle readers, ours among them, take {\...} for a style override.
    return html.escape(title, quote=False).replace("{\\", "&#123;\\")


def read(text: str) -> Listing:
    opening = [
        Cue(start, end, join_words(payload_lines(payload)))
        for start, end, payload, _ in islice(captions(text), 10 * MIN_SPOKEN_CUES)
    ]
    if len(opening) >= MIN_SPOKEN_CUES and is_speech(Transcript(tuple(opening))):
        raise InputError(NOT_CHAPTERS)
    return listing(
        (line, Chapter(start, join_words(payload_lines(payload)), end))
        for start, end, payload, line in captions(text)
    )
