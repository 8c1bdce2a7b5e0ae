"""Checks switched off in CI, in a linter's or test runner's config, or for a whole file."""

import re
from collections.abc import Iterator

from judge_hook.core.change import Line
from judge_hook.rules.common.clues import Clue, matches
from judge_hook.rules.common.subject import Source

_CI = (
    ".github/workflows/ .gitlab-ci .circleci/ .travis azure-pipelines jenkinsfile .buildkite/ "
    "bitbucket-pipelines "
    "makefile justfile package.json tox.ini noxfile .pre-commit-config .husky/ ci/"
).split()
_CONFIG = (
    "eslint tsconfig biome.json pyproject.toml setup.cfg tox.ini pytest.ini mypy.ini ruff.toml .flake8 "
    "pylintrc "
    "pyrightconfig .coveragerc codecov .golangci .rubocop clippy.toml cargo.toml phpstan phpunit jest.config "
    "vitest.config .nycrc .mocharc package.json pom.xml build.gradle .csproj directory.build detekt "
    "next.config"
).split()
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
    rf"|uv|python3?|bundle) )|\t)"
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


def find(source: Source) -> list[tuple[str, Line]]:
    if source.is_prose:
        return []
    path, file = source.path.lower(), source.file
    is_ci, is_config = (any(name in path for name in names) for names in (_CI, _CONFIG))
    clues = [
        *_IN_CODE,
        *(_IN_CI if is_ci else ()),
        *(_IN_CONFIG if is_config and file.status != "added" else ()),
    ]
    found = [(clue.meaning, line) for clue, line in matches(clues, source.fresh)]
    if is_ci:
        lost = list(matches([_RUNS_A_CHECK], file.removed))
        if len(lost) > len(list(matches([_RUNS_A_CHECK], file.added))):
            found.append((_RUNS_A_CHECK.meaning, lost[0][1]))
    if is_config and file.status != "added":
        found += [("a check is switched off", line) for line in _ignored_entries(source)]
    if (is_ci or is_config) and file.removed:
        old = dict(re.findall(_THRESHOLD, file.removed_text))
        for line in file.added:
            if any(int(value) < int(old.get(name, 0)) for name, value in re.findall(_THRESHOLD, line.text)):
                found.append(("a coverage threshold is lowered", line))
    return found


def _ignored_entries(source: Source) -> Iterator[Line]:
    """New items in a list of several lines, such as `ignore = [`."""
    fresh = {line.number: line for line in source.fresh}
    depth = None
    for number, text in enumerate(source.lines if fresh else (), 1):
        indent = len(text) - len(text.lstrip())
        if depth is not None and indent > depth:
            if number in fresh and text.strip()[:1] not in "#":
                yield fresh[number]
        elif text.strip():
            depth = indent if re.match(_IGNORE_LIST, text) else None
