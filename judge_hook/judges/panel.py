"""The three judges: each round's requests, and the round that their replies make."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from judge_hook.config import Config
from judge_hook.core.records import EarlierRound, Fault, Mode, Round, Usage
from judge_hook.core.threads import run_all
from judge_hook.judges.prompt import Brief, Prompts
from judge_hook.judges.protocol import MAX_VARIANCE, counted_verdict
from judge_hook.judges.quotes import locate
from judge_hook.judges.reply import Reply, parse_reply
from judge_hook.judges.rubric import Rubric
from judge_hook.providers.base import NoModel, Request
from judge_hook.providers.model import Answer, Failure, Model, Result, Turn, Waiting
from judge_hook.providers.pool import ModelPool
from judge_hook.providers.registry import resolve
from judge_hook.secrets.masking import mask

MODES: tuple[Mode, ...] = ("quick", "deep", "tiebreaker")
NAME_A_MODEL = (
    'name a model: set JUDGE_MODEL, or `model` in .judge.toml ("local" needs no key; "none" is rules alone)'
)


def named_models(config: Config) -> dict[Mode, str]:
    """Find each judge's PROVIDER/NAME. A judge with no model is left out."""
    if config.rules_only:
        return {}
    named = {mode: config.model_for(mode) for mode in MODES}
    return {mode: resolve(name, mode) for mode, name in named.items() if name}


@dataclass(frozen=True)
class Panel:
    """The judges: which model each is, what it is asked, and how its replies are scored."""

    config: Config
    rubric: Rubric
    prompts: Prompts
    models: dict[Mode, str]
    pool: ModelPool

    @property
    def first_mode(self) -> Mode:
        """The judge that sees a chunk first."""
        return "deep" if self.rubric.per_dimension else "quick"

    def model(self, mode: Mode) -> Model:
        """Return one judge's model. Raises NoModel."""
        if mode not in self.models:
            raise NoModel(NAME_A_MODEL)
        return self.pool.get(self.models[mode])

    def chunk_chars(self) -> int:
        """What the smallest of the judges can read at once. Raises NoModel if the first cannot be asked."""
        sizes = [self.model(self.first_mode).info.capacity.chunk_chars]
        for mode in () if self.rubric.per_dimension else MODES[1:]:
            with suppress(NoModel):
                sizes.append(self.model(mode).info.capacity.chunk_chars)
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
            model = self.model(mode)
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
            lambda job: self._ask(model, mode, *job),
            [(*one, sample) for sample in samples for one in requests],
        )
        round_.model = model.info.name
        round_.usage = Usage.total(answer.usage for answer in answers)
        round_.fault = _first_fault(answers)
        if not round_.fault:
            replies = [answer.value for answer in answers if isinstance(answer, Answer)]
            self._score(
                round_,
                brief,
                earlier,
                [replies[at : at + len(groups)] for at in range(0, len(replies), len(groups))],
            )
        return round_

    def _ask(
        self, model: Model, mode: Mode, request: Request, dimensions: list[str], sample: int
    ) -> Result[Reply]:
        turn = Turn(
            request=replace(request, sample=sample),
            read=partial(parse_reply, rubric=self.rubric, dimensions=dimensions),
            seconds=getattr(self.config.timeouts, mode),
            status=f"{mode} judge ({model.info.name})",
        )
        return model.ask(turn)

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


def _first_fault(results: Sequence[Result[Reply]]) -> Fault | None:
    """Say why a round has no verdict. One that waits for a batch ends here, for this pass."""
    for result in results:
        if isinstance(result, Failure):
            return result.fault
        if isinstance(result, Waiting):
            return Fault(code="provider_error", message="the request waits for its batch")
    return None


def _mean(values: Sequence[float]) -> int | float:
    mean = round(sum(values) / len(values), 4)
    return int(mean) if mean == int(mean) else mean
