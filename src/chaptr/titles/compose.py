"""One title for each chapter, from the first source that has a good one."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from chaptr.core import progress
from chaptr.core.errors import ChaptrError
from chaptr.core.evidence import Evidence
from chaptr.core.options import Options
from chaptr.titles.chapter import SpokenChapter, read_chapters
from chaptr.titles.manner import Manner
from chaptr.titles.phrases import phrase_titles
from chaptr.titles.polish import Polisher
from chaptr.titles.ranking import EXTRACTED, WRITTEN, Priorities, Ranker, fluencies
from chaptr.titles.roles import recurring_titles, role_titles, spoken_headings, wordless_titles
from chaptr.titles.rules import Taken, is_publishable, shorten
from chaptr.titles.words import content_stems

log = logging.getLogger(__name__)


class Composer:
    """Each `add_` method titles some of the chapters that are still open."""

    def __init__(
        self,
        evidence: Evidence,
        starts: Sequence[float],
        options: Options,
        episode_title: str | None,
        given: Sequence[str | None],
        manner: Manner,
    ) -> None:
        self.options, self.episode_title, self.manner = options, episode_title, manner
        self.language = evidence.language or "und"
        chapters = read_chapters(evidence, starts)
        self.polishers = {
            language: Polisher(
                (line for c in chapters if c.language == language for line in c.lines),
                language,
                manner,
                episode_title,
                options.hint,
            )
            for language in {chapter.language for chapter in chapters}
        }
        self.chapters = [self._reweighed(chapter, evidence.unsure) for chapter in chapters]
        self.titles = {index: title for index, title in enumerate(given) if title}
        self.taken = Taken(self.titles.values(), self.language)

    @property
    def open(self) -> list[SpokenChapter]:
        return [chapter for chapter in self.chapters if chapter.index not in self.titles]

    def add_recurring(self) -> None:
        self._add_all(recurring_titles(self.chapters, self.manner))

    def add_wordless(self) -> None:
        self._add_all(wordless_titles(self.chapters, self.manner))

    def add_roles(self) -> None:
        headings = spoken_headings(self.chapters, self.manner)
        roles = role_titles(self.chapters, self.manner)
        for chapter in self.open:
            polisher = self.polishers[chapter.language]
            if chapter.index in headings:
                self._add(chapter, polisher.polish(headings[chapter.index]))
            elif chapter.index in roles:
                self._add(chapter, polisher.respell(roles[chapter.index]))

    def add_drafts(self, drafts: Sequence[str | None]) -> None:
        for chapter in self.open if any(drafts) else ():
            if (draft := drafts[chapter.index]) and not self._offer(chapter, draft):
                log.debug("Chapter %d gets a local title, not %r.", chapter.index + 1, draft)

    def add_remote(self, url: str) -> list[str]:
        """Returns warnings. A server that fails once is not asked again."""
        from chaptr.models.server import Server
        from chaptr.titles.llm import RemoteWriter

        limit, wanted = self.manner.max_characters, self.open
        writer = RemoteWriter(
            Server(url), self.chapters, self.episode_title, self.options.hint, limit
        )
        cause = f"{writer.server.url} wrote titles that were too long, repeated or off the topic."
        try:
            with progress.step("Asking for titles", len(wanted)) as advance:
                for chapter in wanted:
                    nearby = range(max(0, chapter.index - 20), chapter.index)
                    earlier = [self.titles[index] for index in nearby if index in self.titles]
                    if not self._offer(chapter, reply := writer.write(chapter, earlier)):
                        self._offer(chapter, writer.write(chapter, earlier, reply[:200]))
                    advance(1)
        except ChaptrError as error:
            cause = str(error)
        missing = len(self.open)
        return (
            [f"{missing} of {len(wanted)} titles were written locally: {cause}"] if missing else []
        )

    def add_local(self) -> None:
        chapters = self.open
        # Only an English episode is worth the writer's download.
        english = [c for c in chapters if c.language == self.language == "en"]
        with progress.step("Writing titles", len(chapters)) as advance:
            if english:
                from chaptr.titles.writer import written_titles

                for chapter, written in written_titles(english, self.options.device):
                    advance(self._add_best(chapter, fluencies(written), WRITTEN))
            for chapter in self.open:
                phrases = phrase_titles(chapter)
                if not self._add_best(chapter, phrases, EXTRACTED):
                    best = self.polishers[chapter.language].polish(next(iter(phrases)))
                    self._add(chapter, shorten(best, self.manner.max_characters))
                advance(1)

    def _add_best(
        self, chapter: SpokenChapter, candidates: dict[str, float], priorities: Priorities
    ) -> bool:
        polisher = self.polishers[chapter.language]
        # Of the candidates that become the same title, the most fluent comes last and so counts.
        ordered = sorted(candidates, key=candidates.__getitem__)
        cased = {polisher.recase(text): candidates[text] for text in ordered}
        # Names are respelt after ranking, which compares a title with the words as transcribed.
        usable = {text: f for text, f in cased.items() if self._is_free(polisher.respell(text))}
        if usable:
            ranker = Ranker(chapter, self.language, self.taken.uses, self.options.device)
            best = ranker.best(usable, priorities.for_length(self.manner.words))
            self._add(chapter, polisher.respell(best))
        return bool(usable)

    def _offer(self, chapter: SpokenChapter, text: str) -> bool:
        """Take another model's title if it keeps the rules and uses a word of the chapter."""
        title = self.polishers[chapter.language].polish(text)
        stems = content_stems(f"{text} {title}", chapter.language)
        said = chapter.text.lower()
        is_usable = self._is_free(title) and any(stem[:5] in said for stem in stems)
        if is_usable:
            self._add(chapter, title)
        return is_usable

    def _is_free(self, title: str) -> bool:
        return is_publishable(title, self.manner.max_characters) and title not in self.taken

    def _reweighed(self, chapter: SpokenChapter, unsure: frozenset[str]) -> SpokenChapter:
        misheard = self.polishers[chapter.language].misheard(chapter.lines, unsure)
        salience = self.manner.reweigh(chapter.salience)
        return replace(chapter, salience={s: p * (s not in misheard) for s, p in salience.items()})

    def _add_all(self, titles: dict[int, str]) -> None:
        for chapter in self.open:
            if chapter.index in titles:
                self._add(chapter, titles[chapter.index])

    def _add(self, chapter: SpokenChapter, title: str) -> None:
        self.titles[chapter.index] = self.taken.claim(title, self.manner.max_characters)
