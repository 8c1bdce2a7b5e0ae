"""Hard rules: a file each, run before any model is paid."""

from judge_hook.rules.common.runner import run_rules
from judge_hook.rules.common.subject import Subject

__all__ = ["Subject", "run_rules"]
