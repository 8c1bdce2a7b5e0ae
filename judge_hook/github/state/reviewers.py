"""Whom to ask for a review: the configured reviewers, or else the code owners."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from judge_hook.config.github import ACCOUNT, GitHubConfig
from judge_hook.core.change import Files
from judge_hook.core.globs import lenient_matcher
from judge_hook.core.records import Outcome
from judge_hook.core.text import decode

MAX_REVIEWERS = 15  # GitHub's limit for one request
_CODEOWNERS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")  # GitHub reads the first there is
_MAX_PATHS = 300  # enough to find as many owners as can be asked


class _OwnerLine(NamedTuple):
    pattern: str
    owners: list[str]

    def matching(self, paths: Sequence[str]) -> list[str]:
        matches = lenient_matcher([self.pattern])
        matched = [path for path in paths if matches(path)]
        if not self.pattern.endswith("/*") or "**" in self.pattern:
            return matched
        # Unlike in .gitignore, `docs/*` does not reach into folders.
        depth = self.pattern.lstrip("/").count("/")
        return [path for path in matched if path.count("/") <= depth]


def whom_to_ask(config: GitHubConfig, policy: Files, outcome: Outcome, author: str) -> list[str]:
    """The configured reviewers, or else the code owners. The author is never among them."""
    named = [name for name in config.reviewers if name != author]
    if named:
        return list(dict.fromkeys(named))
    owners = code_owners(_codeowners_text(policy), _doubted_paths_first(outcome))
    return [name for name in owners if name != author]


def _codeowners_text(policy: Files) -> str:
    for path in _CODEOWNERS:
        data = policy.read(path)
        if data is not None:
            return decode(data)
    return ""


def _doubted_paths_first(outcome: Outcome) -> list[str]:
    paths = [finding.path for finding in outcome.findings if finding.severity != "note"]
    paths += [defect.path for defect in outcome.defects()]
    paths += outcome.coverage.judged
    paths += [skipped.path for skipped in outcome.coverage.skipped]
    return list(dict.fromkeys(filter(None, paths)))[:_MAX_PATHS]


def code_owners(text: str, paths: Sequence[str]) -> list[str]:
    """The owners of these paths by a CODEOWNERS file, in which the last line that matches counts."""
    owners: dict[str, list[str]] = {}
    for line in reversed(list(_owner_lines(text))):
        unowned = [path for path in paths if path not in owners]
        owners |= dict.fromkeys(line.matching(unowned), line.owners)
    return list(dict.fromkeys(name for path in paths for name in owners.get(path, [])))


def _owner_lines(text: str) -> Iterator[_OwnerLine]:
    for line in text.splitlines():
        without_comment = re.split(r"(?<!\S)#", line, maxsplit=1)[0]
        words = re.findall(r"(?:\\.|\S)+", without_comment)
        if not words or words[0].startswith("!"):
            continue
        pattern = re.sub(r"(?<!\\)([\[\]])", r"\\\1", words[0])  # brackets are no ranges here
        # An owner who is named by an e-mail address cannot be asked.
        accounts = [word for word in words[1:] if re.fullmatch(f"@{ACCOUNT}", word, re.ASCII)]
        yield _OwnerLine(pattern, [account[1:].lower() for account in accounts])
