"""Ask for a reply in a schema where the server takes one, and without where it does not."""

from collections.abc import Callable

from judge_hook.providers.base import Completion
from judge_hook.providers.service_errors import ServiceError


class SchemaSupport:
    """Remembers, for this run, whether one model's server accepts a schema for the reply.

    Doing without a schema is safe: the prompt shows the shape, and every reply is checked.
    """

    def __init__(self) -> None:
        self._is_supported = True

    def ask(self, send: Callable[[bool], Completion]) -> Completion:
        """Call `send(True)` to ask with the schema, and `send(False)` if that is turned down."""
        if self._is_supported:
            try:
                return send(True)
            except ServiceError as error:
                if not error.may_concern_the_schema:
                    raise
        completion = send(False)
        self._is_supported = False  # only now is it sure that the schema was the cause
        return completion
