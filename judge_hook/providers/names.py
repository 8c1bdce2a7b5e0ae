"""A model's name: PROVIDER/NAME, and @EFFORT after it to say how hard the model should think."""

from typing import NamedTuple

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
PROGRAMS = ("claude", "codex", "opencode")


class ModelName(NamedTuple):
    """The parts of a model's name. The last two may be empty."""

    provider: str
    name: str
    effort: str


def split_model(model: str) -> ModelName:
    """Split a model's name into its parts.

    Text after an @ that is no effort belongs to the name, as in Vertex's dated models.
    """
    rest, at, effort = model.rpartition("@")
    if not at or effort not in EFFORTS:
        rest, effort = model, ""
    provider, _, name = rest.partition("/")
    return ModelName(provider, name, effort)
