"""`cargo test`. A crate that does not compile runs no test, so only the exit code tells of that."""

import re
from collections.abc import Iterator

from judge_hook.evidence.runners.report import Failure, Kind, Report, count_of, runs_in, sections

# cargo stops at the first target that fails, so an old failure would hide a new one.
# No variable changes that, so a script of the same name adds the option.
BEFORE = """\
if JUDGE_CARGO=$(command -v cargo) && shims=$(mktemp -d "${TMPDIR:-/tmp}/shims.XXXXXX"); then
  cat > "$shims/cargo" <<'END'
#!/bin/sh
case " $* " in
  *" --no-fail-fast "*) ;;
  " test "*) shift; set -- test --no-fail-fast "$@" ;;
esac
exec "$JUDGE_CARGO" "$@"
END
  chmod +x "$shims/cargo"
  export JUDGE_CARGO PATH="$shims:$PATH"
fi"""

_LAST_LINE = r"^test result: (?:ok|FAILED)\. (.*)"
_PROGRAM = r"\S*?(?<![\w-])([\w-]+)-[0-9a-f]{16}(?:\.\w+)?"
_TARGET = rf"(?m)^ +(?:Running (?:unittests )?(\S+) \({_PROGRAM}\)|Doc-tests (\S+))$"
_HEADING = r"^(?:---- (.+) stdout ----|failures:)$"
_CRASH = (
    r"called `\w+::unwrap\(\)`|\nError: |^Error: |: (?:Os|Custom|Error) ?[{(]|: [A-Z]\w+(?: \{.*\}|\(.*\))?\n"
    r"|index out of bounds|attempt to \w+|Couldn't compile the test"
)


def read(output: str) -> Iterator[Report]:
    """Yield a report for each target."""
    for text, last_line in runs_in(output, _LAST_LINE):
        targets = re.findall(_TARGET, text)
        file, program, documented = targets[-1] if targets else ("", "", "")
        target = f"{program} ({file})" if program else documented
        printed = {heading[1]: body for heading, body in sections(text, _HEADING)}
        listed = text.rpartition("\nfailures:\n")[2] if "\nfailures:\n" in text else ""
        failed = re.findall(r"(?m)^    (\S.*)", listed)
        passed = re.findall(r"(?m)^test (.+?)(?: - should panic)? \.\.\. ok$", text)
        yield Report(
            failures=[_failure(target, file, test, printed.get(test, "")) for test in failed],
            passed=count_of("passed", last_line[1]),
            skipped=count_of("ignored", last_line[1]),
            passed_ids=frozenset(_id_of(target, test) for test in passed),
        )


def _id_of(target: str, test: str) -> str:
    return f"{target} {re.sub(r' [(]line [0-9]+[)]', '', test)}".strip()


def _failure(target: str, file: str, test: str, output: str) -> Failure:
    is_check = re.search(r"(?m)^assertion ", output) or not re.search(_CRASH, f"{output}\n")
    kind: Kind = "assertion" if is_check else "error"
    documented_file, is_doctest, _ = test.partition(" - ")
    if is_doctest:
        return Failure(_id_of(target, test), kind, output, file=documented_file)
    return Failure(_id_of(target, test), kind, output, test.rpartition("::")[2], file)
