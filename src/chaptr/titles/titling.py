"""The order in which the sources of titles are tried, and the cache of the result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from chaptr.core.cache import Cache, key_of
from chaptr.core.evidence import Evidence
from chaptr.core.options import Options
from chaptr.titles.manner import Manner


@dataclass(frozen=True)
class Titles:
    titles: tuple[str, ...]
    warnings: tuple[str, ...] = ()


def write_titles(
    evidence: Evidence,
    starts: Sequence[float],
    options: Options,
    *,
    episode_title: str | None = None,
    given: Sequence[str | None] = (),
    drafts: Sequence[str | None] = (),
    manner: Mapping[str, Any] | None = None,
) -> Titles:
    """A title for each start.

    `given` are the user's own, which stay as they are. `drafts` are the lalm engine's, which are
    used if they keep the rules. Each has an item for every start, or is empty. `manner` is the
    title part of a show's style.
    """
    if len(given) == len(starts) and all(given):
        return Titles(tuple(map(str, given)))
    cache = Cache(options.cache)
    settings = (episode_title, options.hint, options.device, _server_name(options), manner or {})
    key = key_of(evidence.key, list(map(float, starts)), list(given), list(drafts), settings)
    if entry := cache.get("titles", key):
        return Titles(tuple(entry["titles"]))

    from chaptr.titles.compose import Composer

    composer = Composer(evidence, starts, options, episode_title, given, Manner.read(manner or {}))
    composer.add_recurring()
    composer.add_wordless()
    warnings = []
    if options.llm:
        composer.add_roles()
        warnings = composer.add_remote(options.llm)
    composer.add_drafts(drafts)
    composer.add_roles()
    composer.add_local()
    titles = [composer.titles[index] for index in range(len(starts))]
    # A server that failed may well work next time.
    if not warnings:
        cache.put("titles", key, {"titles": titles})
    return Titles(tuple(titles), tuple(warnings))


def check_titling(options: Options, manner: Mapping[str, Any]) -> None:
    """Refuse a wrong --llm or a damaged style before the slow work."""
    Manner.read(manner)
    _server_name(options)


def _server_name(options: Options) -> str | None:
    """The server and its model, without the credentials that the URL may hold."""
    if not options.llm:
        return None
    from chaptr.models.server import Server

    return f"{Server(options.llm).url}#{options.llm.partition('#')[2]}"
