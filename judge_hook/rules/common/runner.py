"""Run the rules that are switched on, and apply the user's settings to what they find."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from types import ModuleType

from judge_hook.config.rules import BUILT_IN_RULES, MAX_PER_FILE, USUAL_SEVERITIES
from judge_hook.core.globs import glob_matcher
from judge_hook.core.reasons import Reason
from judge_hook.core.records import Finding, Severity
from judge_hook.rules import gate_files
from judge_hook.rules.common.excuses import Excuses
from judge_hook.rules.common.subject import Source, Subject, guarded

_RANKS: tuple[Severity, ...] = ("note", "review", "block")

FileCheck = Callable[[Source], Iterable[Finding]]


def run_rules(subject: Subject) -> list[Finding]:
    """Return what the rules find in a change, in the order of the rules."""
    # No setting and no excuse reaches these.
    about_the_gate = list(guarded("sensitive", None, partial(gate_files.check, subject)))
    settings = _Settings(subject)
    excuses = Excuses(subject)
    configured = filter(None, map(settings.apply, _find(subject, settings)))
    unexcused = filter(None, map(excuses.apply, configured))
    findings = [*_first_of_each_kind(unexcused), *about_the_gate]
    order = {name: index for index, name in enumerate(BUILT_IN_RULES)}
    return sorted(findings, key=lambda finding: order.get(finding.rule, len(order)))


def as_configured(subject: Subject, findings: Iterable[Finding]) -> list[Finding]:
    """Apply the user's settings to findings that were made elsewhere, as by a run of the tests."""
    settings = _Settings(subject)
    switched_on = (finding.model_copy() for finding in findings if finding.rule not in settings.off)
    return list(filter(None, map(settings.apply, switched_on)))


def _first_of_each_kind(findings: Iterable[Finding]) -> Iterator[Finding]:
    counts = Counter[tuple[str, str | None, str]]()
    for finding in findings:
        kind = (finding.rule, finding.path, finding.severity)
        counts[kind] += 1
        # An override holds for the secrets that were shown, so all of them are.
        if counts[kind] <= MAX_PER_FILE or finding.fingerprint or not finding.path:
            yield finding


def _find(subject: Subject, settings: "_Settings") -> Iterator[Finding]:
    modules = {name: _module(name) for name in _needed(subject) if name not in settings.off}
    file_checks: list[tuple[str, FileCheck]] = [
        (name, module.check_file) for name, module in modules.items() if hasattr(module, "check_file")
    ]
    for rule in subject.config.rules.pattern:
        if rule.name not in settings.off:
            file_checks.append((rule.name, _module("pattern").checker(rule)))
    for file in subject.change.judged:
        source = Source(subject, file)
        for name, check in file_checks:
            if not settings.excludes(name, file.path):
                yield from guarded(name, file.path, partial(check, source))
    for name, module in modules.items():
        if hasattr(module, "check"):
            yield from guarded(name, None, partial(module.check, subject))


def _needed(subject: Subject) -> list[str]:
    """List the rules that have something to check. The others are not even imported."""
    rules, given = subject.config.rules, subject.case.expected_constraints
    work = {
        "must-include": rules.must_include or given.must_include,
        "must-not-include": rules.must_not_include or given.must_not_include,
        "required-fields": rules.required or given.required_headings or given.json_schema is not None,
        "scope": rules.scope or given.scope,
    }
    return [name for name in BUILT_IN_RULES if work.get(name, True)]


def _module(name: str) -> ModuleType:
    return import_module(f"judge_hook.rules.{name.replace('-', '_')}")


class _Settings:
    """The `off`, `severity` and `exclude` settings that hold for one change."""

    def __init__(self, subject: Subject) -> None:
        rules = subject.config.rules
        # The config in force may be this change's own, and a published secret cannot be taken back.
        if gate_files.edits_config(subject):
            rules = rules.at_default("secret")
        self.off = set(rules.off)
        self._chosen = rules.severity
        self._usual = USUAL_SEVERITIES | {rule.name: rule.severity for rule in rules.pattern}
        self._excluded = {name: glob_matcher(globs) for name, globs in rules.exclude.items()}

    def excludes(self, rule: str, path: str | None) -> bool:
        """Say whether the rule is switched off for this path."""
        return bool(path and rule in self._excluded and self._excluded[rule](path))

    def apply(self, finding: Finding) -> Finding | None:
        """Drop an excluded finding, and give any other its chosen severity."""
        if self.excludes(finding.rule, finding.path):
            return None
        chosen = self._chosen.get(finding.rule)
        if not chosen or finding.reason == Reason.RULE_ERROR:
            return finding
        is_doubtful = _RANKS.index(finding.severity) < _RANKS.index(self._usual[finding.rule])
        # What the rule is unsure of may be lowered, but is never raised.
        finding.severity = min(finding.severity, chosen, key=_RANKS.index) if is_doubtful else chosen
        return finding
