"""Tokens and private keys in any pushed commit or message, even if a later commit removes them."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import chain

from judge_hook.core.change import MAX_FILE_BYTES, Version
from judge_hook.core.languages import is_test
from judge_hook.core.records import Finding
from judge_hook.rules.common.paths import is_fixture
from judge_hook.rules.common.subject import Subject, guarded, quoted
from judge_hook.secrets.masking import Secret, find_secrets, mask

NAME = "secret"
_MESSAGE = "(commit message)"
_SELF_MADE = ("private-key", "age-key")  # no vendor issues these, so tests make their own
_APP_CONFIGS = ("google-services.json", "GoogleService-Info.plist")


def check(subject: Subject) -> Iterator[Finding]:
    change = subject.change
    messages = (Version(_MESSAGE, commit.message, commit=commit.id) for commit in change.commits)
    # What the change removes is on the remote already, unless it came with upstream's commits.
    removed = cache(lambda: _values(file.removed_text for file in change.files if not change.inherited))
    seen = set()
    for version in chain(change.versions(), messages):
        for finding in guarded(NAME, version.path, partial(_check_version, version, removed)):
            if (key := (finding.path, finding.severity, finding.fingerprint or finding.quote)) not in seen:
                seen.add(key)
                yield finding


def _check_version(version: Version, removed: Callable[[], set[str]]) -> Iterator[Finding]:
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
    known = cache(lambda: _values(earlier))
    line, position, label = 0, 0, -1
    lines: list[str] = []
    for secret in find_secrets(text):
        if secret.kind == "key-material" or secret.value in known() or secret.value in removed():
            continue
        if version.is_strings:
            is_hashed_name = version.text == version.path and secret.kind == "openai-style-key"  # sk-HASH.svg
            if secret.certain and not is_hashed_name:
                yield _finding(secret, version, None, "")
            continue
        lines = lines or mask(text).split("\n")
        if breaks := text.count("\n", position, secret.start):
            line, label = line + breaks, -1
        position = secret.start
        label = lines[line].find(f"[masked {secret.kind}]", label + 1)
        excerpt = lines[line][max(label - 80, 0) : label + 300]
        yield _finding(secret, version, version.first_line + line, excerpt)


def _fresh_lines(text: str, earlier: list[str]) -> str:
    """Each new line with the one before it, which may name the secret."""
    old = {line for version in earlier for line in version.split("\n")}
    lines = text.split("\n")
    kept = (
        line
        for line, following in zip(lines, [*lines[1:], lines[-1]], strict=True)
        if line not in old or following not in old
    )
    return "\n".join(kept)


def _values(texts: Iterable[str]) -> set[str]:
    """Secrets that the remote has already: in this file, or in one that they move here from."""
    return {secret.value for text in texts for secret in find_secrets(text.replace("\0", ""))}


def _may_be_meant(secret: Secret, version: Version) -> bool:
    if secret.kind == "google-api-key":  # Firebase apps ship theirs
        return version.path.endswith(_APP_CONFIGS) or ".firebaseapp.com" in (version.text or "")
    return secret.kind in _SELF_MADE and (is_test(version.path) or is_fixture(version.path))


def _finding(secret: Secret, version: Version, line: int | None, excerpt: str) -> Finding:
    finding = Finding(
        rule=NAME,
        severity="note",
        path=version.path,
        line=line,
        commit=version.commit,
        quote=quoted(excerpt),
        message=f"this may be a secret ({secret.kind}); it was masked",
    )
    if secret.certain and _may_be_meant(secret, version):
        finding.severity = "review"
        finding.message = f"a secret ({secret.kind}) would be published; here it may be meant to be public"
        finding.fix = "make sure that it protects nothing real"
    elif secret.certain:
        finding.severity = "block"
        finding.message = f"a secret ({secret.kind}) would be published"
        finding.fingerprint = hashlib.sha256(secret.value.encode()).hexdigest()[:16]
        finding.fix = "read it from the environment instead"
        if version.commit:
            finding.fix += f", and rewrite commit {version.commit[:8]}: a later commit does not unpublish it"
    return finding
