"""The rules, which run before any model is asked. Each has a file; `common/` holds what they share."""

from judge_hook.rules.common.runner import run_rules
from judge_hook.rules.common.subject import Subject

__all__ = ["Subject", "run_rules"]
