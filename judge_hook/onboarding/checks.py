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
    """Print the checks and their totals as text or as JSON, with secrets masked."""
    faults, warnings = count(checks, "fault"), count(checks, "warning")
    if format_name == "json":
        listed = [_masked(check)._asdict() for check in checks]
        print(json.dumps({"ok": not faults, "checks": listed}, indent=2))
        return
    print_checks(checks)
    print(f"\njudge: {plural(faults, 'fault')}, {plural(warnings, 'warning')}")


def print_checks(checks: Sequence[Check]) -> None:
    """Print each check as text, with secrets masked."""
    paint = Painter(wants_color(sys.stdout))
    for check in map(_masked, checks):
        state = paint(f"{check.state:<8}", _COLORS[check.state])
        first_line, *quoted = map(printable, check.message.split("\n"))
        print(f"{state} {check.subject:<12} {first_line}")
        for line in quoted:
            print(f"{'':22}| {line}")
        if check.fix:
            print(f"{'':22}{paint('fix:', 'bold')} {printable(check.fix)}")


def _masked(check: Check) -> Check:
    return check._replace(message=mask(check.message), fix=mask(check.fix))
