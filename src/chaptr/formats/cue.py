"""CUE sheets."""

import re
from collections.abc import Iterator
from pathlib import Path

from chaptr.core.chapters import Chapter, Result, Review
from chaptr.core.errors import InputError
from chaptr.formats.fitting import on_one_line, reword, warn
from chaptr.formats.listing import Entry, Listing, listing, repeated
from chaptr.formats.text import located, numbered_matches, one_line
from chaptr.formats.values import seconds

FRAMES_PER_SECOND = 75
MAX_TRACKS = 99
UNKNOWN_FILE = "audio.wav"

_COMMAND = re.compile(r"^[^\S\n]*+(FILE|TRACK|TITLE|INDEX\s++0?1)[^\S\n](.*)", re.I | re.MULTILINE)
_FILE = re.compile(r'^[^\S\n]*+FILE[^\S\n]++(?:"([^"\n]++)"|(\S++))', re.I | re.MULTILINE)


def fit(result: Result) -> Result:
    result = reword(on_one_line(result), _quotable, "Replaced double quotes, which CUE cannot hold")
    if len(result.chapters) > MAX_TRACKS:
        return warn(result, f"Some players stop at track {MAX_TRACKS} of a CUE sheet.")
    return result


def _quotable(text: str) -> str:
    return re.sub(r'(?<![^\s(\[])"', "“", text).replace('"', "”")


def write(result: Result) -> str:
    review = result.review
    name = _quotable(one_line(review.media.name)) if review.media else UNKNOWN_FILE
    lines = [f'TITLE "{_quotable(one_line(review.title))}"'] if review.title else []
    lines.append(f'FILE "{name}" {"MP3" if name.lower().endswith(".mp3") else "WAVE"}')
    for number, chapter in enumerate(result.chapters, 1):
        whole, frames = divmod(round(chapter.start * FRAMES_PER_SECOND), FRAMES_PER_SECOND)
        lines += [
            f"  TRACK {number:02} AUDIO",
            f'    TITLE "{chapter.title}"',
            f"    INDEX 01 {whole // 60:02}:{whole % 60:02}:{frames:02}",
        ]
    return "\n".join(lines) + "\n"


def read(text: str) -> Listing:
    file = _FILE.search(text)
    review = Review(media=Path(one_line(file[1] or file[2]))) if file else Review()
    entries = (_entry(line, fields) for line, fields in _tracks(text))
    return listing(entries, Result((), review=review))


def _tracks(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    track: tuple[int, dict[str, str]] | None = None
    for line, match in numbered_matches(_COMMAND, text):
        command = match[1].split()[0].upper()
        if command == "TRACK":
            if track:
                yield track
            track = (line, {})
        elif track and command == "FILE":
            raise InputError(
                f"line {line}: Times start again in this second FILE; "
                "use a sheet for one joined recording."
            )
        elif track and command == "INDEX" and command in track[1]:
            raise repeated(line, "INDEX 01")
        elif track:
            track[1][command] = match[2].strip()
    if track:
        yield track


def _entry(line: int, fields: dict[str, str]) -> Entry:
    index = re.fullmatch(r"(\d{1,6}):([0-5]?\d):([0-6]?\d|7[0-4])", fields.get("INDEX", ""))
    with located(f"line {line}"):
        if not index:
            raise InputError("This track needs an INDEX 01 MM:SS:FF, with frames up to 74.")
        minutes, second, frames = map(int, index.groups())
        start = seconds(round(minutes * 60 + second + frames / FRAMES_PER_SECOND, 3))
    title = fields.get("TITLE", "")
    return line, Chapter(start, title[1:].removesuffix('"') if title.startswith('"') else title)
