"""Requests through yt-dlp's client, with failures explained and no secret repeated."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from pathlib import Path
from typing import Any

from chaptr import formats
from chaptr.core.errors import ChaptrError, InputError
from chaptr.core.limits import MAX_TEXT_BYTES
from chaptr.core.options import Options
from chaptr.media.addresses import URL, public

TIMEOUT_SECONDS = 30
_RETRIES = 2
# Where a site has no audio alone, a small picture comes with the same sound as a large one.
_AUDIO_FIRST = "bestaudio/best[height<=480]/worst/best"
_COOKIE = re.compile(
    r"(?:#HttpOnly_)?\.?([^\t#]+)\t(TRUE|FALSE)\t([^\t]*\t(?:TRUE|FALSE)\t[\d.]*\t[^\t]*\t[^\t]*)"
)


class UnreachableError(ChaptrError):
    """The server gave no usable answer, though it may later."""


@contextmanager
def client(url: str, options: Options, *, sites: bool = True, **settings: Any) -> Iterator[Any]:
    """A YoutubeDL whose failures become messages about `url`. Plain requests need no `sites`."""
    from http.client import HTTPException

    from yt_dlp import YoutubeDL
    from yt_dlp.utils import YoutubeDLError

    defaults = {
        "logger": _Silence(),
        # An ffmpeg that yt-dlp starts for a stream would print the address too.
        "quiet": True,
        "color": "never",
        "cachedir": False,
        "format": _AUDIO_FIRST,
        "noplaylist": True,
        "extract_flat": "in_playlist",
        "socket_timeout": TIMEOUT_SECONDS,
        "retries": _RETRIES,
        "fragment_retries": _RETRIES,
        # yt-dlp writes cookies back when it closes, so it is given a copy.
        "cookiefile": StringIO(_read_cookies(options.cookies)) if options.cookies else None,
    }
    try:
        with YoutubeDL(
            defaults | settings, auto_init="no_verbose_header" if sites else False
        ) as ydl:
            yield ydl
    except (YoutubeDLError, HTTPException, ValueError) as error:
        # Without the cause, whose text has the whole address.
        raise _explain(url, error) from None


def fetch(url: str, options: Options, target: Path) -> Path:
    """Save a small text document, such as a transcript that a feed links to."""
    with client(url, options, sites=False) as ydl, ydl.urlopen(url) as response:
        target.write_bytes(read_document(url, response))
    return target


def read_document(url: str, response: Any, head: bytes = b"") -> bytes:
    """The rest of a response, of which `head` was read already."""
    data = bytearray(head)
    while chunk := response.read(1 << 20):
        data += chunk
        if len(data) > MAX_TEXT_BYTES:
            raise InputError(f"{public(url)} is over the limit of {MAX_TEXT_BYTES // 10**6} MB.")
    return bytes(data)


class _Silence:
    """yt-dlp's own messages quote addresses in full. Its errors arrive as exceptions anyway."""

    def debug(self, message: str) -> None:
        pass

    info = warning = error = debug


def _read_cookies(path: Path) -> str:
    """Checked here, because yt-dlp prints any line that it rejects."""
    lines = ["# Netscape HTTP Cookie File"]
    for number, line in enumerate(formats.read_text(path).split("\n"), 1):
        if cookie := _COOKIE.fullmatch(line):
            domain, subdomains, rest = cookie.groups()
            lines.append(f"{'.' if subdomains == 'TRUE' else ''}{domain}\t{subdomains}\t{rest}")
        elif line.strip() and not re.match("#(?!HttpOnly_)", line):
            raise InputError(
                f"Line {number} of {path} is not a cookie; export cookies in the Netscape "
                "cookies.txt format."
            )
    return "\n".join(lines) + "\n"


def _explain(url: str, error: BaseException) -> ChaptrError:
    from yt_dlp.networking.exceptions import HTTPError, TransportError
    from yt_dlp.utils import UnsupportedError

    causes = list(_causes(error))
    failed = f"Could not download {public(url)}"
    if status := next((cause.status for cause in causes if isinstance(cause, HTTPError)), None):
        if status >= 500 or status == 429:
            return UnreachableError(f"{failed} (HTTP {status}); try again later.")
        remedy = "pass a login with --cookies" if status in (401, 403) else "check the address"
        return InputError(f"{failed} (HTTP {status}); {remedy}.")
    if any(isinstance(cause, UnsupportedError) for cause in causes):
        return InputError(f"No audio was found at {public(url)}; give the media's own address.")
    reason = _reason(causes[-1])
    if getattr(causes[-1], "errno", None) in (errno.ENOSPC, errno.EFBIG):
        return ChaptrError(f"{failed} ({reason}); free some space or set TMPDIR.")
    # After its retries, yt-dlp keeps only the text of a failed transfer.
    if broke_off := re.match(r"\[download\] Got error: (?:.*\): )?(.*?)\.* Giving up", reason):
        return UnreachableError(f"{failed} (it broke off: {broke_off[1]}); try again later.")
    if any(isinstance(cause, TransportError) for cause in causes):
        return UnreachableError(f"{failed} ({reason}); check the address and the connection.")
    return ChaptrError(f"{failed} ({reason}); check the address, or update yt-dlp.")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while isinstance(error, BaseException) and id(error) not in seen:
        seen.add(id(error))
        yield error
        wrapped = (getattr(error, "exc_info", None) or (None, None))[1]
        error = getattr(error, "cause", None) or wrapped or error.__cause__ or error.__context__


def _reason(error: BaseException) -> str:
    text = getattr(error, "strerror", None) or getattr(error, "orig_msg", None) or str(error)
    text = URL.sub(lambda address: public(address[0]), text.removeprefix("ERROR: "))
    # Libraries also quote the path and query without the host.
    text = re.sub(r"(?<!\S)['\"]?/\S*|\?\S+=\S*", "", text)
    return formats.one_line(text)[:200].rstrip(".") or type(error).__name__
