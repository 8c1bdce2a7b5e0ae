from dataclasses import dataclass
from typing import NamedTuple

from judge_hook.masking import mask
from judge_hook.progress import Progress
from judge_hook.records import FaultCode, Usage


@dataclass
class Request:
    system: str  # the same for every change, and first, so that vendors' prompt caches hit
    user: str
    schema: dict[str, object]
    sample: int = 0  # tells repeats of one request apart

    def __post_init__(self) -> None:
        self.system, self.user = mask(self.system), mask(self.user)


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
