"""A `bwrap` that fails in a chosen way, and keeps its own record of the runs."""

import shlex
from pathlib import Path

from support.reliability.trials import REPRODUCER, TEST_COMMAND

_WRAPPER = """\
#!/bin/sh
refuse() {{ echo "bwrap: setting up uid map: Permission denied" >&2; exit 1; }}
[ "$1" = --help ] && exec {real} --help
{for_all_jobs}
case "$*" in */project/dependency*) exec {real} "$@" ;; esac  # the sandbox's own trial
kind=script
grep -qxF {tests} own/script && kind=tests
grep -qxF {reproducer} own/script && kind=reproducer
echo $kind asked >> {record}
{for_runs}
echo $kind started >> {record}
{real} "$@"
status=$?
echo $kind ended >> {record}
exit $status
"""
_FOR_ALL_JOBS = {"is down": "refuse", "has no overlay": 'case "$*" in */merged*) refuse ;; esac'}
_FOR_RUNS = {"is unsteady": "[ $(($$ % 3)) = 0 ] && refuse", "stalls": "sleep 600"}


class FaultySandbox:
    """Stands in `folder`, which must come first on the PATH, in front of the `real` program."""

    def __init__(self, folder: Path, real: str) -> None:
        self._program, self._record, self._real = folder / "bwrap", folder / "record", real

    def behave(self, behaviour: str) -> None:
        """Write the program anew, so that Judge tries it again, and start a new record."""
        words = {"real": self._real, "record": self._record, "tests": TEST_COMMAND, "reproducer": REPRODUCER}
        quoted = {name: shlex.quote(str(word)) for name, word in words.items()}
        faults = {"for_all_jobs": _FOR_ALL_JOBS.get(behaviour, ""), "for_runs": _FOR_RUNS.get(behaviour, "")}
        self._program.write_text(_WRAPPER.format(**quoted, **faults))
        self._program.chmod(0o755)
        self._record.write_text("")

    def count(self, event: str) -> int:
        """How many runs were "asked" for, have "started" or have "ended". "tests ended" is of one kind."""
        return self._record.read_text().count(f"{event}\n")

    def ran_all(self, kind: str) -> bool:
        """Whether there were runs of the "tests" or the "reproducer", and each came to its own end."""
        return self.count(f"{kind} asked") == self.count(f"{kind} ended") > 0
