"""One item's chapters. This is all that runs on a worker, and it writes only to the cache."""

import ctypes
import logging
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from chaptr import formats
from chaptr.catalog import Item, Opened, is_unchanged, open_item
from chaptr.core.cache import key_of
from chaptr.core.chapters import Result, Review
from chaptr.core.errors import ChaptrError
from chaptr.core.options import Options
from chaptr.media.embed import AlreadyChapteredError, check_embeddable
from chaptr.media.stamps import Stamp, digest

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Task:
    """`audio` and `stamp` are what the existing output was made from, if nothing else changed."""

    item: Item
    options: Options = field(repr=False)
    format: str
    embed: bool
    force: bool
    dry_run: bool
    audio: str | None
    stamp: Stamp | None


@dataclass(frozen=True)
class Outcome:
    kind: Literal["made", "due", "current", "chaptered", "kept", "failed"]
    reason: str | None = None
    audio: str | None = None
    stamp: Stamp | None = None
    text: str = ""
    result: Result | None = None
    warnings: tuple[str, ...] = ()


def work(task: Task) -> Outcome:
    """Never raises, so that one item cannot stop the others."""
    try:
        return _work(task)
    except AlreadyChapteredError:
        return Outcome("chaptered", "It already has chapters; --force replaces them.")
    except ChaptrError as error:
        return Outcome("failed", str(error))
    except Exception as error:
        log.debug("%s failed here:", task.item.shown, exc_info=True)
        cause = getattr(error, "strerror", None) or formats.one_line(str(error))[:200]
        return Outcome("failed", f"{type(error).__name__} ({cause}); rerun with --verbose.")


def _work(task: Task) -> Outcome:
    item = task.item
    if isinstance(item.input, str) and not item.problem:
        if task.stamp and is_unchanged(item, task.stamp, task.options):
            return Outcome("current", audio=task.audio, stamp=task.stamp)
        if task.dry_run:
            return Outcome("due")
    with open_item(item, task.options) as opened:
        audio = _audio_of(opened)
        if audio == task.audio and (not task.embed or _has_chapters(opened.path)):
            return Outcome("current", audio=audio, stamp=opened.stamp)
        if task.embed:
            check_embeddable(opened.path, force=task.force)
        return Outcome("due") if task.dry_run else _make(task, opened, audio)


def _make(task: Task, opened: Opened, audio: str) -> Outcome:
    from chaptr.pipeline import make_chapters

    result = make_chapters(opened.path, opened.options)
    _return_free_memory()
    warnings = tuple(dict.fromkeys(opened.warnings + result.warnings))
    # A download's file is gone once the item is done.
    media = result.review.media if isinstance(task.item.input, Path) else None
    result = replace(result, warnings=warnings, review=replace(result.review, media=media))
    text, written = formats.render(result, task.format)
    result = replace(result, review=Review())
    return Outcome("made", None, audio, opened.stamp, text, result, written.warnings)


def _return_free_memory() -> None:
    """glibc keeps the gaps that each item's tensors leave, which add up to hundreds of MB."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _audio_of(opened: Opened) -> str:
    """The audio with the transcript that is used for it."""
    transcript = opened.options.transcript
    return key_of(opened.identity or digest(opened.path), transcript and digest(transcript))


def _has_chapters(path: Path) -> bool:
    try:
        check_embeddable(path)
    except AlreadyChapteredError:
        return True
    return False
