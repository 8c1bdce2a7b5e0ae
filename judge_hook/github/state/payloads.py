"""The parts of GitHub's events and replies that Judge reads."""

from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field

from judge_hook.core.text import encodable


def _clean_text(text: object) -> str:
    return encodable(str(text or "")).replace("\r\n", "\n")


Sha = Annotated[str, Field(pattern="^[0-9a-f]{40,64}$")]
Body = Annotated[str, BeforeValidator(_clean_text)]


class Payload(BaseModel):
    """The base class of the models for what GitHub sends. Unknown fields are ignored."""

    model_config = ConfigDict(defer_build=True)


class User(Payload):
    """An account. Its login is in lower case, since GitHub ignores case."""

    login: Annotated[str, BeforeValidator(lambda login: str(login).lower())] = "ghost"
    type: str = "User"


Account = Annotated[User, BeforeValidator(lambda user: user or {})]  # null once it is deleted


class Repo(Payload):
    """A repository. It counts as public unless GitHub says otherwise."""

    full_name: str
    default_branch: str = ""
    private: bool = False


class Label(Payload):
    """A label on an issue or a pull request."""

    name: str


class Post(Payload):
    """Any text that somebody wrote on GitHub."""

    user: Account = User()
    body: Body = ""
    html_url: str = ""


class Comment(Post):
    """A comment on an issue or a pull request."""

    id: int
    created_at: AwareDatetime
    updated_at: AwareDatetime


class Review(Post):
    """A review of a pull request."""

    id: int
    state: str
    commit_id: str | None = None
    submitted_at: AwareDatetime | None = None  # None while it is pending


class Issue(Post):
    """An issue, or a pull request as the issues API returns it."""

    number: int
    title: Body = ""
    state: str = "open"
    labels: list[Label] = []
    pull_request: dict[str, Any] | None = None

    def has(self, label: str) -> bool:
        """Whether it has this label."""
        return any(own.name.lower() == label for own in self.labels)


class Tip(Payload):
    """The head or the base of a pull request."""

    ref: str
    sha: Sha
    repo: Repo | None = None


class Pull(Issue):
    """A pull request."""

    head: Tip
    base: Tip
    draft: bool = False
    merged_at: str | None = None
    updated_at: AwareDatetime | None = None

    @property
    def from_fork(self) -> bool:
        """Whether its branch is in another repository, or in one that was deleted."""
        if not self.head.repo or not self.base.repo:
            return True
        return self.head.repo.full_name != self.base.repo.full_name


class MergeGroup(Payload):
    """The commits that a merge queue wants to merge."""

    head_sha: Sha
    head_ref: str
    base_sha: Sha


class Event(Payload):
    """What started the workflow. Each kind of event fills in its own fields."""

    repository: Repo | None = None
    sender: Account = User()
    pull_request: Pull | None = None
    issue: Issue | None = None
    comment: Post | None = None
    merge_group: MergeGroup | None = None
    ref: str | None = None
    before: Sha | None = None
    after: Sha | None = None
    changes: dict[str, Any] = {}
    inputs: dict[str, Any] | None = None


def is_commit(sha: str | None) -> bool:
    """Whether this names a commit. An event gives zeros for a new or a deleted branch."""
    return bool(sha and sha.strip("0"))
