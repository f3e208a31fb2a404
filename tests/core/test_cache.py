import os
import sys

import numpy as np
import pytest

from chaptr.core.cache import Cache, key_of
from chaptr.core.errors import InputError

KILOBYTE = {"data": np.zeros(1000, np.uint8)}


def kept(cache):
    return {path.name.partition("-")[2] for path, _ in cache.files()}


def test_values_and_arrays_come_back_unchanged():
    array = np.arange(6, dtype=np.float16).reshape(2, 3)
    Cache().put("evidence", "a", {"words": ["Grüße", None], "sound": array})
    entry = Cache().get("evidence", "a")
    assert entry["words"] == ["Grüße", None]
    np.testing.assert_array_equal(entry["sound"], array, strict=True)


def test_an_entry_is_computed_once():
    values = iter([{"n": 1}, {"n": 2}])
    assert [Cache().remember("k", "a", values.__next__) for _ in range(2)] == [{"n": 1}] * 2


def test_a_disabled_cache_neither_reads_nor_writes():
    Cache().put("k", "old", {"n": 1})
    Cache(enabled=False).put("k", "new", {"n": 2})
    assert Cache(enabled=False).get("k", "old") is None
    assert kept(Cache()) == {"old"}


def test_a_damaged_entry_is_missing_or_intact_but_never_wrong():
    cache = Cache()
    cache.put("k", "a", {"n": 1, "data": np.arange(4)})
    path = cache.path("k", "a")
    whole = path.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x21]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            entry = cache.get("k", "a")
            assert entry is None or (entry["n"], list(entry["data"])) == (1, [0, 1, 2, 3])


def test_a_cache_that_cannot_be_written_acts_as_an_empty_one(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CHAPTR_CACHE_DIR", str(tmp_path / "file"))
    assert Cache().remember("k", "a", lambda: {"n": 1}) == {"n": 1}
    assert Cache().get("k", "a") is None


def test_downloads_are_evicted_first_and_then_the_longest_unused(monkeypatch):
    cache = Cache()
    for age, place in enumerate([("downloads", "new"), ("evidence", "mid"), ("evidence", "old")]):
        cache.put(*place, KILOBYTE)
        os.utime(cache.path(*place), (1000 - age, 1000 - age))
    monkeypatch.setenv("CHAPTR_CACHE_GB", str(3000 / 1e9))
    cache.trim()
    assert kept(cache) == {"mid", "old"}
    cache.get("evidence", "old")
    cache.put("evidence", "newest", KILOBYTE)
    assert kept(cache) == {"old", "newest"}


def test_the_entry_in_use_is_spared(monkeypatch):
    cache = Cache()
    for name in "ab":
        cache.put("downloads", name, KILOBYTE)
    monkeypatch.setenv("CHAPTR_CACHE_GB", "0")
    cache.trim(spare=cache.path("downloads", "a"))
    assert kept(cache) == {"a"}


@pytest.mark.parametrize("cap", ["5 GB", "-1", "nan"])
def test_a_cap_that_is_no_size_is_refused_at_once(monkeypatch, cap):
    monkeypatch.setenv("CHAPTR_CACHE_GB", cap)
    with pytest.raises(InputError, match="CHAPTR_CACHE_GB"):
        Cache()


def test_a_new_revision_drops_entries_but_not_what_is_kept_elsewhere(monkeypatch):
    Cache().put("k", "a", {})
    monkeypatch.setattr("chaptr.core.cache.REVISION", 0)
    assert Cache().get("k", "a") is None
    assert key_of("a") == "0eb5b8d6f81bc677da8a08567cc4fa9a"


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")
def test_other_users_cannot_read_the_cache():
    Cache().put("k", "a", {})
    assert Cache().root.stat().st_mode & 0o077 == 0


def test_keys_tell_settings_apart():
    assert key_of("a", 1) == key_of("a", 1)
    assert len({key_of("ab", "c"), key_of("a", "bc"), key_of("a", None), key_of("a", "None")}) == 4
