"""Judge one change, using the history kept on GitHub: run the rules and judges, then apply any decision."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from judge_hook.core.records import ChangeCase, Outcome, Waiver
from judge_hook.decide import History, needs_judges
from judge_hook.decisions.matching import in_force
from judge_hook.gate import conclude
from judge_hook.github.handlers.drift import known_calibrations
from judge_hook.github.handlers.run import Run
from judge_hook.github.state.discussion import Discussion
from judge_hook.github.state.ledger import Dismissal, VerdictLedger, short_hash
from judge_hook.github.state.plan import Plan, Request, Screened, enter, plan, remembering, waivers_in
from judge_hook.history import at_new_lines
from judge_hook.screening import screen
from judge_hook.setup import Setup


class Settled(NamedTuple):
    """Judge's own outcome, and the same with a person's decision if there is one."""

    judged: Outcome
    final: Outcome


class Judging:
    """The steps of judging one change. The constructor runs the rules, so that they run only once."""

    def __init__(
        self, run: Run, case: ChangeCase, dismissals: Sequence[Dismissal] = (), has_landed: bool = False
    ) -> None:
        self._run = run
        self._has_landed = has_landed
        case = _told_of(dismissals, case).model_copy(update={"is_posted": True})
        self._screening = screen(case, run.setup)
        self.change = Screened(
            head=str(case.change.head),
            digest=self._screening.digest,
            findings=self._screening.findings,
            basis=_basis(case, run.setup),
            time=run.client.time,
            has_model=not run.setup.config.rules_only,
        )

    @property
    def is_in_shadow(self) -> bool:
        """Whether all of the change is in shadow mode."""
        return self._screening.shadow.is_whole

    def plan(
        self, request: Request, discussion: Discussion[VerdictLedger], elsewhere: Sequence[Waiver]
    ) -> Plan:
        """Plan the run, in view of what people have accepted here, elsewhere and in the team's file."""
        waivers = [*elsewhere, *waivers_in(discussion, self.change.digest)]
        standing = [*self._screening.decided.waivers, *in_force(waivers, self._screening.locators)]
        return plan(request, self.change._replace(waivers=standing), discussion)

    def is_spared(self, outcome: Outcome) -> bool:
        """Whether the change may have been accepted only because some of its files are in shadow mode."""
        return self._screening.shadow.spares(outcome)

    def asks_a_model(self, history: History) -> bool:
        """Whether concluding with this history may call a model."""
        if not self.change.has_model or history.restrictions.rules_only:
            return False
        return needs_judges(history.open_findings(self.change.findings), history)

    def conclude(self, history: History) -> Outcome:
        """Reach the outcome, asking the judges if needed, and log it if it is new."""
        run, kept = self._run, history.remembered
        if kept and kept.head != self.change.head:
            history = replace(history, remembered=at_new_lines(kept, self._screening.change))
        calibrations = known_calibrations(run) if self.asks_a_model(history) else None
        outcome = conclude(self._screening, run.setup, history, calibrations)
        run.has_held_back |= any(round_.words_withheld for round_ in outcome.rounds)
        if not kept or (kept.verdict, kept.reasons) != (outcome.verdict, outcome.reasons):
            logged = run.disclosed(outcome, self._has_landed)
            run.setup.log.append([*logged.rounds, logged])
        return outcome

    def settle(self, outcome: Outcome, planned: Plan, discussion: Discussion[VerdictLedger]) -> Settled:
        """Record the outcome in a freshly read ledger, and apply a person's decision on it, if any."""
        run, ledger = self._run, discussion.ledger
        if ledger.damaged:
            run.warnings.append("Judge's record was damaged, so earlier decisions may have to be repeated")
        judged = enter(outcome, planned, run.client.time, discussion)
        decision = discussion.decision(ledger.entries[-1])
        if not decision:
            return Settled(judged, judged)

        override = decision.as_override(judged)
        if ledger.logged != decision.key:
            run.setup.log.append([override])
            ledger.logged = decision.key
        dismissed = frozenset(dismissal.id for dismissal in ledger.dismissals)
        history = replace(remembering(judged, dismissed, planned.history.waivers), decision=override)
        return Settled(judged, conclude(self._screening, run.setup, history, None))


def _told_of(dismissals: Sequence[Dismissal], case: ChangeCase) -> ChangeCase:
    """The case, with the dismissed findings as background for the judges."""
    if not dismissals:
        return case
    listed = "".join(f"\n- {dismissal.finding}" for dismissal in dismissals)
    background = f"{case.background}\n\nFindings that a maintainer has dismissed as wrong:{listed}"
    return case.model_copy(update={"background": background.strip()})


def _basis(case: ChangeCase, setup: Setup) -> str:
    """A hash of all that the judges are given besides the diff: task, settings, prompts and rubric."""
    # Where paths have modes of their own, the mode decides which files a verdict is about.
    settings = setup.config.model_dump(
        exclude={"github"} if setup.config.has_path_modes else {"mode", "github"}
    )
    versions = setup.panel.prompts.version, setup.panel.rubric.id
    if setup.team_decisions_id:
        settings["decisions"] = setup.team_decisions_id
    return short_hash(case.input, case.acceptance, case.background, settings, versions)
