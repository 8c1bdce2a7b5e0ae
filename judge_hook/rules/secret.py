"""Block tokens and private keys in anything that is pushed, even if a later commit removes them."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain

from judge_hook.config import CONFIG_FILE, load_config
from judge_hook.core.change import MAX_FILE_BYTES, Version
from judge_hook.core.errors import JudgeError
from judge_hook.core.globs import glob_matcher
from judge_hook.core.languages import is_test
from judge_hook.core.records import Finding
from judge_hook.rules.common.paths import is_fixture
from judge_hook.rules.common.subject import Subject, guarded
from judge_hook.secrets.credential_files import is_credential_file, is_real_password
from judge_hook.secrets.finding import find_secrets
from judge_hook.secrets.fingerprints import fingerprint
from judge_hook.secrets.masking import label
from judge_hook.secrets.quoting import name_before
from judge_hook.secrets.records import KEY_MATERIAL, NEARBY, PASSWORD, PRIVATE_KEY, Secret

NAME = "secret"
_MESSAGE = "(commit message)"
_SELF_MADE = (PRIVATE_KEY, "age-key")  # no vendor issues these, so tests make their own
_FIREBASE_FILES = ("google-services.json", "GoogleService-Info.plist")
_FIREBASE_SETTINGS = r"\.firebaseapp\.com|FirebaseOptions|messagingSenderId|google_app_id"
_FIREBASE_KEY_NAME = r"(?i)(?<![a-z_])(?:(?:\w*firebase|google|google_crash_reporting)_?|set)?api_?key\W+\Z"
_OVERRIDE = "if it gives access to nothing, a person can override the block"
_EXEMPT = (
    f"if only tests use this key, list its path as `secret` under [rules.exclude] in {CONFIG_FILE};"
    " that may be part of this change"
)


def check(subject: Subject) -> Iterator[Finding]:
    """One finding for each secret in each file, name or message that the change publishes."""
    change = subject.change
    messages = (Version(_MESSAGE, commit.message, commit=commit.id) for commit in change.commits)
    scan = _Scan(subject)
    seen = set()
    for version in chain(change.versions(), messages):
        for finding in guarded(NAME, version.path, partial(scan.findings, version)):
            key = (finding.path, finding.severity, finding.fingerprint or finding.quote)
            if key not in seen:
                seen.add(key)
                yield finding


class _Scan:
    """Scans each text that one change publishes for secrets, and caches what those scans have in common."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject

    def findings(self, version: Version) -> Iterator[Finding]:
        """The findings on the secrets that a version adds."""
        if version.text is None:
            yield _too_large(version)
            return
        text = version.text.replace("\0", "")
        line, position = version.first_line, 0
        for secret in self._new_secrets(version, text):
            finding = self._finding(secret, version, text)
            if not version.is_strings:
                start = max(text.find(secret.value, secret.start, secret.end), secret.start, position)
                line += text.count("\n", position, start)
                position = start
                finding.line = line
                finding.quote = name_before(_line_before(secret, text)) + label(secret.kind)
            yield finding

    def _new_secrets(self, version: Version, text: str) -> list[Secret]:
        """The secrets in a text that are worth a finding, and that the remote does not have yet."""
        earlier = [old.replace("\0", "") for old in version.earlier]
        if earlier and "PRIVATE KEY" not in text and not find_secrets(_fresh_lines(text, earlier)):
            return []
        secrets = find_secrets(text)
        if secrets and is_credential_file(version.path) and not _is_for_tests(version.path):
            secrets = [_in_credential_file(secret, text) for secret in secrets]
        reported = [secret for secret in secrets if _is_reported(secret, version)]
        if not reported:
            return []
        known = _values(earlier)
        return [one for one in reported if one.value not in known and one.value not in self._removed]

    def _finding(self, secret: Secret, version: Version, text: str) -> Finding:
        finding = partial(Finding, rule=NAME, path=version.path, commit=version.commit)
        if not secret.certain:
            return finding(severity="note", message=f"this may be a secret ({secret.kind}); it was masked")
        published = f"a secret ({secret.kind}) would be published"
        is_test_key = secret.kind in _SELF_MADE and _is_for_tests(version.path)
        if is_test_key and self._is_exempted(version.path):
            doubt = "the change's own config exempts its path"
        elif _is_firebase_key(secret, version.path, text):
            doubt = "here it may be meant to be public"
        else:
            return finding(
                severity="block",
                message=published,
                fix=_fix(version, is_test_key),
                way_past=_EXEMPT if is_test_key else _OVERRIDE,
                fingerprint=fingerprint(secret, text),
            )
        fix = "make sure that it protects nothing real"
        return finding(severity="review", message=f"{published}; {doubt}", fix=fix)

    @cached_property
    def _removed(self) -> set[str]:
        """The secret values on the lines that the change removes, which the remote therefore has already.

        Empty if the change includes upstream's commits, since the lines may have come with those.
        """
        change = self._subject.change
        return set() if change.inherited else _values(file.removed_text for file in change.files)

    @cached_property
    def _is_exempted(self) -> Callable[[str], bool]:
        """Whether the config, as the change leaves it, exempts a path from this rule."""
        change = self._subject.change
        globs = []
        for path in self._subject.gate_files:
            data = change.after.read(path) if change.after and path.endswith(".toml") else None
            try:
                globs += load_config(data or b"", path, {}).rules.exclude.get(NAME, [])
            except JudgeError:  # a broken config, or a rubric, exempts nothing
                continue
        return glob_matcher(globs)


