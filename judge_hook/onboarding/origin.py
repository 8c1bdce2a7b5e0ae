"""Where this installation came from, so that a repository's files can name the same source."""

import json
import re
from typing import NamedTuple


class Origin(NamedTuple):
    url: str
    commit: str


def find_origin() -> Origin | None:
    """None unless it is a git URL that others can use: no path of this machine, and no password."""
    from importlib.metadata import distributions

    record = next((one.read_text("direct_url.json") for one in distributions(name="judge-hook")), None)
    source = json.loads(record or "{}")
    commit = source.get("vcs_info", {}).get("commit_id")
    if commit and re.fullmatch(r"(?:https?://|git://|ssh://git@)[\w.:/~%+-]+", source["url"]):
        return Origin(source["url"], commit)
    return None
