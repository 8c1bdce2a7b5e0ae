"""The first step of the pipeline: all that is known of a case before any model is asked."""

import time
from typing import NamedTuple

from judge_hook.core.change import Change
from judge_hook.core.records import Case, ChangeCase, Finding
from judge_hook.decisions import team_file
from judge_hook.decisions.locators import Locators
from judge_hook.decisions.telling import Decided
from judge_hook.git.coverage import digest, mark_skipped
from judge_hook.git.sources import text_change
from judge_hook.rules import Subject, run_rules
from judge_hook.rules.common.shadow import Shadow, shadow_of
from judge_hook.setup import Setup


class Screening(NamedTuple):
    """A case after the rules, before any model is asked."""

    case: Case
    change: Change  # with the files that no judge will read marked
    digest: str
    findings: list[Finding]
    began: float
    shadow: Shadow
    locators: Locators
    decided: Decided  # by the team's file

    @property
    def secrets(self) -> list[str]:
        """The fingerprints of the secrets that block the change."""
        return [finding.fingerprint for finding in self.findings if finding.is_secret_block]


def screen(case: Case, setup: Setup) -> Screening:
    """Mark what the judges will not read, and run the rules."""
    began = time.monotonic()
    found = case.change if isinstance(case, ChangeCase) else text_change(case.model_output)
    change = mark_skipped(found, setup.config.exclude, setup.policy.attributes)
    subject = subject_of(case, change, setup)
    shadow = shadow_of(subject)
    findings = shadow.softened(run_rules(subject))
    findings += setup.policy.findings(change, setup.config_path, setup.config.exclude)
    team, locators = team_file.read(setup.team_decisions, change), Locators(change)
    findings += team_file.findings(team, change)
    decided = Decided(list(team.in_force(locators)), team.decisions)
    return Screening(case, change, digest(change), findings, began, shadow, locators, decided)


def subject_of(case: Case, change: Change, setup: Setup) -> Subject:
    """Make the `Subject` that the rules check: the case, its change and the settings."""
    return Subject(case, change, setup.config, setup.gate_files, setup.policy.files)
