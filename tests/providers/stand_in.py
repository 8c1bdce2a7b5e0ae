"""Stand-ins for the agents' programs: they note how they were run, and print what the real ones print."""

import json
import os
import sys

_SCRIPT = """\
#!{python} -IS
import json, os, subprocess, sys, time
run = dict(arguments=sys.argv[1:], stdin=sys.stdin.buffer.read().decode(), environment=dict(os.environ),
           folder=os.getcwd(), files=os.listdir(), pids=[os.getpid()])
{before}
with open({log!r}, "a") as log:
    print(json.dumps(run), file=log)
{after}
sys.stdout.buffer.write({output!r})
sys.exit({code})
"""


def claude(text, **more):
    usage = {"input_tokens": 90, "cache_read_input_tokens": 10, "output_tokens": 20}
    result = {"type": "result", "subtype": "success", "is_error": False, "result": text}
    return [result | {"usage": usage, "total_cost_usd": 0.25} | more]


def codex(text, *items):
    items = [{"type": "error", "message": "a warning"}, *items, {"type": "agent_message", "text": text}]
    return [
        *({"type": "item.completed", "item": item} for item in items),
        {"type": "turn.completed", "usage": {"input_tokens": 100, "output_tokens": 20}},
    ]


def opencode(text, reason="stop"):
    tokens = {"input": 90, "output": 15, "reasoning": 5, "cache": {"read": 10, "write": 0}}
    return [
        {"type": "text", "part": {"text": text}},
        {"type": "step_finish", "part": {"reason": reason, "tokens": tokens, "cost": 0}},
    ]


ANSWERS = {"claude": claude, "codex": codex, "opencode": opencode}


class StandIn:
    def __init__(self, name, tmp_path, monkeypatch):
        self.path, self._log = tmp_path / "programs" / name, tmp_path / f"{name}.log"
        self.path.parent.mkdir(exist_ok=True)
        self._log.touch()
        monkeypatch.setenv("PATH", str(self.path.parent), prepend=os.pathsep)
        self.prints([])

    def prints(self, events, code=0, before="", after=""):
        """`before` and `after` are Python, run on either side of noting the run."""
        lines = ["a wrapper's greeting", *(json.dumps(event, ensure_ascii=False) for event in events)]
        values = {"python": sys.executable, "log": str(self._log), "output": "\r\n".join(lines).encode()}
        self.path.write_text(_SCRIPT.format(code=code, before=before, after=after, **values))
        self.path.chmod(0o755)

    @property
    def runs(self):
        return [json.loads(line) for line in self._log.read_text().split("\n")[:-1]]
