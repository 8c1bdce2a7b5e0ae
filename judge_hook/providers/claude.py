"""Claude Code's `claude -p`."""

import json
from pathlib import Path

from judge_hook.providers.anthropic import read_usage
from judge_hook.providers.base import Completion
from judge_hook.providers.program import Event, Invocation, Program

_SETTINGS = {
    # Even with no tools, `@path` in a prompt makes it read that file and send it along, unmasked.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_FILE_MENTIONS": "1",
    "DISABLE_COMPACT": "1",  # a verdict on a summary is no verdict on the code
    "CLAUDE_CODE_MAX_RETRIES": "1",  # more would hide the cause behind a timeout
    "DISABLE_AUTOUPDATER": "1",
}


class Claude(Program):
    def invocation(self, system: Path, schema: Path) -> Invocation:
        arguments = [
            *("-p", "--output-format", "json", "--json-schema", schema.read_text("utf-8")),
            *("--system-prompt-file", str(system), "--tools", ""),
            *("--safe-mode", "--strict-mcp-config", "--no-session-persistence"),
            *(("--model", self.name) if self.name else ()),
            *(("--effort", self.effort) if self.effort else ()),
        ]
        return Invocation(arguments, _SETTINGS)

    def read(self, events: list[Event]) -> Completion | None:
        if not (result := next((event for event in events if event.get("type") == "result"), None)):
            return None
        if result.get("is_error") or result["subtype"] != "success":
            cause = result.get("result") or result.get("errors") or result["subtype"]
            raise self.fault(cause, result.get("api_error_status"))
        if result.get("permission_denials"):
            raise self.used_a_tool()
        usage = read_usage(result.get("usage") or {}, self.model)
        usage.cost = float(result.get("total_cost_usd") or 0) or None
        answer = result.get("structured_output")
        return Completion(json.dumps(answer) if answer else str(result["result"]), usage)
