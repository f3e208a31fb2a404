"""Changes to a chapter list. Whatever moves, drops or rewords a chapter adds a warning."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from chaptr.core.chapters import Chapter, Result
from chaptr.core.errors import InputError
from chaptr.core.platforms import YOUTUBE_MIN_SECONDS
from chaptr.core.times import format_time, milliseconds
from chaptr.formats.text import one_line
from chaptr.formats.values import seconds

OPENING_TITLE = "Intro"
NAMED_IN_A_WARNING = 5


def shift(result: Result, offset: float) -> Result:
    """Move every time by `offset`, as when an intro is added or, if negative, cut."""
    if offset == 0:
        return result

    def moved(time: float) -> float:
        return seconds(max(round(time + offset, 6), 0.0), "With this offset, a time")

    chapters = result.chapters
    stops = ends(result)
    kept = [stop is None or moved(stop) > 0 for stop in stops]
    if not any(kept):
        raise InputError("The offset moves every chapter before 00:00; use a smaller one.")
    cut = [chapter for chapter, keep in zip(chapters, kept, strict=True) if not keep]
    shifted = (
        replace(chapter, start=moved(chapter.start), end=chapter.end and moved(chapter.end))
        for chapter, keep in zip(chapters, kept, strict=True)
        if keep
    )
    duration = result.duration and moved(result.duration)
    result = replace(result, chapters=tuple(shifted), duration=duration)
    return warn_about(result, cut, "Dropped what the offset moves before 00:00")


def with_duration(result: Result, duration: float) -> Result:
    """Let the last chapter run to the end of a recording of this length."""
    *earlier, last = result.chapters
    if last.start >= seconds(duration, "The duration"):
        raise InputError(
            f"{name_of(last)} does not start before the end at {format_time(duration)}; "
            "correct the duration or the chapter."
        )
    return replace(result, chapters=(*earlier, replace(last, end=duration)), duration=duration)


def from_zero(result: Result) -> Result:
    """Start at zero: by moving a first start that is nearly there, else by adding a chapter."""
    if not result.chapters or result.chapters[0].start == 0:
        return result
    first, *rest = result.chapters
    if first.start >= YOUTUBE_MIN_SECONDS:
        opening = Chapter(0.0, OPENING_TITLE, first.start)
        if first.title.casefold() == OPENING_TITLE.casefold():
            opening = replace(opening, title="Opening")
        result = replace(result, chapters=(opening, first, *rest))
        return warn(result, f"Added {name_of(opening)}, since the list must start there.")
    result = replace(result, chapters=(replace(first, start=0.0), *rest))
    # Less than a second is lost in rounding anyway.
    return warn_about(result, [first] * (first.start >= 1), "Moved the first chapter to 00:00")


def with_titles(result: Result) -> Result:
    """Number the untitled chapters, which some players cannot show."""
    chapters = (
        chapter if chapter.title else replace(chapter, title=f"Chapter {number}")
        for number, chapter in enumerate(result.chapters, 1)
    )
    return replace(result, chapters=tuple(chapters))


def reword(result: Result, change: Callable[[str], str], reason: str) -> Result:
    chapters = tuple(replace(chapter, title=change(chapter.title)) for chapter in result.chapters)
    changed = [new for old, new in zip(result.chapters, chapters, strict=True) if old != new]
    return warn_about(replace(result, chapters=chapters), changed, reason)


def on_one_line(result: Result) -> Result:
    return reword(with_titles(result), one_line, "Replaced line breaks and tabs with spaces")


def without_links(result: Result) -> Result:
    linked = [chapter for chapter in result.chapters if chapter.url or chapter.image]
    chapters = tuple(replace(chapter, url=None, image=None) for chapter in result.chapters)
    what = "Left out links or images, which this format cannot hold"
    return warn_about(replace(result, chapters=chapters), linked, what)


def ends(result: Result) -> list[float | None]:
    """Each chapter's end, never past the next start. Only the last can be unknown."""
    limits = [*(chapter.start for chapter in result.chapters[1:]), result.duration]
    return [
        min((end for end in (c.end, limit) if end is not None and end >= c.start), default=None)
        for c, limit in zip(result.chapters, limits, strict=False)
    ]


def spans(result: Result) -> Iterable[tuple[int, int, Chapter]]:
    """Start and end in milliseconds, for formats in which every chapter must have a length."""
    for chapter, end in zip(result.chapters, ends(result), strict=True):
        start = milliseconds(chapter.start)
        yield start, max(milliseconds(end or 0), start + 1), chapter


def expecting_an_end(result: Result) -> Result:
    if result.chapters and ends(result)[-1] is None:
        return warn(result, "The last chapter's end is unknown; give it with --duration.")
    return result


def warn(result: Result, *warnings: str) -> Result:
    return replace(result, warnings=tuple(dict.fromkeys((*result.warnings, *warnings))))


def warn_about(result: Result, chapters: Sequence[Chapter], what: str) -> Result:
    if not chapters:
        return result
    names = ", ".join(map(name_of, chapters[:NAMED_IN_A_WARNING]))
    others = len(chapters) - NAMED_IN_A_WARNING
    return warn(result, f"{what}: {names}{f' and {others} more' if others > 0 else ''}.")


def name_of(chapter: Chapter) -> str:
    return f'"{one_line(chapter.title)[:60]}" at {format_time(chapter.start)}'
