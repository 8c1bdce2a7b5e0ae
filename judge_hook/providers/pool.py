"""The models of one run, and the wrappers that a hook puts around each."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from judge_hook.core.progress import Progress
from judge_hook.providers.base import Provider
from judge_hook.providers.budgeted import Budgeted
from judge_hook.providers.cached import Cached, ReplyStore
from judge_hook.providers.deadline import Deadline
from judge_hook.providers.live import Live
from judge_hook.providers.model import Model
from judge_hook.providers.retrying import Retrying

if TYPE_CHECKING:
    from judge_hook.providers.fallback import Outage

Connect = Callable[[str], Provider]


class ModelPool:
    """Builds each model when it is first needed, and shares it between threads."""

    def __init__(self, build: Callable[[str], Model], deadline: Deadline | None = None) -> None:
        self._build = build
        self._deadline = deadline or Deadline()
        self._models: dict[str, Model] = {}
        self._outages: dict[str, Outage] = {}
        self._lock = threading.Lock()

    def get(self, name: str) -> Model:
        """Return the model PROVIDER/NAME. Raises NoModel if it cannot be asked."""
        with self._lock:
            if name not in self._models:
                self._models[name] = self._build(name)
            return self._models[name]

    def with_fallback(self, name: str, fallback: str, cut_for: int, tell: Callable[[str], None]) -> Model:
        """Return the model `name` with another behind it, for one conversation. Raises NoModel."""
        from judge_hook.providers.fallback import Fallback, Outage

        first, second = self.get(name), self.get(fallback)
        with self._lock:
            outage = self._outages.setdefault(name, Outage(first.info.capacity.concurrency))
        return Fallback(first, second, outage, self._deadline, cut_for, tell)

    def seconds_left(self, model: Model) -> float:
        """Say how much of the hook's time a model has left, in the unit of `Turn.seconds`.

        Outside a hook the time is infinite.
        """
        slowness = model.info.capacity.slowness
        return self._deadline.left(slowness) / slowness

    def cached_in(self, store: ReplyStore | None) -> "ModelPool":
        """Make a pool of the same models that keeps their replies in `store`, if any."""
        if store is None:
            return self
        return ModelPool(lambda name: Cached(self.get(name), store), self._deadline)


def live_pool(connect: Connect, deadline: Deadline, progress: Progress) -> ModelPool:
    """Make the models that a hook asks: each turn has a time limit and one retry."""

    def build(name: str) -> Model:
        return Retrying(Budgeted(Live(connect(name), deadline, progress)), deadline)

    return ModelPool(build, deadline)
