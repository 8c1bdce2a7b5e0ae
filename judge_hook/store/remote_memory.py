"""What this clone remembers about a remote, so that it seldom has to ask."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from judge_hook.core.hashing import hash_of
from judge_hook.store.files import write_atomically


@dataclass
class RemoteMemory:
    """The facts that held when Judge last looked at the remote."""

    urls: str  # a hash of where the remote was; a URL may hold a password
    # The commits of tracking refs that may have come from another place.
    doubted: list[str] = field(default_factory=list)
    moved: bool = False  # the URL has changed, so `REMOTE/HEAD` may be out of date too
    default_branch: str = ""  # as the remote itself named it
    tracking_head: str = ""  # what `REMOTE/HEAD` named at that time
    config_time: int = 0  # when the clone's git config had last been written
    asked_at: float = 0
    copied_at: float = 0  # when the default branch was last fetched for its policy


def load_memory(store: Path, remote: str) -> RemoteMemory | None:
    """Read what is remembered about a remote. A damaged file counts as nothing."""
    try:
        return RemoteMemory(**json.loads(_path(store, remote).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def save_memory(store: Path, remote: str, memory: RemoteMemory) -> None:
    """Store what is known about a remote. If that fails, the remote is asked again next time."""
    with suppress(OSError):
        write_atomically(_path(store, remote), json.dumps(asdict(memory)).encode())


def _path(store: Path, remote: str) -> Path:
    return store / "remotes" / f"{hash_of(remote)}.json"
