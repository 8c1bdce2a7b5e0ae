import os
import time

import pytest

from judge_hook.store import cache as cache_module
from judge_hook.store.cache import Cache


def put_days_ago(cache, key, days):
    cache.put(key, "text")
    then = time.time() - days * 24 * 3600
    os.utime(cache.folder / key, (then, then))


def kept(cache):
    return sorted(path.name for path in cache.folder.iterdir() if not path.name.startswith("."))


@pytest.fixture(autouse=True)
def pruning_in_the_foreground(monkeypatch):
    monkeypatch.setattr(cache_module, "Job", lambda work: work())


def test_old_entries_go_after_a_miss_and_at_most_once_a_day(tmp_path):
    cache = Cache(tmp_path)
    put_days_ago(cache, "fresh", 29)
    put_days_ago(cache, "old", 31)
    assert (cache.get("fresh"), kept(cache)) == ("text", ["fresh", "old"])
    assert (cache.get("absent"), kept(cache)) == (None, ["fresh"])

    put_days_ago(cache, "old", 31)
    Cache(tmp_path).get("absent")
    assert kept(cache) == ["fresh", "old"]
    put_days_ago(cache, ".pruned", 2)
    Cache(tmp_path).get("absent")
    assert kept(cache) == ["fresh"]


def test_the_oldest_go_when_the_cache_is_too_large(tmp_path, monkeypatch):
    monkeypatch.setattr(cache_module, "MAX_BYTES", 10_000)
    cache = Cache(tmp_path)
    for days, key in enumerate("dacb"):
        put_days_ago(cache, key, days)
    cache.prune()
    assert kept(cache) == ["a", "d"]


def test_a_miss_creates_nothing(tmp_path):
    assert Cache(tmp_path / "store").get("absent") is None
    assert not (tmp_path / "store").exists()
