"""Find checks that are switched off in CI, in a script, in a tool's config or for a whole file."""

import re
from collections.abc import Iterator

from judge_hook.core.change import Line
from judge_hook.git.names import is_run_by_place
from judge_hook.rules.common.clues import Clue, matches
from judge_hook.rules.common.subject import Source
from judge_hook.rules.common.weakening.blocks import indent_of
from judge_hook.rules.common.weakening.signs import Weakening, lines_with

_CI = (
    ".github/workflows/ .gitlab-ci .circleci/ .travis azure-pipelines jenkinsfile .buildkite/ "
    "bitbucket-pipelines "
    "makefile justfile package.json tox.ini noxfile .pre-commit-config .husky/ ci/ "
    "taskfile rakefile lefthook"
).split()
_CONFIG = (
    "eslint tsconfig biome.json pyproject.toml setup.cfg tox.ini pytest.ini mypy.ini ruff.toml .flake8 "
    "pylintrc "
    "pyrightconfig .coveragerc codecov .golangci .rubocop clippy.toml cargo.toml phpstan phpunit jest.config "
    "vitest.config .nycrc .mocharc package.json pom.xml build.gradle .csproj directory.build detekt "
    "next.config .rspec"
).split()
_SCRIPTS = (".mk", ".ps1", ".bat", ".cmd")
_TOOL = (
    r"\b(?:py)?tests?\b|\b(?:\w{0,9}lint|mypy|ruff|flake8|pyright|tsc|jest|vitest|mocha|rspec|rubocop|phpunit"
    r"|phpstan"
    r"|clippy|tox|nox|vet|typecheck)\b"
)
_IN_CI = (
    Clue(
        "a failing check no longer fails the build",
        "continue|allow_failure|true|exit|passwithnotests",
        rf"(?:continue-on-error|allow_failure|continueOnError): true|--exit-zero|--passWithNoTests"
        rf"|(?:{_TOOL}).{{0,200}}(?:\|\| ?(?:true|exit 0)|; ?exit 0)|\"test\": \"(?:true|exit 0)",
    ),
    Clue(
        "a check is switched off",
        "false|never|skip|-x test|--deselect|--ignore|manual",
        r"^[\s-]*+(?:if: (?:\$\{\{ ?)?false|when: never|stages: \[manual\])|-DskipTests|maven\.test\.skip"
        r"| -x test\b"
        r"|pytest.{0,200}--(?:deselect|ignore)\b",
    ),
)
_RUNS_A_CHECK = Clue(
    "a check is removed from the build",
    "test|lint|mypy|ruff|flake8|pyright|tsc|mocha|rspec|rubocop|phpunit|phpstan|clippy|tox|nox|vet|typecheck",
    rf"^(?:[\s-]*+(?:run:|id:|script:|uses:|\"(?:test|lint)\":|(?:npm|npx|yarn|pnpm|go|cargo|make|mvn|dotnet"
    rf"|uv|python3?|bundle) )|\t(?!\s*+(?:#|@?echo |if |\[|test [-\"$!])))"
    rf".{{0,200}}?(?:{_TOOL})|^[\s-]*+(?:pytest|mypy|ruff|tox|eslint) ",
)
_IN_CONFIG = (
    Clue(
        "a check is switched off",
        "off|false|true|ignore|disable|allow|deselect|nowarn",
        r"""[\w"']: \[?["']off["']|^\s*+[\w/@-]++: off\b|= "allow"|^\s*+Enabled: false|<NoWarn>|--"""
        r"""(?:deselect|ignore)\b"""
        r"|(?i:\b(?:strict\w{0,30}|noImplicit\w{1,20}|noUnused\w{1,20}|disallow_\w{1,30}"
        r"|TreatWarningsAsErrors)\W{1,5}false)"
        r"|(?i:\b(?:ignore_?errors|ignoreBuildErrors|ignoreDuringBuilds|ignoreFailures|skipTests"
        r"|testFailureIgnore"
        r"|disable-all)\W{1,5}true)|^\s*+(?:(?:extend-)?ignore|disable|disable_error_code"
        r"|testPathIgnorePatterns) ?[=:](?! [{\"])",
    ),
)
_IN_CODE = (
    Clue(
        "checks are switched off for the whole file",
        "nocheck|eslint-disable|noqa|ignore-errors|skip-file|#![allow|rubocop:disable all",
        r"^\s*+(?://|/\*|#) ?(?:@ts-nocheck|eslint-disable ?(?:\*/|$)|(?:ruff|flake8): noqa\s*$"
        r"|mypy: ignore-errors"
        r"|pylint: skip-file|rubocop:disable all)|^#!\[allow\((?:warnings|clippy::all)",
    ),
    Clue("one of Judge's rules is excused here", "judge:", r"(?i)(?:#|//|/\*|--) ?judge: ?allow \w"),
)
_IGNORE_LIST = (
    r"\s*+\"?(?:(?:extend-)?ignore|disable|disable_error_code|testPathIgnorePatterns)\"? ?[=:] ?\[?\s*$"
)
_THRESHOLD = (
    r"(?i)(fail[_-]under|minimum_coverage|threshold|branches|lines|statements|target)\W{1,5}(\d{1,3})\b"
)


