"""What people have decided, worked out afresh from the comments and reviews in each run."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Generic, Literal, NamedTuple, Protocol, TypeVar

from judge_hook.core.records import Outcome, Override, Verdict
from judge_hook.core.text import shorten
from judge_hook.decisions.waivers import waivers_of
from judge_hook.github.state.commands import USAGE, Command, Verb, parse_command
from judge_hook.github.state.ledger import MAX_ACCEPTS, Accept, Dismissal, Entry, VerdictLedger
from judge_hook.github.state.payloads import Comment, Review, User
from judge_hook.render.points import points_of

MAX_DISMISSALS = 30
# GitHub stamps a new comment's two times one after the other, so they may be a second apart.
_UNEDITED_WITHIN = timedelta(seconds=1)
_DECIDING = ("APPROVED", "CHANGES_REQUESTED")

SomeLedger = TypeVar("SomeLedger", bound=VerdictLedger, covariant=True)


class Permissions(Protocol):
    """Who may do what in the repository."""

    def can_write(self, user: User) -> bool:
        """Whether this is a person with write access."""

    def objection(self, user: User, author: str) -> str | None:
        """Why this person cannot decide on that author's work, or None if they can."""


class Decision(NamedTuple):
    """A person's accept or reject."""

    time: datetime
    key: str  # names the comment or the review
    who: str
    verdict: Literal["accept", "reject"]
    reason: str

    def as_override(self, outcome: Outcome) -> Override:
        """The log's record of this decision on that outcome."""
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


class Refusal(NamedTuple):
    """Whose command was not obeyed, and why."""

    who: str
    why: str


def _key_of(said: Comment | Review) -> str:
    return f"comment {said.id}" if isinstance(said, Comment) else f"review {said.id}"


