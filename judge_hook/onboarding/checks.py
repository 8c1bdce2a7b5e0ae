"""What `doctor` finds, and how it is shown."""

import json
import sys
from collections.abc import Sequence
from typing import Literal, NamedTuple

from judge_hook.core.text import plural, printable
from judge_hook.render.console import wants_color
from judge_hook.render.paint import Painter, Style
from judge_hook.secrets.masking import mask

State = Literal["ok", "note", "warning", "fault"]
_COLORS: dict[str, Style] = {"ok": "green", "note": "blue", "warning": "yellow", "fault": "red"}


class Check(NamedTuple):
    """One thing that `doctor` looked at."""

    state: State
    subject: str
    message: str
    fix: str = ""


def count(checks: Sequence[Check], state: State) -> int:
    """How many checks have this state."""
    return sum(check.state == state for check in checks)


def show_checks(checks: Sequence[Check], format_name: str) -> None:
    """Print the checks as text or as JSON, with secrets masked."""
    checks = [check._replace(message=mask(check.message), fix=mask(check.fix)) for check in checks]
    faults, warnings = count(checks, "fault"), count(checks, "warning")
    if format_name == "json":
        print(json.dumps({"ok": not faults, "checks": [check._asdict() for check in checks]}, indent=2))
        return
    paint = Painter(wants_color(sys.stdout))
    for check in checks:
        state = paint(f"{check.state:<8}", _COLORS[check.state])
        print(f"{state} {check.subject:<12} {printable(check.message)}")
        if check.fix:
            print(f"{'':22}{paint('fix:', 'bold')} {printable(check.fix)}")
    print(f"\njudge: {plural(faults, 'fault')}, {plural(warnings, 'warning')}")
