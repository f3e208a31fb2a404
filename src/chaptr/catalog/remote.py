"""Episodes behind a web address: a feed, a site's playlist, or one recording."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from chaptr.catalog.feeds import HEAD_BYTES, looks_like_feed, parse_feed, web_address
from chaptr.catalog.item import Item, id_of, name_for, unusable
from chaptr.core.errors import ChaptrError, InputError
from chaptr.core.options import Options
from chaptr.formats.text import located
from chaptr.media.addresses import is_url, public
from chaptr.media.download import title_of
from chaptr.media.web import client, read_document

# A channel holds tabs, which hold videos.
_MAX_DEPTH = 3
_MAX_PAGES = 1000


def remote_items(url: str, options: Options, limit: int | None) -> Iterator[Item]:
    try:
        feed = _feed_at(url, options)
    except ChaptrError:
        # A site may refuse a plain request that yt-dlp's extractor for it gets past.
        feed = None
    if feed:
        yield from _feed_items(url, feed, options)
        return
    with client(url, options, playlistend=limit, ignore_no_formats_error=True) as ydl:
        info = ydl.extract_info(url, download=False)
    yield from _site_items(info, url)


def url_item(url: str, title: str | None = None) -> Item:
    id = id_of(url)
    name = unquote(PurePosixPath(urlsplit(public(url)).path).stem)
    return Item(id, name_for(title or name, id), url, title)


def _feed_at(url: str, options: Options) -> tuple[bytes, str] | None:
    """The document, and the address that it came from after any redirects."""
    with client(url, options, sites=False) as ydl, ydl.urlopen(url) as response:
        head = response.read(HEAD_BYTES)
        if not looks_like_feed(head):
            return None
        return read_document(url, response, head), web_address(response.url, url) or url


def _feed_items(url: str, feed: tuple[bytes, str] | None, options: Options) -> Iterator[Item]:
    seen = {url}
    while feed:
        with located(public(url)):
            page = parse_feed(*feed)
        yield from page.items
        if not page.next or page.next in seen or len(seen) >= _MAX_PAGES:
            return
        seen.add(url := page.next)
        feed = _feed_at(url, options)
    raise InputError(f"The feed's next page, {public(url)}, is not a feed; ask its host to fix it.")


def _site_items(info: dict[str, Any], url: str | None, depth: int = 0) -> Iterator[Item]:
    if "entries" in info and depth < _MAX_DEPTH:
        for entry in filter(None, info["entries"]):
            # An entry's own page lasts, where the address of its media may expire.
            page = entry.get("webpage_url") if entry.get("webpage_url") != url else None
            yield from _site_items(entry, page or entry.get("url"), depth + 1)
    elif not (url and is_url(url) and url.startswith("http")):
        yield unusable(str(info.get("id")), "The playlist gives no web address for it.")
    elif info.get("direct"):
        yield url_item(url)
    else:
        id = id_of(info.get("ie_key") or info.get("extractor_key"), info.get("id") or url)
        title = title_of(info)
        yield Item(id, name_for(title, id), url, title, info.get("duration"), on_a_site=True)
