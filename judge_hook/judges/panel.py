"""The three judges: their models, their prompts and their rubric."""

from contextlib import suppress
from dataclasses import dataclass

from judge_hook.config import Config
from judge_hook.core.records import Mode
from judge_hook.judges.prompt import Prompts
from judge_hook.judges.rubric import Rubric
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


@dataclass(frozen=True)
class Panel:
    """The judges: which model each is, what it is asked, and by which rubric."""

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
