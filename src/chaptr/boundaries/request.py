"""What the user asked of the starts, and the starts that meet it."""

import logging
from dataclasses import dataclass, replace

from chaptr.boundaries.select import check_request, select_starts
from chaptr.core.chapters import Chapter
from chaptr.core.options import Options
from chaptr.core.platforms import DEFAULT_MIN_SECONDS, MIN_CHAPTERS, too_few_chapters
from chaptr.core.scores import Scores
from chaptr.media.chapters import read_any_chapters

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    """`given` are the chapters of --keep or --at; `complete` says that none may be added.

    `warnings` come from reading them.
    """

    options: Options
    given: tuple[Chapter, ...] = ()
    complete: bool = False
    warnings: tuple[str, ...] = ()

    @classmethod
    def read(cls, options: Options, *, retitle: bool = True) -> "Request":
        path = options.at or options.keep
        if path is None:
            return cls(options)
        read = read_any_chapters(path, options.encoding)
        given = read.chapters
        if options.at and retitle:
            given = tuple(replace(chapter, title="") for chapter in given)
        return cls(options, given, bool(options.at), tuple(f"{path}: {w}" for w in read.warnings))

    def check(self, duration: float) -> None:
        options, pinned = self.options, [chapter.start for chapter in self.given]
        check_request(duration, count=options.count, min_length=options.min_length, pinned=pinned)

    def chapters(self, scores: Scores, duration: float) -> list[Chapter]:
        """Chapters with their ends, titled only where the user's own title stays."""
        self.check(duration)
        given = {chapter.start: replace(chapter, confidence=1.0) for chapter in self.given}
        chapters = list(given.values())
        if not self.complete:
            count, min_length = self.options.count, self.options.min_length
            starts = select_starts(
                scores, duration, count=count, min_length=min_length, pinned=list(given)
            )
            chapters = [
                given.get(start.time) or Chapter(start.time, "", confidence=start.confidence)
                for start in starts
            ]
        ends = [*(chapter.start for chapter in chapters[1:]), duration]
        return [replace(chapter, end=end) for chapter, end in zip(chapters, ends, strict=True)]

    def shortfall(self, found: int, duration: float) -> tuple[str, ...]:
        """A warning, if fewer chapters were found than were asked for or than platforms need."""
        count = self.options.count
        if count and found < count:
            return (f"Found places for only {found} of the {count} chapters asked for.",)
        if count or self.complete or found >= MIN_CHAPTERS:
            return ()
        shortest = self.options.min_length or DEFAULT_MIN_SECONDS
        cause = "is too short" if duration < MIN_CHAPTERS * shortest else "has too few changes"
        log.info("The recording %s for %d chapters.", cause, MIN_CHAPTERS)
        return (too_few_chapters(found),)
