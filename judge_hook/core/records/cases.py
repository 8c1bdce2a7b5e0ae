"""What goes into the gate: a task, and the work done for it."""

from typing import Annotated, Literal

from pydantic import Field, GetPydanticSchema
from pydantic_core import core_schema

from judge_hook.core.change import Change
from judge_hook.core.records.base import Record, Text

# pydantic's `InstanceOf` would build a schema of the whole dataclass, which slows every push.
_ANY_CHANGE = GetPydanticSchema(lambda *_: core_schema.is_instance_schema(Change))


class Constraints(Record):
    """What a case's work must or must not hold. The rules check these."""

    must_include: list[Text] = []
    must_not_include: list[Text] = []
    scope: list[Text] = []
    required_headings: list[Text] = []
    json_schema: dict[str, object] | None = None


class Case(Record):
    """A task (`input`) and the work done for it (`model_output`: text, or a git diff)."""

    case_id: Text = "case"
    input: Text
    model_output: Text
    acceptance: Text = ""
    layer: Text | None = None
    expected_constraints: Constraints = Field(default_factory=Constraints)
    rubric: dict[str, Text] = {}
    label: Literal["good", "bad"] | None = None


class Document(Record):
    """A plan or a ticket that a case names."""

    kind: Literal["plan", "ticket"]
    name: Text  # a path, or a ticket's id
    text: Text
    is_task: bool  # the task points to it; otherwise it is background


class ChangeCase(Case):
    """A case whose work is read from git or from files."""

    model_output: Text = ""
    change: Annotated[Change, _ANY_CHANGE] = Field(exclude=True)
    whole: bool = False  # is this all the work for the task, or one step of it?
    task_is_claim: bool = False  # the author wrote the task, as in commit messages
    from_conversation: bool = False  # the task is what a user wrote to an agent
    claims: Text = ""  # what else the author says of the work
    background: Text = ""
    is_past: bool = False  # it landed long ago, so its judges must be told nothing of today
    branch: Text = ""
    closing_words: Text = ""  # what an agent said when it stopped
    # The plans that were on disk when an agent's turn began: each one's path and text, by its name.
    kept_plans: dict[Text, tuple[Text, Text]] = {}
    documents: list[Document] = []  # filled in just before the judges are asked
    unread_documents: list[Text] = []  # those that the work cannot be accepted without
    is_posted: bool = False  # the outcome goes to GitHub, so it must hold nothing of a ticket
    notes: list[str] = []
    left_out: list[str] = []  # for the user: commits that come with the change, and why no judge reads them
    dismissed: frozenset[str] = frozenset()  # the ids of findings that a person accepted in those commits
