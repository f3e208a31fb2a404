"""The chapters that an episode's creator published with it."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from chaptr import formats
from chaptr.catalog.item import Item, Place
from chaptr.catalog.opening import local_copy
from chaptr.core.chapters import Result
from chaptr.core.errors import ChaptrError, InputError
from chaptr.core.options import Options
from chaptr.core.scratch import scratch_folder
from chaptr.media.chapters import read_embedded
from chaptr.media.download import downloaded
from chaptr.media.web import client

# One time in a description is a remark, not a list.
_MIN_CHAPTERS = 2

log = logging.getLogger(__name__)


def own_chapters(item: Item, options: Options, *, download: bool = True) -> Result | None:
    """From a chapter file, the feed, the site or the media's tags, whichever has some first.

    With `download` off, an item on the web is not fetched just to look at its tags.
    """
    if item.problem:
        return None
    for read in _readers(item, options, download):
        try:
            result = read()
        except ChaptrError as error:
            log.debug("%s: %s", item.name, error)
            continue
        if result and len(result.chapters) >= _MIN_CHAPTERS:
            return result
    return None


def _readers(item: Item, options: Options, download: bool) -> Iterator[Callable[[], Result | None]]:
    yield from (partial(_from_file, place, options) for place in item.chapter_files)
    yield from (partial(formats.parse_chapters, text) for text in item.chapter_texts)
    if isinstance(item.input, Path):
        yield partial(_from_tags, item.input)
    elif item.on_a_site:
        yield partial(_from_site, item.input, options)
    elif download:
        yield partial(_from_download, item.input, options)


def _from_file(place: Place, options: Options) -> Result | None:
    with scratch_folder() as folder:
        text = formats.read_text(local_copy(place, options, folder), options.encoding)
    if text.startswith("WEBVTT"):
        with suppress(InputError):
            if formats.is_speech(formats.parse_transcript(text)):
                return None
    return formats.parse_chapters(text)


def _from_tags(path: Path) -> Result | None:
    return None if formats.is_text(path) else read_embedded(path)


def _from_download(url: str, options: Options) -> Result | None:
    with downloaded(url, options) as download:
        return _from_tags(download.path)


def _from_site(url: str, options: Options) -> Result:
    with client(url, options) as ydl:
        info = ydl.extract_info(url, download=False)
    if not info.get("chapters"):
        return formats.parse_chapters(info.get("description") or "")
    chapters = [{"start": c["start_time"], "title": c.get("title", "")} for c in info["chapters"]]
    return formats.parse_chapters(json.dumps({"version": 1, "chapters": chapters}))
