"""The interface that each wire protocol implements: a request in, a completion out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from judge_hook.core.fence import mask_between_tags
from judge_hook.core.progress import Progress
from judge_hook.core.records import FaultCode, Usage
from judge_hook.secrets.masking import mask

CUT_SHORT = "the reply was cut short"
MAX_RESPONSE_BYTES = 4 * 2**20


@dataclass(frozen=True)
class Message:
    """One message of a conversation. Secrets in it are masked when it is made."""

    role: Literal["user", "assistant"]
    text: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", mask_between_tags(self.text))


@dataclass(frozen=True)
class Request:
    """All that a model is sent for one turn. Secrets in it are masked when it is made.

    The messages alternate, and start and end with the user's.
    """

    system: str  # the same for every change, so that vendors' prompt caches hit
    messages: Sequence[Message]
    schema: dict[str, object]  # of the reply
    sample: int = 0  # tells repeats of one request apart
    may_continue: bool = False  # another turn may follow, so a vendor should cache this one

    def __post_init__(self) -> None:
        object.__setattr__(self, "system", mask(self.system))
        object.__setattr__(self, "messages", tuple(self.messages))

    def followed_by(self, reply: str, message: str, *, may_continue: bool = True) -> "Request":
        """Make the next turn's request: this one, the model's reply, and a new message."""
        messages = [*self.messages, Message("assistant", reply), Message("user", message)]
        return replace(self, messages=messages, may_continue=may_continue)

    @property
    def whole_text(self) -> str:
        """The system prompt and every message as one text, for measuring its size."""
        return "".join([self.system, *(message.text for message in self.messages)])

    def cache_points(self) -> list[int]:
        """List the messages at whose end a vendor's prompt cache should be marked.

        One mark reads what the last turn wrote. The other writes this turn, which costs
        extra, so it is set only if a further turn may read it.
        """
        last = len(self.messages) - 1
        points = [last - 2] if last >= 2 else []
        if self.may_continue:
            points.append(last)
        return points


class Completion(NamedTuple):
    """What a model sent back."""

    text: str
    usage: Usage
    problem: str = ""  # why the text is no whole answer, if it is not
    refusal: str = ""  # the category or the words with which the model declined, if it did


class ProviderFault(Exception):
    """A model or its service failed.

    `retry` says whether a second attempt could help, and `wait` how many seconds the
    service asked to be left alone first. `of_request` says that the cause lies with this
    one request, so that the service may well be up.
    """

    def __init__(
        self,
        message: str,
        code: FaultCode = "provider_error",
        *,
        retry: bool = True,
        wait: float | None = None,
        rate_limited: bool = False,
        of_request: bool = False,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.retry = retry
        self.wait = wait
        self.rate_limited = rate_limited
        self.of_request = of_request


class NoModel(ProviderFault):
    """No model can be asked. The message is the one line that fixes it."""

    def __init__(self, fix: str) -> None:
        super().__init__(fix, "no_model", retry=False)


@contextmanager
def expecting(shape: str) -> Iterator[None]:
    """Turn errors from parsing a response in this block into a ProviderFault that names the `shape`."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
        raise ProviderFault(f"the answer is not {shape}") from None


class Capacity(NamedTuple):
    """A model's limits: its largest chunk, its slowness and its concurrent requests."""

    chunk_chars: int = 120_000  # the longest chunk that it is shown
    slowness: int = 1  # multiplies every time limit
    concurrency: int | None = None  # its own limit on requests at once, if it has one


# A model on the user's machine is slow, short of memory, and does one thing at a time.
OWN_HARDWARE = Capacity(chunk_chars=24_000, slowness=10, concurrency=1)


class Provider:
    """One model, reached by one wire protocol."""

    model: str  # PROVIDER/NAME
    endpoint: str  # with `model`, it tells cached replies apart
    capacity = Capacity()

    def prepare(self, progress: Progress) -> None:
        """Do slow set-up, which no time limit counts. Called before each request."""

    def complete(self, request: Request, timeout: float) -> Completion:
        """Make one attempt. Raises ProviderFault, or TimeoutError after `timeout` seconds."""
        raise NotImplementedError
