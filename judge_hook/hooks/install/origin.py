"""Where this installation came from, so that a repository's files can name the same source."""

import json
import re
from typing import NamedTuple

_PUBLIC_URL = r"(?:https?://|git://|ssh://git@)[\w.:/~%+-]+"
_ON_GITHUB = r"[/@]github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?$"


class Origin(NamedTuple):
    """The git repository and commit that Judge was installed from."""

    url: str
    commit: str

    @property
    def action(self) -> str | None:
        """This origin as a workflow's `uses` value, `OWNER/REPO@COMMIT`, or None if it is not on GitHub."""
        repository = re.search(_ON_GITHUB, self.url)
        return f"{repository[1]}@{self.commit}" if repository else None


def find_origin() -> Origin | None:
    """Return the origin if others can use it: a git URL with no password and no local path."""
    from importlib.metadata import distributions

    records = (one.read_text("direct_url.json") for one in distributions(name="judge-hook"))
    source = json.loads(next(records, None) or "{}")
    commit = source.get("vcs_info", {}).get("commit_id")
    if commit and re.fullmatch(_PUBLIC_URL, source["url"]):
        return Origin(source["url"], commit)
    return None
