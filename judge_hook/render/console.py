"""The user's terminal: colour, progress and results."""

import os
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Self, TextIO

from judge_hook.core.agent_shell import running_agent
from judge_hook.core.programs import own_command
from judge_hook.core.progress import Progress
from judge_hook.core.text import printable
from judge_hook.render.formats import render

if TYPE_CHECKING:
    from judge_hook.core.records import Outcome


def wants_color(stream: TextIO) -> bool:
    """Whether to colour what is written to this stream."""
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def show(outcomes: Sequence["Outcome"], format_name: str, endings: Sequence[str] = ()) -> None:
    """Print the outcomes in this format. In text, each is followed by its closing message from `endings`."""
    from judge_hook.render.terminal import Terminal

    outcomes = [for_this_reader(outcome) for outcome in outcomes]
    if format_name != "text":
        print(render(format_name, outcomes))
        return
    for index, outcome in enumerate(outcomes):
        command = "judge-hook" if outcome.verdict == "accept" else own_command()  # an accept names none
        terminal = Terminal(wants_color(sys.stdout), command=command)
        print(terminal.render(outcome))
        if endings and endings[index]:
            print(f"\n{endings[index]}")


def for_this_reader(outcome: "Outcome") -> "Outcome":
    """Return the outcome as it may be printed. A coding agent is not told how to get past a rule."""
    if not running_agent():
        return outcome
    findings = [finding.model_copy(update={"way_past": ""}) for finding in outcome.findings]
    return outcome.model_copy(update={"findings": findings})


def override_hint(outcome: "Outcome") -> str:
    """The command with which a person accepts this outcome's change."""
    return f'{own_command()} override accept --run-id {outcome.run_id} --reason "why it is right"'


class LiveProgress(Progress):
    """A status line with a clock, redrawn in place. Without a terminal only `say` prints."""

    def __init__(self) -> None:
        self._terminal = _open_terminal()
        self._text = ""
        self._began = time.monotonic()
        self._lock = threading.Lock()
        self._done = threading.Event()

    def __enter__(self) -> Self:
        if self._terminal:
            threading.Thread(target=self._tick, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._done.set()
            if self._text:
                self._draw("")

    def status(self, text: str) -> None:
        """Show what Judge is doing now."""
        self._text = printable(text)

    def say(self, text: str) -> None:
        """Print a permanent line, which the status line does not overwrite."""
        with self._lock:
            self._draw("")
            print(f"judge: {printable(text)}", file=self._terminal or sys.stderr, flush=True)

    def _tick(self) -> None:
        while not self._done.wait(0.25):
            with self._lock:
                if self._text and not self._done.is_set():
                    self._draw(f"judge: {time.monotonic() - self._began:.0f} s, {self._text}")

    def _draw(self, line: str) -> None:
        if self._terminal:
            with suppress(OSError):
                width = os.get_terminal_size(self._terminal.fileno()).columns or 80
                print(f"\r\x1b[K{line[: width - 1]}", end="", file=self._terminal, flush=True)


def _open_terminal() -> TextIO | None:
    """Return the terminal stream on which to draw a status line, or None if there is none."""
    if os.environ.get("TERM") == "dumb":
        return None
    if "PRE_COMMIT" in os.environ:  # it holds a hook's output back until the end
        with suppress(OSError):
            return open("CONOUT$" if sys.platform == "win32" else "/dev/tty", "w", encoding="utf-8")
        return None
    return sys.stderr if sys.stderr.isatty() else None
