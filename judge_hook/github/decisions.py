"""What people have decided, derived afresh from the comments and reviews on each run."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from judge_hook.core.records import Outcome, Override
from judge_hook.core.text import shorten
from judge_hook.github.ledger import Dismissal, Entry, Ledger
from judge_hook.github.payloads import Comment, Review
from judge_hook.github.people import People
from judge_hook.render.points import points_of

MAX_DISMISSALS = 30
_USAGE = "write `/judge accept REASON`, `/judge reject REASON`, `/judge dismiss ID REASON` or `/judge run`"


class Command(NamedTuple):
    verb: str  # accept, reject, dismiss or run; empty if it is malformed
    target: str = ""
    reason: str = ""


class Decision(NamedTuple):
    time: datetime
    key: str
    who: str
    verdict: Literal["accept", "reject"]
    reason: str

    def as_override(self, outcome: Outcome) -> Override:
        return Override(
            run_id=outcome.run_id,
            timestamp=self.time.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            task_id=outcome.task_id,
            who=self.who,
            verdict=self.verdict,
            reason=self.reason,
            digest=outcome.digest,
            secrets=[finding.fingerprint for finding in outcome.secret_blocks()],
        )


def parse_command(body: str) -> Command | None:
    """A command opens its comment, so that a quoted one is none."""
    words = body.split()
    if not words or words[0].lower() != "/judge":
        return None
    verb, *rest = words[1:] or [""]
    verb = verb.lower().rstrip(":,.")
    if verb in ("accept", "reject") and rest:
        return Command(verb, reason=" ".join(rest))
    if verb == "dismiss" and rest[1:] and (found := re.fullmatch(r"`?([0-9a-f]+)`?[:,]?", rest[0].lower())):
        return Command(verb, found[1], " ".join(rest[1:]))
    return Command(verb if verb == "run" else "")


class Talk:
    """All that was said about one pull request or branch, with Judge's ledger of it."""

    def __init__(self, ledger: Ledger, comments: Sequence[Comment], people: People, author: str) -> None:
        self.ledger, self._people, self._author = ledger, people, author
        self.reviews: Sequence[Review] = ()
        in_order = sorted(comments, key=lambda comment: (comment.created_at, comment.id))
        self._commands = [(one, command) for one in in_order if (command := parse_command(one.body))]

    def _objection(self, comment: Comment, command: Command) -> str | None:
        if not command.verb:
            return _USAGE
        if command.verb == "run" and self._people.can_write(comment.user):
            return None
        # Anybody with write access can edit anybody's comment.
        if comment.updated_at != comment.created_at and command.verb != "reject":
            return "the comment was edited; write a new one"
        return self._people.objection(comment.user, self._author)

    def _obeyed(self, *verbs: str) -> Iterator[tuple[Comment, Command]]:
        """The newest first."""
        for comment, command in reversed(self._commands):
            if command.verb in verbs and not self._objection(comment, command):
                yield comment, command

    def run_request(self) -> Comment | None:
        """The newest `/judge run`, if no run has served it yet."""
        return next((one for one, _ in self._obeyed("run") if one.id > self.ledger.served), None)

    def can_decide(self, comment: Comment) -> bool:
        return not self._people.objection(comment.user, self._author)

    def dismissals(self) -> list[Dismissal]:
        """Only a finding that was shown can be dismissed. Deleting the comment brings it back."""
        known = {dismissal.id: dismissal for dismissal in self.ledger.dismissals}
        for point in points_of(self.ledger.outcome) if self.ledger.outcome else ():
            finding = f"{point.path or ''} `{shorten(point.quote, 120)}`: {shorten(point.message, 160)}"
            known.setdefault(point.id, Dismissal(id=point.id, finding=finding.strip()))
        targets = dict.fromkeys(command.target for _, command in self._obeyed("dismiss"))
        return [known[target] for target in targets if target in known][:MAX_DISMISSALS]

    def _seen(self, time: datetime, now: Entry) -> Entry | None:
        """What Judge showed at that time, if it was about the change as it is now."""
        seen = self.ledger.seen_at(time.timestamp())
        return seen if seen and seen.digest == now.digest else None

    def decision(self, now: Entry) -> Decision | None:
        """The last command, or a later request for changes; else an approval."""
        reviews = list(self._reviews(now)) if now.verdict == "escalate" and not now.held else []
        firm = [*self._commanded(now), *(review for review in reviews if review.verdict == "reject")]
        return max(firm or reviews, key=lambda decision: decision.time, default=None)

    def _commanded(self, now: Entry) -> Iterator[Decision]:
        for comment, command in self._obeyed("accept", "reject"):
            seen = self._seen(comment.created_at, now)
            if seen and (command.verb == "reject" or now.secrets in ("", seen.secrets)):
                verdict: Literal["accept", "reject"] = "accept" if command.verb == "accept" else "reject"
                key = f"comment {comment.id}"
                yield Decision(comment.created_at, key, comment.user.login, verdict, command.reason)

    def _reviews(self, now: Entry) -> Iterator[Decision]:
        """Each reviewer's last word. GitHub can move `commit_id` on a rebase, so the time must fit too."""
        heads = {None, *(entry.head for entry in [*self.ledger.entries, now] if entry.digest == now.digest)}
        last = {one.user.login: one for one in self.reviews if one.state not in ("COMMENTED", "PENDING")}
        for who, review in last.items():
            if review.state == "DISMISSED" or not review.submitted_at or review.commit_id not in heads:
                continue
            seen = self._seen(review.submitted_at, now)
            if not seen or seen.held or self._people.objection(review.user, self._author):
                continue
            key, words = f"review {review.id}", review.body.strip()
            if review.state == "APPROVED":
                yield Decision(review.submitted_at, key, who, "accept", words or "approved in a review")
            elif review.state == "CHANGES_REQUESTED":
                yield Decision(review.submitted_at, key, who, "reject", words or "requested changes")

    def refusal(self, now: Entry) -> tuple[str, str] | None:
        """Who wrote the last command and why it does not count, so that they are not left guessing."""
        if not self._commands:
            return None
        comment, command = self._commands[-1]
        seen = self.ledger.seen_at(comment.created_at.timestamp())
        if seen and seen.digest != now.digest and seen not in self.ledger.entries[-2:]:
            return None  # long past
        why = self._objection(comment, command)
        if not why and command.verb in ("accept", "reject"):
            if not seen or seen.digest != now.digest:
                why = "it was written before this version of the change was judged"
            elif command.verb == "accept" and now.secrets not in ("", seen.secrets):
                why = "other secrets have been found since"
        if not why and command.verb == "dismiss" and all(command.target != d.id for d in self.dismissals()):
            why = "no finding has that ID"
        return (comment.user.login, why) if why else None
