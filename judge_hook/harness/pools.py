"""The wrappers that the harness puts around each model, for a live run and for a batch."""

import threading
from collections.abc import Callable

from judge_hook.core.progress import Progress
from judge_hook.harness.replies import Replies
from judge_hook.judges.panel import Panel
from judge_hook.providers.base import Capacity, NoModel
from judge_hook.providers.budgeted import Budgeted
from judge_hook.providers.deadline import Deadline
from judge_hook.providers.live import Live
from judge_hook.providers.model import Model, ModelInfo
from judge_hook.providers.paced import CircuitBreaker, Pace, Paced
from judge_hook.providers.pool import ModelPool
from judge_hook.providers.replay import Replay
from judge_hook.providers.retrying import Retrying
from judge_hook.setup import Setup

DEFAULT_CONCURRENCY = 8


def paced_pool(setup: Setup, concurrency: int, per_minute: float | None, stop: threading.Event) -> ModelPool:
    """Make the models of a long run, which waits out rate limits and has no deadline."""
    deadline = Deadline()
    progress = _WithoutStatus(setup.progress)

    def build(name: str) -> Model:
        live = Live(setup.connect(name), deadline, progress, concurrency)
        paced = Paced(live, Pace(concurrency, per_minute, stop))
        return CircuitBreaker(Retrying(Budgeted(paced), deadline))

    return ModelPool(build)


def replay_pool(setup: Setup, export: Callable[[str, str, object], None], salt: str = "") -> ModelPool:
    """Make models that answer from imported replies, and `export` every other request."""
    replies = Replies(setup.store)

    def build(name: str) -> Model:
        try:
            info = ModelInfo.of(setup.connect(name))
        except NoModel:  # a batch needs no key
            info = ModelInfo(name, "batch", Capacity())
        return Retrying(Replay(info, replies.completion, export, salt), Deadline())

    return ModelPool(build)


def cases_at_once(panel: Panel, concurrency: int) -> int:
    """Choose how many cases to judge at once.

    More than the first judge takes would only queue, and none would finish for a long time.
    """
    try:
        own_limit = panel.model(panel.first_mode).info.capacity.concurrency
    except NoModel:
        return 1
    return min(concurrency, own_limit or concurrency)


class _WithoutStatus(Progress):
    """A progress reporter that prints messages but leaves the status line to the run as a whole."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def say(self, text: str) -> None:
        self._progress.say(text)
