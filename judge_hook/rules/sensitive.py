"""Send to review the changes that a person should see, however good a model finds them."""

import re
from collections.abc import Iterator

from judge_hook.core.change import FileChange, Line
from judge_hook.core.globs import glob_matcher
from judge_hook.core.languages import DATA, JAVASCRIPT, PROSE, is_test, language_of
from judge_hook.core.records import Finding
from judge_hook.rules.common.clues import Clue, matches
from judge_hook.rules.common.paths import is_example, is_fixture
from judge_hook.rules.common.subject import Source, Subject

NAME = "sensitive"
_CRITICAL = frozenset(
    "auth authn authz authentication authorization oauth oauth2 sso saml rbac iam crypto payment payments "
    "compliance".split()
)
_TRANSLATION_FOLDERS = frozenset(
    "i18n l10n lang langs languages locale locales messages translations".split()
)
_LOCALE = r"[a-z]{2,3}(?:[_-](?:[A-Za-z]{2}|[A-Z][a-z]{3}|\d{3})){1,2}|[a-z]{2}"
# Files that hold only wording or looks, wherever they lie.
_PRESENTATION = tuple(".arb .css .ftl .less .po .pot .resx .sass .scss .strings .svg .xlf .xliff".split())
# A statement, as opposed to an entry in a table of texts.
_LOGIC = (
    r"(?m)^[^\"'`#/*\n]*?(?:\b(?:function|def|func|class)\b[ \w]{0,99}[({:]|\b(?:if|for|while) ?\("
    r"|\)\s*=>|\w\(.{0,200}\);\s*$)"
)
_COMPLIANCE = Clue(
    "regulated data",
    "gdpr|hipaa|pci|ccpa|个人信息保护",
    r"(?<![A-Za-z])(?:GDPR|HIPAA|PCI[ _-]?DSS|CCPA)(?![A-Za-z])|个人信息保护法",
)
_TOPICS = (
    Clue(
        "switching off certificate or signature checks",
        "verif|unauthorized|cert_none|check_hostname|invalid_certs",
        r"\bverify(?:_ssl|_signature)?[\"']? ?[=:] ?False|InsecureSkipVerify: +true"
        r"|rejectUnauthorized: ?false"
        r"|NODE_TLS_REJECT_UNAUTHORIZED\W{1,6}0|= ?(?:ssl\.CERT_NONE|OpenSSL::SSL::VERIFY_NONE)"
        r"|check_hostname ?= ?False|accept_invalid_certs\(true|_create_unverified_context|VERIFYPEER, ?"
        r"(?:false|0)",
    ),
    Clue(
        "password hashing or token signing",
        "bcrypt|argon2|pbkdf2|password_hash|jwt.",
        r"\b(?:bcrypt|argon2)\.\w{1,40}\(|\bpbkdf2\w{0,9}\(|password_hash\(|\bjwt\.(?:sign|verify|encode"
        r"|decode)\(",
    ),
    Clue(
        "lifting a guard on requests",
        "csrf|authenticity|allowany|permitall|allowanonymous",
        r"@csrf_exempt|csrf\(\)\.disable|CSRF_ENABLED\W{1,6}False|skip_before_action :verify_authenticity"
        r"|permission_classes.{1,20}AllowAny|\.permitAll\(\)|\[AllowAnonymous\]",
    ),
    Clue(
        "wide permissions",
        "action|principal|public-read|privileged|write-all|pull_request_target|grant all|nopasswd",
        r"\b(?:Action|Principal)\"? ?[:=] ?\[?[\"']\*[\"']|[\"']public-read(?:-write)?[\"']|privileged: true"
        r"|permissions: write-all|^\W{0,9}(?:on: \[?)?pull_request_target\b|\bGRANT ALL\b|NOPASSWD:",
    ),
    Clue(
        "card or identity numbers",
        "_number|cardnumber",
        r"\b(?:(?:credit_)?card_number|cardNumber|social_security_number|passport_number)\b",
    ),
    _COMPLIANCE,
)
_ACCESS_CHECK = Clue(
    "removing an access check",
    "_required|authorize|@secured|authenticate_",
    r"^\s*+(?:@(?:\w{1,20}\.)?(?:login|permission|admin|auth|jwt|staff_member)_required|@PreAuthorize"
    r"|@Secured"
    r"|\[Authorize\b|before_action :authenticate_)",
)


