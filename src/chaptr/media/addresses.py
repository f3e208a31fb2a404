"""Telling a web address from a file's name, and showing one without its keys."""

import re
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

STDIN = "-"
URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+://[^\s'\"<>]*")

# The parts of a query that name a video or a playlist. Any other may be a key.
_PUBLIC_PARAMETERS = ("v", "list")
_TOKEN = re.compile(r"[A-Za-z0-9]{16,}|[0-9a-f-]{36}")
_LONG_NAME = re.compile(r"[\w=~+-]{10,}")
# Words and numbers change like this once or twice; a key does all the time.
_CHANGE_OF_KIND = re.compile(r"[a-z](?=[A-Z0-9])|[A-Z](?=[0-9])|[0-9](?=[A-Za-z])")
_CHANGES_IN_A_KEY = 4
_SEASON_AND_EPISODE = re.compile(r"s\d+e\d+", re.IGNORECASE)


def is_url(input: str | Path) -> bool:
    return isinstance(input, str) and bool(URL.match(input))


def public(url: str) -> str:
    """An address fit for messages. Private feeds keep keys in the login, the path or the query."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "an invalid address"
    folders, _, name = parts.path.rstrip("/").rpartition("/")
    name = _TOKEN.sub("...", _LONG_NAME.sub(_unless_random, re.split("[;&]", name)[0]))
    query = urlencode([pair for pair in parse_qsl(parts.query) if pair[0] in _PUBLIC_PARAMETERS])
    host = parts.netloc.rpartition("@")[2]
    return f"{parts.scheme}://{host}/{'.../' if folders else ''}{name}{'?' if query else ''}{query}"


def _unless_random(name: re.Match[str]) -> str:
    changes = _CHANGE_OF_KIND.findall(_SEASON_AND_EPISODE.sub("", name[0]))
    return "..." if len(changes) >= _CHANGES_IN_A_KEY else name[0]
