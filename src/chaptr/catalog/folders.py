"""Episodes on disk, with the transcripts and chapter lists that share their names."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Set
from contextlib import suppress
from pathlib import Path

from chaptr import formats
from chaptr.catalog.item import Item, id_of, resolved, unusable
from chaptr.core.errors import InputError
from chaptr.formats.transcripts import TRANSCRIPT_SUFFIXES

_MEDIA = re.compile(
    r"\.(aac|ac3|aif[cf]?|amr|ape|au|caf|dts|flac|m4[abv]|mk[av]|mp[234c]|og[agv]|opus|spx|w64|wav"
    r"|wm[av]|wv|3gp|avi|flv|m2?ts|mov|mpe?g|mxf|ts|vob|web[am])",
    re.IGNORECASE,
)
# What may stand between the stem and the extension, as in "talk.en-US.vtt".
_QUALIFIER = re.compile(r"\.(chapters|labels|transcript|[a-z]{2}(-[A-Za-z]{2,4})?)$")
_OTHER_CHAPTER_SUFFIXES = (".description", ".md")


class Neighbours:
    """Finds the files beside a recording that belong to it. Each folder is listed once."""

    def __init__(self, ignored: Set[Path]) -> None:
        self._ignored = ignored
        self._folders: dict[Path, dict[str, list[Path]]] = {}

    def visible(self, path: Path) -> bool:
        return not path.name.startswith(".") and resolved(path) not in self._ignored

    def of(self, media: Path) -> list[Path]:
        if media.parent not in self._folders:
            self._folders[media.parent] = self._by_stem(media.parent)
        stems = self._folders[media.parent]
        # whisper.cpp adds its extension to the whole name.
        found = dict.fromkeys([*stems.get(media.stem, []), *stems.get(media.name, [])])
        return [path for path in found if path != media]

    def _by_stem(self, folder: Path) -> dict[str, list[Path]]:
        stems = defaultdict(list)
        with suppress(OSError):
            paths = sorted(filter(self.visible, folder.iterdir()), key=lambda p: (len(p.name), p))
            for path in paths:
                for stem in {path.stem, _QUALIFIER.sub("", path.stem)}:
                    stems[stem].append(path)
        return stems


def file_item(path: Path, neighbours: Neighbours) -> Item:
    beside = neighbours.of(path)
    transcripts = [] if formats.is_transcript(path) else list(filter(_may_be_transcript, beside))
    chapter_files = list(filter(_may_be_chapters, beside))
    return Item(
        id=id_of(resolved(path)),
        name=path.stem,
        input=path,
        transcripts=tuple(transcripts),
        chapter_files=tuple(chapter_files),
    )


def folder_items(folder: Path, neighbours: Neighbours, encoding: str | None) -> Iterator[Item]:
    """Media at any depth, and the transcripts that have none. Hidden files are passed over."""
    errors: list[OSError] = []
    for root, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = sorted((name for name in folders if name[0] != "."), key=_natural)
        paths = [Path(root, name) for name in sorted(names, key=_natural)]
        paths = list(filter(neighbours.visible, paths))
        media = {path for path in paths if _MEDIA.fullmatch(path.suffix) and not path.is_fifo()}
        taken = {beside for path in media for beside in neighbours.of(path)}
        for path in paths:
            if path in media or (path not in taken and _stands_alone(path, encoding)):
                yield file_item(path, neighbours)
    for error in errors:
        problem = f"{error.filename} cannot be read ({error.strerror}); check its permissions."
        yield unusable(Path(error.filename), problem)


def _natural(name: str) -> list[str | int]:
    """Sorts episode 2 before episode 10."""
    parts = re.split(r"([0-9]+)", name)
    return [int(part) if place % 2 else part.casefold() for place, part in enumerate(parts)]


def _may_be_transcript(path: Path) -> bool:
    is_chapters = path.stem.endswith(".chapters")
    return path.suffix.lower() in TRANSCRIPT_SUFFIXES and not is_chapters and path.is_file()


def _may_be_chapters(path: Path) -> bool:
    known = formats.format_for(path) not in (None, "html") or path.suffix in _OTHER_CHAPTER_SUFFIXES
    return known and not path.stem.endswith(".transcript") and path.is_file()


def _stands_alone(path: Path, encoding: str | None) -> bool:
    """A subtitle file is an episode even if it is broken. Most JSON files are something else."""
    if not _may_be_transcript(path):
        return False
    try:
        return path.suffix.lower() != ".json" or bool(formats.read_transcript(path, encoding))
    except InputError:
        return False
