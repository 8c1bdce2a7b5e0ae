"""One repository's REST API through PyGithub, with Judge's own rules for retries."""

import re
import time
from collections.abc import Container, Iterator, Mapping
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl, urlsplit

from github import Auth, Github, GithubException
from pydantic import BaseModel, ValidationError
from requests.utils import parse_header_links

from judge_hook import __version__
from judge_hook.config.table import explain
from judge_hook.core.errors import JudgeError
from judge_hook.core.text import shorten

BACK_OFF_SECONDS = 1.0
NOT_THERE = (403, 404, 410)  # the answers for what is missing, switched off or hidden from the token
_UNSTATED_RATE_LIMIT_WAIT = 60

Query = dict[str, str | int]
SomePayload = TypeVar("SomePayload", bound=BaseModel)


class GitHubError(JudgeError):
    """A call to GitHub failed."""

    def __init__(self, message: str, status: int = 0, wait: float | None = None) -> None:
        super().__init__(message)
        self.status = status  # 0 if there was no usable reply
        self.wait = wait  # the seconds until a rate limit ends; None for any other fault

    @property
    def refused(self) -> bool:
        """Whether the error is a 4xx reply other than a rate limit, so that a retry would fail too."""
        return 400 <= self.status < 500 and self.wait is None


class _Reply(NamedTuple):
    headers: Mapping[str, str]
    data: Any


def parse(kind: type[SomePayload], data: object) -> SomePayload:
    """Validate something that GitHub sent."""
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        name = kind.__name__.lstrip("_").lower()
        raise GitHubError(f"the {name} that GitHub sent cannot be read: {explain(error)}") from None


class Client:
    """Makes the calls for one repository, from one thread.

    A path follows /repos/OWNER/NAME, unless it starts with a slash.
    """

    def __init__(
        self, api_url: str, repository: str, token: str, timeout: int = 15, patience: float = 90
    ) -> None:
        """Set up the client. `patience` is the most seconds that all waits for a retry may take together."""
        if not re.fullmatch(r"[!-~]+", token):
            raise JudgeError("the GitHub token is empty, or holds a character that no token has")
        if not api_url.startswith(("http://", "https://")):
            raise JudgeError("GITHUB_API_URL must start with http:// or https://")
        self.api_url = api_url.rstrip("/")
        self.repository = repository
        self.time = 0  # by GitHub's clock, as of its last reply. The runner's clock is never used
        self._patience = patience
        # PyGithub's defaults pause between calls, and repeat a failed write ten times.
        self._requester = Github(
            auth=Auth.Token(token),
            base_url=self.api_url,
            user_agent=f"judge-hook/{__version__}",
            timeout=timeout,
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester

    def get(self, path: str, **query: str | int) -> Any:
        """Send a GET request, and return the reply's JSON."""
        return self._request("GET", path, query).data

    def find(self, path: str, absent: Container[int] = NOT_THERE) -> Any:
        """Like `get`, but returns None if the resource does not exist or the token may not see it."""
        try:
            return self.get(path)
        except GitHubError as error:
            if error.status in absent and error.refused:
                return None
            raise

    def pages(self, path: str, key: str | None = None, **query: str | int) -> Iterator[Any]:
        """Yield a list's items, fetching pages as needed. `key` names the list in a reply that wraps it."""
        query = {"per_page": 100, **query}
        while query:
            headers, data = self._request("GET", path, query)
            items = data.get(key) if key and isinstance(data, dict) else data
            if not isinstance(items, list):
                raise GitHubError(f"GitHub's reply to GET {path} is not a list")
            yield from items
            query = _next_page(headers)

    def list_of(self, kind: type[SomePayload], path: str, **query: str | int) -> list[SomePayload]:
        """Fetch every page of a list from GitHub's API, and validate each item."""
        return [parse(kind, item) for item in self.pages(path, None, **query)]

    def location(self, path: str) -> str:
        """Where GitHub redirects this path to, or an empty string. The redirect is not followed."""
        return self._request("GET", path, {}).headers.get("location", "")

    def write(self, verb: str, path: str, **body: object) -> Any:
        """Send a request that creates, changes or deletes a resource, and return the reply's JSON."""
        return self._request(verb, path, {}, body or None).data

    def _request(self, verb: str, path: str, query: Query, body: object = None) -> _Reply:
        try:
            return self._send(verb, path, query, body)
        except GitHubError as error:
            wait = _wait_before_retry(verb, error)
            if wait is None or wait > self._patience:
                raise
        self._patience -= wait
        time.sleep(wait)
        return self._send(verb, path, query, body)

    def _send(self, verb: str, path: str, query: Query, body: object) -> _Reply:
        url = path if path.startswith("/") else f"/repos/{self.repository}/{path}".rstrip("/")
        try:
            headers, data = self._requester.requestJsonAndCheck(verb, url, query, input=body)
        except GithubException as error:
            said = str(error.data.get("message", "")) if isinstance(error.data, dict) else ""
            message = f"GitHub answered {error.status} to {verb} {url}: {shorten(said, 200)}"
            wait = _rate_limit_wait(error.status, error.headers or {}, said)
            raise GitHubError(message.removesuffix(": "), error.status, wait) from None
        except (OSError, ValueError, RuntimeError) as error:  # the network, broken JSON or a bad redirect
            raise GitHubError(f"GitHub gave no reply to {verb} {url} ({type(error).__name__})") from None
        self.time = _time_of(headers) or self.time
        return _Reply(headers, data)


def _next_page(headers: Mapping[str, str]) -> Query:
    """The query parameters for the next page, from the Link header. Empty on the last page.

    The rest of the link is ignored, so that the token stays on this host.
    """
    links = {link.get("rel"): link["url"] for link in parse_header_links(headers.get("link", ""))}
    return dict(parse_qsl(urlsplit(links.get("next", "")).query))


def _time_of(headers: Mapping[str, str]) -> int | None:
    try:
        return int(parsedate_to_datetime(headers.get("date", "")).timestamp())
    except ValueError:
        return None


def _wait_before_retry(verb: str, error: GitHubError) -> float | None:
    """The seconds to wait before the one retry, or None if there must be none."""
    if error.wait is not None:
        return error.wait  # a rate limit turns a request away unread
    if error.refused or verb != "GET":
        return None  # a write that failed may still have landed
    return BACK_OFF_SECONDS


def _rate_limit_wait(status: int, headers: Mapping[str, str], message: str) -> float | None:
    """The seconds until a rate limit ends, or None if the reply is about something else."""
    if status not in (403, 429):
        return None
    if headers.get("retry-after", "").isdecimal():
        return int(headers["retry-after"])
    reset, now = headers.get("x-ratelimit-reset", ""), _time_of(headers)
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal() and now:
        return max(int(reset) - now, 0) + 1
    if status == 429 or "rate limit" in message.lower():
        return _UNSTATED_RATE_LIMIT_WAIT
    return None
