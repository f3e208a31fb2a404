"""Text files, and keeping what they hold harmless."""

import html
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from chaptr.core.errors import InputError
from chaptr.core.limits import MAX_TEXT_BYTES

STDIN = Path("-")
HEAD_BYTES = 8192
_COLOUR = re.compile(r"\x1b\[[0-9;]*+m")
# Terminal escapes, and code points that XML or UTF-8 cannot hold.
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_ENTITY = re.compile(r"&#?\w{1,12};")
_LINE_BREAK = re.compile("\r\n?|[\x0b\x0c\x85]")


def read_text(path: Path, encoding: str | None = None) -> str:
    """A file, or stdin for `-`, with LF line ends. It is UTF-8 or has a byte-order mark."""
    data = _read_bytes(path)
    try:
        text = data.decode(encoding or json.detect_encoding(data))
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding; name one like cp1252.") from None
    except UnicodeError:
        raise InputError(
            f"{path} is not {encoding or 'UTF-8'} text; save it as UTF-8, or name its encoding "
            "with --encoding (such as cp1252 or cp1251)."
        ) from None
    if "\0" in text[:HEAD_BYTES]:
        raise InputError(f"{path} is not a text file; save it as plain UTF-8 text.")
    return _COLOUR.sub("", text).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _read_bytes(path: Path) -> bytes:
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as file:
            data = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}; check the path.") from None
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(
            f"{path} is over the limit of {MAX_TEXT_BYTES // 10**6} MB of text; split it."
        )
    return data


def text_head(path: Path) -> str | None:
    """Roughly how a regular file begins, or None if it is anything but readable text."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            data = file.read(HEAD_BYTES)
    except OSError:
        return None
    head = data.decode(json.detect_encoding(data), errors="replace")
    # An MP4 begins with NULs as UTF-32 does, but does not decode as it.
    is_misread = b"\0" in data and "\ufffd" in head[:-1]
    return None if is_misread or re.search("[\x00-\x06]", head) else head


def is_text(path: Path) -> bool:
    """Whether to read `path` as text rather than media. A pipe is taken for text, unread."""
    return path == STDIN or not path.is_file() or text_head(path) is not None


def plain(text: str) -> str:
    return without_controls(text).strip()


def without_controls(text: str) -> str:
    """Tabs and line feeds stay."""
    return _NOT_TEXT.sub("", _LINE_BREAK.sub("\n", _COLOUR.sub("", text)))


def one_line(text: str) -> str:
    if text.isprintable():
        return text.strip()
    return " ".join(filter(None, map(str.strip, plain(text).replace("\t", "\n").splitlines())))


def unescaped(text: str) -> str:
    """Unlike `html.unescape`, this leaves "R&D&copy" alone, and numbers too long to convert."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put the file, line or entry in front of any complaint about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def numbered_matches(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Each match with the number of the line that it starts on."""
    line, position = 1, 0
    for match in pattern.finditer(text):
        line += text.count("\n", position, match.start())
        position = match.start()
        yield line, match
