"""One line of what `doctor` says."""

from typing import Literal, NamedTuple

from judge_hook.core.text import printable
from judge_hook.render.terminal import Terminal
from judge_hook.secrets.masking import mask

_STYLES = {"ok": "green", "note": "blue", "warning": "yellow", "fault": "red"}


class Check(NamedTuple):
    state: Literal["ok", "note", "warning", "fault"]
    subject: str
    message: str
    fix: str = ""

    def masked(self) -> "Check":
        return self._replace(message=mask(self.message), fix=mask(self.fix))

    def render(self, terminal: Terminal) -> str:
        state = terminal.paint(f"{self.state:<8}", _STYLES[self.state])
        line = f"{state} {self.subject:<12} {printable(self.message)}"
        return f"{line}\n{'':22}{terminal.paint('fix:', 'bold')} {printable(self.fix)}" if self.fix else line
