"""Giving a title the letter case and the spellings of its episode."""

from collections.abc import Iterable

from chaptr.titles.casing import Casing
from chaptr.titles.manner import Manner
from chaptr.titles.rules import tidy
from chaptr.titles.spelling import Speller, hinted_terms
from chaptr.titles.words import Line, split_words


class Polisher:
    """For the chapters in one language, whose sentences are `lines`."""

    def __init__(
        self,
        lines: Iterable[Line],
        language: str,
        manner: Manner,
        episode_title: str | None,
        hint: str | None,
    ) -> None:
        self.case = manner.case
        self.casing = casing = Casing(lines, language)
        words = split_words(episode_title or "", language)
        names = [word.text.removesuffix("'s") for word in words if casing.is_unheard_name(word)]
        # The episode's title and the style spell names too, but the hint has the last word.
        self.spellers = [
            Speller([*names, *manner.names], language, lambda word: not casing.is_name(word)),
            Speller(hinted_terms(hint, language), language, casing.is_ordinary),
        ]

    def polish(self, text: str) -> str:
        return self.respell(self.recase(text))

    def recase(self, text: str) -> str:
        return self.casing.apply(tidy(text), self.case)

    def respell(self, title: str) -> str:
        for speller in self.spellers:
            title = speller.apply(title)
        return title

    def misheard(self, lines: Iterable[Line], unsure: frozenset[str]) -> set[str]:
        """The stems of the `unsure` words, except those that a known term confirms or corrects."""
        known = {word for s in self.spellers for term in s.terms for word in term.lower().split()}
        doubted = unsure - known
        return {
            word.stem
            for line in (lines if doubted else ())
            for at, word in enumerate(line.words)
            if word.text.lower() in doubted
            and word.text in self.respell(line.span(max(at - 1, 0), min(at + 2, len(line.words))))
        }
