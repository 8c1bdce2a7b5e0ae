"""Copies of an outcome with less in them: to fit a ledger, or to be seen in public.

Each names the fields that it keeps. A field that is added to a record later is left out until
somebody adds it here.
"""

from judge_hook.core.reasons import Reason
from judge_hook.core.records import Coverage, Finding, Outcome, Round
from judge_hook.github.state.ledger import MAX_REASONS

HELD_BACK = (
    "the repository is public and the change is sensitive, so details of defects are held back here; "
    "`judge-hook check` shows them on your own machine"
)
_CHARS_PER_ITEM = 30
_OUTCOME_FIELDS = set(
    """run_id timestamp task_id verdict reasons scores average base head digest usage
    judge_prompt_version rubric_version shadow override""".split()
)
_ROUND_FIELDS = set(
    """run_id timestamp task_id model mode round chunk verdict scores average variance
    unstable p_correct previous_rounds usage fault""".split()
)
_FINDING_FIELDS = {"rule", "severity", "path", "message", "reason", "fingerprint"}
_DEFECT_FIELDS = set("dimension location quote issue suggestion found_in path line removed".split())


def shortened(outcome: Outcome, length: int) -> Outcome:
    """The outcome with its lists cut to about this length, the gravest items first."""
    short = Outcome(**outcome.model_dump(include=_OUTCOME_FIELDS))
    short.reasons = outcome.reasons[:MAX_REASONS]
    short.findings = sorted(outcome.findings, key=_lightness)[: max(length, 1)]

    doubting_first = sorted(outcome.rounds, key=lambda round_: round_.verdict == "accept")
    kept = sorted(doubting_first[:length], key=lambda round_: (round_.chunk, round_.round))
    short.rounds = [_shortened_round(round_, length) for round_ in kept]

    paths = _CHARS_PER_ITEM * length
    short.coverage = Coverage(
        judged=outcome.coverage.judged[:paths], skipped=outcome.coverage.skipped[:paths]
    )
    short.notes = [f"this report and its counts are cut short; the log of run {outcome.run_id} has all"]
    return short


def _lightness(finding: Finding) -> tuple[bool, bool]:
    return finding.severity == "note", finding.rule not in ("secret", Reason.SENSITIVE)


def _shortened_round(round_: Round, length: int) -> Round:
    fields = round_.model_dump(include=_ROUND_FIELDS)
    fields["reasoning"] = round_.reasoning[: _CHARS_PER_ITEM * length]
    fields["improvements"] = [one.model_dump(include=_DEFECT_FIELDS) for one in round_.improvements[:length]]
    return Round(**fields)


def is_confidential(outcome: Outcome) -> bool:
    """Whether the outcome's details could help an attacker."""
    is_sensitive = any(finding.rule == Reason.SENSITIVE for finding in outcome.findings)
    return is_sensitive or bool(outcome.secret_blocks())


def for_the_public(outcome: Outcome, has_landed: bool) -> Outcome:
    """The outcome without what the judges found, if it is confidential.

    Once the change has landed on a branch, the rules' findings and a secret's place go too.
    Before that, they are all that the author of a fork's pull request gets to see.
    """
    if not is_confidential(outcome):
        return outcome
    public = Outcome(**outcome.model_dump(include=_OUTCOME_FIELDS))
    public.findings = _without_places(outcome.findings) if has_landed else outcome.findings
    public.rounds = [Round(**round_.model_dump(include=_ROUND_FIELDS)) for round_ in outcome.rounds]
    if not (has_landed and outcome.secret_blocks()):
        public.coverage = outcome.coverage
    public.notes = list(dict.fromkeys([*outcome.notes, HELD_BACK]))
    return public


def _without_places(findings: list[Finding]) -> list[Finding]:
    """Only that the change is sensitive, and that it holds a secret."""
    kept = []
    for finding in findings:
        if finding.rule == Reason.SENSITIVE:
            kept.append(Finding(**finding.model_dump(include=_FINDING_FIELDS)))
        elif finding.is_secret_block:
            kept.append(Finding(**finding.model_dump(include=_FINDING_FIELDS - {"path"})))
    return kept
