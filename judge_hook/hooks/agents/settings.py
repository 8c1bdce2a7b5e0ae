"""Adds and removes Judge's hooks in the agents' settings files, and leaves the rest unchanged."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from judge_hook.core.errors import JudgeError
from judge_hook.core.programs import GIT_COMMAND
from judge_hook.hooks.agents.catalog import Agent
from judge_hook.store.user_file import UserFile

HOOK_CALL = re.compile(r"judge[-_]hook\S* hook (agent-start|agent-stop)\b")
_RELAY_CALL = re.compile(r"judge[-_]hook\S* hook agent-relay\b")
_START_SECONDS = 30
_STOP_SECONDS = 1800  # Judge keeps its own, shorter limits


class SettingsFile:
    """One settings file, with the commands that Judge wants in it for the agent's two events."""

    def __init__(self, file: UserFile, agent: Agent, start: str, stop: str, ours: re.Pattern[str]) -> None:
        self.path = file.path
        self._file = file
        self._agent = agent
        self._commands = {agent.start_event: start, agent.stop_event: stop}
        self._ours = ours

    @property
    def mentions_judge(self) -> bool:
        """Whether the text calls Judge. This also works on a file that cannot be parsed."""
        return bool(self._ours.search(self._file.text))

    def missing_events(self) -> list[str]:
        """The events that have no entry of Judge's."""
        hooks = self._parse().get("hooks", {})
        return [event for event in self._commands if not any(map(self._holds_ours, hooks.get(event, [])))]

    def check_addable(self) -> None:
        """Raise JudgeError, with the entries to add by hand, if the file needs them and cannot be edited."""
        try:
            self._file.check_editable()
            self._parse()
        except JudgeError as error:
            if len(self._ours.findall(self._file.text)) >= len(self._commands):
                return  # they were added by hand
            entries = json.dumps({event: [self._entry(event)] for event in self._commands})
            raise JudgeError(f'{error}. Fix it, or add this under "hooks" by hand: {entries}') from None

    def add(self) -> bool:
        """Add the missing entries, and return whether there were any.

        An entry that is there stays as it is, since the user may have tuned it.
        """
        self.check_addable()
        try:
            settings, missing = self._parse(), self.missing_events()
        except JudgeError:
            return False
        if not missing:
            return False
        if not self._agent.grouped:
            settings.setdefault("version", 1)
        hooks = settings.setdefault("hooks", {})
        for event in missing:
            hooks.setdefault(event, []).append(self._entry(event))
        self._write(settings)
        return True

    def remove(self) -> bool:
        """Remove Judge's entries, and the file if it then says nothing. Returns whether there were any."""
        if not self.mentions_judge:
            return False
        self._file.check_editable()
        missing = self.missing_events()
        events = [event for event in self._commands if event not in missing]
        if not events:
            return False

        settings = self._parse()
        hooks = settings["hooks"]
        for event in events:
            hooks[event] = [rest for entry in hooks[event] for rest in self._without_ours(entry)]
            if not hooks[event]:
                del hooks[event]
        if not hooks and settings.keys() <= {"hooks", "version"}:
            self._file.path.unlink()
            return True
        if not hooks and self._agent.grouped:  # Cursor requires the key
            del settings["hooks"]
        self._write(settings)
        return True

    def _entry(self, event: str) -> dict[str, Any]:
        seconds = _STOP_SECONDS if event == self._agent.stop_event else _START_SECONDS
        hook = {"command": self._commands[event], "timeout": seconds * self._agent.ticks_per_second}
        if not self._agent.grouped:
            return hook
        return {"hooks": [{"type": "command"} | hook]}

    def _holds_ours(self, entry: Any) -> bool:
        return self._without_ours(entry) != [entry]

    def _without_ours(self, entry: Any) -> list[Any]:
        """Strip Judge's hooks from a hook or a group. Returns what is left, as a list of at most one."""
        if not isinstance(entry, dict):
            return [entry]
        group = entry.get("hooks")
        if isinstance(group, list) and group:
            others = [hook for hook in group if not self._holds_ours(hook)]
            return [entry | {"hooks": others}] if others else []
        return [] if self._ours.search(str(entry.get("command"))) else [entry]

    def _parse(self) -> dict[str, Any]:
        name = self._file.name
        try:
            settings = json.loads(self._file.text.rstrip() or "{}", object_pairs_hook=_each_key_once)
        except (ValueError, RecursionError) as error:
            raise JudgeError(f"{name} is not plain JSON ({error}), and was left as it is") from None
        hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
        if isinstance(hooks, dict) and all(isinstance(hooks.get(one, []), list) for one in self._commands):
            return dict(settings)
        raise JudgeError(f'{name} has no "hooks" object with a list for each event, and was left as it is')

    def _write(self, settings: dict[str, Any]) -> None:
        first_indent = re.search(r"^[ \t]+(?=\")", self._file.text, re.M)
        indent = first_indent[0] if first_indent else 2
        self._file.write(json.dumps(settings, indent=indent, ensure_ascii=False) + "\n")


def project_settings(root: Path, agent: Agent, options: Sequence[str] = ()) -> SettingsFile:
    """The agent's settings that the team commits. `options` go into a new stop command."""
    start = f"{GIT_COMMAND} hook agent-start"
    stop = " ".join([GIT_COMMAND, "hook", "agent-stop", *options])
    return SettingsFile(UserFile(root, agent.file), agent, start, stop, HOOK_CALL)


def relay_settings(folder: Path, name: str, agent: Agent, wrapper: str = "{command}") -> SettingsFile:
    """A personal settings file for the entries that call `relay`, each inside the shell code `wrapper`."""
    relay = f"{GIT_COMMAND} hook agent-relay {agent.name}"
    start = wrapper.format(command=f"{relay} agent-start")
    stop = wrapper.format(command=f"{relay} agent-stop")
    return SettingsFile(UserFile(folder, name), agent, start, stop, _RELAY_CALL)


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        raise ValueError("an object has the same key twice")
    return values
