"""Tokens and private keys in any pushed commit or message, even if a later commit removes them."""

import hashlib
from collections.abc import Iterator
from itertools import chain

from judge_hook.diffs import MAX_FILE_BYTES, Change, Version
from judge_hook.masking import Secret, find_secrets, mask
from judge_hook.records import Finding
from judge_hook.rules.subject import Subject, quoted

NAME = "secret"
_MESSAGE = "(commit message)"


def check(subject: Subject) -> Iterator[Finding]:
    change = subject.change
    messages = (Version(_MESSAGE, commit.message, commit=commit.id) for commit in change.commits)
    seen = set()
    for version in chain(change.versions(), messages):
        for finding in _check_version(version, change):
            if (finding.path, finding.fingerprint or finding.quote) not in seen:
                seen.add((finding.path, finding.fingerprint or finding.quote))
                yield finding


def _check_version(version: Version, change: Change) -> Iterator[Finding]:
    if version.text is None:
        yield Finding(
            rule=NAME,
            severity="block",
            path=version.path,
            commit=version.commit,
            message=f"text over {MAX_FILE_BYTES >> 20} MB cannot be scanned for secrets",
            fix="keep the file out of git, or in Git LFS",
            fingerprint=version.blob[:16],
        )
        return
    text, *earlier = (text.replace("\0", "") for text in (version.text, *version.earlier))
    if earlier and "PRIVATE KEY" not in text and not find_secrets(_fresh_lines(text, earlier)):
        return
    line = position = 0
    lines: list[str] = []
    for secret in find_secrets(text):
        if secret.kind == "key-material" or _was_there(secret, earlier, change):
            continue
        lines = lines or mask(text).split("\n")
        line += text.count("\n", position, secret.start)
        position = secret.start
        yield _finding(secret, version, version.first_line + line, lines[line])


def _fresh_lines(text: str, earlier: list[str]) -> str:
    return "\n".join(set(text.split("\n")).difference(*(old.split("\n") for old in earlier)))


def _was_there(secret: Secret, earlier: list[str], change: Change) -> bool:
    """Already in this file, or moved here from another that the remote has."""
    return any(secret.value in old for old in chain(earlier, (file.removed_text for file in change.files)))


def _finding(secret: Secret, version: Version, line: int, masked_line: str) -> Finding:
    label = masked_line.find(f"[masked {secret.kind}]")
    finding = Finding(
        rule=NAME,
        severity="note",
        path=version.path,
        line=line,
        commit=version.commit,
        quote=quoted(masked_line[max(label - 80, 0) :]),
        message=f"this may be a secret ({secret.kind}); it was masked",
    )
    if secret.certain:
        finding.severity = "block"
        finding.message = f"a secret ({secret.kind}) would be published"
        finding.fingerprint = hashlib.sha256(secret.value.encode()).hexdigest()[:16]
        finding.fix = "read it from the environment instead"
        if version.commit:
            finding.fix += f", and rewrite commit {version.commit[:8]}: a later commit does not unpublish it"
    return finding
