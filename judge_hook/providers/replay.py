"""A model that answers from a batch's replies, and collects the requests that have none."""

from collections.abc import Callable

from judge_hook.core.hashing import hash_of
from judge_hook.core.records import Usage
from judge_hook.providers.base import Completion, ProviderFault
from judge_hook.providers.chat import ChatCompletions
from judge_hook.providers.model import Failure, ModelInfo, Result, Turn, Value, Waiting
from judge_hook.providers.reading import result_of

CUSTOM_ID = r"judge-[0-9a-f]{32}"


def custom_id(*parts: object) -> str:
    """Make a batch request's id: a hash of the parts that identify it, which reveals none of them."""
    return f"judge-{hash_of(*parts)[:32]}"


class Replay:
    """A model that answers from a batch's imported replies, and exports the requests that have none.

    It calls no provider. A request's id is the hash of all that is in it.

    `find_reply` takes an id, and raises ProviderFault if the batch failed that request.
    `export` takes the model's name, the id and the body of a request with no reply yet.
    Requests with another `salt` get other ids, and so cannot share replies.
    """

    def __init__(
        self,
        info: ModelInfo,
        find_reply: Callable[[str], Completion | None],
        export: Callable[[str, str, object], None],
        salt: str = "",
    ) -> None:
        self.info = info
        self._find_reply = find_reply
        self._export = export
        self._salt = salt
        self._chat = ChatCompletions(info.name, info.endpoint, key="")

    def ask(self, turn: Turn[Value]) -> Result[Value]:
        """Read the turn's reply if it has been imported, or else export its request."""
        body = self._chat.body(turn.request)
        # Each attempt has an id of its own, so an invalid reply gets its one retry.
        name = custom_id(self._salt, self.info.name, body, turn.request.sample, turn.attempt)
        try:
            completion = self._find_reply(name)
        except ProviderFault as error:
            return Failure.of(error, Usage(calls=1))
        if completion is None:
            self._export(self.info.name, name, body)
            return Waiting()
        usage = completion.usage.model_copy(update={"calls": 1})
        return result_of(completion._replace(usage=usage), turn, self.info.name)
