"""The three judges: each round's requests, their cache, and the round that their replies make."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from functools import partial

from judge_hook.config import Config
from judge_hook.core.progress import Progress
from judge_hook.core.records import EarlierRound, Fault, Mode, Round, Usage
from judge_hook.core.threads import run_all
from judge_hook.judges.prompt import Brief, Prompts
from judge_hook.judges.protocol import MAX_VARIANCE, counted_verdict
from judge_hook.judges.quotes import locate
from judge_hook.judges.reply import Reply, parse_reply
from judge_hook.judges.rubric import Rubric
from judge_hook.providers.base import NoModel, Provider, Request
from judge_hook.providers.calling import Answer, Caller, Deadline, InvalidReply
from judge_hook.providers.registry import resolve
from judge_hook.secrets.masking import mask
from judge_hook.store.cache import Cache, cache_key

MODES: tuple[Mode, ...] = ("quick", "deep", "tiebreaker")
NAME_A_MODEL = (
    'name a model: set JUDGE_MODEL, or `model` in .judge.toml ("local" needs no key; "none" is rules alone)'
)


class Panel:
    def __init__(
        self,
        config: Config,
        rubric: Rubric,
        prompts: Prompts,
        cache: Cache | None,
        connect: Callable[[str], Provider],
        deadline: Deadline,
        progress: Progress,
    ) -> None:
        self.config, self.rubric, self.prompts, self.cache = config, rubric, prompts, cache
        self.connect, self.progress = connect, progress
        self._new_caller: Callable[[str], Caller] = lambda model: Caller(connect(model), deadline, progress)
        self._callers: dict[str, Caller] = {}
        self._lock = threading.Lock()
        named = {} if config.rules_only else {mode: config.model_for(mode) for mode in MODES}
        self.models = {mode: resolve(name, mode) for mode, name in named.items() if name}
        self.first_mode: Mode = "deep" if rubric.per_dimension else "quick"

    def using(self, cache: Cache | None, new_caller: Callable[[str], Caller]) -> "Panel":
        """The same judges, with another cache and another way to ask each model."""
        other = copy(self)
        other.cache, other._new_caller, other._callers = cache, new_caller, {}
        return other

    def caller(self, mode: Mode) -> Caller:
        """Raises NoModel."""
        if not (model := self.models.get(mode)):
            raise NoModel(NAME_A_MODEL)
        with self._lock:
            if model not in self._callers:
                self._callers[model] = self._new_caller(model)
            return self._callers[model]

    def chunk_chars(self) -> int:
        """What the smallest of the judges can read at once. Raises NoModel if the first cannot be asked."""
        sizes = [self.caller(self.first_mode).provider.chunk_chars]
        for mode in () if self.rubric.per_dimension else MODES[1:]:
            with suppress(NoModel):
                sizes.append(self.caller(mode).provider.chunk_chars)
        return min(sizes)

    def round(self, mode: Mode, brief: Brief, earlier: Sequence[Round]) -> Round:
        round_ = Round(
            model=self.models[mode],
            mode=mode,
            round=len(earlier) + 1,
            chunk=brief.part,
            previous_rounds=[EarlierRound.model_validate(one, from_attributes=True) for one in earlier],
        )
        try:
            caller = self.caller(mode)
        except NoModel as missing:
            round_.fault = Fault(code=missing.code, message=str(missing))
            return round_
        names = list(self.rubric.dimensions)
        groups = [[name] for name in names] if self.rubric.per_dimension else [names]
        requests = [
            (self.prompts.request(mode, brief, self.rubric, group, earlier), group) for group in groups
        ]
        samples = range(self.config.repeats or self.rubric.repeats)
        answers = run_all(
            lambda job: self._ask(caller, mode, *job),
            [(*one, sample) for sample in samples for one in requests],
        )
        round_.model = caller.provider.model
        round_.usage = Usage.total(answer.usage for answer in answers)
        round_.fault = next((answer.value for answer in answers if isinstance(answer.value, Fault)), None)
        if not round_.fault:
            replies = [answer.value for answer in answers if isinstance(answer.value, Reply)]
            self._score(
                round_,
                brief,
                earlier,
                [replies[at : at + len(groups)] for at in range(0, len(replies), len(groups))],
            )
        return round_

    def _ask(
        self, caller: Caller, mode: Mode, request: Request, dimensions: list[str], sample: int
    ) -> Answer[Reply]:
        provider = caller.provider
        request = copy(request)
        request.sample = sample
        read = partial(parse_reply, rubric=self.rubric, dimensions=dimensions)
        key = cache_key(
            provider.endpoint, provider.model, request.system, request.user, request.schema, sample
        )
        if self.cache and (stored := self.cache.get(key)):
            try:
                return Answer(read(stored), Usage(cached_calls=1))
            except InvalidReply:
                pass
        limit = getattr(self.config.timeouts, mode)
        answer = caller.ask(request, read, limit, f"{mode} judge ({provider.model})")
        if self.cache and isinstance(answer.value, Reply):
            self.cache.put(key, answer.value.to_json())
        return answer

    def _score(
        self, round_: Round, brief: Brief, earlier: Sequence[Round], samples: list[list[Reply]]
    ) -> None:
        """Each sample is one reply, or one for each dimension. Scores are averaged over the samples."""
        rubric, layer = self.rubric, brief.case.layer
        scored = [
            {name: score for reply in sample for name, score in reply.scores.items()} for sample in samples
        ]
        replies = [reply for sample in samples for reply in sample]
        round_.scores = {name: _mean([scores[name] for scores in scored]) for name in rubric.dimensions}
        round_.average = round(rubric.total(round_.scores), 2)
        chances = [reply.p_correct for reply in replies if reply.p_correct is not None]
        round_.p_correct = _mean(chances) if chances else None
        round_.verdict = counted_verdict(
            rubric.verdict(round_.scores, layer), round_.mode, round_.p_correct, earlier
        )
        if len(samples) > 1:
            totals = [rubric.total(scores) for scores in scored]
            round_.variance = _mean([(total - _mean(totals)) ** 2 for total in totals])
            split = {"accept", "reject"} <= {rubric.verdict(scores, layer) for scores in scored}
            round_.unstable = split or round_.variance > MAX_VARIANCE
        round_.reasoning = min(replies, key=lambda reply: _mean(list(reply.scores.values()))).reasoning
        defects = {
            one.quote or one.issue: one for reply in reversed(replies) for one in reversed(reply.improvements)
        }
        listed = replies[0].improvements if len(replies) == 1 else list(defects.values())[::-1]
        task = mask(f"{brief.case.input}\n{brief.case.acceptance}") if listed else ""
        round_.improvements = [locate(defect, [*brief.chunk, *brief.related], task) for defect in listed]


def _mean(values: Sequence[float]) -> int | float:
    mean = round(sum(values) / len(values), 4)
    return int(mean) if mean == int(mean) else mean
