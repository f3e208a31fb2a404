"""ffmpeg's metadata file."""

import re
from collections.abc import Iterator

from chaptr.core.chapters import Chapter, Result
from chaptr.core.errors import InputError
from chaptr.formats.fitting import expecting_an_end, spans, with_titles
from chaptr.formats.listing import Entry, Listing, listing, repeated
from chaptr.formats.text import located, numbered_matches
from chaptr.formats.values import seconds

NANOSECONDS = "1/1000000000"

# A line goes on past an escaped line feed.
_LINE = re.compile(r"(?:[^\\\n]++|\\.)++", re.DOTALL)


def fit(result: Result) -> Result:
    return expecting_an_end(with_titles(result))


def write(result: Result) -> str:
    blocks = (
        f"\n[CHAPTER]\nTIMEBASE=1/1000\nSTART={start}\nEND={end}\ntitle={_escaped(chapter.title)}\n"
        for start, end, chapter in spans(result)
    )
    return ";FFMETADATA1\n" + "".join(blocks)


def _escaped(title: str) -> str:
    # ffmpeg joins the next line to one that ends in a backslash, even an escaped one.
    return re.sub(r"([=;#\\\n])", r"\\\1", title) + " " * title.endswith("\\")


def read(text: str) -> Listing:
    return listing(_entry(line, fields) for line, fields in _sections(text))


def _sections(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    section: tuple[int, dict[str, str]] | None = None
    for line, match in numbered_matches(_LINE, text):
        content = match[0].strip()
        if content.upper() in ("[CHAPTER]", "[STREAM]"):
            if section:
                yield section
            section = (line, {}) if content.upper() == "[CHAPTER]" else None
        elif section and not content.startswith((";", "#")):
            key, _, value = content.partition("=")
            key = key.strip().lower()
            if key == "start" and key in section[1]:
                raise repeated(line, "START")
            section[1][key] = value.strip()
    if section:
        yield section


def _entry(line: int, fields: dict[str, str]) -> Entry:
    with located(f"line {line}"):
        timebase = re.fullmatch(
            r"(\d{1,18}) ?/ ?([1-9]\d{0,18})", fields.get("timebase", NANOSECONDS)
        )
        if not timebase:
            raise InputError("This chapter's TIMEBASE is not a fraction; write it like 1/1000.")

        def time(key: str) -> float:
            if not re.fullmatch(r"\d{1,19}", ticks := fields.get(key.lower(), "")):
                raise InputError(f"This chapter needs a whole number as its {key}; correct it.")
            return seconds(int(ticks) * int(timebase[1]) / int(timebase[2]), key)

        start, end = time("START"), time("END") if "end" in fields else None
        if "timebase" not in fields and 0 < max(start, end or 0) < 0.1:
            raise InputError(
                "Without a TIMEBASE these times are nanoseconds; add TIMEBASE=1/1000 to each "
                "chapter if they are milliseconds."
            )
    title = re.sub(r"\\(.)", r"\1", fields.get("title", ""), flags=re.DOTALL)
    return line, Chapter(start, title, end)
