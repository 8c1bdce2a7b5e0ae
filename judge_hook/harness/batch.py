"""A run through OpenAI's batch format. Each pass replays the protocol as far as the replies reach."""

import json
import tempfile
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from judge_hook.core.progress import Progress
from judge_hook.core.records import Case
from judge_hook.harness.anchors import Anchor
from judge_hook.harness.plan import Plan
from judge_hook.harness.replies import Replies, custom_id
from judge_hook.harness.results import Report, Shard
from judge_hook.harness.run import is_recent
from judge_hook.providers.base import Completion, NoModel, Provider, ProviderFault, Request
from judge_hook.providers.calling import Answer, Caller, Deadline, Value
from judge_hook.providers.chat import ChatCompletions
from judge_hook.setup import Setup
from judge_hook.store.cache import Cache, cache_key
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

        def caller(salt: str, model: str) -> Caller:
            try:
                provider = panel.connect(model)
            except NoModel:  # a batch needs no key
                provider = Provider()
                provider.model, provider.endpoint = model, "batch"
            return _BatchCaller(provider, partial(_Replay, provider, salt, replies, outbox))

        for_cases = panel.using(panel.cache and _ReadOnly(plan.setup.store), partial(caller, ""))
        # Answers to the anchors vouch only for the cases that they came with.
        for_anchors = panel.using(None, partial(caller, plan.content))
        report = plan.carry_out(for_cases, for_anchors, 2, threading.Event())
        written, model = outbox.write(path, list(panel.models.values())) if path else (0, None)
    if outbox.count:
        return Batch(None, outbox.count, written, model)
    if report.status != "incomplete" and report.usage.calls:
        write_atomically(_receipt(plan), b"")
    return Batch(report, 0, 0, None)


def finished_batch(plan: Plan) -> Report | None:
    """The report of this very run, if a batch has just finished it: a live run would pay for it again."""
    return run_batch(plan, None).report if plan.setup.panel.cache and is_recent(_receipt(plan)) else None


def _receipt(plan: Plan) -> Path:
    return Replies(plan.setup.store).folder / f"finished-{cache_key(plan.run.fingerprint, plan.shard)[:16]}"


class _ReadOnly(Cache):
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


class _Replay(Provider):
    """The attempts at one request. Each has its own id, so an invalid reply gets its retry, and only one."""

    def __init__(self, provider: Provider, salt: str, replies: Replies, outbox: _Outbox) -> None:
        self.model, self.endpoint = provider.model, provider.endpoint
        self._salt, self._replies, self._outbox = salt, replies, outbox
        self._attempts = 0

    def complete(self, request: Request, timeout: float) -> Completion:
        self._attempts += 1
        body = ChatCompletions(self.model, self.endpoint, key="").body(request)
        name = custom_id(self._salt, self.model, body, request.sample, self._attempts)
        if not (reply := self._replies.get(name)):
            self._outbox.add(self.model, name, body)
            raise ProviderFault("the request waits for its reply", retry=False)
        if reply.error:
            raise ProviderFault(reply.error, wait=0)
        return Completion(reply.text, reply.usage, reply.flaw)


class _BatchCaller(Caller):
    def __init__(self, provider: Provider, replay: Callable[[], Provider]) -> None:
        super().__init__(provider, Deadline(), Progress())
        self._replay = replay

    def ask(self, request: Request, read: Callable[[str], Value], limit: float, doing: str) -> Answer[Value]:
        return Caller(self._replay(), Deadline(), Progress()).ask(request, read, limit, doing)
