"""The parts of GitHub's events and replies that Judge reads."""

from typing import Annotated, Any, TypeVar

from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from judge_hook.config.table import explain
from judge_hook.core.text import encodable
from judge_hook.github.client import GitHubError

Sha = Annotated[str, Field(pattern="^[0-9a-f]{40,64}$")]
Body = Annotated[str, BeforeValidator(lambda text: encodable(str(text or "")).replace("\r\n", "\n"))]


class Payload(BaseModel):
    model_config = ConfigDict(defer_build=True)


class User(Payload):
    login: Annotated[str, BeforeValidator(lambda login: str(login).lower())] = "ghost"
    type: str = "User"


Account = Annotated[User, BeforeValidator(lambda user: user or {})]  # null once it is deleted


class Repo(Payload):
    full_name: str
    default_branch: str = ""
    private: bool = False


class Label(Payload):
    name: str


class Post(Payload):
    user: Account = User()
    body: Body = ""
    html_url: str = ""


class Comment(Post):
    id: int
    created_at: AwareDatetime
    updated_at: AwareDatetime


class Review(Post):
    id: int
    state: str
    commit_id: str | None = None
    submitted_at: AwareDatetime | None = None  # not while it is pending


class Issue(Post):
    number: int
    title: Body = ""
    state: str = "open"
    labels: list[Label] = []
    pull_request: dict[str, Any] | None = None

    def has(self, label: str) -> bool:
        return any(own.name.lower() == label for own in self.labels)


class Tip(Payload):
    ref: str
    sha: Sha
    repo: Repo | None = None


class Pull(Issue):
    head: Tip
    base: Tip
    draft: bool = False
    merged_at: str | None = None

    @property
    def from_fork(self) -> bool:
        return not (
            self.head.repo and self.base.repo and self.head.repo.full_name == self.base.repo.full_name
        )


class MergeGroup(Payload):
    head_sha: Sha
    head_ref: str
    base_sha: Sha


class Event(Payload):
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


SomePayload = TypeVar("SomePayload", bound=BaseModel)


def read(kind: type[SomePayload], data: object) -> SomePayload:
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        raise GitHubError(
            f"GitHub sent a {kind.__name__.lower()} that cannot be read: {explain(error)}"
        ) from None
