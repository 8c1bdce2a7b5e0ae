"""A stand-in for a ticket tracker's command-line program."""

import json
import shlex
import sys
from pathlib import Path

TICKET = "Totals for Zanzibar Holdings\n\nWrite mean(), median() and mode() in stats.py."
_PROGRAM = """\
import json, os, sys
with open({calls!r}, "a") as calls:
    print(json.dumps({{"arguments": sys.argv[1:], "files": os.listdir()}}), file=calls)
{body}
"""


class Tracker:
    """Sets the program up as a user would. `body` is what it does after noting the call."""

    def __init__(self, repo, body=f"print({TICKET!r})", arguments=""):
        self._calls = Path.home() / "ticket-calls"
        self.program = Path.home() / "ticket.py"
        self.does(body)
        self.command = f"{shlex.join([sys.executable, '-S', str(self.program)])} {arguments}"
        repo.git("config", "--global", "judge.ticketCommand", self.command)
        repo.git("config", "--global", "judge.ticketProjects", "SHOP, ops")

    def does(self, body):
        self.program.write_text(_PROGRAM.format(calls=str(self._calls), body=body))

    @property
    def calls(self):
        lines = self._calls.read_text().splitlines() if self._calls.exists() else []
        return [json.loads(line) for line in lines]
