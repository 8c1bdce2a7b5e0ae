"""Find the later commits whose messages revert an earlier one, or blame it by name."""

import re
from collections.abc import Iterator, Sequence

from judge_hook.core.change import Commit
from judge_hook.harness.backtest.history import Landed
from judge_hook.harness.backtest.results import Evidence

_SHORTEST_ID = 7
_FIX = re.compile(r"\b(?:(?:hot|bug)?fix(?:e[sd]|ing)?|bugs?|regress\w*|crash\w*|broken?|repair\w*)\b", re.I)
# A fix of these says nothing about whether the code worked.
_NO_DEFECT = re.compile(
    r"\b(?:typos?|spelling|wording|docs?|documentation|readme|changelog|comments?|lint\w*|clippy|rubocop"
    r"|format\w*|styl\w+|whitespace|indent\w*|warnings?|tests?|ci|deps|chore|refactor\w*)\b",
    re.I,
)
_BLAME = re.compile(
    r"\b(?:regress\w*|broken?|breaks|caused by|(?:bug|error|issue|problem)s? (?:\w+ )?introduced)\b|^fixes:",
    re.I,
)
_BLAME_IN_A_FIX = re.compile(rf"{_FIX.pattern}|\bintroduced (?:in|by|with)\b", re.I)
_REVERT = re.compile(r"\b(?:revert(?:s|ed|ing)?|back(?:s|ed)? ?out|roll(?:s|ed)? ?back)\b", re.I)
_REVERTED_SUBJECT = re.compile(r'(?i)revert:? +"(.+)"|revert: +(.+)')
_COMMIT_ID = re.compile(rf"\b[0-9a-f]{{{_SHORTEST_ID},64}}\b")
_NUMBER = re.compile(r"(?:(?<![\w&])[#!]|/pull/|/merge_requests/|^Reverts [\w./-]+[#!])(\d{1,9})\b")
_OWN_NUMBER = re.compile(
    r"\A.*\(#(\d+)\) *$|\A(?:Merge pull request|Auto merge of) #(\d+)|^See merge request \S*!(\d+)", re.M
)


def is_fix(title: str) -> bool:
    """Whether a title says that its commit corrects how the code behaves."""
    return bool(_FIX.search(title)) and not _NO_DEFECT.search(title)


def is_revert(title: str) -> bool:
    """Whether a title says that its commit takes another back."""
    return bool(_REVERT.match(title))


class Names:
    """An index of the commits landed so far, by what a message may call them: id, PR number or subject."""

    def __init__(self) -> None:
        self._by_short_id: dict[str, list[tuple[str, int]]] = {}
        self._by_number: dict[str, int] = {}
        self._by_subject: dict[str, int] = {}

    def add(self, position: int, landed: Landed) -> None:
        """Note a commit, the commits that it merged, and its pull request."""
        self._by_subject[landed.title] = position
        for commit in landed.commits:
            self._by_short_id.setdefault(commit.id[:_SHORTEST_ID], []).append((commit.id, position))
            self._by_subject[_subject_of(commit)] = position
        own_number = _OWN_NUMBER.search(landed.commits[-1].message)
        if own_number:
            self._by_number[next(filter(None, own_number.groups()))] = position

    def blamed_by(self, landed: Landed) -> Iterator[tuple[int, Evidence]]:
        """Yield the position of each earlier commit that this one reverts, or says that it fixes."""
        for commit in landed.commits:
            subject = landed.title if commit.id == landed.id else _subject_of(commit)
            reverted = self._reverted_by(commit, subject)
            yield from ((position, "revert") for position in reverted)
            for line in _own_lines(commit):
                if _BLAME.search(line) or (is_fix(subject) and _BLAME_IN_A_FIX.search(line)):
                    yield from ((position, "named") for position in self._named_in(line))

    def _reverted_by(self, commit: Commit, subject: str) -> list[int]:
        """List the positions of the earlier commits that this commit reverts.

        They are found by the ids and numbers in its message, or else by the subject that it quotes.
        """
        if re.match(r"(?i)reapply|revert\W+revert", subject):  # it puts the work back
            return []
        lines = [line for line in _own_lines(commit) if _REVERT.search(line)]
        says_so = [line for line in lines if re.match(r"(?i)\W*(?:this )?(?:partial(?:ly)? )?revert", line)]
        candidates = lines if is_revert(subject) else says_so
        named = [position for line in candidates for position in self._named_in(line)]
        quoted = _REVERTED_SUBJECT.match(subject)
        if named or not quoted:
            return named
        same_subject = self._by_subject.get(quoted[1] or quoted[2])
        return [] if same_subject is None else [same_subject]

    def _named_in(self, line: str) -> Iterator[int]:
        for name in _COMMIT_ID.findall(line):
            for commit, position in self._by_short_id.get(name[:_SHORTEST_ID], ()):
                if commit.startswith(name):
                    yield position
        for number in _NUMBER.findall(line):
            if number in self._by_number:
                yield self._by_number[number]


def _subject_of(commit: Commit) -> str:
    return commit.message.partition("\n")[0].strip()


def _own_lines(commit: Commit) -> Sequence[str]:
    """A message's lines, without the release notes of other projects that update bots quote."""
    text = commit.message.partition("<details>")[0]
    # Git's message for a merge's revert goes on to name the parent that is kept.
    return [line[:1000] for line in text.splitlines() if not line.startswith("changes made to ")]
