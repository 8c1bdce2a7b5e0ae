"""Say what a backtest will cost before any model is asked."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from judge_hook.core.globs import glob_matcher
from judge_hook.core.records import Mode
from judge_hook.core.text import plural
from judge_hook.git.names import GENERATED_ENDINGS, is_named_as_lock_file
from judge_hook.harness.backtest.edits import FileEdit
from judge_hook.judges.chunks import PREFERRED_CHARS
from judge_hook.judges.panel import Panel
from judge_hook.providers.availability import availability
from judge_hook.providers.base import Capacity, NoModel
from judge_hook.providers.prices import BYTES_PER_TOKEN, known_prices
from judge_hook.render.document import dollars

_CONTEXT_CHARS = 350  # the unchanged lines that are shown around each changed place
_INSTRUCTION_TOKENS = {"quick": 1300, "deep": 2500}  # with the task and the reply's schema
_REPLY_TOKENS = {"quick": 400, "deep": 1500}
_DEEP_TURNS = 2


class Cost(NamedTuple):
    """An estimated number of model calls, with their tokens and their price."""

    calls: int
    tokens: int
    dollars: float | None  # None if a price is not known

    def plus(self, other: "Cost") -> "Cost":
        """Add another judge's cost."""
        total = None if self.dollars is None or other.dollars is None else self.dollars + other.dollars
        return Cost(self.calls + other.calls, self.tokens + other.tokens, total)

    def __str__(self) -> str:
        amount = f"{plural(self.calls, 'call')}, {int(float(f'{self.tokens:.2g}')):,} tokens"
        return amount if self.dollars is None else f"{dollars(self.dollars)} ({amount})"


def describe_cost(edits: Sequence[Sequence[FileEdit]], panel: Panel, is_batch: bool) -> Iterator[str]:
    """Say where the code of these commits will go, and what that should cost."""
    commits = plural(len(edits), "commit")
    if not panel.models:
        yield f"{commits} will be checked by the rules alone, which costs nothing"
        return
    models = list(dict.fromkeys(panel.models.values()))
    places = ", ".join(dict.fromkeys(availability(model).destination for model in models))
    judged = f"{commits} will be judged by {', '.join(models)}"
    yield judged if is_batch else f"{judged}; code goes to {places}"

    chunks = [size for files in edits for size in _chunk_sizes(files, panel)]
    least = _cost_of(panel.first_mode, chunks, panel)
    if panel.first_mode == "deep":
        yield f"expect about {least}"
    else:
        most = least.plus(_cost_of("deep", chunks, panel))
        yield f"expect about {least} if the quick judge settles every commit"
        yield f"expect about {most} if the deep judge checks every one"
    yield from _caveats(len(edits), panel, models)


def _caveats(count: int, panel: Panel, models: Sequence[str]) -> Iterator[str]:
    unpriced = [model for model in models if not known_prices(model, _capacity(model, panel))]
    if unpriced:
        yield f"the price of {', '.join(unpriced)} is not known"
    budget = panel.config.budget
    if budget.dollars:
        each, together = dollars(budget.dollars), dollars(budget.dollars * count)
        yield f"[budget] caps each commit at {each}, so all at {together}"
    if budget.tokens:
        yield f"[budget] caps each commit at {budget.tokens:,} tokens, so all at {budget.tokens * count:,}"


def _capacity(model: str, panel: Panel) -> Capacity:
    try:
        return panel.pool.get(model).info.capacity
    except NoModel:  # a batch needs no key
        return Capacity()


def _chunk_sizes(files: Sequence[FileEdit], panel: Panel) -> list[int]:
    """Estimate the characters of each chunk of one commit, going by the files' names for what is read."""
    is_excluded = glob_matcher(panel.config.exclude)
    size = 0
    for file in files:
        path = file.path or file.old_path
        if not (is_excluded(path) or is_named_as_lock_file(path) or path.endswith(GENERATED_ENDINGS)):
            size += file.size + _CONTEXT_CHARS * len(file.spans)
    longest = min(_capacity(model, panel).chunk_chars for model in panel.models.values())
    size = min(size, panel.config.max_chunks * longest)
    preferred = min(PREFERRED_CHARS, longest)
    count = min(math.ceil(size / preferred), panel.config.max_chunks)
    look_at_the_whole = [preferred // 2] if count > 1 else []
    return [size // count for _ in range(count)] + look_at_the_whole


def _cost_of(mode: Mode, chunks: Sequence[int], panel: Panel) -> Cost:
    """Estimate one judge's rounds on all chunks. A deep judge is taken to use half of its look-ups."""
    rubric, config = panel.rubric, panel.config
    questions = len(rubric.dimensions) if rubric.per_dimension else 1
    conversations = questions * (config.repeats or rubric.repeats)
    turns = min(_DEEP_TURNS, config.max_turns) if mode == "deep" and config.context_tokens else 1
    looked_up = (turns - 1) * config.context_tokens // 2
    per_chunk = (turns * (_INSTRUCTION_TOKENS[mode] + size // BYTES_PER_TOKEN) + looked_up for size in chunks)
    calls = conversations * turns * len(chunks)
    sent, received = conversations * sum(per_chunk), calls * _REPLY_TOKENS[mode]
    model = panel.models[mode]
    prices = known_prices(model, _capacity(model, panel))
    return Cost(calls, sent + received, prices.of(sent, received) if prices else None)
