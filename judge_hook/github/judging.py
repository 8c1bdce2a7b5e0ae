"""The verdict on a head: remembered if it still holds, else judged; then a person's decision on top."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from judge_hook.config.settings import RULES_ONLY, Models
from judge_hook.core.reasons import is_judges_reject
from judge_hook.core.records import ChangeCase, Outcome
from judge_hook.decide import History
from judge_hook.gate import conclude, screen
from judge_hook.github.decisions import Talk
from judge_hook.github.issues import DRIFT
from judge_hook.github.ledger import Dismissal, Entry, secrets_of, short_hash
from judge_hook.github.run import Run
from judge_hook.judges.chunks import excerpt_of
from judge_hook.judges.quotes import locate
from judge_hook.setup import Setup
from judge_hook.store.calibration import Calibrations


class Occasion(NamedTuple):
    refresh: bool = False  # judge again if the task or the settings have changed, or the model had failed
    again: bool = False  # judge again in any case
    hold: str = ""  # why no model may be asked yet: draft or fork
    rules_only: bool = False


class Judged(NamedTuple):
    outcome: Outcome
    basis: str
    started: int


def by_rules(case: ChangeCase, setup: Setup, history: History | None = None) -> Outcome:
    config = setup.config.model_copy(update={"model": RULES_ONLY, "models": Models()})
    screening = screen(case, setup)
    rules_only = replace(setup.panel, config=config, models={})
    return conclude(screening, replace(setup, panel=rules_only), history or History(), None)


def log(run: Run, outcome: Outcome) -> None:
    if run.setup.log:
        run.setup.log.append([*outcome.rounds, outcome])


def verdict_on(
    run: Run,
    case: ChangeCase,
    talk: Talk,
    occasion: Occasion,
    before_model: Callable[[Outcome], Outcome | None],
) -> Judged:
    """`before_model` is given the rules' outcome, and may answer in the model's place."""
    setup, started = run.setup, run.client.time
    dismissals = talk.dismissals()
    case = _told_of(case, dismissals)
    settings = setup.config.model_dump(exclude={"mode", "github"})
    versions = setup.panel.prompts.version, setup.panel.rubric.id
    basis = short_hash(case.input, case.acceptance, case.background, settings, versions)
    dismissed = frozenset(dismissal.id for dismissal in dismissals)
    outcome = by_rules(case, setup, History(dismissed=dismissed))
    earlier = next((one for one in reversed(talk.ledger.entries) if one.digest == outcome.digest), None)
    if (
        earlier
        and not occasion.again
        and (kept := _remembered(case, outcome, earlier, basis, talk, occasion))
    ):
        return Judged(kept.model_copy(update={"shadow": run.shadow}), earlier.basis, talk.ledger.started)

    hold = "" if occasion.hold == "fork" and earlier and earlier.faulted else occasion.hold
    needs_model = not setup.config.rules_only and not occasion.rules_only
    if outcome.verdict != "reject" and (hold == "draft" or (hold and needs_model)):
        reasons = [hold, *(outcome.reasons if outcome.verdict == "escalate" else [])]
        outcome = outcome.model_copy(update={"verdict": "escalate", "reasons": reasons})
    elif outcome.verdict != "reject" and needs_model:
        rejected = not occasion.again and not dismissals and _rejected_before(outcome, talk.ledger.entries)
        history = History(dismissed=dismissed, rejected_before=rejected)
        outcome = before_model(outcome) or _by_models(run, case, history)
    log(run, outcome)
    return Judged(outcome, basis, started)


def _by_models(run: Run, case: ChangeCase, history: History) -> Outcome:
    """The Actions cache may be stale or gone, so failed calibrations are also read from their issue."""
    setup, drift = run.setup, None
    with run.trying("look for an issue about drift"):
        drift = run.issues.find(DRIFT)
    calibrations = Calibrations(setup.store, setup.config.rubric, drift.ledger.failures if drift else ())
    return conclude(screen(case, setup), setup, history, calibrations)


def _remembered(
    case: ChangeCase, rules: Outcome, earlier: Entry, basis: str, talk: Talk, occasion: Occasion
) -> Outcome | None:
    """Actions' cache does not reach from one kind of event to another, so the ledger steadies verdicts."""
    stored = talk.ledger.outcome if earlier is talk.ledger.last else None
    if stored and earlier.head != rules.head:
        stored = _rebased(stored, rules, case)
    if stored:
        lasting = stored.rounds and not earlier.faulted and "judge_drift" not in earlier.reasons
        outdated = occasion.refresh and not (lasting and earlier.basis == basis)
        released = earlier.held and occasion.hold not in earlier.reasons
        if not outdated and not released:
            return stored
    now = earlier.model_copy(update={"head": rules.head, "secrets": secrets_of(rules)})
    if rules.verdict == "reject" or not talk.decision(now):
        return None
    then = earlier.model_dump(include={"verdict", "reasons", "run_id"})
    return stored or rules.model_copy(update=then | {"notes": ["the same diff was judged before"]})


