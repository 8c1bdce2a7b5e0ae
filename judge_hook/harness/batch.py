"""A run through OpenAI's batch format. Each pass replays the protocol as far as the replies reach."""

import json
import tempfile
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from judge_hook.core.hashing import hash_of
from judge_hook.core.records import Case
from judge_hook.harness.anchors import Anchor
from judge_hook.harness.plan import Plan
from judge_hook.harness.replies import Replies
from judge_hook.harness.results import Report, Shard
from judge_hook.harness.run import is_recent
from judge_hook.providers.base import Capacity, NoModel
from judge_hook.providers.deadline import Deadline
from judge_hook.providers.model import Model, ModelInfo
from judge_hook.providers.pool import Connect, ModelPool
from judge_hook.providers.replay import Replay
from judge_hook.providers.retrying import Retrying
from judge_hook.setup import Setup
from judge_hook.store.cache import Cache
from judge_hook.store.files import write_atomically

# OpenAI's limits for one file, which may also name only one model.
MAX_REQUESTS = 50_000
MAX_BYTES = 200_000_000


class Batch(NamedTuple):
    report: Report | None  # once no request waits
    waiting: int
    written: int  # fewer than `waiting` if one file cannot hold them all
    model: str | None  # of the requests written


def export_requests(
    cases: Iterable[Case],
    setup: Setup,
    path: str | Path | None,
    *,
    shard: Shard | None = None,
    anchors: Sequence[Anchor] | None = None,
) -> Batch:
    """Write the requests that have no answer yet; with no `path`, only count them. No model is called."""
    return run_batch(Plan(cases, setup, shard, anchors), Path(path) if path else None)


def run_batch(plan: Plan, path: Path | None) -> Batch:
    panel, replies = plan.setup.panel, Replies(plan.setup.store)
    with tempfile.TemporaryFile() as spool:
        outbox = _Outbox(spool)

        for_cases = _replay_pool(plan.setup.connect, replies, outbox, salt="")
        if plan.setup.cache:
            for_cases = for_cases.cached_in(_ReadOnly(plan.setup.cache))
        # Answers to the anchors vouch only for the cases that they came with.
        for_anchors = _replay_pool(plan.setup.connect, replies, outbox, salt=plan.content)
        report = plan.carry_out(for_cases, for_anchors, 2, threading.Event())
        written, model = outbox.write(path, list(panel.models.values())) if path else (0, None)
    if outbox.count:
        return Batch(None, outbox.count, written, model)
    if report.status != "incomplete" and report.usage.calls:
        write_atomically(_receipt(plan), b"")
    return Batch(report, 0, 0, None)


def finished_batch(plan: Plan) -> Report | None:
    """The report of this very run, if a batch has just finished it: a live run would pay for it again."""
    return run_batch(plan, None).report if plan.setup.cache and is_recent(_receipt(plan)) else None


def _receipt(plan: Plan) -> Path:
    return Replies(plan.setup.store).folder / f"finished-{hash_of(plan.run.fingerprint, plan.shard)[:16]}"


class _ReadOnly:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def get(self, key: str) -> str | None:
        return self._cache.get(key)

    def put(self, key: str, text: str) -> None:
        pass


class _Outbox:
    """The unanswered requests, on disk."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._places: dict[str, dict[str, tuple[int, int]]] = {}  # by model, then id: offset and size
        self._lock = threading.Lock()

    @property
    def count(self) -> int:
        return sum(map(len, self._places.values()))

    def add(self, model: str, name: str, body: object) -> None:
        line = {"custom_id": name, "method": "POST", "url": "/v1/chat/completions", "body": body}
        data = json.dumps(line, separators=(",", ":")).encode() + b"\n"
        with self._lock:
            if name not in (places := self._places.setdefault(model, {})):
                places[name] = self._spool.tell(), self._spool.write(data)

    def write(self, path: Path, tiers: list[str]) -> tuple[int, str | None]:
        """The earliest tier's model first, in the order of the ids, which tells nothing about the cases."""
        model = min(self._places, key=lambda name: tiers.index(name) if name in tiers else 0, default=None)
        written = 0
        with path.open("wb") as file:
            for _, (offset, size) in sorted(self._places[model].items() if model else ()):
                if written and (written == MAX_REQUESTS or file.tell() + size > MAX_BYTES):
                    break
                self._spool.seek(offset)
                file.write(self._spool.read(size))
                written += 1
        return written, model


def _replay_pool(connect: Connect, replies: Replies, outbox: _Outbox, salt: str) -> ModelPool:
    def build(name: str) -> Model:
        try:
            info = ModelInfo.of(connect(name))
        except NoModel:  # a batch needs no key
            info = ModelInfo(name, "batch", Capacity())
        return Retrying(Replay(info, replies.completion, outbox.add, salt), Deadline())

    return ModelPool(build)
