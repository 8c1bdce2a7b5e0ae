from typing import Annotated, Literal

from pydantic import Field

from judge_hook.config.budget import BudgetConfig
from judge_hook.config.github import GitHubConfig
from judge_hook.config.harness import CalibrationConfig
from judge_hook.config.paths import GateMode, PathsTable
from judge_hook.config.rules import RulesConfig
from judge_hook.config.run import RunConfig
from judge_hook.config.table import Table
from judge_hook.config.terms import TermsConfig

Seconds = Annotated[float, Field(gt=0, le=86_400)]
Confirm = Literal["doubtful", "always", "never"]
RULES_ONLY = "none"


class Models(Table):
    quick: str | None = None
    deep: str | None = None
    tiebreaker: str | None = None


class Timeouts(Table):
    quick: Seconds = 30
    deep: Seconds = 60
    tiebreaker: Seconds = 45
    hook: Seconds = 150


class Config(Table):
    model: str | None = None
    fallback: str | None = None
    rubric: str = "kls"
    prompts: str | None = None
    confirm: Confirm = "doubtful"
    repeats: Annotated[int, Field(ge=1, le=3)] | None = None
    mode: GateMode = "enforce"
    on_escalate: Literal["pass", "block"] = "pass"
    max_chunks: Annotated[int, Field(ge=1, le=100)] = 12
    context_tokens: Annotated[int, Field(ge=0, le=100_000)] = 12_000
    max_turns: Annotated[int, Field(ge=1, le=10)] = 4
    guidance: list[str] | None = None
    sensitive: list[str] = []
    exclude: list[str] = []
    paths: list[PathsTable] = []
    thresholds: dict[str, float] = {}
    # `model_construct` spares each table the building of its own validator.
    models: Models = Field(default_factory=Models.model_construct)
    terms: TermsConfig = Field(default_factory=TermsConfig.model_construct)
    timeouts: Timeouts = Field(default_factory=Timeouts.model_construct)
    budget: BudgetConfig = Field(default_factory=BudgetConfig.model_construct)
    rules: RulesConfig = Field(default_factory=RulesConfig.model_construct)
    github: GitHubConfig = Field(default_factory=GitHubConfig.model_construct)
    run: RunConfig | None = None
    calibration: CalibrationConfig = Field(default_factory=CalibrationConfig.model_construct)

    def model_for(self, tier: str) -> str | None:
        """The tier's own model, else the common one, else another tier's."""
        named = self.models
        own: str | None = getattr(named, tier)
        return own or self.model or named.deep or named.quick or named.tiebreaker

    @property
    def has_path_modes(self) -> bool:
        """Whether some paths have a mode of their own."""
        return any(table.mode for table in self.paths)

    @property
    def is_all_shadow(self) -> bool:
        """Whether nothing in the repository is enforced."""
        return self.mode == "shadow" and all(table.mode != "enforce" for table in self.paths)

    @property
    def rules_only(self) -> bool:
        return self.model_for("quick") == RULES_ONLY
