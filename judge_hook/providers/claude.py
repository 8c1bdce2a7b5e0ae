"""Claude Code's `claude -p`."""

import json
from pathlib import Path

from judge_hook.providers.anthropic import describe_refusal, read_usage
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
    """Claude Code, with its tools, hooks and project files switched off."""

    def invocation(self, system: Path, schema: Path) -> Invocation:
        """Build the command line that asks for one JSON result, in the schema."""
        arguments = ["-p", "--output-format", "json", "--json-schema", schema.read_text("utf-8")]
        arguments += ["--system-prompt-file", str(system), "--tools", ""]
        arguments += ["--safe-mode", "--strict-mcp-config", "--no-session-persistence"]
        if self.name:
            arguments += ["--model", self.name]
        if self.effort:
            arguments += ["--effort", self.effort]
        return Invocation(arguments, _SETTINGS)

    def read(self, events: list[Event]) -> Completion | None:
        """Read the `result` event."""
        results = [event for event in events if event.get("type") == "result"]
        if not results:
            return None
        result = results[0]
        usage = read_usage(result.get("usage") or {}, self.model)
        usage.cost = float(result.get("total_cost_usd") or 0) or None
        if result.get("stop_reason") == "refusal":
            details = result.get("stop_details") or {"explanation": result.get("result")}
            return Completion("", usage, refusal=describe_refusal(details))
        if result.get("is_error") or result["subtype"] != "success":
            cause = result.get("result") or result.get("errors") or result["subtype"]
            raise self.fault(cause, result.get("api_error_status"))
        if result.get("permission_denials"):
            raise self.used_a_tool()
        if result.get("structured_output"):
            return Completion(json.dumps(result["structured_output"]), usage)
        return Completion(str(result["result"]), usage)
