"""Why an outcome has its verdict.

An outcome's `reasons` hold these codes, the names of the rules that decided, and a
`low_DIMENSION` code for each dimension of the rubric that a judge scored too low.
"""

from enum import StrEnum

_LOW_SCORE = "low_"


class Reason(StrEnum):
    """A fixed reason code, with its explanation for people."""

    explanation: str

    def __new__(cls, code: str, explanation: str = "") -> "Reason":
        member = str.__new__(cls, code)
        member._value_ = code
        member.explanation = explanation
        return member

    REPRODUCED = "reproduced", "a script shows the defect"
    CONFIRMED = "confirmed", "two judges found the same defect"
    AMBIGUOUS = "ambiguous", "the judges could neither confirm that it is right nor show that it is wrong"
    NO_VERDICT = "no_verdict", "the judge used up its turns without deciding"
    NO_CONSENSUS = "no_consensus", "the judges disagreed"
    JUDGE_UNSTABLE = "judge_unstable", "repeats of one judge disagreed"
    UNSUPPORTED = "unsupported", "a model that was never calibrated rejected it without quoting a defect"
    JUDGE_DRIFT = "judge_drift", "the model fails its calibration, so its verdict does not count"
    INVALID_REPLY = "invalid_reply", "the model gave no valid reply"
    TIMEOUT = "timeout", "the model did not answer in time"
    PROVIDER_ERROR = "provider_error", "the model could not be asked"
    REFUSED = "refused", "the model refused to judge it"
    BUDGET_SPENT = "budget_spent", "the budget ran out before the judges had decided"
    SHALLOW_CLONE = "shallow_clone", "the clone lacks the history that is needed to read it"
    NO_MODEL = "no_model", "no model is set up, so only the rules ran"
    NOT_RUN = "not_run", "the config requires that it is run, and it could not be"
    NO_LONGER_SHOWN = "no_longer_shown", "the scripts that showed its defects pass since the rebase"
    TOO_LARGE = "too_large", "it is too large to judge whole"
    TASK_UNREAD = "task_unread", "a plan or ticket that its task names could not be read"
    SENSITIVE = "sensitive", "it touches something sensitive"
    INJECTION = "injection", "it holds text that could steer a judge"
    RULE_ERROR = "rule_error", "a rule could not finish"
    RULES_ONLY = "rules_only", "rules only, no model read it"
    NO_CHANGE = "no_change", "nothing to judge"
    OVERRIDE = "override", "a person decided"
    ACCEPTED_BEFORE = "accepted_before", "a person has accepted all that was found against it"
    DRAFT = "draft", "it is a draft, so only the rules ran"
    FORK = "fork", "it comes from a fork, so only the rules ran"
    DISMISSED = "dismissed", "the judges hold only dismissed findings against it"
    REJECTED_BEFORE = (
        "rejected_before",
        "the judges rejected the same diff under another description or config",
    )
    TAKEN_OVER = "taken_over", "its pull request was accepted"
    NOT_ACCEPTED = "not_accepted", "its pull request was not accepted"


# The model failed. Asking it again later may give a verdict.
MODEL_FAULTS = frozenset({Reason.INVALID_REPLY, Reason.TIMEOUT, Reason.PROVIDER_ERROR})
# No judge was asked, and that is no cause to call a person.
NOT_ASKED = frozenset({Reason.DRAFT, Reason.FORK, Reason.NO_MODEL})
# The judges read the change and could not settle it.
UNDECIDED = frozenset({Reason.AMBIGUOUS, Reason.NO_CONSENSUS, Reason.JUDGE_UNSTABLE, Reason.UNSUPPORTED})


def low_score(dimension: str) -> str:
    """The reason code of a reject for a low score in this dimension."""
    return _LOW_SCORE + dimension


def is_judges_reject(code: str) -> bool:
    """Whether this code says that the judges, and not a rule, rejected the change."""
    return code.startswith(_LOW_SCORE) or code in (Reason.REPRODUCED, Reason.CONFIRMED)


def explanation_of(code: str) -> str:
    """The explanation of a fixed code or a low score. A rule's name has none."""
    if code.startswith(_LOW_SCORE):
        return "the judges scored it too low"
    try:
        return Reason(code).explanation
    except ValueError:
        return ""
