"""Find test commands that a change makes run fewer tests."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from judge_hook.core.change import Hunk, Line
from judge_hook.rules.common.subject import Source
from judge_hook.rules.common.weakening.signs import Weakening

_RUNNER = (
    r"(?<![\w./-])(?:[\w./$(){}-]*/)?(?P<runner>py\.?test|unittest|jest|vitest|mocha|ava|rspec|phpunit"
    r"|pest|ctest|bats|tox|nox|nextest run|node --test|(?:npm|yarn|pnpm)(?: run)? test"
    r"|(?:go|cargo|dotnet|swift|mix|deno|bun|rails|rake|manage\.py|playwright|flutter) test"
    r"|(?:mvn|gradle)w?(?= .*\b(?:test|verify|check)\b)"
    r"|\$[({](?:PYTEST|GOTEST|JEST)[)}]|\$[({](?:GO|CARGO)[)}] test)(?![\w.=<>:/@-])(?!\"?\s*+[:=])"
    # Settings and variables that hold a runner's arguments.
    r"|^\s*+(?:export )?\"?(?P<setting>addopts|testpaths|testMatch"
    r"|(?:\w+_)?(?:PY)?TESTS?(?:_?(?:ARGS|DIRS?|FILES|FLAGS|OPTS|PATHS?|PKGS|TARGETS?))?)\"?\s*+[:?]?[=:]"
)
# Options that choose tests by their value, and options that leave tests out by themselves.
_FILTERS = frozenset(
    """-k -m -t -g -e -E -R -p -run -skip -x -Dtest -Dgroups --deselect --example --exclude --exclude-group
    --fgrep --filter --grep --group --ignore --ignore-glob --package --skip --tag --test --testNamePattern
    --testPathIgnorePatterns --testPathPattern --testPathPatterns --tests --testsuite""".split()
)
_SHORTCUTS = frozenset(
    """-short --bins --changed --co --collect-only --doc --last-failed --lf --lib --no-run
    --onlyChanged""".split()
)
_WIDENERS = frozenset("--all --workspace --all-targets --recursive".split())
# Options whose value is no choice of tests.
_OTHER_OPTIONS = (
    r"--?(?:[cjnorwW]|cov\S*|config\S*|\S*(?:report|output|dir|file|path|target|features|timeout)\S*)"
)
_WORD = r"(?:not |[\w:./]+ (?:and|or) )[^\"'\\]*|[^\s\"',\[\]\\]+"  # an expression for -k is one word
_MESSAGE = "a test command is narrowed, so it runs fewer tests"


@dataclass(frozen=True)
class _Command:
    """What one call of a test runner selects."""

    runner: str
    filters: frozenset[str]
    wideners: frozenset[str]
    targets: frozenset[str]
    line: Line = field(compare=False)


def find(source: Source) -> Iterator[Weakening]:
    """Yield each edited test command that selects less than every one that it replaces."""
    for hunk in source.file.hunks:
        before, after = list(_commands(hunk, "-")), list(_commands(hunk, "+"))
        old = [command for command in before if command not in after]
        new = [command for command in after if command not in before]
        for command in new:
            replaced = [one for one in old if one.runner == command.runner]
            is_split_up = sum(one.runner == command.runner for one in new) > len(replaced)
            if replaced and not is_split_up and all(_is_narrower(command, one) for one in replaced):
                yield Weakening(_MESSAGE, command.line)


def _commands(hunk: Hunk, side: str) -> Iterator[_Command]:
    """Yield the test commands on one side of a hunk, with continued lines joined."""
    pending: list[Line] = []
    for line in hunk.lines:
        if line.marker not in (" ", side):
            continue
        pending.append(line)
        if line.text.rstrip().endswith("\\"):
            continue
        text = " ".join(one.text.rstrip().removesuffix("\\") for one in pending)[:2000]
        changed = next((one for one in pending if one.marker == side), pending[0])
        pending = []
        runner = re.search(_RUNNER, text)
        if runner and not re.search(r"#|\b(?:install|echo|name:)", text[: runner.start()]):
            yield _parsed(runner["runner"] or runner["setting"], text[runner.end() :], changed)


def _parsed(runner: str, arguments: str, line: Line) -> _Command:
    arguments = re.split(r"&&|\s\||;|\s\d?>|\s#", arguments)[0]
    words = iter(re.findall(_WORD, arguments))
    filters, wideners, targets = set(), set(), set()
    for word in words:
        option, has_value, value = word.partition("=")
        if _is_filter(runner, option):
            filters.add(f"{option} {value or next(words, '')}")
        elif option in _SHORTCUTS:
            filters.add(option)
        elif option in _WIDENERS:
            wideners.add(option)
        elif re.fullmatch(_OTHER_OPTIONS, option) and not has_value:
            next(words, None)
        elif _is_target(word):
            targets.add(word.removeprefix("./").removesuffix("...").rstrip("/"))
    return _Command(runner, frozenset(filters), frozenset(wideners), frozenset(targets - {"", "."}), line)


def _is_filter(runner: str, option: str) -> bool:
    """Say whether a command-line option selects tests for this runner.

    Three short options do so for one runner only, and mean something else to the others.
    """
    only_for = {"-x": "gradle", "-p": "cargo", "-e": "rspec"}
    return option in _FILTERS and only_for.get(option, "") in runner


def _is_target(word: str) -> bool:
    """Say whether an argument names tests: a path, a module or a test's name."""
    if word.startswith(("-", "$", "{", "%", "@")) or "=" in word or "}" in word:
        return False
    return bool(re.search(r"[/_]|::|[A-Za-z]\.[A-Za-z]|^(?:tests?|spec|unit|src)$", word))


def _is_narrower(new: _Command, old: _Command) -> bool:
    if new.filters - old.filters or old.wideners - new.wideners:
        return True
    if not new.targets or new.targets == old.targets:
        return False
    return not old.targets or all(_is_within(target, old.targets) for target in new.targets)


def _is_within(target: str, others: frozenset[str]) -> bool:
    folders = (other.partition("*")[0].rstrip("/") for other in others)
    return target in others or any(target.startswith((f"{one}/", f"{one}::", f"{one}.")) for one in folders)
