"""Work out which files of a change are in shadow mode, and what that means for the rules' findings."""

from collections.abc import Sequence
from typing import NamedTuple

from judge_hook.config.paths import modes_of
from judge_hook.core.change import TOO_LARGE
from judge_hook.core.records import IN_SHADOW, Finding, Outcome
from judge_hook.rules import gate_files
from judge_hook.rules.common.subject import Subject

# A leak cannot be taken back, and text in any file can steer the judges of all files.
_ALWAYS_ENFORCED = ("secret", "injection")


class Shadow(NamedTuple):
    """How much of a change is in shadow mode."""

    is_whole: bool = False
    paths: frozenset[str] = frozenset()  # the files in shadow mode, where other files are enforced

    def softened(self, findings: Sequence[Finding]) -> list[Finding]:
        """Lower the findings in `paths` to notes, so that the judges still read the enforced files."""
        return [self._softened(finding) for finding in findings]

    def spares(self, outcome: Outcome) -> bool:
        """Whether an accept might not stand if `paths` were enforced too."""
        doubted = [finding.path for finding in outcome.findings]
        doubted += [defect.path for defect in outcome.remarks()]
        doubted += [file.path for file in outcome.coverage.skipped if file.why == TOO_LARGE]
        return outcome.verdict == "accept" and not self.paths.isdisjoint(doubted)

    def _softened(self, finding: Finding) -> Finding:
        if finding.path not in self.paths or finding.severity == "note" or finding.rule in _ALWAYS_ENFORCED:
            return finding
        return finding.model_copy(update={"severity": "note", "message": IN_SHADOW + finding.message})


def shadow_of(subject: Subject) -> Shadow:
    """Find the files in shadow mode. A renamed file is enforced if either of its paths is."""
    config, files = subject.config, subject.change.files
    if not config.has_path_modes or not files or subject.change.is_answer:
        return Shadow(is_whole=config.mode == "shadow")
    if config.is_all_shadow:
        return Shadow(is_whole=True)
    modes = modes_of(
        [path for file in files for path in (file.path, file.old_path)], config.paths, config.mode
    )
    paths = {file.path for file in files if modes[file.path] == modes[file.old_path] == "shadow"}
    # Or a change in shadow mode could switch off what is enforced.
    paths -= {finding.path for finding in gate_files.check(subject)}
    if all(file.path in paths for file in files):
        return Shadow(is_whole=True)
    return Shadow(paths=frozenset(paths))
