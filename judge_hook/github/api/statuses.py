"""Read and post the commit statuses that branch protection requires."""

from contextlib import suppress

from judge_hook.core.text import printable, shorten
from judge_hook.github.api.client import Client, GitHubError, parse
from judge_hook.github.state.effects import MAX_DESCRIPTION_CHARS, Status
from judge_hook.github.state.payloads import Payload
from judge_hook.secrets.masking import mask


class PostedStatus(Payload):
    """A status as it stands on a commit."""

    context: str
    state: str
    description: str | None = None
    target_url: str | None = None


class Statuses:
    """Reads and posts commit statuses.

    It skips a post that would change nothing, since GitHub allows a commit at most 1,000 of one name.
    """

    def __init__(self, client: Client, run_url: str) -> None:
        self._client = client
        self._run_url = run_url
        self._in_progress: set[tuple[str, str]] = set()

    def current(self, commit: str, context: str) -> PostedStatus | None:
        """The newest status of this name on the commit."""
        listed = (
            parse(PostedStatus, one) for one in self._client.pages(f"commits/{commit}/status", "statuses")
        )
        return next((status for status in listed if status.context == context), None)

    def post_in_progress(self, commit: str, context: str) -> None:
        """Show that the commit is being judged."""
        self._in_progress.add((commit, context))
        self._write(commit, context, Status("pending", "Judging"), "")

    def post(self, commit: str, context: str, status: Status, url: str = "") -> None:
        """Have the commit show this status. It links to `url`, or else to this run."""
        status = status._replace(description=_as_github_takes_it(status.description))
        if (commit, context) not in self._in_progress:
            with suppress(GitHubError):  # if in doubt, post
                if _shows(self.current(commit, context), status, url):
                    return
        self._write(commit, context, status, url)

    def _write(self, commit: str, context: str, status: Status, url: str) -> None:
        self._client.write(
            "POST",
            f"statuses/{commit}",
            state=status.state,
            context=context,
            description=status.description,
            target_url=url or self._run_url,
        )


def _shows(posted: PostedStatus | None, status: Status, url: str) -> bool:
    if not posted or (url and posted.target_url != url):
        return False
    return (posted.state, posted.description) == (status.state, status.description)


def _as_github_takes_it(description: str) -> str:
    """Mask and trim a status description so that GitHub accepts it.

    GitHub refuses a long description, and any character beyond Unicode's first plane.
    """
    text = "".join(char for char in printable(mask(description)) if char <= "\uffff")
    return shorten(text, MAX_DESCRIPTION_CHARS)
