"""Rules, then judges, then the outcome. Every interface goes through `judge`."""

import time
from collections.abc import Sequence
from pathlib import Path

from judge_hook.core.change import Change
from judge_hook.core.records import Case, ChangeCase, Coverage, Finding, Outcome, Override, Skipped, Usage
from judge_hook.core.text import plural
from judge_hook.git.coverage import digest, mark_skipped
from judge_hook.git.diff import TOO_LARGE
from judge_hook.git.sources import text_change
from judge_hook.judges.hearing import Ruling, hear
from judge_hook.rules import Subject, run_rules
from judge_hook.setup import Setup, find_repository, load_setup
from judge_hook.store.calibration import Calibrations


def judge(
    case: Case,
    setup: Setup | None = None,
    *,
    model: str | None = None,
    rubric: str | None = None,
    config: str | Path | None = None,
    cache: bool = True,
) -> Outcome:
    """Judge one case and log the outcome. Raises JudgeError if it cannot run; a model's fault is an outcome.

    Without a `setup`, settings come from the keywords, the environment and the current repository.
    """
    began = time.monotonic()
    if not setup:
        flags = {"model": model, "rubric": rubric}
        setup = load_setup(find_repository(), config_path=config, flags=flags, cache=cache)
    if setup.log:
        setup.log.check_writable()  # before a model is paid
    found = case.change if isinstance(case, ChangeCase) else text_change(case.model_output)
    change = mark_skipped(found, setup.config.exclude, setup.policy.attributes)
    outcome = Outcome(
        task_id=case.case_id,
        verdict="escalate",
        base=change.base,
        head=change.head,
        digest=digest(change),
        findings=run_rules(Subject(case, change, setup.config, setup.gate_files, setup.policy.files)),
        judge_prompt_version=setup.panel.prompts.version,
        rubric_version=setup.panel.rubric.id,
        shadow=setup.config.mode == "shadow",
    )
    if isinstance(case, ChangeCase) and case.is_dismissed:
        outcome.findings = [finding for finding in outcome.findings if not case.is_dismissed(finding)]
    if setup.find_override:
        secrets = [finding.fingerprint for finding in outcome.secret_blocks()]
        outcome.override = setup.find_override(outcome.digest, secrets)
    ruling = _rule(case, change, outcome.findings, outcome.override, setup)
    notes = [*ruling.notes, *_policy_notes(change, setup)]
    if change.inherited:
        notes.append(f"{plural(change.inherited, 'commit')} from upstream: only scanned for secrets")
    if isinstance(case, ChangeCase) and ruling.rounds:
        notes += case.notes
    notes += setup.terms.enrich(ruling.rounds, setup.panel.rubric.dimensions)
    outcome = _with_ruling(outcome, ruling, change, notes)
    outcome.usage.seconds = round(time.monotonic() - began, 3)
    if setup.log and (change.files or change.commits or change.inherited):
        setup.log.append([*outcome.rounds, outcome])
    return outcome


def _rule(
    case: Case, change: Change, findings: Sequence[Finding], override: Override | None, setup: Setup
) -> Ruling:
    if override:
        return Ruling(override.verdict, ["override"], "a person decided")
    if vetoes := _reasons(findings, "block"):
        return Ruling("reject", vetoes, "a rule blocked the change")
    too_large = any(file.skipped == TOO_LARGE for file in change.files)
    if not change.files:
        ruling = Ruling("accept", ["no_change"], {})
    elif setup.config.rules_only and too_large:
        ruling = Ruling(
            "escalate", ["too_large"], "rules only", ["part of the change is too large for the rules"]
        )
    elif setup.config.rules_only or not (change.judged or too_large):
        ruling = Ruling("accept", ["rules_only"], "rules only")
    else:
        ruling = hear(case, change, findings, setup.panel, setup.policy.attributes)
    if ruling.rounds and setup.calibrations:
        ruling = _as_calibrated(ruling, setup.calibrations)
    if ruling.verdict != "reject" and (reviews := _reasons(findings, "review")):
        earlier = ruling.reasons if ruling.verdict == "escalate" else []
        return ruling._replace(verdict="escalate", reasons=[*earlier, *reviews])
    return ruling


def _as_calibrated(ruling: Ruling, calibrations: Calibrations) -> Ruling:
    """A drifting model can neither pass nor block a change."""
    standing = calibrations.standing(round_.model for round_ in ruling.rounds if round_.verdict)
    ruling = ruling._replace(notes=[*ruling.notes, *standing.notes])
    if not standing.drifting:
        return ruling
    earlier = ruling.reasons if ruling.verdict == "escalate" else []
    return ruling._replace(verdict="escalate", reasons=["judge_drift", *earlier])


def _reasons(findings: Sequence[Finding], severity: str) -> list[str]:
    return [finding.reason or finding.rule for finding in findings if finding.severity == severity]


def _policy_notes(change: Change, setup: Setup) -> list[str]:
    path, policy = setup.config_path, setup.policy
    if policy.branch and change.after and change.after.read(path) not in (None, policy.files.read(path)):
        return [f"judged by {path} of {policy.branch}; this change's own applies once it has landed there"]
    return []


def _with_ruling(outcome: Outcome, ruling: Ruling, change: Change, notes: list[str]) -> Outcome:
    unread = ruling.unread
    why = {
        file.path: file.skipped or (unread if isinstance(unread, str) else unread.get(file.path))
        for file in change.files
    }
    for round_ in ruling.rounds:
        round_.run_id, round_.task_id = outcome.run_id, outcome.task_id
    decided = {
        "verdict": ruling.verdict,
        "reasons": list(dict.fromkeys(ruling.reasons)),
        "scores": ruling.deciding.scores if ruling.deciding else {},
        "average": ruling.deciding.average if ruling.deciding else None,
        "rounds": ruling.rounds,
        "usage": Usage.total(round_.usage for round_ in ruling.rounds),
        "notes": notes,
        "coverage": Coverage(
            judged=[path for path in why if not why[path]],
            skipped=[Skipped(path=path, why=reason) for path, reason in why.items() if reason],
        ),
    }
    return Outcome.model_validate(dict(outcome) | decided)
