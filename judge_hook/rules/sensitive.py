"""Changes that a person should see, however good a model finds them."""

import re
from collections.abc import Iterator

from judge_hook.core.globs import glob_matcher
from judge_hook.core.languages import PROSE, is_test, language_of
from judge_hook.core.records import Finding
from judge_hook.rules.common.clues import Clue, matches
from judge_hook.rules.common.paths import is_example, is_fixture
from judge_hook.rules.common.subject import Source, Subject

NAME = "sensitive"
_CRITICAL = frozenset(
    "auth authn authz authentication authorization oauth oauth2 sso saml rbac iam crypto payment payments "
    "compliance".split()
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
    is_listed = glob_matcher(subject.config.sensitive)
    for file in subject.change.files:
        paths = {file.path, file.old_path}
        if any(map(is_listed, paths)):
            yield _review("the config lists this path as sensitive", file.path)
        elif not file.skipped and any(map(_is_critical, paths)):
            yield _review("the path suggests security- or compliance-critical code", file.path)
    task = f"{subject.case.input}\n{subject.case.acceptance}"
    for topic in _listed_topics(subject) if subject.change.files else ():
        if re.search(topic.pattern, task):
            yield _review(f"the task is about {topic.meaning}")


def check_file(source: Source) -> Iterator[Finding]:
    if source.path in source.subject.gate_files:
        return
    topics = _listed_topics(source.subject)
    found = list(matches(topics, source.fresh + source.file.removed))
    if source.subject.change.is_answer:
        found += matches([_COMPLIANCE], source.fresh)
    elif _is_live(source.path):
        # A pattern that names these things, as the ones above do, does not do them.
        found += matches(_TOPICS, [line for line in source.fresh if not line.text.lstrip().startswith('r"')])
        lost = list(matches([_ACCESS_CHECK], source.file.removed)) if source.file.status != "deleted" else []
        if lost and len(lost) > len(list(matches([_ACCESS_CHECK], source.file.added))):
            found += lost
    for topic, line in found:
        yield source.finding(NAME, "review", line, f"this touches a sensitive topic: {topic.meaning}")


def _listed_topics(subject: Subject) -> list[Clue]:
    """A topic matches from the start of a word, so `refund` finds `refunds` and `issueRefund`."""
    words = filter(None, map(str.strip, subject.config.rules.sensitive_topics))
    start = "(?:(?<![A-Za-z])|(?<=[a-z])(?![a-z]))"
    return [Clue(repr(word), word.lower(), f"{start}(?i:{re.escape(word)})") for word in words]


def _is_critical(path: str) -> bool:
    *folders, name = path.lower().split("/")
    return not _CRITICAL.isdisjoint([*folders, name.partition(".")[0]]) and _is_live(path)


def _is_live(path: str) -> bool:
    return not (language_of(path) in PROSE or is_test(path) or is_fixture(path) or is_example(path))


def _review(message: str, path: str | None = None) -> Finding:
    return Finding(rule=NAME, severity="review", path=path, message=message)
