from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from judge_hook.core.progress import Progress
from judge_hook.core.records import FaultCode, Usage
from judge_hook.secrets.masking import mask

CUT_SHORT = "the reply was cut short"
FILTERED = "the vendor's filter withheld the reply"
MAX_RESPONSE_BYTES = 4 * 2**20


@dataclass
class Request:
    system: str  # the same for every change, and first, so that vendors' prompt caches hit
    user: str
    schema: dict[str, object]
    sample: int = 0  # tells repeats of one request apart

    def __post_init__(self) -> None:
        self.system, self.user = mask(self.system), mask(self.user)

    def messages(self) -> list[dict[str, object]]:
        return [{"role": "system", "content": self.system}, {"role": "user", "content": self.user}]


class Completion(NamedTuple):
    text: str
    usage: Usage
    flaw: str = ""  # why the text is no answer: cut, refused, filtered


class ProviderFault(Exception):
    def __init__(
        self, message: str, code: FaultCode = "provider_error", retry: bool = True, wait: float | None = None
    ) -> None:
        super().__init__(message)
        self.code, self.retry, self.wait = code, retry, wait


class NoModel(ProviderFault):
    """No model can be asked. The message is the one line that fixes it."""

    def __init__(self, fix: str) -> None:
        super().__init__(fix, "no_model", retry=False)


@contextmanager
def expecting(shape: str) -> Iterator[None]:
    """Around code that picks an answer apart: a missing or mistyped part is the sender's fault."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
        raise ProviderFault(f"the answer is not {shape}") from None


class Provider:
    model: str  # PROVIDER/NAME
    endpoint: str  # with `model`, it tells cached replies apart
    chunk_chars = 120_000
    slowness = 1  # multiplies the time limits
    concurrency = 36

    def prepare(self, progress: Progress) -> None:
        """Slow set-up that no time limit counts. Called before each uncached request."""

    def complete(self, request: Request, timeout: float) -> Completion:
        """One attempt; raises ProviderFault. The caller stops waiting after `timeout` seconds."""
        raise NotImplementedError


class OwnHardware(Provider):
    """A model on the user's own machine: slow, short of memory, and able to do one thing at a time."""

    chunk_chars = 24_000
    slowness = 10
    concurrency = 1
