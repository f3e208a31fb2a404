"""Work on many items that survives an interruption and spreads over processes.

Each item's result is a file of its own, so processes share a stage without talking to each
other: they need no torch, and none times out while it waits for a slower one.
"""

import hashlib
import json
import logging
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from chaptr.core import progress
from chaptr.core.errors import ChaptrError
from chaptr.core.files import replacing

# Some videos are gone and some requests fail, but this many in a row have one cause.
FAILURES_IN_A_ROW = 20

Item = TypeVar("Item")

log = logging.getLogger(__name__)


def digest(*parts: object) -> str:
    """A name for the given values. Unlike a cache key, it outlives a release."""
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:20]


@dataclass(frozen=True)
class Stage:
    """A result is reused for as long as its item and `settings` stay the same."""

    folder: Path
    name: str
    settings: object = None

    @property
    def records(self) -> Path:
        return self.folder / "progress" / self.name

    def run(
        self,
        description: str,
        items: Mapping[str, Item],
        work: Callable[[Item], Any],
        each: Callable[..., Iterator[Any]] = map,
    ) -> None:
        """Do this process's share of the items that are new or that failed last time.

        `work` gives None for an item that has nothing to offer yet. `each` is `map`, or a
        server's concurrent form of it.
        """
        self.records.mkdir(parents=True, exist_ok=True)
        known = {key: self._record(key, items[key]) for key in _share(sorted(items))}
        fresh = [key for key, record in known.items() if not record]
        again = [key for key, record in known.items() if record and "result" not in record]
        pending, streak = fresh + again, 0
        # Where other items went well, those that failed before may simply be gone for good.
        expected = set(again) if len(pending) < len(items) else set()
        attempts = each(lambda key: self._attempt(key, items[key], work), pending)
        with progress.step(description, len(known)) as advance:
            advance(len(known) - len(pending))
            for key, failure in zip(pending, attempts, strict=False):
                streak = streak + 1 if failure and key not in expected else 0
                if failure and streak == min(FAILURES_IN_A_ROW, len(items)):
                    raise failure
                if failure:
                    log.warning("Skipped until the next run: %s", failure)
                advance(1)

    def finish(self, items: Mapping[str, Item], write: Callable[[], str]) -> str | None:
        """Call `write` for its report if every item has been tried, as the last process finds."""
        with FileLock(self.records.with_suffix(".lock")):
            records = [self._record(key, item) for key, item in items.items()]
            if not all(records):
                return None
            report, failed = write(), sum("failed" in record for record in records)
        again = f"\n{failed} of {len(items)} failed and are left out; run again to retry them."
        return report + again * bool(failed)

    def results(self, items: Mapping[str, Item]) -> dict[str, Any]:
        records = {key: self._record(key, items[key]) for key in sorted(items)}
        return {key: record["result"] for key, record in records.items() if "result" in record}

    def all_results(self) -> list[Any]:
        """The results of every run so far, whatever its items were."""
        records = map(_read, sorted(self.records.glob("[!.]*.json")))
        return [record["result"] for record in records if "result" in record]

    def remember(self, key: str, item: Item, work: Callable[[Item], Any]) -> Any:
        """One item's result, for a step within another stage's work."""
        record = self._record(key, item)
        if "result" not in record:
            self.records.mkdir(parents=True, exist_ok=True)
            result = work(item)
            record = {} if result is None else {"result": result}
            self._keep(key, item, record)
        return record.get("result")

    def _attempt(self, key: str, item: Item, work: Callable[[Item], Any]) -> ChaptrError | None:
        try:
            self.remember(key, item, work)
        except ChaptrError as error:
            self._keep(key, item, {"failed": True})
            return error
        return None

    def _path(self, key: str) -> Path:
        return self.records / f"{digest(key)}.json"

    def _record(self, key: str, item: object) -> dict[str, Any]:
        record = _read(self._path(key))
        return record if record.get("stamp") == digest(self.settings, item) else {}

    def _keep(self, key: str, item: object, record: dict[str, Any]) -> None:
        with replacing(self._path(key)) as temporary:
            temporary.write_text(json.dumps({"stamp": digest(self.settings, item), **record}))


def _read(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def _share(keys: list[str]) -> list[str]:
    """`accelerate launch` tells each process its place through these two variables."""
    return keys[int(os.environ.get("RANK", 0)) :: int(os.environ.get("WORLD_SIZE", 1))]
