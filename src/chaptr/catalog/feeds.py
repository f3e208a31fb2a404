"""Episodes in an RSS or Atom feed. Everything in a feed is a stranger's text."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit
from xml.etree.ElementTree import Element, ParseError, tostring

from defusedxml import DefusedXmlException, ElementTree

from chaptr import formats
from chaptr.catalog.item import Item, id_of, name_for
from chaptr.core.errors import InputError
from chaptr.core.times import parse_time

HEAD_BYTES = 4096

_FEED_START = re.compile(rb"<(rss|feed)[\s>]")
# Best first: JSON has speakers and the finest times. Untimed HTML and text are of no use.
_TRANSCRIPT_TYPES = ("json", "vtt", "srt", "subrip")
_DESCRIPTIONS = ("encoded", "content", "description", "summary")
_LINE_ENDING_TAG = re.compile(r"<(?:br|/?(?:p|li|div|tr|h\d))\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


@dataclass(frozen=True)
class Page:
    """Long feeds come in pages, each with the address of the `next`."""

    items: list[Item]
    next: str | None


def looks_like_feed(head: bytes) -> bool:
    """In UTF-8 or UTF-16, with or without a byte-order mark."""
    narrow = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
    return narrow.startswith(b"<") and bool(_FEED_START.search(narrow))


def parse_feed(document: bytes, address: str = "") -> Page:
    """`address` is where the feed came from; a feed on disk has none."""
    try:
        root = ElementTree.fromstring(document.lstrip())
    except (ParseError, DefusedXmlException, ValueError, LookupError) as error:
        raise InputError(f"The feed is not sound XML ({error}); ask its host to fix it.") from None
    channel = next(_children(root, "channel"), root)
    show = name_for(_text(channel, "title"), "")
    entries = [*_children(channel, "item"), *_children(channel, "entry")]
    items = [item for entry in entries if (item := _item(entry, show, address))]
    following = _links(channel, "next")
    return Page(items, web_address(following[0], address) if following else None)


def _item(entry: Element, show: str, address: str) -> Item | None:
    """None for a post without media."""
    link = _media_link(entry)
    if link is None:
        return None
    url = web_address(link, address)
    title = _text(entry, "title")
    # The query is left out because hosts vary it for tracking.
    id = id_of(show, _text(entry, "guid") or _text(entry, "id") or link.partition("?")[0])
    chapters = list(_children(entry, "chapters"))
    descriptions = [element for name in _DESCRIPTIONS for element in _children(entry, name)]
    return Item(
        id=id,
        name=name_for(title, id),
        input=url or "",
        title=title,
        duration=_duration(_text(entry, "duration")),
        transcripts=_addresses(_transcripts(entry), address),
        chapter_files=_addresses(chapters, address),
        chapter_texts=(
            *(tostring(element, "unicode") for element in chapters if len(element)),
            *(_without_markup(element.text) for element in descriptions if element.text),
        ),
        problem=None if url else "Its address in the feed is not http or https; fix the feed.",
    )


def _media_link(entry: Element) -> str | None:
    enclosures = [*_children(entry, "enclosure"), *_children(entry, "content")]
    playable = [e for e in enclosures if not e.get("type", "").startswith(("image/", "text/"))]
    playable.sort(key=lambda enclosure: not enclosure.get("type", "").startswith("audio/"))
    links = [enclosure.attrib["url"] for enclosure in playable if "url" in enclosure.attrib]
    # YouTube's feeds link only to each video's page.
    pages = _links(entry, "alternate") if _text(entry, "videoId") else []
    return next(iter([*links, *_links(entry, "enclosure"), *pages]), None)


def _transcripts(entry: Element) -> list[Element]:
    elements = list(_children(entry, "transcript"))
    return [e for kind in _TRANSCRIPT_TYPES for e in elements if kind in e.get("type", "srt")]


def _addresses(elements: list[Element], address: str) -> tuple[str, ...]:
    links = (element.get("url") or element.get("href") or "" for element in elements)
    return tuple(filter(None, (web_address(link, address) for link in links)))


def web_address(link: str, address: str) -> str | None:
    """Only http and https, so that a feed never names a file on this machine."""
    try:
        url = urljoin(address, link.strip())
        parts, feed = urlsplit(url), urlsplit(address)
    except ValueError:
        return None
    if not (link.strip() and parts.scheme in ("http", "https") and parts.hostname):
        return None
    # As in podcast apps, a private feed's login also opens what is on the same server.
    is_beside = (parts.scheme, parts.netloc) == (feed.scheme, feed.netloc.rpartition("@")[2])
    return url.replace(parts.netloc, feed.netloc, 1) if is_beside else url


def _duration(text: str | None) -> float | None:
    try:
        return parse_time(text or "") or None
    except InputError:
        return None


def _without_markup(text: str) -> str:
    return html.unescape(_TAG.sub("", _LINE_ENDING_TAG.sub("\n", text)))


def _links(parent: Element, relation: str) -> list[str]:
    links = _children(parent, "link")
    return [link.get("href", "") for link in links if link.get("rel") == relation]


def _text(parent: Element, name: str) -> str | None:
    texts = (formats.one_line(child.text or "") for child in _children(parent, name))
    return next(filter(None, texts), None)


def _children(parent: Element, name: str) -> Iterator[Element]:
    """In any namespace, because feeds spell the same one in several ways."""
    return (child for child in parent if child.tag.rpartition("}")[2] == name)
