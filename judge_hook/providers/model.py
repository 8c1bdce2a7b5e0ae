"""The interface that judges call: one stateless turn in, one typed result out.

`Live` and `Replay` answer turns. Every other `Model` wraps one and adds a single thing,
such as a cache or a retry. A wrapper passes on any result that is not its concern.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic, NamedTuple, Protocol, TypeVar

from judge_hook.core.records import Fault, Usage
from judge_hook.providers.base import Capacity, Provider, ProviderFault, Request

if TYPE_CHECKING:
    from judge_hook.providers.allowance import Allowance

Value = TypeVar("Value")


class InvalidReply(Exception):
    """Raised by a turn's reader for a reply that it cannot use."""


@dataclass(frozen=True)
class Turn(Generic[Value]):
    """One call of a model: what to send, how to read the reply, and how long to wait.

    Both times are stretched for a slow model, as the hook's own time is.
    """

    request: Request
    read: Callable[[str], Value]  # is given masked text; raises InvalidReply
    seconds: float  # the limit of each attempt
    status: str = ""  # shown to the user meanwhile
    reserve: float = 0  # seconds of the hook's time that no attempt may use
    attempt: int = 1
    allowance: "Allowance | None" = None  # of the run's budget, if it has one
    has_fallback: bool = False  # another model can answer, so this one is not waited for twice


@dataclass(frozen=True)
class Answer(Generic[Value]):
    """A reply that the turn's reader accepted."""

    value: Value
    text: str  # masked, and the same whether it comes from the model or the cache
    model: str  # the one that answered
    usage: Usage


@dataclass(frozen=True)
class Failure:
    """A turn that brought no usable reply. The last four fields are ProviderFault's."""

    fault: Fault
    usage: Usage = field(default_factory=Usage)
    retry: bool = False
    wait: float | None = None
    rate_limited: bool = False
    of_request: bool = False

    @classmethod
    def of(cls, error: ProviderFault, usage: Usage) -> "Failure":
        """Make a result of what a provider raised."""
        fault = Fault(code=error.code, message=str(error))
        return cls(fault, usage, error.retry, error.wait, error.rate_limited, error.of_request)

    @property
    def shows_outage(self) -> bool:
        """Whether the model is down. One that refuses a request, or replies badly, is not."""
        return self.fault.code in ("timeout", "provider_error") and not self.of_request


@dataclass(frozen=True)
class Waiting:
    """A turn whose request is in a batch that has not been answered yet."""

    usage: Usage = field(default_factory=Usage)


Result = Answer[Value] | Failure | Waiting


class ModelInfo(NamedTuple):
    """A model's identity and its limits."""

    name: str  # PROVIDER/NAME
    endpoint: str
    capacity: Capacity

    @classmethod
    def of(cls, provider: Provider) -> "ModelInfo":
        """Describe a provider's model."""
        return cls(provider.model, provider.endpoint, provider.capacity)


class Model(Protocol):
    """Something that answers turns, for any number of threads at once."""

    info: ModelInfo

    def ask(self, turn: Turn[Value]) -> Result[Value]:
        """Take one turn. A model's fault is a result, and is never raised."""