class Discussion(Generic[SomeLedger]):
    """All that was said about one pull request or branch, with Judge's ledger of it."""

    def __init__(
        self,
        ledger: SomeLedger,
        permissions: Permissions,
        author: str,
        comments: Sequence[Comment] = (),
        reviews: Sequence[Review] = (),
    ) -> None:
        self.ledger = ledger
        self._permissions = permissions
        self._author = author
        self._reviews = reviews
        self._commands: list[tuple[Comment, Command]] = []  # the oldest first
        for comment in sorted(comments, key=lambda comment: (comment.created_at, comment.id)):
            command = parse_command(comment.body)
            if command:
                self._commands.append((comment, command))

    def time_for_new_entry(self, github_time: int) -> int:
        """The timestamp for a new ledger entry: later than every command and review so far.

        That way, none of them can be taken for a decision on the new entry. `github_time` comes from a
        reply's header, and that clock may lag the one that stamps comments.
        """
        said = [comment.created_at for comment, _ in self._commands]
        said += [review.submitted_at for review in self._reviews if review.submitted_at]
        after_them = [int(time.timestamp()) + 1 for time in said]
        entered = [entry.at for entry in self.ledger.entries]
        return max([github_time, *after_them, *entered])

    def can_decide(self, user: User) -> bool:
        """Whether this person's decision would count."""
        return not self._permissions.objection(user, self._author)

    def run_request(self) -> Comment | None:
        """The newest valid `/judge run` comment that no run has acted on yet, if any."""
        requests = (comment for comment, _ in self._obeyed(Verb.RUN))
        return next((comment for comment in requests if comment.id > self.ledger.served), None)

    def dismissals(self) -> list[Dismissal]:
        """The findings that people have dismissed with `/judge dismiss`. Only a reported one can be."""
        known = {dismissal.id: dismissal for dismissal in self.ledger.dismissals}
        shown = points_of(self.ledger.outcome) if self.ledger.outcome else []
        for point in shown:
            words = f"{point.path or ''} `{shorten(point.quote, 120)}`: {shorten(point.message, 160)}"
            known.setdefault(point.id, Dismissal(id=point.id, finding=words.strip()))
        targets = dict.fromkeys(command.target for _, command in self._obeyed(Verb.DISMISS))
        return [known[target] for target in targets if target in known][:MAX_DISMISSALS]

    def decision(self, now: Entry) -> Decision | None:
        """The decision that holds for this entry.

        That is the last command or request for changes. An approval counts only without either.
        """
        reviews = []
        if now.verdict == "escalate" and not now.held:
            reviews = list(self._by_review(now))
        firm = [*self._by_command(now), *(review for review in reviews if review.verdict == "reject")]
        return max(firm or reviews, key=lambda decision: decision.time, default=None)

    def accepts(self) -> list[Accept]:
        """The accepts that nobody has taken back, each with what the person saw. The oldest is first."""
        accepts = list(self.ledger.accepts)
        last, shown = self.ledger.last, self.ledger.outcome
        if not last:
            return []
        decision = self.decision(last)
        if decision and all(accept.key != decision.key for accept in accepts):
            waivers = waivers_of(shown, decision.who, decision.reason) if shown else []
            accepts.append(Accept(key=decision.key, who=decision.who, digest=last.digest, waivers=waivers))
        return [accept for accept in accepts if accept.key in self._standing_accepts()][-MAX_ACCEPTS:]

    def _standing_accepts(self) -> set[str]:
        """The keys of the accepts and approvals that came after the last reject or request for changes."""
        said = [
            (comment.created_at, _key_of(comment), command.verb == Verb.ACCEPT)
            for comment, command in self._obeyed(Verb.ACCEPT, Verb.REJECT)
        ]
        for review in self._reviews:
            if review.submitted_at and review.state in _DECIDING and self.can_decide(review.user):
                said.append((review.submitted_at, _key_of(review), review.state == "APPROVED"))
        since_last_reject = takewhile(lambda one: one[2], sorted(said, reverse=True))
        return {key for _, key, _ in since_last_reject}

    def verdict_on(self, head: str) -> Verdict | None:
        """The verdict on this commit, a person's if there is one. None unless it was the last one judged."""
        last = self.ledger.last
        if not last or last.head != head:
            return None
        decision = self.decision(last)
        return decision.verdict if decision else last.verdict

    def refusal(self, now: Entry) -> Refusal | None:
        """Why the last `/judge` command was ignored, if it was, so that its writer can be told."""
        if not self._commands:
            return None
        comment, command = self._commands[-1]
        shown = self.ledger.shown_at(comment.created_at.timestamp())
        if shown and shown.digest != now.digest and shown not in self.ledger.entries[-2:]:
            return None  # it is long past
        if self._has_carried_over(comment):
            return None
        why = self._objection(comment, command)
        if not why and command.verb in (Verb.ACCEPT, Verb.REJECT):
            why = self._why_lapsed(comment, command, now)
        if not why and command.verb == Verb.DISMISS:
            is_known = any(dismissal.id == command.target for dismissal in self.dismissals())
            why = None if is_known else "no finding has that ID"
        return Refusal(comment.user.login, why) if why else None

    def _has_carried_over(self, comment: Comment) -> bool:
        """Whether this comment accepted an earlier diff, and the current outcome uses one of its waivers."""
        used = {waiver.key for waiver in self.ledger.outcome.waivers} if self.ledger.outcome else set()
        own = (accept for accept in self.accepts() if accept.key == _key_of(comment))
        return any(waiver.key in used for accept in own for waiver in accept.waivers)

    def _objection(self, comment: Comment, command: Command) -> str | None:
        """Why a command is invalid (malformed, edited or not permitted), or None if it is valid."""
        if command.verb == Verb.MALFORMED:
            return USAGE
        if command.verb == Verb.RUN and self._permissions.can_write(comment.user):
            return None
        # Anybody with write access can edit anybody's comment.
        is_edited = comment.updated_at - comment.created_at > _UNEDITED_WITHIN
        if is_edited and command.verb != Verb.REJECT:
            return "the comment was edited; write a new one"
        return self._permissions.objection(comment.user, self._author)

    def _obeyed(self, *verbs: Verb) -> Iterator[tuple[Comment, Command]]:
        """Yield the valid commands that have one of these verbs, the newest first."""
        for comment, command in reversed(self._commands):
            if command.verb in verbs and not self._objection(comment, command):
                yield comment, command

    def _why_lapsed(self, comment: Comment, command: Command, now: Entry) -> str | None:
        """Why an accept or a reject does not apply to the change as it is now, or None if it does."""
        shown = self.ledger.shown_at(comment.created_at.timestamp())
        if not shown and self.ledger.rebuilt_for == now.digest:
            # Nobody can tell which diff it was about, so only the safe answer stands.
            is_last_reject = command.verb == Verb.REJECT and comment is self._last_on_lost_entries()
            return None if is_last_reject else "Judge's record of what it was about was damaged"
        if not shown or shown.digest != now.digest:
            return "it was written before this version of the change was judged"
        if command.verb == Verb.ACCEPT and now.secrets not in ("", shown.secrets):
            return "other secrets have been found since"
        return None

    def _last_on_lost_entries(self) -> Comment | None:
        decided = (comment for comment, _ in self._obeyed(Verb.ACCEPT, Verb.REJECT))
        return next((one for one in decided if not self.ledger.shown_at(one.created_at.timestamp())), None)

    def _by_command(self, now: Entry) -> Iterator[Decision]:
        for comment, command in self._obeyed(Verb.ACCEPT, Verb.REJECT):
            if self._why_lapsed(comment, command, now):
                continue
            yield Decision(
                time=comment.created_at,
                key=_key_of(comment),
                who=comment.user.login,
                verdict="accept" if command.verb == Verb.ACCEPT else "reject",
                reason=command.reason,
            )

    def _by_review(self, now: Entry) -> Iterator[Decision]:
        """Yield the decision in each reviewer's latest review, if it is about the change as it is now."""
        verdicts = [review for review in self._reviews if review.state not in ("COMMENTED", "PENDING")]
        last_words = {review.user.login: review for review in verdicts}
        for who, review in last_words.items():
            time = review.submitted_at
            if not time or not self._is_about(review, time, now) or not self.can_decide(review.user):
                continue
            key, words = _key_of(review), review.body.strip()
            if review.state == "APPROVED":
                yield Decision(time, key, who, "accept", words or "approved in a review")
            elif review.state == "CHANGES_REQUESTED":
                yield Decision(time, key, who, "reject", words or "requested changes")

    def _is_about(self, review: Review, time: datetime, now: Entry) -> bool:
        """Whether a review is about the current diff, going by its commit and by when it was submitted.

        GitHub can move a review to the new head on a rebase, so the commit alone does not tell.
        """
        heads = {entry.head for entry in [*self.ledger.entries, now] if entry.digest == now.digest}
        if review.commit_id and review.commit_id not in heads:
            return False
        shown = self.ledger.shown_at(time.timestamp())
        return shown is not None and shown.digest == now.digest and not shown.held
