"""Who is Judge itself, who may decide, and whom to ask."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from urllib.parse import quote

from judge_hook.config.github import ACCOUNT, GitHubConfig
from judge_hook.core.change import Files
from judge_hook.core.errors import JudgeError
from judge_hook.core.globs import glob_matcher
from judge_hook.core.records import Outcome
from judge_hook.core.text import decode
from judge_hook.github.client import Client
from judge_hook.github.payloads import User, read

_CODEOWNERS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")  # GitHub reads the first there is
_MAX_PATHS = 300  # enough to find as many owners as can be asked


class People:
    """Asks GitHub only when it must, and once for each person."""

    def __init__(self, client: Client, config: GitHubConfig) -> None:
        self._client, self._config = client, config
        self._permissions: dict[str, str] = {}
        self._members: dict[str, bool] = {}

    @cached_property
    def token_owner(self) -> str | None:
        user = self._client.find("/user")  # an app's token, as a workflow's is, has none
        return read(User, user).login if user else None

    def is_judge(self, user: User) -> bool:
        return user.login == self._config.bot.lower() or user.login == self.token_owner

    def _permission(self, user: User) -> str:
        if user.login not in self._permissions:
            path = f"collaborators/{quote(user.login)}/permission"
            reply = self._client.find(path, absent=(404,))
            self._permissions[user.login] = reply["permission"] if reply else "none"
        return self._permissions[user.login]

    def can_write(self, user: User) -> bool:
        return user.type != "Bot" and self._permission(user) in ("admin", "write")

    def objection(self, user: User, author: str) -> str | None:
        """Why this person cannot decide; None if they can."""
        if user.type == "Bot":
            return "a bot cannot decide"
        if self._config.deciders:
            if not any(self._is(user, name) for name in self._config.deciders):
                return "they are not among the `deciders`"
        elif not self.can_write(user):
            return "they have no write access"
        if user.login == author and self._permission(user) != "admin":
            return "the author can decide only as an admin"
        return None

    def _is(self, user: User, name: str) -> bool:
        organisation, _, team = name.partition("/")
        if not team:
            return user.login == name
        path = f"/orgs/{organisation}/teams/{team}/memberships/{quote(user.login)}"
        if path not in self._members:
            self._members[path] = (self._client.find(path) or {}).get("state") == "active"
        return self._members[path]


def whom_to_ask(config: GitHubConfig, policy: Files, outcome: Outcome, author: str) -> list[str]:
    """The configured reviewers, else the code owners, those of the doubted files first. Never the author."""
    if named := [name for name in config.reviewers if name != author]:
        return list(dict.fromkeys(named))
    text = next((decode(data) for path in _CODEOWNERS if (data := policy.read(path)) is not None), "")
    paths = [finding.path for finding in outcome.findings if finding.severity != "note"]
    paths += [defect.path for defect in outcome.defects()]
    paths += [*outcome.coverage.judged, *(skipped.path for skipped in outcome.coverage.skipped)]
    listed = list(dict.fromkeys(filter(None, paths)))[:_MAX_PATHS]
    return [name for name in code_owners(text, listed) if name != author]


def code_owners(text: str, paths: Sequence[str]) -> list[str]:
    """The last line that matches a path names its owners. Those given by e-mail cannot be asked."""
    owners: dict[str, list[str]] = {}
    left = list(dict.fromkeys(paths))
    for pattern, names in reversed(list(_owner_lines(text))):
        try:
            matches = glob_matcher([pattern])
        except JudgeError:
            continue  # as GitHub skips a line that it cannot read
        # Unlike in .gitignore, `docs/*` does not reach into folders.
        shallow = pattern.endswith("/*") and "**" not in pattern
        depth = pattern.lstrip("/").count("/")
        owners |= {p: names for p in left if matches(p) and not (shallow and p.count("/") > depth)}
        left = [path for path in left if path not in owners]
    return list(dict.fromkeys(name for path in paths for name in owners.get(path, [])))


def _owner_lines(text: str) -> Iterator[tuple[str, list[str]]]:
    for line in text.splitlines():
        words = re.findall(r"(?:\\.|\S)+", re.split(r"(?<!\S)#", line, maxsplit=1)[0])
        if words and not words[0].startswith("!"):
            names = [word[1:].lower() for word in words[1:] if re.fullmatch(f"@{ACCOUNT}", word, re.ASCII)]
            yield re.sub(r"(?<!\\)([\[\]])", r"\\\1", words[0]), names  # brackets are no ranges here
