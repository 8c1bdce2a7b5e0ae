from judge_hook.errors import JudgeError
from judge_hook.records import Finding
from judge_hook.rules import conflict_marker, must_include, must_not_include, secret, sensitive
from judge_hook.rules.subject import Rule, Subject

RULES: tuple[Rule, ...] = (secret, conflict_marker, must_include, must_not_include, sensitive)


def run_rules(subject: Subject) -> list[Finding]:
    findings: list[Finding] = []
    for rule in RULES:
        try:
            findings.extend(rule.check(subject))
        except JudgeError:
            raise
        except Exception as error:
            findings.append(
                Finding(
                    rule=rule.NAME,
                    severity="block" if rule.NAME == secret.NAME else "review",
                    reason="rule_error",
                    message=f"the rule could not finish: {type(error).__name__}: {error}",
                )
            )
    return findings
