"""One repository's REST API through PyGithub, with Judge's own rules for retries."""

import re
import time
from collections.abc import Container, Iterator, Mapping
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from github import Auth, Github, GithubException
from requests.utils import parse_header_links

from judge_hook import __version__
from judge_hook.core.errors import JudgeError
from judge_hook.core.text import shorten

BACK_OFF_SECONDS = 1.0
_UNSTATED_RATE_LIMIT_WAIT = 60


class GitHubError(JudgeError):
    """`status` is 0 if GitHub gave no usable reply."""

    def __init__(self, message: str, status: int = 0, wait: float | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.wait = wait  # seconds until a rate limit ends; None for any other fault

    @property
    def refused(self) -> bool:
        """GitHub said no, and would say so again."""
        return 400 <= self.status < 500 and self.wait is None


class Client:
    """Paths follow /repos/OWNER/NAME, unless they start with a slash. Not for use by several threads."""

    def __init__(
        self, api_url: str, repository: str, token: str, timeout: int = 15, patience: float = 90
    ) -> None:
        """`patience` is the number of seconds that all waits for a retry may take together."""
        if not re.fullmatch(r"[!-~]+", token):
            raise JudgeError("the GitHub token is empty, or holds a character that no token has")
        if not api_url.startswith(("http://", "https://")):
            raise JudgeError("GITHUB_API_URL must start with http:// or https://")
        self.repository, self._patience = repository, patience
        # PyGithub's defaults pause between calls, and repeat a failed write ten times.
        self.requester = Github(
            auth=Auth.Token(token),
            base_url=api_url.rstrip("/"),
            user_agent=f"judge-hook/{__version__}",
            timeout=timeout,
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester
        self.time = int(time.time())  # by GitHub's clock, as of its last reply

    def get(self, path: str, **query: str | int) -> Any:
        return self._request("GET", path, query)[1]

    def find(self, path: str, absent: Container[int] = (403, 404, 410)) -> Any:
        """None if there is no such thing, or the token may not see it."""
        try:
            return self.get(path)
        except GitHubError as error:
            if error.status in absent and error.refused:
                return None
            raise

    def pages(self, path: str, key: str | None = None, **query: str | int) -> Iterator[Any]:
        """A list's items, fetched as they are needed. `key` names the list in a reply that wraps it."""
        query = {"per_page": 100, **query}
        while query:
            headers, reply = self._request("GET", path, query)
            items = reply.get(key) if key and isinstance(reply, dict) else reply
            if not isinstance(items, list):
                raise GitHubError(f"GitHub's reply to GET {path} is not a list")
            yield from items
            links = {link.get("rel"): link["url"] for link in parse_header_links(headers.get("link", ""))}
            query = dict(parse_qsl(urlsplit(links.get("next", "")).query))  # the token stays on this host

    def location(self, path: str) -> str:
        """Where GitHub redirects this path to, or "". The redirect is not followed."""
        return str(self._request("GET", path, {})[0].get("location", ""))

    def write(self, verb: str, path: str, **body: object) -> Any:
        return self._request(verb, path, {}, body or None)[1]

    def _request(
        self, verb: str, path: str, query: dict[str, str | int], body: object = None
    ) -> tuple[dict[str, Any], Any]:
        """One more try for a failed read, or after a rate limit. A write that may have landed gets none."""
        try:
            return self._send(verb, path, query, body)
        except GitHubError as error:
            wait = BACK_OFF_SECONDS if error.wait is None else error.wait
            if error.refused or (verb != "GET" and error.wait is None) or wait > self._patience:
                raise
        self._patience -= wait
        time.sleep(wait)
        return self._send(verb, path, query, body)

    def _send(
        self, verb: str, path: str, query: dict[str, str | int], body: object
    ) -> tuple[dict[str, Any], Any]:
        url = path if path.startswith("/") else f"/repos/{self.repository}/{path}".rstrip("/")
        try:
            headers, reply = self.requester.requestJsonAndCheck(verb, url, query, input=body)
        except GithubException as error:
            said = str(error.data.get("message", "")) if isinstance(error.data, dict) else ""
            raise GitHubError(
                f"GitHub answered {error.status} to {verb} {url}: {shorten(said, 200)}".removesuffix(": "),
                error.status,
                _rate_limit_wait(error.status, error.headers or {}, said),
            ) from None
        except (OSError, ValueError, RuntimeError) as error:  # the network; broken JSON; a bad redirect
            raise GitHubError(f"GitHub gave no reply to {verb} {url} ({type(error).__name__})") from None
        if "date" in headers:
            self.time = int(parsedate_to_datetime(headers["date"]).timestamp())
        return headers, reply


def _rate_limit_wait(status: int, headers: Mapping[str, str], message: str) -> float | None:
    if status not in (403, 429):
        return None
    if headers.get("retry-after", "").isdecimal():
        return int(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return max(int(headers["x-ratelimit-reset"]) - time.time(), 0) + 1
    return _UNSTATED_RATE_LIMIT_WAIT if status == 429 or "rate limit" in message.lower() else None
