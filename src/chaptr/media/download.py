"""Downloading the audio at an address, and keeping it for as long as the server's is the same."""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from chaptr.core import progress
from chaptr.core.cache import Cache, Entry, cap_bytes, key_of
from chaptr.core.errors import ChaptrError, InputError
from chaptr.core.files import replacing
from chaptr.core.options import Options
from chaptr.core.scratch import scratch_folder
from chaptr.media.addresses import public
from chaptr.media.recording import check_length
from chaptr.media.stamps import Stamp, digest, is_current, stamp_of
from chaptr.media.web import UnreachableError, client

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Download:
    """`stamp` lets `is_current` tell later whether the server still has this version."""

    path: Path
    digest: str
    title: str | None
    stamp: Stamp
    warnings: tuple[str, ...] = ()


@contextmanager
def downloaded(url: str, options: Options) -> Iterator[Download]:
    """The file is this run's own, so it outlasts any eviction from the cache."""
    cache = Cache(options.cache)
    key = key_of(url, options.cookies is not None)
    with scratch_folder() as folder:
        entry = cache.get("addresses", key)
        download = entry and _reuse(url, options, entry, folder / "cached")
        if not download:
            download = _download(url, options, folder)
            _keep(cache, key, download)
        yield download


def _reuse(url: str, options: Options, entry: Entry, path: Path) -> Download | None:
    stored = Cache().path("downloads", entry["digest"])
    try:
        _link(stored, path)
        os.utime(stored)
    except OSError:
        return None
    warnings: tuple[str, ...] = ()
    try:
        if not is_current(url, entry["stamp"], options):
            return None
    except UnreachableError:
        warnings = (f"{public(url)} cannot be reached, so an earlier download of it was used.",)
    whole = digest(path) == entry["digest"]
    return (
        Download(path, entry["digest"], entry["title"], entry["stamp"], warnings) if whole else None
    )


def _keep(cache: Cache, key: str, download: Download) -> None:
    if not cache.enabled or download.path.stat().st_size > cap_bytes():
        return
    entry = {"digest": download.digest, "title": download.title, "stamp": download.stamp}
    cache.put("addresses", key, entry)
    stored = cache.path("downloads", download.digest)
    with suppress(OSError):
        stored.parent.mkdir(exist_ok=True)
        with replacing(stored) as temporary:
            _link(download.path, temporary)
        cache.trim(spare=stored)


def _download(url: str, options: Options, folder: Path) -> Download:
    settings: dict[str, Any] = {
        "playlist_items": "1:2",
        "paths": {"home": str(folder)},
        "outtmpl": "media",
        "fixup": "never",
        "updatetime": False,
        "noprogress": True,
        "skip_unavailable_fragments": False,
    }
    with client(url, options, **settings) as ydl, ExitStack() as steps:
        headers = _record_headers(ydl)
        info = _single_item(url, ydl)
        if info.get("is_live") or (headers and _is_radio(headers[-1])):
            raise InputError(f"{public(url)} is a live stream; wait for its recording.")
        check_length(public(url), info.get("duration") or 0)
        ydl.add_progress_hook(_Meter(steps).update)
        ydl.process_info(info)
    path = Path(info.get("filepath") or folder / "media")
    if not path.is_file():
        raise ChaptrError(f"Nothing was downloaded from {public(url)}; check the address.")
    stamp = stamp_of(info, headers[-1] if headers else {})
    return Download(path, digest(path), title_of(info), stamp)


def _is_radio(headers: Any) -> bool:
    return any(name.lower().startswith(("icy-", "ice-")) for name in headers)


def _single_item(url: str, ydl: Any) -> dict[str, Any]:
    info: dict[str, Any] = ydl.extract_info(url, download=False)
    if "entries" in info:
        if len(info["entries"]) != 1:
            raise InputError(
                f"{public(url)} is a playlist or feed; use `chaptr batch URL -o FOLDER`, "
                "or give one item's address."
            )
        info = ydl.process_ie_result(info["entries"][0], download=False)
        if "entries" in info:
            raise InputError(f"{public(url)} holds other playlists; give one item's address.")
    elif "list=" in urlsplit(url).query:
        log.info("Using only the video that the address names; `chaptr batch` does its playlist.")
    return info


def title_of(info: dict[str, Any]) -> str | None:
    """For a bare file, yt-dlp makes up a title from its name."""
    name = unquote(info.get("webpage_url_basename") or "")
    title = info.get("title")
    return None if title in (info.get("id"), name, Path(name).stem) else title


def _record_headers(ydl: Any) -> list[Any]:
    """The headers of the latest response, which say what version of a file was received."""
    latest: list[Any] = []
    urlopen = ydl.urlopen

    def recording(request: Any) -> Any:
        response = urlopen(request)
        latest[:] = [response.headers]
        return response

    ydl.urlopen = recording
    return latest


class _Meter:
    """Opens the progress step at the first report, when the size is known."""

    def __init__(self, steps: ExitStack) -> None:
        self._steps = steps
        self._advance: progress.Advance | None = None
        self._done = 0

    def update(self, report: dict[str, Any]) -> None:
        if self._advance is None:
            total = report.get("total_bytes") or report.get("total_bytes_estimate")
            self._advance = self._steps.enter_context(progress.step("Downloading", total))
        done = report.get("downloaded_bytes") or self._done
        self._advance(done - self._done)
        self._done = done


def _link(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # They are on different file systems.
        shutil.copyfile(source, target)
