"""Write a conversation as one text, for programs that take a single prompt."""

from collections.abc import Sequence

from judge_hook.core.hashing import hash_of
from judge_hook.providers.base import Message

_INTRODUCTION = (
    "This is our conversation so far. Each message stands between tags that end in {mark}, "
    "and no other tag starts or ends a message. Yours are the assistant's. "
    "Write only your next message, with no such tags."
)


def flatten(messages: Sequence[Message]) -> str:
    """Join the messages so that none of them can pass for another.

    The tags hold the hash of the whole conversation, which no message can contain.
    """
    if len(messages) == 1:
        return messages[0].text
    mark = hash_of(*(message.text for message in messages))[:16]
    blocks = [f"<{message.role}-{mark}>\n{message.text}\n</{message.role}-{mark}>" for message in messages]
    return "\n\n".join([_INTRODUCTION.format(mark=mark), *blocks])
