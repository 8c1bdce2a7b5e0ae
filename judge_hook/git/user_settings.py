"""Read settings from the user's own git config, where nothing that works in a repository can put them."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from judge_hook.git.runner import Git, NotARepository

_USERS_SCOPES = ("system", "global")


class UserSettings(NamedTuple):
    """The values that count, in git's order, and the names of the settings that do not."""

    values: dict[str, list[str]]
    ignored: list[str]  # they stand in the clone's config, or in a file of the work tree


def read_user_settings(folder: Path, root: Path | None, names: Collection[str]) -> UserSettings:
    """Read these settings as git sees them in `folder`, whose work tree is at `root`."""
    try:
        listed = Git(folder).text("config", "-z", "--show-scope", "--show-origin", "--list", ok=(0, 1))
    except NotARepository:  # there is no git
        listed = ""
    by_key = {name.lower(): name for name in names}
    settings = UserSettings({name: [] for name in names}, [])
    fields = listed.split("\0")
    for scope, origin, entry in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
        key, _, value = entry.partition("\n")
        if key not in by_key:
            continue
        # The user's own file may include one that the repository holds.
        if scope in _USERS_SCOPES and not is_inside(folder / origin.removeprefix("file:"), root):
            settings.values[by_key[key]].append(value)
        else:
            settings.ignored.append(by_key[key])
    return settings


def is_inside(path: Path, root: Path | None) -> bool:
    """Whether the path, or what it links to, is in the work tree."""
    places = (os.path.abspath(path), os.path.realpath(path))
    return root is not None and any(Path(place).is_relative_to(root) for place in places)