def find(source: Source) -> Iterator[Weakening]:
    """Yield the checks that a file switches off, narrows or no longer runs."""
    if source.is_prose:
        return
    path = source.path.lower()
    is_script = source.language in ("bash", "shell") or path.endswith(_SCRIPTS)
    runs_checks = is_script or any(name in path for name in _CI)
    is_old_config = source.file.status != "added" and any(name in path for name in _CONFIG)
    clues = list(_IN_CODE)
    if runs_checks:
        clues += _IN_CI
        yield from _removed_checks(source)
    if is_old_config:
        clues += _IN_CONFIG
        yield from (Weakening("a check is switched off", line) for line in _ignored_entries(source))
    found = [Weakening(clue.meaning, line) for clue, line in matches(clues, source.fresh)]
    yield from found
    if (runs_checks or is_old_config) and source.file.status != "added":
        from judge_hook.rules.common.weakening import narrowed

        yield from _lowered_thresholds(source)
        noted = {weakening.line for weakening in found}
        yield from (weakening for weakening in narrowed.find(source) if weakening.line not in noted)


def is_renamed_out_of_ci(source: Source) -> bool:
    """Say whether a file that runs checks gets a name under which nothing runs it."""
    if not is_run_by_place(source.file.old_path) or is_run_by_place(source.path):
        return False
    return bool(re.search(_TOOL, source.new or ""))


def _removed_checks(source: Source) -> Iterator[Weakening]:
    lost = lines_with(_RUNS_A_CHECK, source.file.removed)
    if lost and len(lost) > len(lines_with(_RUNS_A_CHECK, source.file.added)):
        yield Weakening(_RUNS_A_CHECK.meaning, lost[0])


def _lowered_thresholds(source: Source) -> Iterator[Weakening]:
    old = dict(re.findall(_THRESHOLD, source.file.removed_text))
    for line in source.file.added:
        if any(int(value) < int(old.get(name, 0)) for name, value in re.findall(_THRESHOLD, line.text)):
            yield Weakening("a coverage threshold is lowered", line)


def _ignored_entries(source: Source) -> Iterator[Line]:
    """Yield the new items of a list that takes several lines, such as `ignore = [`."""
    fresh = {line.number: line for line in source.fresh}
    if not fresh:
        return
    list_indent = None
    for number, text in enumerate(source.lines, 1):
        if list_indent is not None and indent_of(text) > list_indent:
            if number in fresh and text.strip()[:1] not in "#":
                yield fresh[number]
        elif text.strip():
            list_indent = indent_of(text) if re.match(_IGNORE_LIST, text) else None