def _rebased(stored: Outcome, rules: Outcome, case: ChangeCase) -> Outcome | None:
    """The judges' verdict on the same diff at other lines, unless the new commits trip other rules."""

    def tripped(outcome: Outcome) -> set[tuple[str, str | None]]:
        return {(one.rule, one.path) for one in outcome.findings if one.severity != "note"}

    if not stored.rounds or rules.verdict == "reject" or tripped(stored) != tripped(rules):
        return None
    moved = stored.model_copy(update={"base": rules.base, "head": rules.head, "findings": rules.findings})
    moved.rounds = [round_.model_copy() for round_ in stored.rounds]
    for round_ in moved.rounds:
        round_.improvements = [
            locate(defect, [excerpt_of(file) for file in case.change.files if file.path == defect.path], "")
            for defect in round_.improvements
        ]
    return moved


def _told_of(case: ChangeCase, dismissals: Sequence[Dismissal]) -> ChangeCase:
    if not dismissals:
        return case
    listed = "".join(f"\n- {dismissal.finding}" for dismissal in dismissals)
    background = f"{case.background}\n\nFindings that a maintainer has dismissed as wrong:{listed}".strip()
    return case.model_copy(update={"background": background})


def _rejected_before(outcome: Outcome, entries: Sequence[Entry]) -> bool:
    decided = [one for one in entries if one.digest == outcome.digest and one.verdict != "escalate"]
    return bool(decided) and any(map(is_judges_reject, decided[-1].reasons))


def settle(run: Run, judged: Judged, talk: Talk) -> tuple[Outcome, Outcome]:
    """Enter the verdict in a freshly read ledger. Returns it, and it with a person's decision."""
    ledger, outcome = talk.ledger, judged.outcome
    last = ledger.last
    entry = Entry(
        at=run.client.time,
        secrets=secrets_of(outcome),
        basis=judged.basis,
        reasons=outcome.reasons[:20],
        **outcome.model_dump(include={"head", "digest", "verdict", "run_id"}),
    )
    ledger.dismissals = talk.dismissals()
    same = last and (last.head, last.digest) == (entry.head, entry.digest) and not last.held
    if last and same and ledger.outcome and ledger.started > judged.started:  # a later run was quicker
        entry, outcome = last, ledger.outcome
    else:
        ledger.record(entry, outcome)
        ledger.started = judged.started
    if not (decision := talk.decision(entry)):
        return outcome, outcome
    override = decision.as_override(outcome)
    if ledger.logged != decision.key and run.setup.log:
        run.setup.log.append([override])
        ledger.logged = decision.key
    decided = {"verdict": decision.verdict, "reasons": ["override"], "override": override}
    return outcome, outcome.model_copy(update=decided | {"scores": {}, "average": None})
