"""Load rubrics, which are data files, and apply them to scores.

Verdicts and totals are computed here, never taken from a model.
"""

import hashlib
from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import Field, model_validator

from judge_hook.config.table import Table, parse_toml, validate
from judge_hook.core.bundled import bundled
from judge_hook.core.change import Files
from judge_hook.core.errors import JudgeError
from judge_hook.core.reasons import low_score
from judge_hook.core.records import RoundVerdict

BUILT_IN = ("kls", "hybrid")


class Dimension(Table):
    question: str
    weight: Annotated[float, Field(gt=0)] = 1
    low_below: float | None = None  # a reject names the dimension under this; else `reject_below`


class Rubric(Table):
    name: str
    version: str
    lowest: int = 1
    highest: int = 5
    scale: str
    dimensions: Annotated[dict[str, Dimension], Field(min_length=1, max_length=12)]
    per_dimension: bool = False  # one round, a prompt for each dimension, and no "improve"
    repeats: Annotated[int, Field(ge=1, le=3)] = 1
    reject_below: float | None = None
    accept_each: float | None = None
    accept_total: float
    thresholds: dict[str, float] = {}  # a layer's own `accept_total`

    @model_validator(mode="after")
    def _check_scale(self) -> Self:
        if not 0 <= self.lowest < self.highest <= 100:
            raise ValueError("the scale needs 0 <= lowest < highest <= 100")
        totals = {f"the threshold of {layer}": total for layer, total in self.thresholds.items()}
        for name, total in ({"accept_total": self.accept_total} | totals).items():
            if not self.lowest < total <= self.highest:
                raise ValueError(f"{name} must be above {self.lowest} and at most {self.highest}")
        if not all(name.isidentifier() and name == name.lower() for name in self.dimensions):
            raise ValueError("a dimension's name must be one lower-case word, such as risk_awareness")
        return self

    @property
    def id(self) -> str:
        return f"{self.name}-{self.version}"

    @property
    def asks_for_evidence(self) -> bool:
        """Whether a reject under this rubric is expected to quote a defect."""
        return self.name == "kls"

    def total(self, scores: Mapping[str, float]) -> float:
        weighted = sum(scores[name] * dimension.weight for name, dimension in self.dimensions.items())
        return round(weighted / sum(dimension.weight for dimension in self.dimensions.values()), 6)

    def verdict(self, scores: Mapping[str, float], layer: str | None = None) -> RoundVerdict:
        worst = min(scores.values())
        if worst < (self.reject_below or 0):
            return "reject"
        needed = self.thresholds.get((layer or "").upper(), self.accept_total)
        if worst >= (self.accept_each or 0) and self.total(scores) >= needed:
            return "accept"
        return "reject" if self.per_dimension else "improve"

    def reject_reasons(self, scores: Mapping[str, float]) -> list[str]:
        floors = {name: one.low_below or self.reject_below or 0 for name, one in self.dimensions.items()}
        return [low_score(name) for name, floor in floors.items() if scores[name] < floor] or [
            low_score("score")
        ]


def load_rubric(name: str, policy: Files, thresholds: Mapping[str, float]) -> Rubric:
    data = (
        (bundled("prompts") / f"rubrics/{name}.toml").read_bytes() if name in BUILT_IN else policy.read(name)
    )
    if data is None:
        raise JudgeError(
            f"there is no rubric {name!r}; use {', '.join(BUILT_IN)} or the path of a rubric file"
        )
    values = parse_toml(data, name)
    rubric = validate(Rubric, values, name)
    layers = {layer.upper(): total for layer, total in {**rubric.thresholds, **thresholds}.items()}
    version = rubric.version
    if name not in BUILT_IN or thresholds:  # an edit must show in the log even if nobody raises the version
        version += "+" + hashlib.sha256(ascii((values, layers)).encode()).hexdigest()[:6]
    return validate(Rubric, values | {"thresholds": layers, "version": version}, f"[thresholds] for {name}")
