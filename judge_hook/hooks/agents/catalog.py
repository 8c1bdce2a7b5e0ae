"""The coding agents that Judge has hooks for."""

from typing import NamedTuple


class Agent(NamedTuple):
    """Where an agent keeps its hooks, and what it calls them."""

    name: str
    title: str
    file: str
    start_event: str
    stop_event: str
    to_enable: str  # what the user must do in the agent after installing
    ticks_per_second: int = 1  # the unit of a hook's timeout
    grouped: bool = True  # an event lists groups of hooks, and not hooks


_ALL = (
    Agent(
        name="claude",
        title="Claude Code",
        file=".claude/settings.json",
        start_event="UserPromptSubmit",
        stop_event="Stop",
        to_enable="start a new session",
    ),
    Agent(
        name="codex",
        title="Codex",
        file=".codex/hooks.json",
        start_event="UserPromptSubmit",
        stop_event="Stop",
        to_enable="trust both hooks with /hooks",
    ),
    Agent(
        name="gemini",
        title="Gemini CLI",
        file=".gemini/settings.json",
        start_event="BeforeAgent",
        stop_event="AfterAgent",
        to_enable="trust this folder",
        ticks_per_second=1000,
    ),
    Agent(
        name="cursor",
        title="Cursor",
        file=".cursor/hooks.json",
        start_event="beforeSubmitPrompt",
        stop_event="stop",
        to_enable="trust this workspace",
        grouped=False,
    ),
)
AGENTS = {agent.name: agent for agent in _ALL}
