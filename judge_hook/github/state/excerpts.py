"""Make reduced copies of an outcome: short enough for a ledger, or safe to show in public.

Each copy lists the fields that it keeps. A field that is added to a record later is left out until somebody
adds it here.
"""

from judge_hook.core.reasons import Reason
from judge_hook.core.records import Coverage, Defect, Execution, Finding, Outcome, Round, ScriptResult, Waiver
from judge_hook.github.state.ledger import MAX_REASONS

HELD_BACK = (
    "the repository is public and the change is sensitive, so details of defects are held back here; "
    "`judge-hook check` shows them on your own machine"
)
_CHARS_PER_ITEM = 30
_SCRIPT_CHARS_PER_ITEM = 300
_OUTCOME_FIELDS = set(
    """run_id timestamp task_id verdict reasons scores average base head digest usage
    judge_prompt_version rubric_version shadow override""".split()
)
_ROUND_FIELDS = set(
    """run_id timestamp task_id model mode round chunk verdict scores average variance
    unstable p_correct previous_rounds usage fault""".split()
)
_FINDING_FIELDS = {"rule", "severity", "path", "message", "reason", "fingerprint"}
_DEFECT_FIELDS = set(
    "dimension location quote issue suggestion found_in path line removed severity requirement proof".split()
)


def shortened(outcome: Outcome, length: int) -> Outcome:
    """The outcome with its lists cut to about this length, the gravest items first."""
    short = Outcome(**outcome.model_dump(include=_OUTCOME_FIELDS))
    short.reasons = outcome.reasons[:MAX_REASONS]
    gravest = sorted(outcome.findings, key=_lightness)[: max(length, 1)]
    short.findings = [_with_output_cut(finding, _CHARS_PER_ITEM * length) for finding in gravest]
    short.waivers = [_without_locator(waiver) for waiver in outcome.waivers]
    short.execution = _with_fewer_test_files(outcome.execution, max(length, 1))

    doubting_first = sorted(outcome.rounds, key=lambda round_: round_.verdict == "accept")
    kept = sorted(doubting_first[:length], key=lambda round_: (round_.chunk, round_.round))
    short.rounds = [_shortened_round(round_, length) for round_ in kept]

    paths = _CHARS_PER_ITEM * length
    short.coverage = Coverage(
        judged=outcome.coverage.judged[:paths], skipped=outcome.coverage.skipped[:paths]
    )
    short.notes = [f"this report and its counts are cut short; the log of run {outcome.run_id} has all"]
    return short


def _without_locator(waiver: Waiver) -> Waiver:
    return waiver.model_copy(update={"locator": None})


def _lightness(finding: Finding) -> tuple[bool, bool]:
    return finding.severity == "note", finding.rule not in ("secret", Reason.SENSITIVE)


def _shortened_round(round_: Round, length: int) -> Round:
    fields = round_.model_dump(include=_ROUND_FIELDS)
    fields["reasoning"] = round_.reasoning[: _CHARS_PER_ITEM * length]
    surest_first = sorted(round_.improvements, key=lambda one: (not one.is_reproduced, not one.can_block))
    fields["improvements"] = [_shortened_defect(defect, length) for defect in surest_first[:length]]
    fields["requirements"] = sorted(round_.requirements, key=lambda one: one.met)[:length]
    fields["lookups"] = [lookup for lookup in round_.lookups if lookup.tool != "run"][:length]
    return Round(**fields)


def _shortened_defect(defect: Defect, length: int) -> Defect:
    """A copy of a defect with its reproducer's output cut short. The proof's result always stays.

    The script may be run again, so it is kept whole or dropped.
    """
    short = Defect(**defect.model_dump(include=_DEFECT_FIELDS), locator=defect.locator)
    if len(defect.reproducer) <= _SCRIPT_CHARS_PER_ITEM * length:
        short.reproducer = defect.reproducer
    if short.proof:
        short.proof.base = _with_end_of_output(short.proof.base, _CHARS_PER_ITEM * length)
        short.proof.head = _with_end_of_output(short.proof.head, _CHARS_PER_ITEM * length)
    return short


def _with_end_of_output(result: ScriptResult | None, chars: int) -> ScriptResult | None:
    if not result:
        return None
    return ScriptResult(exit_code=result.exit_code, output=_end_of(result.output, chars))


def _with_output_cut(finding: Finding, chars: int) -> Finding:
    if not finding.test:
        return finding
    test = finding.test.model_copy(update={"output": _end_of(finding.test.output, chars)})
    return finding.model_copy(update={"test": test})


def _end_of(output: str, chars: int) -> str:
    if len(output) <= chars:
        return output
    return f"[...]\n{output[-chars:]}" if chars else ""


def _with_fewer_test_files(execution: Execution | None, count: int) -> Execution | None:
    if not execution or not execution.tests:
        return execution
    tests = execution.tests.model_copy(update={"nearest": execution.tests.nearest[:count]})
    return execution.model_copy(update={"tests": tests})


def is_confidential(outcome: Outcome) -> bool:
    """Whether the outcome's details could help an attacker."""
    is_sensitive = any(finding.rule == Reason.SENSITIVE for finding in outcome.findings)
    return is_sensitive or bool(outcome.secret_blocks())


def for_the_public(outcome: Outcome, has_landed: bool) -> Outcome:
    """The outcome without what the judges found and what the tests printed, if it is confidential.

    Once the change has landed on a branch, the rules' findings and a secret's place go too.
    Before that, they are all that the author of a fork's pull request gets to see.
    """
    if not is_confidential(outcome):
        return outcome
    public = Outcome(**outcome.model_dump(include=_OUTCOME_FIELDS))
    if has_landed:
        public.findings = _without_places(outcome.findings)
    else:
        public.findings = [_with_output_cut(finding, 0) for finding in outcome.findings]
    public.execution = outcome.execution
    public.rounds = [Round(**round_.model_dump(include=_ROUND_FIELDS)) for round_ in outcome.rounds]
    if not (has_landed and outcome.secret_blocks()):
        public.coverage = outcome.coverage
    public.notes = list(dict.fromkeys([*outcome.notes, HELD_BACK]))
    return public


def _without_places(findings: list[Finding]) -> list[Finding]:
    """Keep only the findings that the change is sensitive or holds a secret, without the secret's place."""
    kept = []
    for finding in findings:
        if finding.rule == Reason.SENSITIVE:
            kept.append(Finding(**finding.model_dump(include=_FINDING_FIELDS)))
        elif finding.is_secret_block:
            kept.append(Finding(**finding.model_dump(include=_FINDING_FIELDS - {"path"})))
    return kept
