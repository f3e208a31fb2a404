"""What YouTube, Spotify and Apple Podcasts require and advise of a chapter list."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from chaptr.core.chapters import Result
from chaptr.core.errors import InputError
from chaptr.core.times import format_time, whole_seconds

# Generated chapters keep to these, which suit all three platforms.
MIN_CHAPTERS = 3
DEFAULT_MIN_SECONDS = 30
MAX_TITLE_CHARACTERS = 39

YOUTUBE_MIN_SECONDS = 10
YOUTUBE_DESCRIPTION_BYTES = 5000
YOUTUBE_FORBIDDEN = "<>"
# YouTube turns such text into a link, wherever it stands.
TIME_LIKE = re.compile(r"[0-9]:[0-5][0-9](?![0-9])")


@dataclass(frozen=True)
class Platform:
    """`advised_*` are recommendations; breaking any other rule loses the whole list."""

    name: str
    advised_seconds: int
    advised_title_characters: int
    advised_per_hour: int | None = None
    min_chapters: int = MIN_CHAPTERS
    min_seconds: int = 0
    forbidden: str = ""
    description_bytes: int | None = None
    links_times: bool = False


PLATFORMS = {
    "youtube": Platform(
        "YouTube",
        advised_seconds=YOUTUBE_MIN_SECONDS,
        advised_title_characters=70,
        min_seconds=YOUTUBE_MIN_SECONDS,
        forbidden=YOUTUBE_FORBIDDEN,
        description_bytes=YOUTUBE_DESCRIPTION_BYTES,
        links_times=True,
    ),
    "spotify": Platform(
        "Spotify",
        advised_seconds=DEFAULT_MIN_SECONDS,
        advised_title_characters=MAX_TITLE_CHARACTERS,
    ),
    "apple": Platform(
        "Apple Podcasts", advised_seconds=120, advised_title_characters=45, advised_per_hour=6
    ),
}


@dataclass(frozen=True)
class Problem:
    """`rejects` is False for advice. `chapter` counts from 0 and `line` from 1."""

    message: str
    rejects: bool = True
    chapter: int | None = None
    line: int | None = None

    def __str__(self) -> str:
        if self.line is not None:
            return f"line {self.line}: {self.message}"
        if self.chapter is not None:
            return f"chapter {self.chapter + 1}: {self.message}"
        return self.message


def platform_named(name: str) -> Platform:
    if name not in PLATFORMS:
        raise InputError(f"{name!r} is not a platform; choose {', '.join(PLATFORMS)}.")
    return PLATFORMS[name]


def timestamps(result: Result) -> str:
    """The list as all three platforms read it in a description."""
    return "".join(f"{format_time(chapter.start)} {chapter.title}\n" for chapter in result.chapters)


def problems(
    result: Result, platform: str = "youtube", description: str | None = None
) -> list[Problem]:
    """What a platform rejects or advises against, judged on whole seconds as it sees them.

    `description` is the whole text, where the list is only a part of it.
    """
    rules = platform_named(platform)
    found = list(_list_problems(result, rules))
    size = len((description or timestamps(result)).strip().encode(errors="replace"))
    if rules.description_bytes and size > rules.description_bytes:
        allowed = f"{rules.name} allows {rules.description_bytes:,}"
        found.append(Problem(f"The description takes {size:,} bytes; {allowed}."))
    for index, chapter in enumerate(result.chapters):
        faults = (*_time_faults(result, index, rules), *_title_faults(chapter.title, rules))
        found += [Problem(message, rejects, index) for message, rejects in faults]
    return found


def too_few_chapters(count: int, platform: str = "YouTube") -> str:
    """One wording for the pipeline and the writer, so that a run warns once."""
    return f"{platform} needs at least {MIN_CHAPTERS} chapters; this list has {count}."


def _last_end(result: Result) -> float | None:
    """Where the last chapter stops playing, if that is known."""
    if result.duration is None and result.chapters:
        return result.chapters[-1].end
    return result.duration


def _list_problems(result: Result, rules: Platform) -> Iterator[Problem]:
    count = len(result.chapters)
    if count < rules.min_chapters:
        yield Problem(too_few_chapters(count, rules.name))
    elif rules.advised_per_hour:
        hours = max(_last_end(result) or result.chapters[-1].start, 3600) / 3600
        if count > rules.advised_per_hour * hours:
            advice = f"{rules.name} advises at most {rules.advised_per_hour} chapters an hour"
            yield Problem(f"{advice}; this list has {count}.", rejects=False)


def _time_faults(result: Result, index: int, rules: Platform) -> Iterator[tuple[str, bool]]:
    chapters = result.chapters
    start = whole_seconds(chapters[index].start)
    stamp = format_time(start)
    if index == 0 and start > 0:
        yield f"{rules.name} needs the first chapter at 00:00, not {stamp}.", True
    if index > 0 and start <= whole_seconds(before := chapters[index - 1].start):
        yield f"{rules.name} needs rising times, but {stamp} follows {format_time(before)}.", True
    if result.duration is not None and chapters[index].start >= result.duration:
        yield f"{stamp} is not before the end at {format_time(result.duration)}.", True
        return
    end = chapters[index + 1].start if index + 1 < len(chapters) else _last_end(result)
    if end is None or (whole_seconds(end) <= start and index + 1 < len(chapters)):
        return
    length = whole_seconds(end) - start
    lasts = f"The chapter at {stamp} lasts {length} s; {rules.name}"
    if length < rules.min_seconds:
        yield f"{lasts} needs at least {rules.min_seconds} s.", True
    elif length < rules.advised_seconds:
        yield f"{lasts} advises at least {rules.advised_seconds} s.", False


def _title_faults(title: str, rules: Platform) -> Iterator[tuple[str, bool]]:
    if not title.strip():
        yield f"{rules.name} needs a title for every chapter.", True
    if any(character in title for character in rules.forbidden):
        yield forbidden_message(rules), True
    if len(title) > rules.advised_title_characters:
        advice = f"{rules.name} may cut it after {rules.advised_title_characters}"
        yield f"The title has {len(title)} characters; {advice}.", False
    if rules.links_times and TIME_LIKE.search(title):
        yield f"{rules.name} may take the time in this title for a timestamp.", False


def forbidden_message(rules: Platform) -> str:
    return f"{rules.name} does not allow {' or '.join(rules.forbidden)} in a description."