def _too_large(version: Version) -> Finding:
    return Finding(
        rule=NAME,
        severity="block",
        path=version.path,
        commit=version.commit,
        message=f"text over {MAX_FILE_BYTES >> 20} MB cannot be scanned for secrets",
        fix="keep the file out of git, or split it",
        way_past="if it holds no secret, a person can override the block",
        fingerprint=version.blob[:16],
    )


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
    return {secret.value for text in texts for secret in find_secrets(text.replace("\0", ""))}


def _is_for_tests(path: str) -> bool:
    return is_test(path) or is_fixture(path)


def _line_before(secret: Secret, text: str) -> str:
    return text[max(secret.start - 200, 0) : secret.start].rpartition("\n")[2]


def _in_credential_file(secret: Secret, text: str) -> Secret:
    """Upgrade a suspected secret in a file such as `.env` to a certain one, if its value looks real."""
    before = _line_before(secret, text)
    # Symfony generates this one for development, and has its users commit it.
    is_committed_by_design = before == "APP_SECRET=" and "###> symfony/" in text
    if secret.kind not in (PASSWORD, NEARBY, "jwt") or is_committed_by_design:
        return secret
    return secret._replace(kind=PASSWORD, certain=True) if is_real_password(before, secret.value) else secret


def _is_reported(secret: Secret, version: Version) -> bool:
    if version.is_strings:
        is_file_name = version.text == version.path and not version.path.startswith("refs/")
        is_hashed_name = is_file_name and secret.kind == "openai-style-key"  # sk-HASH.svg
        return secret.certain and not is_hashed_name
    return secret.kind not in (KEY_MATERIAL, NEARBY)


def _is_firebase_key(secret: Secret, path: str, text: str) -> bool:
    """Whether this is the Google key that a Firebase app ships to its users."""
    if secret.kind != "google-api-key":
        return False
    if path.endswith(_FIREBASE_FILES):
        return True
    before = text[max(secret.start - 80, 0) : secret.start]
    return bool(re.search(_FIREBASE_KEY_NAME, before) and re.search(_FIREBASE_SETTINGS, text))


def _fix(version: Version, is_test_key: bool) -> str:
    if version.text == version.path:
        named = "branch or tag" if version.path.startswith("refs/") else "file"
        fix = f"give the {named} another name"
    elif version.path == _MESSAGE:
        fix = "take it out of the message"
    elif is_credential_file(version.path):
        fix = "take the file out of git and list it in .gitignore"
    elif is_test_key:
        fix = "generate the key when the tests run"
    else:
        fix = "read it from the environment instead"
    if version.commit and not version.path.startswith("refs/"):
        fix += f", and rewrite commit {version.commit[:8]}: a later commit does not unpublish it"
    return fix
