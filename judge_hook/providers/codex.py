"""OpenAI's `codex exec`."""

import json
import os
import re
from pathlib import Path

from judge_hook.config.table import parse_toml
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Usage
from judge_hook.providers.base import Completion, ProviderFault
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
    """Codex, in its read-only sandbox and with as many tools off as can be."""

    def invocation(self, system: Path, schema: Path) -> Invocation:
        """Build the command line that asks for JSON events, and a last message in the schema."""
        servers = ",".join(f"{json.dumps(name)}={{enabled=false}}" for name in self._mcp_servers())
        settings = [f"features.{feature}=false" for feature in _FEATURES_OFF]
        settings += [*_SETTINGS, f"mcp_servers={{{servers}}}", f"model_instructions_file={system}"]
        if self.effort:
            settings.append(f"model_reasoning_effort={self.effort}")

        arguments = ["exec", "-", "--json", "--output-schema", str(schema), "--sandbox", "read-only"]
        arguments += ["--ephemeral", "--skip-git-repo-check", "--ignore-rules"]
        if self.name:
            arguments += ["--model", self.name]
        for setting in settings:
            arguments += ["-c", setting]
        return Invocation(arguments, {})

    def _mcp_servers(self) -> list[str]:
        """List the user's MCP servers, which can only be switched off by name.

        Ignoring their whole config would lose their gateway too.
        """
        path = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
        if not path.exists():
            return []
        try:
            return list(parse_toml(path.read_bytes(), str(path)).get("mcp_servers", ()))
        except JudgeError as error:
            raise self.fault(error) from None

    def read(self, events: list[Event]) -> Completion | None:
        """Read the last message of a completed turn. Earlier ones are commentary."""
        items = [event["item"] for event in events if "item" in event]
        if any(item["type"] not in _NO_TOOLS for item in items):
            raise self.used_a_tool()
        last = {event.get("type"): event for event in events}
        if "turn.failed" in last:
            raise self._failure(last["turn.failed"]["error"]["message"])
        if "turn.completed" not in last:
            if "error" in last:
                raise self._failure(last["error"]["message"])
            return None
        counts = last["turn.completed"]["usage"]
        usage = Usage(input_tokens=counts["input_tokens"], output_tokens=counts["output_tokens"])
        messages = [str(item["text"]) for item in items if item["type"] == "agent_message"]
        return Completion(messages[-1] if messages else "", usage)

    def _failure(self, message: str) -> ProviderFault:
        status = re.search(r"\bstatus:? (\d{3})\b", message)
        return self.fault(message, int(status[1]) if status else None)
