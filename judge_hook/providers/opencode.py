"""`opencode run`, which reaches whichever vendors the user has signed in to there."""

import json
import os
from pathlib import Path

from judge_hook.core.records import Usage
from judge_hook.providers.base import CUT_SHORT, Completion, ProviderFault
from judge_hook.providers.program import Event, Invocation, Program

_AGENT = "judge-hook"
_NOTHING_ALLOWED = {"*": "deny"}
_SETTINGS = {
    "OPENCODE_PERMISSION": json.dumps(_NOTHING_ALLOWED),
    "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
    "OPENCODE_DISABLE_CLAUDE_CODE": "1",
    "OPENCODE_DISABLE_AUTOCOMPACT": "1",  # a verdict on a summary is no verdict on the code
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_AUTO_SHARE": "0",
    "OPENCODE_DB": ":memory:",  # no session is kept, and parallel runs do not wait for one file's lock
}
_PROBLEMS = {"stop": "", "length": CUT_SHORT}


class Opencode(Program):
    """opencode, running an agent of Judge's own that may use no tool."""

    def invocation(self, system: Path, schema: Path) -> Invocation:
        """Build the command line that asks for JSON events, and the variables that define Judge's agent."""
        # By reference: text in the config itself has its own {file:...} and {env:...} filled in.
        agent = {"mode": "primary", "prompt": f"{{file:{system.as_posix()}}}", "permission": _NOTHING_ALLOWED}
        ours = {"permission": _NOTHING_ALLOWED, "share": "disabled", "agent": {_AGENT: agent}}
        try:
            config = json.loads(os.environ.get("OPENCODE_CONFIG_CONTENT") or "{}") | ours
        except (ValueError, TypeError):
            raise ProviderFault("OPENCODE_CONFIG_CONTENT is not a plain JSON object", retry=False) from None
        model = self.name if "/" in self.name else f"opencode/{self.name}"
        arguments = ["run", "--format", "json", "--agent", _AGENT, "--pure"]
        arguments += ["--title", "judge"]  # or a second model is sent the prompt, to make one up
        arguments += ["--model", model]
        if self.effort:
            arguments += ["--variant", self.effort]
        return Invocation(arguments, _SETTINGS | {"OPENCODE_CONFIG_CONTENT": json.dumps(config)})

    def read(self, events: list[Event]) -> Completion | None:
        """Read the completion from opencode's events.

        Only the first step counts, since only that is sure to have seen the prompt as it was given.
        """

        def of_type(kind: str) -> list[Event]:
            return [event for event in events if event.get("type") == kind]

        if of_type("tool_use"):
            raise self.used_a_tool()
        if errors := of_type("error"):
            raise self._failure(errors[0]["error"])
        steps = [event["part"] for event in of_type("step_finish")]
        if not steps:
            return None
        reason, usage = steps[0]["reason"], _usage(steps[0])
        if reason == "content-filter":
            return Completion("", usage, refusal=reason)
        problem = _PROBLEMS.get(reason, f"the model stopped early: {reason}")
        if not problem and len(steps) > 1:
            problem = "opencode went on after the answer"
        return Completion("".join(event["part"]["text"] for event in of_type("text")), usage, problem)

    def _failure(self, error: Event) -> ProviderFault:
        details = error.get("data") or {}
        cause = f"{details.get('message', '')} [{error['name']}]"
        if error["name"] == "UnknownError":  # all that it says of a model it lacks
            cause += " (see that `opencode models` lists the model)"
        return self.fault(cause, details.get("statusCode"))


def _usage(step: Event) -> Usage:
    tokens = step["tokens"]
    return Usage(
        input_tokens=tokens["input"] + tokens["cache"]["read"] + tokens["cache"]["write"],
        output_tokens=tokens["output"] + tokens["reasoning"],
        cost=step.get("cost") or None,  # it says 0 where it knows no price
    )
