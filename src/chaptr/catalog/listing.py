"""From the inputs that a user names to a list of distinct episodes."""

import os
import re
from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from itertools import islice
from pathlib import Path

from chaptr import formats
from chaptr.catalog.feeds import HEAD_BYTES, looks_like_feed, parse_feed
from chaptr.catalog.folders import Neighbours, file_item, folder_items
from chaptr.catalog.item import Item, id_of, name_for, shown, unusable
from chaptr.catalog.remote import remote_items, url_item
from chaptr.core.errors import ChaptrError, InputError
from chaptr.core.limits import MAX_TEXT_BYTES
from chaptr.core.options import Options
from chaptr.formats.text import located
from chaptr.media.addresses import STDIN, is_url
from chaptr.media.probe import require_file

_PLAYLIST_SUFFIXES = (".m3u", ".m3u8")


def list_items(
    inputs: Iterable[str | Path],
    options: Options,
    limit: int | None = None,
    ignored: Set[Path] = frozenset(),
) -> list[Item]:
    """In the order given. An input that cannot be listed becomes an item with a `problem`.

    `ignored` holds resolved paths that are neither episodes nor their transcripts.
    """
    neighbours = Neighbours(ignored)
    items = (
        item for input in inputs for item in _items_or_problem(input, options, limit, neighbours)
    )
    return list(islice(_distinct(items), limit))


def _items_or_problem(
    input: str | Path, options: Options, limit: int | None, neighbours: Neighbours
) -> Iterator[Item]:
    if input == STDIN:
        raise InputError("A catalogue cannot be piped in; name files, folders, feeds or playlists.")
    place = input if is_url(input) else Path(input)
    empty = True
    try:
        if isinstance(place, str):
            items = remote_items(place, options, limit)
        else:
            items = _local_items(place, options, neighbours)
        for item in items:
            empty = False
            yield item
    except ChaptrError as error:
        yield unusable(place, str(error))
    else:
        if empty:
            yield unusable(place, f"{shown(place)} holds no recordings; check that it is right.")


def _local_items(path: Path, options: Options, neighbours: Neighbours) -> Iterator[Item]:
    if path.is_dir():
        return folder_items(path, neighbours, options.encoding)
    if path.is_fifo():
        raise InputError(f"{path} is a pipe; save it to a file first.")
    require_file(path)
    if path.suffix.lower() in _PLAYLIST_SUFFIXES:
        return _playlist_items(path, options, neighbours)
    with path.open("rb") as file, located(path):
        head = file.read(HEAD_BYTES)
        if looks_like_feed(head):
            return iter(parse_feed(head + file.read(MAX_TEXT_BYTES)).items)
    return iter([file_item(path, neighbours)])


def _playlist_items(path: Path, options: Options, neighbours: Neighbours) -> Iterator[Item]:
    text = formats.read_text(path, options.encoding)
    if "#EXT-X-" in text:
        raise InputError(f"{path} lists the pieces of one stream; give its address or recording.")
    for line in map(formats.one_line, text.split("\n")):
        if is_url(line) and not line.lower().startswith("file:"):
            yield url_item(line)
        elif line and not line.startswith("#"):
            yield file_item(_listed_file(line, path.parent), neighbours)


def _listed_file(line: str, folder: Path) -> Path:
    """Players also write paths as file: addresses, percent-encoded, or with backslashes."""
    from urllib.request import url2pathname

    decoded = formats.one_line(url2pathname(re.sub("(?i)^file://(localhost)?", "", line)))
    paths = [folder / spelling for spelling in (line, decoded, line.replace("\\", "/"))]
    return next(filter(os.path.exists, paths), paths[is_url(line)])


def _distinct(items: Iterable[Item]) -> Iterator[Item]:
    """Drops what was named twice, and tells apart episodes to which a feed gave one guid."""
    seen: dict[str, Item] = {}
    for item in items:
        first = seen.get(item.id)
        if first and isinstance(item.input, str) and item.input != first.input:
            id = id_of(item.id, item.input)
            item = replace(item, id=id, name=name_for(item.title, id))
        if seen.setdefault(item.id, item) is item:
            yield item
