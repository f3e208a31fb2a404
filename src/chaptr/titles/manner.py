"""How a show titles its chapters. The defaults suit most; `chaptr learn` finds a show's own."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from chaptr.core.errors import InputError
from chaptr.core.platforms import MAX_TITLE_CHARACTERS

CASES = ("sentence", "title", "lower")
LONGEST_TITLE = 100
SHORTEST_LIMIT = 20
# The meaningful words of a creator's title.
USUAL_WORDS = 3.0


@dataclass(frozen=True)
class Segment:
    """A recurring chapter. It opens with at least the share `threshold` of its `cues`."""

    title: str
    cues: tuple[str, ...]
    threshold: float

    def share_heard(self, cues: frozenset[str]) -> float:
        return len(cues.intersection(self.cues)) / max(len(self.cues), 1)


@dataclass(frozen=True)
class Manner:
    """`first` and `last` title those chapters always, `intro` and `outro` only if they are such.

    Without those two, the language's own words are used. `sponsor` has a `{}` for the name.
    `favourites` multiply a stem's chance to be in a title.
    """

    case: str = "sentence"
    max_characters: int = MAX_TITLE_CHARACTERS
    words: float = USUAL_WORDS
    first: str = ""
    last: str = ""
    intro: str = ""
    outro: str = ""
    sponsor: str = "Sponsor: {}"
    unnamed_sponsor: str = "Sponsor"
    names: tuple[str, ...] = ()
    segments: tuple[Segment, ...] = ()
    favourites: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def read(cls, fields: Mapping[str, Any]) -> "Manner":
        """From JSON values, which a person may have edited."""
        try:
            return cls(**{name: _READERS[name](value) for name, value in fields.items()})
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
            raise InputError("The style's titles are damaged; copy it or learn it again.") from None

    def reweigh(self, salience: dict[str, float]) -> dict[str, float]:
        return {stem: min(p * self.favourites.get(stem, 1), 1.0) for stem, p in salience.items()}


def _title(value: str) -> str:
    if len(value) > LONGEST_TITLE or not value.isprintable():
        raise ValueError(value)
    return value.strip()


def _wording(value: str) -> str:
    if not _title(value):
        raise ValueError(value)
    return _title(value)


def _within(value: float, lowest: float, highest: float) -> float:
    if not (math.isfinite(value) and lowest <= value <= highest):
        raise ValueError(value)
    return value


def _segment(fields: Mapping[str, Any]) -> Segment:
    cues = tuple(map(_wording, fields["cues"]))
    return Segment(_wording(fields["title"]), cues, _within(fields["threshold"], 0.01, 1))


_READERS: dict[str, Any] = {
    "case": lambda value: CASES[CASES.index(value)],
    "max_characters": lambda value: int(_within(value, SHORTEST_LIMIT, LONGEST_TITLE)),
    "words": lambda value: _within(value, 0, LONGEST_TITLE),
    **dict.fromkeys(("first", "last"), _title),
    **dict.fromkeys(("intro", "outro", "sponsor", "unnamed_sponsor"), _wording),
    "names": lambda values: tuple(map(_wording, values)),
    "segments": lambda values: tuple(map(_segment, values)),
    "favourites": lambda values: {stem: _within(v, 0, 100) for stem, v in values.items()},
}
