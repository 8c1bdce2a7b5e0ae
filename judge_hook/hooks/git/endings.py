"""What a hook prints after each outcome: whether git goes ahead, and how to override a block."""

import sys
from collections.abc import Sequence

from judge_hook.config import Config
from judge_hook.core.agent_shell import running_agent
from judge_hook.core.programs import own_command
from judge_hook.core.records import Outcome
from judge_hook.render.console import override_hint, show


def report(outcomes: Sequence[Outcome], config: Config, action: str, format_name: str) -> bool:
    """Print the outcomes, and return whether they block the `action`, which is "push" or "commit"."""
    is_blocked = any(outcome.blocks(config.on_escalate) for outcome in outcomes)
    show(outcomes, format_name, [_ending(outcome, config, action, is_blocked) for outcome in outcomes])
    sys.stdout.flush()  # before any wait for GitHub
    return is_blocked


def _ending(outcome: Outcome, config: Config, action: str, is_blocked: bool) -> str:
    if outcome.verdict == "accept":
        return ""
    if outcome.blocks(config.on_escalate):
        first = "Once the model answers," if outcome.model_failed else "Fix this and"
        return f"The {action} is blocked. {first} {action} again. {way_past(outcome)}"
    if outcome.shadow:
        return "Shadow mode: this verdict blocks nothing."
    fate = "This alone would not block" if is_blocked else f"The {action} goes ahead"
    return f"{fate}, but {_call_for_review(outcome)}"


def way_past(outcome: Outcome) -> str:
    """Say how a person accepts the outcome's change. A coding agent is only told to ask one."""
    if running_agent():
        return "If you think that Judge is mistaken, leave the code as it is and tell the user."
    return f"If a person finds it right as it is:\n  {override_hint(outcome)}"


def _call_for_review(outcome: Outcome) -> str:
    record = f"To record that they did:\n  {override_hint(outcome)}"
    if running_agent():
        record = "Tell the user."
    bases = outcome.provenance.bases if outcome.provenance else []
    # The base of a merge is a temporary commit, which no command can name.
    if not outcome.base or not outcome.head or outcome.base not in bases:
        return f"a person should review the change. {record}"
    base, head = outcome.base[:12], outcome.head[:12]
    text = f"a person should review the change (git diff {base} {head}). {record}"
    if outcome.model_failed:
        text += f"\nOr, once the model answers:\n  {own_command()} check {base}..{head}"
    return text
