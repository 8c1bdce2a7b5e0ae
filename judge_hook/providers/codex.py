"""OpenAI's `codex exec`."""

import json
import os
import re
from pathlib import Path

from judge_hook.config.table import parse_toml
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Usage
from judge_hook.providers.base import Completion
from judge_hook.providers.program import Event, Invocation, Program

# No one switch removes every tool. As settings, unlike `--disable`, names that a version lacks are no error.
_FEATURES_OFF = """
    shell_tool shell_snapshot code_mode_host hooks apps plugins tool_suggest multi_agent multi_agent_v2 goals
    sleep_tool view_image image_generation browser_use computer_use memories daemon_auto_start
""".split()
_SETTINGS = """
    agents.enabled=false skills.include_instructions=false web_search=disabled notify=[] approval_policy=never
    project_doc_max_bytes=0
""".split()
_NO_TOOLS = ("agent_message", "reasoning", "error")  # an item of type "error" is a warning


class Codex(Program):
    def invocation(self, system: Path, schema: Path) -> Invocation:
        servers = ",".join(f"{json.dumps(name)}={{enabled=false}}" for name in self._mcp_servers())
        settings = [
            *(f"features.{feature}=false" for feature in _FEATURES_OFF),
            *_SETTINGS,
            f"mcp_servers={{{servers}}}",
            f"model_instructions_file={system}",
            *([f"model_reasoning_effort={self.effort}"] if self.effort else []),
        ]
        arguments = [
            *("exec", "-", "--json", "--output-schema", str(schema), "--sandbox", "read-only"),
            *("--ephemeral", "--skip-git-repo-check", "--ignore-rules"),
            *(("--model", self.name) if self.name else ()),
            *(word for setting in settings for word in ("-c", setting)),
        ]
        return Invocation(arguments, {})

    def _mcp_servers(self) -> list[str]:
        """They can only be switched off by name. Ignoring the whole file would lose the user's gateway."""
        path = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
        try:
            return (
                list(parse_toml(path.read_bytes(), str(path)).get("mcp_servers", ())) if path.exists() else []
            )
        except JudgeError as error:
            raise self.fault(error) from None

    def read(self, events: list[Event]) -> Completion | None:
        items = [event["item"] for event in events if "item" in event]
        if any(item["type"] not in _NO_TOOLS for item in items):
            raise self.used_a_tool()
        last = {event.get("type"): event for event in events}
        if "turn.failed" in last or ("error" in last and "turn.completed" not in last):
            cause = (last["turn.failed"]["error"] if "turn.failed" in last else last["error"])["message"]
            status = re.search(r"\bstatus:? (\d{3})\b", cause)
            raise self.fault(cause, status and int(status[1]))
        if "turn.completed" not in last:
            return None
        counts = last["turn.completed"]["usage"]
        usage = Usage(input_tokens=counts["input_tokens"], output_tokens=counts["output_tokens"])
        said = [item["text"] for item in items if item["type"] == "agent_message"]
        return Completion(str(said[-1]) if said else "", usage)  # earlier messages are its commentary
