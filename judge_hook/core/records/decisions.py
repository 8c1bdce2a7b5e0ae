"""What people decided or said about a verdict."""

from typing import Literal

from pydantic import Field

from judge_hook.core.records.base import Entry, Masked, Record, stable_id
from judge_hook.core.records.findings import Locator


class Waiver(Record):
    """A person's acceptance of one finding or defect, valid for as long as its lines are unchanged."""

    id: str = Field(description="The id of the finding or the defect")
    rule: str = Field(default="", description="Empty for a judge's defect")
    path: Masked | None = None
    words: Masked = Field(default="", description="What the rule or the judge said")
    script: str = Field(default="", description="A hash of the defect's reproducer")
    unmet: list[Masked] = Field(default=[], description="The requirements that were listed as not met")
    locator: Locator | None = Field(default=None, description="Null for a secret")
    who: Masked = Field(description="The person, or the team's file")
    reason: Masked

    @property
    def key(self) -> str:
        """An id of the accepted finding or defect, which is the same whoever accepted it."""
        return stable_id(self.rule, self.path, self.id + self.words)


class Override(Entry):
    """A person's decision. `run_id` names the run that they decided on."""

    kind: Literal["override"] = "override"
    who: Masked
    verdict: Literal["accept", "reject"]
    reason: Masked
    digest: str
    secrets: list[str] = Field(
        default=[], description="Fingerprints of the secret findings that the person saw"
    )
    waivers: list[Waiver] = Field(default=[], description="What an accept waives, or a reject takes back")


class Mark(Entry):
    """A person's view of the verdict of the run `run_id`. It counts in reports and decides nothing."""

    kind: Literal["mark"] = "mark"
    who: Masked
    verdict: Literal["accept", "reject"] = Field(description="What the verdict should have been")
    reason: Masked = ""
    digest: str
