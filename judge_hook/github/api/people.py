"""Look up which GitHub account Judge posts as, and who may accept or reject a change."""

from functools import cached_property
from urllib.parse import quote

from judge_hook.config.github import GitHubConfig
from judge_hook.github.api.client import Client, parse
from judge_hook.github.state.payloads import Payload, User


class _Access(Payload):
    permission: str


class _Membership(Payload):
    state: str


class People:
    """The repository's permissions. GitHub is asked only when needed, and once for each person."""

    def __init__(self, client: Client, config: GitHubConfig) -> None:
        self._client = client
        self._config = config
        self._permissions: dict[str, str] = {}
        self._memberships: dict[str, bool] = {}

    @cached_property
    def token_owner(self) -> str | None:
        """The login behind the token. An app's token, such as a workflow's, has none."""
        user = self._client.find("/user")
        return parse(User, user).login if user else None

    def is_judge(self, user: User) -> bool:
        """Whether this is the account that Judge posts as."""
        return user.login == self._config.bot.lower() or user.login == self.token_owner

    def can_write(self, user: User) -> bool:
        """Whether this is a person with write access."""
        return user.type != "Bot" and self._permission(user) in ("admin", "write")

    def objection(self, user: User, author: str) -> str | None:
        """Why this person cannot decide on that author's work, or None if they can."""
        deciders = self._config.deciders
        if user.type == "Bot":
            return "a bot cannot decide"
        if deciders and not any(self._is_named_by(name, user) for name in deciders):
            return "they are not among the `deciders`"
        if not deciders and not self.can_write(user):
            return "they have no write access"
        if user.login == author and self._permission(user) != "admin":
            return "the author can decide only as an admin"
        return None

    def _permission(self, user: User) -> str:
        if user.login not in self._permissions:
            reply = self._client.find(f"collaborators/{quote(user.login)}/permission", absent=(404,))
            self._permissions[user.login] = "none" if reply is None else parse(_Access, reply).permission
        return self._permissions[user.login]

    def _is_named_by(self, name: str, user: User) -> bool:
        """Whether `name` is this person's login, or a team that they are in."""
        organisation, _, team = name.partition("/")
        if not team:
            return user.login == name
        path = f"/orgs/{organisation}/teams/{team}/memberships/{quote(user.login)}"
        if path not in self._memberships:
            reply = self._client.find(path)
            self._memberships[path] = reply is not None and parse(_Membership, reply).state == "active"
        return self._memberships[path]