def check(subject: Subject) -> Iterator[Finding]:
    """Yield findings for sensitive paths, and for a task that names a listed topic."""
    is_listed = glob_matcher(subject.config.sensitive)
    is_excluded = glob_matcher(subject.config.exclude)
    for file in subject.change.files:
        if file.is_implied:  # its rename has both paths
            continue
        paths = {file.path, file.old_path}
        is_moved_out_of_sight = is_excluded(file.path) and not is_excluded(file.old_path)
        is_checked = not file.skipped or is_moved_out_of_sight
        if any(map(is_listed, paths)):
            yield _review("the config lists this path as sensitive", file.path)
        elif is_checked and any(_is_critical(path) and _is_live(path, file) for path in paths):
            yield _review("the path suggests security- or compliance-critical code", file.path)
    if not subject.change.files:
        return
    task = f"{subject.case.input}\n{subject.case.acceptance}"
    for topic in _listed_topics(subject):
        if re.search(topic.pattern, task):
            yield _review(f"the task is about {topic.meaning}")


def check_file(source: Source) -> Iterator[Finding]:
    """Yield findings for the changed lines that touch a sensitive topic."""
    if source.path in source.subject.gate_files:
        return
    found = list(matches(_listed_topics(source.subject), source.fresh + source.file.removed))
    if source.subject.change.is_answer:
        found += matches([_COMPLIANCE], source.fresh)
    elif _is_live(source.path, source.file):
        # A pattern that names these things, as the ones above do, does not do them.
        found += matches(_TOPICS, [line for line in source.fresh if not line.text.lstrip().startswith('r"')])
        found += _lost_access_checks(source.file)
    for topic, line in found:
        yield source.finding(NAME, "review", line, f"this touches a sensitive topic: {topic.meaning}")


def _lost_access_checks(file: FileChange) -> list[tuple[Clue, Line]]:
    if file.status == "deleted":
        return []
    lost = list(matches([_ACCESS_CHECK], file.removed))
    if lost and len(lost) > len(list(matches([_ACCESS_CHECK], file.added))):
        return lost
    return []


def _listed_topics(subject: Subject) -> list[Clue]:
    """Return a clue for each of the config's `sensitive_topics`.

    A topic matches from the start of a word, so `refund` finds `refunds` and `issueRefund`.
    """
    words = filter(None, map(str.strip, subject.config.rules.sensitive_topics))
    start = "(?:(?<![A-Za-z])|(?<=[a-z])(?![a-z]))"
    return [Clue(repr(word), word.lower(), f"{start}(?i:{re.escape(word)})") for word in words]


def _is_critical(path: str) -> bool:
    *folders, name = path.lower().split("/")
    return not _CRITICAL.isdisjoint([*folders, name.partition(".")[0]])


def _is_live(path: str, file: FileChange) -> bool:
    """Say whether a file is code that runs for users, and not prose, a test, a translation or a style."""
    if language_of(path) in PROSE or path.lower().endswith(_PRESENTATION):
        return False
    return not (is_test(path) or is_fixture(path) or is_example(path) or _is_translation(path, file))


def _is_translation(path: str, file: FileChange) -> bool:
    """Say whether a file lies under a locale, as in `lang/de/`, and its changed lines hold no logic."""
    parts = re.split(r"[/.]", path)[:-1]
    folder = next((index for index, part in enumerate(parts) if part.lower() in _TRANSLATION_FOLDERS), None)
    if folder is None or not any(re.fullmatch(_LOCALE, part) for part in parts[folder + 1 :]):
        return False
    if language_of(path) in DATA or path.endswith((".properties", ".xml", ".ini")):
        return True
    is_table_format = language_of(path) in ("php", *JAVASCRIPT)
    return is_table_format and not re.search(_LOGIC, f"{file.added_text}\n{file.removed_text}")


def _review(message: str, path: str | None = None) -> Finding:
    return Finding(rule=NAME, severity="review", path=path, message=message)
