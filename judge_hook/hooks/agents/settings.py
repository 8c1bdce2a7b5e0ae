"""Judge's entries in the agents' settings files. All else in them is the user's, and stays."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from judge_hook.core.errors import JudgeError
from judge_hook.store.user_file import UserFile

# These files are committed, so they hold no path. Git finds Judge: on the PATH, or by this clone's alias.
COMMAND = "git judge-hook"
_OURS = re.compile(r"judge[-_]hook\S* hook agent-(?:start|stop)\b")
_SECONDS = {"agent-start": 30, "agent-stop": 1800}  # Judge keeps its own, shorter limits


class Agent(NamedTuple):
    title: str
    file: str
    start_event: str
    stop_event: str
    to_enable: str
    ticks_per_second: int = 1
    grouped: bool = True  # an event lists groups of hooks, and not hooks


AGENTS = {
    "claude": Agent(
        "Claude Code", ".claude/settings.json", "UserPromptSubmit", "Stop", "start a new session"
    ),
    "codex": Agent("Codex", ".codex/hooks.json", "UserPromptSubmit", "Stop", "trust both hooks with /hooks"),
    "gemini": Agent(
        "Gemini CLI", ".gemini/settings.json", "BeforeAgent", "AfterAgent", "trust this folder", 1000
    ),
    "cursor": Agent(
        "Cursor", ".cursor/hooks.json", "beforeSubmitPrompt", "stop", "trust this workspace", grouped=False
    ),
}


class SettingsFile:
    def __init__(self, root: Path, agent: Agent) -> None:
        self.agent, self._file = agent, UserFile(root, agent.file)
        self._events = {agent.start_event: "agent-start", agent.stop_event: "agent-stop"}

    @property
    def mentions_judge(self) -> bool:
        """Also where the file cannot be parsed."""
        return bool(_OURS.search(self._file.text))

    def missing_events(self) -> list[str]:
        hooks = self._parse().get("hooks", {})
        return [event for event in self._events if not any(map(self._holds_ours, hooks.get(event, [])))]

    def check_addable(self, options: Sequence[str] = ()) -> None:
        try:
            self._file.check_editable()
            self._parse()
        except JudgeError as error:
            if len(_OURS.findall(self._file.text)) >= len(self._events):
                return  # added by hand
            entries = json.dumps({event: [self._entry(event, options)] for event in self._events})
            raise JudgeError(f'{error}. Mend it, or add this under "hooks" by hand: {entries}') from None

    def add(self, options: Sequence[str] = ()) -> bool:
        """Whether anything changed. An entry that is there stays as it is: the user may have tuned it."""
        self.check_addable(options)
        try:
            settings, missing = self._parse(), self.missing_events()
        except JudgeError:
            return False
        if not self.agent.grouped:
            settings.setdefault("version", 1)
        for event in missing:
            settings.setdefault("hooks", {}).setdefault(event, []).append(self._entry(event, options))
        if missing:
            self._write(settings)
        return bool(missing)

    def remove(self) -> bool:
        if not self.mentions_judge:
            return False
        self._file.check_editable()
        settings = self._parse()
        hooks = settings.get("hooks", {})
        if not (events := [event for event in self._events if event not in self.missing_events()]):
            return False
        for event in events:
            hooks[event] = [rest for entry in hooks[event] for rest in self._without_ours(entry)]
            if not hooks[event]:
                del hooks[event]
        if not hooks:
            del settings["hooks"]
        if settings.keys() <= {"version"}:
            self._file.path.unlink()
        else:
            self._write(settings if self.agent.grouped else settings | {"hooks": hooks})
        return True

    def _entry(self, event: str, options: Sequence[str]) -> dict[str, Any]:
        hook = self._events[event]
        entry = {
            "command": " ".join([COMMAND, "hook", hook, *(options if hook == "agent-stop" else ())]),
            "timeout": _SECONDS[hook] * self.agent.ticks_per_second,
        }
        return {"hooks": [{"type": "command"} | entry]} if self.agent.grouped else entry

    def _holds_ours(self, entry: Any) -> bool:
        return self._without_ours(entry) != [entry]

    def _without_ours(self, entry: Any) -> list[Any]:
        if not isinstance(entry, dict):
            return [entry]
        if isinstance(group := entry.get("hooks"), list) and group:
            others = [hook for hook in group if not self._holds_ours(hook)]
            return [entry | {"hooks": others}] if others else []
        return [] if _OURS.search(str(entry.get("command"))) else [entry]

    def _parse(self) -> dict[str, Any]:
        name = self.agent.file
        try:
            settings = json.loads(self._file.text.rstrip() or "{}", object_pairs_hook=_each_key_once)
        except (ValueError, RecursionError) as error:
            raise JudgeError(f"{name} is not plain JSON ({error}), and was left as it is") from None
        hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
        if not isinstance(hooks, dict) or not all(
            isinstance(hooks.get(one, []), list) for one in self._events
        ):
            raise JudgeError(
                f'{name} has no "hooks" object with a list for each event, and was left as it is'
            )
        return dict(settings)

    def _write(self, settings: dict[str, Any]) -> None:
        indent = re.search(r"^[ \t]+(?=\")", self._file.text, re.M)
        text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
        self._file.write(text)


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(values := dict(pairs)) < len(pairs):
        raise ValueError("an object has the same key twice")
    return values
