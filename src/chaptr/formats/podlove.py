"""Podlove Simple Chapters, version 1.2."""

from xml.etree import ElementTree

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from chaptr.core.chapters import Chapter, Result
from chaptr.core.errors import InputError
from chaptr.core.times import format_time
from chaptr.formats.listing import Entry, Listing, listing, refuse_too_many
from chaptr.formats.text import located, without_controls
from chaptr.formats.values import known, optional_text, required_seconds

NAMESPACE = "http://podlove.org/simple-chapters"
# The parser keeps every open element, so depth costs memory.
MAX_DEPTH = 100


def write(result: Result) -> str:
    root = ElementTree.Element("psc:chapters", {"version": "1.2", "xmlns:psc": NAMESPACE})
    for chapter in result.chapters:
        start = format_time(chapter.start, millis=True)
        fields = known(start=start, title=chapter.title, href=chapter.url, image=chapter.image)
        ElementTree.SubElement(root, "psc:chapter", fields)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def read(text: str) -> Listing:
    collector = _Collector(blank_lines=text.count("\n", 0, text.find("<")))
    try:
        collector.parser.feed(without_controls(text).lstrip())
        collector.parser.close()
    except ElementTree.ParseError as error:
        raise InputError(f"The XML is broken ({error}); correct it or export it again.") from None
    except DefusedXmlException:
        raise InputError("The XML defines entities; remove its DOCTYPE.") from None
    return listing(collector.entries)


class _Collector:
    """A parser target that keeps the chapters with their lines, and builds no tree."""

    def __init__(self, blank_lines: int) -> None:
        self.entries: list[Entry] = []
        self.parser = DefusedXMLParser(target=self)
        self._blank_lines = blank_lines
        self._lists = self._depth = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise InputError("The XML nests too deeply; correct it or export it again.")
        name = tag.lower().removeprefix(f"{{{NAMESPACE}}}")
        self._lists += name == "chapters"
        if self._lists > 1:
            raise InputError("This XML has the chapters of several episodes; keep only one.")
        if name == "chapteratom":
            raise InputError("This is Matroska's XML; give the media file itself.")
        if name == "chapter":
            line = self.parser.parser.CurrentLineNumber + self._blank_lines
            with located(f"line {line}"):
                self.entries.append((line, _chapter(attributes)))
            refuse_too_many(len(self.entries))

    def end(self, tag: str) -> None:
        self._depth -= 1


def _chapter(attributes: dict[str, str]) -> Chapter:
    return Chapter(
        start=required_seconds(attributes, "start"),
        title=attributes.get("title", ""),
        url=optional_text(attributes, "href"),
        image=optional_text(attributes, "image"),
    )
