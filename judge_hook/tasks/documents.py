"""Add to a case the plans and tickets that it names, and report any that cannot be read."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from judge_hook.core.change import Files
from judge_hook.core.globs import glob_matcher
from judge_hook.core.records import ChangeCase, Document
from judge_hook.core.threads import Job
from judge_hook.git.repository import GitTree
from judge_hook.git.task import is_vague
from judge_hook.tasks.mentions import MAX_PLANS, Mention, mentions_in
from judge_hook.tasks.plans import Missing, Plans, Unreadable
from judge_hook.tasks.references import ids_in, is_only_a_link, is_only_an_id

if TYPE_CHECKING:
    from judge_hook.tasks.tickets import Tracker

MAX_TICKETS = 10
_COMMIT_IT_FIRST = "it comes with the change, which may not write its own task; commit it by itself first"


class Reading:
    """Collects the plans and tickets of one case, with notes on those that could not be read."""

    def __init__(self, case: ChangeCase, max_chars: int) -> None:
        self._case = case
        self._max_chars = self._room = max_chars
        self._documents: list[Document] = []
        self._unread: list[str] = []
        self.notes: list[str] = []

    def completed_case(self) -> ChangeCase:
        """The case with its documents attached.

        A task that is only a link or an id of something unread is replaced by the author's claims, unless
        there are acceptance criteria.
        """
        case = self._case.model_copy(update={"documents": self._documents, "unread_documents": self._unread})
        if any(document.is_task for document in self._documents):
            return case
        if is_only_a_link(case.input):
            self.notes.append("a link is not a task, and Judge does not open it; give the task as text")
        elif not case.task_is_claim and is_only_an_id(case.input):
            self.notes.append("a ticket's id alone is not a task; `judge.ticketCommand` must give its text")
        else:
            return case
        if case.acceptance:
            return case
        messages_as_task = {"input": case.claims, "claims": "", "task_is_claim": True, "whole": False}
        return case.model_copy(update=messages_as_task)

    def read_plans(self, on_disk: Files, exclude: Sequence[str]) -> None:
        """Read the plans that the task names, and then those that only its background or claims name."""
        case = self._case
        of_task = {one.name: one for one in mentions_in(f"{case.input}\n{case.acceptance}")}
        of_background = {one.name: one for one in mentions_in(f"{case.claims}\n{case.background}")}
        if not of_task and not of_background:
            return
        plans = Plans(case.change, on_disk, case.kept_plans, glob_matcher(exclude))
        for mention in sorted(of_task.values(), key=lambda one: not one.is_followed):
            self._read_plan(plans, mention, is_task=True)
        for name, mention in of_background.items():
            if name not in of_task:
                self._read_plan(plans, mention, is_task=False)

    def read_plans_of_tickets(self, on_disk: Files, exclude: Sequence[str]) -> None:
        """Read the plans that the task's tickets say to follow.

        Notes leave out these plans' names, since a note may be posted.
        """
        for ticket in [one for one in self._documents if one.kind == "ticket" and one.is_task]:
            followed = [one for one in mentions_in(ticket.text) if one.is_followed and not one.is_written]
            plans = Plans(self._case.change, on_disk, {}, glob_matcher(exclude))
            for mention in followed:
                try:
                    path, text = plans.read(mention.name)
                    self._add(Document(kind="plan", name=path, text=text, is_task=True))
                except Unreadable as error:
                    self._report(f"a plan that {ticket.name} names", str(error), is_needed=True)

    def _read_plan(self, plans: Plans, mention: Mention, is_task: bool) -> None:
        if mention.is_written and not mention.is_followed:
            return
        try:
            path, text = plans.read(mention.name)
            self._add(Document(kind="plan", name=path, text=text, is_task=is_task and mention.is_followed))
        except Missing as missing:
            if mention.is_followed and not mention.is_written:
                self._report_missing(plans, mention.name, str(missing), is_task)
        except Unreadable as error:
            self._report(f"the plan {mention.name}", str(error), is_task and mention.is_followed)

    def _report_missing(self, plans: Plans, name: str, why: str, is_task: bool) -> None:
        if not plans.comes_with_change(name):
            self._report(f"the plan {name}", why, is_task)
        elif is_task and not self._case.task_is_claim:
            self._report(f"the plan {name}", _COMMIT_IT_FIRST, is_needed=True)
        else:  # its author wrote the task too, so nothing was rewritten
            self.notes.append(f"the plan {name} comes with the change, so it was judged as part of the work")

    def read_tickets(self) -> None:
        """Read the tickets that the task, the branch and the commit messages name."""
        case = self._case
        of_task = ids_in(f"{case.input}\n{case.acceptance}")
        of_branch = ids_in(case.branch)
        candidates = list(dict.fromkeys([*of_task, *of_branch, *ids_in(case.claims)]))
        if not candidates:
            return
        from judge_hook.tasks.tickets import find_tracker

        after = case.change.after
        tracker = find_tracker(after.repository.root if isinstance(after, GitTree) else Path.cwd())
        if tracker.problem():
            self.notes.append(f"no ticket was read: {tracker.problem()}")
        if case.task_is_claim and is_vague(case.input):
            of_task = of_branch
        self._read_from(tracker, tracker.ids_among(candidates), of_task)

    def _read_from(self, tracker: "Tracker", tickets: Sequence[str], of_task: Sequence[str]) -> None:
        if len(tickets) > MAX_TICKETS:
            why = f"Judge reads {MAX_TICKETS} at most"
            self._report(f"the ticket {tickets[MAX_TICKETS]}", why, is_needed=self._case.whole)
        jobs = {ticket: Job(partial(tracker.read, ticket)) for ticket in tickets[:MAX_TICKETS]}
        for ticket, job in jobs.items():
            try:
                self._add(Document(kind="ticket", name=ticket, text=job.result(), is_task=ticket in of_task))
            except Unreadable as error:
                why = str(error)
                if error.private_detail and not self._case.is_posted:
                    why += f": {error.private_detail}"
                self._report(f"the ticket {ticket}", why, is_needed=True)

    def _add(self, document: Document) -> None:
        """Add a document, or raise Unreadable if it does not fit.

        It is never cut short, since half a plan would pass for all of it.
        """
        alike = [one for one in self._documents if one.kind == document.kind]
        if any(one.name == document.name for one in alike):
            return
        if document.kind == "plan" and len(alike) == MAX_PLANS:
            raise Unreadable(f"Judge reads {MAX_PLANS} at most")
        if len(document.text) > self._room:
            raise Unreadable(f"the judges have room for {self._max_chars:,} characters of plans and tickets")
        self._room -= len(document.text)
        self._documents.append(document)

    def _report(self, what: str, why: str, is_needed: bool) -> None:
        self.notes.append(f"{what} was not read: {why}")
        if is_needed:
            self._unread.append(what)


def with_documents(
    case: ChangeCase, on_disk: Files, exclude: Sequence[str], max_chars: int
) -> tuple[ChangeCase, list[str]]:
    """Return the case with its plans and tickets, and the notes for its outcome."""
    reading = Reading(case, max_chars)
    reading.read_plans(on_disk, exclude)
    if not case.is_past:  # a ticket may tell what went wrong later
        reading.read_tickets()
    reading.read_plans_of_tickets(on_disk, exclude)
    completed = reading.completed_case()
    return completed, reading.notes
