"""The three judges: their models, their prompts and their rubric."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from judge_hook.config import Config
from judge_hook.config.settings import RULES_ONLY
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Mode
from judge_hook.judges.prompt import Prompts
from judge_hook.judges.rubric import Rubric
from judge_hook.providers.allowance import Allowance
from judge_hook.providers.base import NoModel
from judge_hook.providers.model import Model
from judge_hook.providers.pool import ModelPool
from judge_hook.providers.registry import resolve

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


def named_fallbacks(config: Config) -> dict[Mode, str]:
    """Find the PROVIDER/NAME that stands in for each judge. A judge with none is left out."""
    if not config.fallback or config.fallback == RULES_ONLY:
        return {}
    try:
        fallbacks = {mode: resolve(config.fallback, mode) for mode in MODES}
    except JudgeError as error:
        raise JudgeError(f"fallback: {error}") from None
    return {mode: fallbacks[mode] for mode, model in named_models(config).items() if fallbacks[mode] != model}


@dataclass(frozen=True)
class Panel:
    """The judges: which model each is, what it is asked, and by which rubric."""

    config: Config
    rubric: Rubric
    prompts: Prompts
    models: dict[Mode, str]
    pool: ModelPool
    fallbacks: dict[Mode, str] = field(default_factory=dict)
    # The rest belong to the hearing of one change.
    allowance: Allowance | None = None
    cut_for: int = 0  # the chunk size
    notes: list[str] = field(default_factory=list)

    def for_one_change(self) -> "Panel":
        """Return a copy of the panel with a fresh spending budget and no notes."""
        budget = self.config.budget
        allowance = Allowance(budget) if budget.dollars or budget.tokens else None
        return replace(self, allowance=allowance, notes=[])

    @property
    def all_models(self) -> list[str]:
        """Every model that code may be sent to, the fallbacks last."""
        return list(dict.fromkeys([*self.models.values(), *self.fallbacks.values()]))

    @property
    def first_mode(self) -> Mode:
        """The judge that sees a chunk first."""
        return "deep" if self.rubric.per_dimension else "quick"

    def model(self, mode: Mode) -> Model:
        """Return one judge's model, with its fallback behind it. Raises NoModel."""
        if mode not in self.models:
            raise NoModel(NAME_A_MODEL)
        name, fallback = self.models[mode], self.fallbacks.get(mode)
        if not fallback:
            return self.pool.get(name)
        try:
            alone = self.pool.get(name)
        except NoModel as missing:  # or a fork, which gets no key, could choose the weaker judge
            raise NoModel(f"{missing}; the fallback stands in only for a model that is set up") from None
        try:
            return self.pool.with_fallback(name, fallback, self.cut_for, self.notes.append)
        except NoModel as missing:
            self.notes.append(f"the fallback could not stand in: {missing}")
            return alone

    def chunk_chars(self) -> int:
        """The largest chunk, in characters, that every judge's model can read.

        Raises NoModel if the first judge cannot be asked.
        """
        sizes = [self.model(self.first_mode).info.capacity.chunk_chars]
        for mode in () if self.rubric.per_dimension else MODES[1:]:
            with suppress(NoModel):
                sizes.append(self.model(mode).info.capacity.chunk_chars)
        return min(sizes)
