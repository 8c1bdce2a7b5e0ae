"""A pull request's life in memory: the pure state and `decide`, with no git, model or network."""

from dataclasses import replace
from datetime import UTC, datetime
from itertools import count

from judge_hook.core.reasons import Reason
from judge_hook.core.records import Defect, Fault, Locator, Outcome, Round
from judge_hook.decide import decide, needs_judges
from judge_hook.decisions.locators import Place, Spot
from judge_hook.decisions.matching import InForce, set_aside, waivers_used
from judge_hook.github.state.discussion import Discussion
from judge_hook.github.state.ledger import PullLedger
from judge_hook.github.state.payloads import Comment, Pull, Review
from judge_hook.github.state.plan import (
    Screened,
    enter,
    hash_of_description,
    plan,
    remembering,
    request_for_pull,
    waivers_in,
)
from judge_hook.judges.hearing import Hearing
from judge_hook.judges.rubric import load_rubric
from judge_hook.store.calibration import Standing

KLS = load_rubric("kls", None, {})
DEFECT = Defect(quote="x // y", issue="drops the last page", found_in="change", path="a.py", line=1)
LOCATED = DEFECT.model_copy(
    update={"locator": Locator(path="a.py", line=1)}
)  # an accept of it can carry over
_SCORES = {"accept": 5, "improve": 2, "reject": 1, "drift": 5}


class Access:
    """`reader` has no write access, `decider` may decide without it, and `author` may not decide."""

    def can_write(self, user):
        return user.login not in ("reader", "decider")

    def objection(self, user, author):
        return "not allowed" if user.login in ("reader", author) else None


def sha(name):
    return name * 40


def _in_force(waiver):
    line = waiver.locator.line if waiver.locator else 0
    return InForce(waiver, Place(waiver.path, line, frozenset({Spot(line)})))


class World:
    """Its attributes are the state of the change. `run` does what a run of the Action does with them."""

    def __init__(self):
        self.head, self.diff, self.basis, self.text = "a", "one", "first", "Add a mean"
        self.findings, self.labels = [], []
        self.model = "accept"  # or improve, reject, timeout, drift; None for the rules alone
        self.draft = self.fork = self.shadow = self.rules_only_author = False
        self.ledger, self.comments, self.reviews = PullLedger(), [], []
        self.clock, self.date_lag = count(1000, 10), 0
        self.how = self.final = None
        self.defects = [DEFECT]  # what the model finds when it rejects
        self.elsewhere = []  # waivers from other pull requests

    def time(self):
        return datetime.fromtimestamp(next(self.clock), UTC)

    def say(self, who, body, edited_after=0):
        now = next(self.clock)
        times = {"created_at": now, "updated_at": now + edited_after}
        self.comments.append(Comment(id=now, user={"login": who}, body=body, **times))

    def review(self, who, state, commit, body="", is_submitted=True):
        at = self.time() if is_submitted else None
        review = Review(
            id=next(self.clock),
            user={"login": who},
            state=state,
            body=body,
            commit_id=commit,
            submitted_at=at,
        )
        self.reviews.append(review)

    @property
    def pull(self):
        tip = {"ref": "topic", "sha": sha(self.head), "repo": {"full_name": "acme/app"}}
        head = tip | {"repo": {"full_name": "author/app"}} if self.fork else tip
        labels = [{"name": name} for name in self.labels]
        return Pull(number=1, title=self.text, head=head, base=tip, draft=self.draft, labels=labels)

    @property
    def discussion(self):
        return Discussion(self.ledger, Access(), "author", self.comments, self.reviews)

    @property
    def change(self):
        has_model = self.model is not None
        waivers = [_in_force(one) for one in [*self.elsewhere, *waivers_in(self.discussion, self.diff)]]
        time = next(self.clock)
        return Screened(sha(self.head), self.diff, self.findings, self.basis, time, has_model, waivers)

    def run(self, cause, meanwhile=()):
        """`meanwhile` are steps that happen while the model reads."""
        request = request_for_pull(cause, self.discussion, self.pull, self.rules_only_author)
        planned = plan(request, self.change, self.discussion)
        self.history = planned.history
        outcome = self.conclude(planned.history)
        how = self.how
        for step in meanwhile:
            step(self)
        self.how = how
        self.ledger.served = max(self.ledger.served, request.serves)
        self.ledger.description = hash_of_description(self.pull)
        self.final = enter(outcome, planned, next(self.clock) - self.date_lag, self.discussion)
        self.ledger.damaged = False
        decision = self.discussion.decision(self.ledger.last)
        if decision:
            history = replace(remembering(self.final, frozenset()), decision=decision.as_override(self.final))
            self.final = self.conclude(history)
            self.how = how

    def conclude(self, history):
        """As `gate.conclude`. Sets `how` to where the verdict came from: kept, a model or the rules."""
        findings = history.open_findings(self.findings)
        self.how, hearing = "rules", Hearing()
        if history.remembered:
            self.how, hearing = "kept", Hearing(history.remembered.rounds)
        elif needs_judges(findings, history) and (history.restrictions.rules_only or not self.model):
            hearing = Hearing(obstacle=Reason.RULES_ONLY)
        elif needs_judges(findings, history):
            self.how, hearing = "model", Hearing([set_aside(self._round(), history.waivers)])
        ruling = decide(findings, hearing, history, Standing(drifting=self.model == "drift"), KLS)
        return Outcome(
            verdict=ruling.verdict,
            reasons=ruling.reasons,
            scores=ruling.deciding.scores if ruling.deciding else {},
            head=sha(self.head),
            digest=self.diff,
            findings=findings,
            rounds=hearing.rounds,
            shadow=self.shadow,
            override=history.decision,
            waivers=waivers_used(self.findings, hearing.rounds, history.waivers),
            judge_prompt_version="1",
            rubric_version="1",
        )

    def _round(self):
        if self.model == "timeout":
            return Round(model="m", mode="deep", fault=Fault(code="timeout", message="slow"))
        scores = {"semantic": _SCORES[self.model], "pragmatic": 4, "syntactic": 4}
        verdict = "accept" if self.model == "drift" else self.model
        defects = self.defects if verdict == "reject" else []
        return Round(
            model="m",
            mode="deep",
            verdict=verdict,
            scores=scores,
            average=KLS.total(scores),
            improvements=defects,
        )
