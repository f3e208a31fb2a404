"""One episode of a catalogue, and a name for it that is safe on any file system."""

import hashlib
import json
import os
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from chaptr.media.addresses import is_url, public

Place = Path | str

# File systems allow 255 bytes; an id and an extension still have to follow.
_MAX_NAME_BYTES = 100
_ID_CHARACTERS = 10


@dataclass(frozen=True)
class Item:
    """A place is a Path on this machine or the text of a web address, which may hold a key.

    `id` stays the same from run to run. `duration` is what the feed claims. `chapter_texts` and
    `chapter_files` may hold the creator's chapters, and so may the page of an item that is
    `on_a_site`. `problem` says why the item is unusable.
    """

    id: str
    name: str
    input: Place = field(repr=False)
    title: str | None = None
    duration: float | None = None
    transcripts: tuple[Place, ...] = field(default=(), repr=False)
    chapter_files: tuple[Place, ...] = field(default=(), repr=False)
    chapter_texts: tuple[str, ...] = field(default=(), repr=False)
    on_a_site: bool = False
    problem: str | None = None

    @property
    def shown(self) -> str:
        return shown(self.input)


def shown(place: Place) -> str:
    """A place as it may appear in messages and manifests."""
    return public(str(place)) if is_url(place) else str(place)


def resolved(path: Path) -> Path:
    """Unlike `Path.resolve`, this does not fail on a loop of links."""
    return Path(os.path.realpath(path))


def id_of(*parts: object) -> str:
    """Unlike a cache key, this never changes with chaptr's version: it is part of file names."""
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:_ID_CHARACTERS]


def name_for(title: str | None, id: str) -> str:
    """The title's words and the id. Nothing else of a stranger's text reaches the file system."""
    text = unicodedata.normalize("NFC", title or "").lower()
    # Marks are the vowels of Indic scripts.
    kept = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in text)
    words = re.sub(" +", "-", kept.strip()).encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
    return f"{words.rstrip('-') or 'episode'}-{id}"


def unusable(place: Place, problem: str) -> Item:
    id = id_of(place)
    return Item(
        id, place.stem if isinstance(place, Path) else name_for(None, id), place, problem=problem
    )
