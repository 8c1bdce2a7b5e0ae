"""Python projects: pytest, unittest or Django's runner, under pip, uv or Poetry."""

import re
import shlex
from collections.abc import Mapping
from posixpath import basename, dirname

from judge_hook.onboarding.projects.project import Commands, Project

_TEST_FILE = r"(?:test\w*|\w+_test)\.py"
_SETTINGS = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "noxfile.py", "Pipfile")
_REQUIREMENTS = r"(?:[\w-]*requirements[\w-]*|requirements/[\w-]+)\.txt"
_USUAL_GROUPS = ("test", "tests", "testing", "dev")
_TEST_FILES_READ = 20


def find_commands(project: Project) -> Commands | None:
    """Return the test and setup commands, if the project has tests in Python."""
    tests = [path for path in project.ending_in(".py") if re.fullmatch(_TEST_FILE, basename(path))]
    is_here = project.has(*_SETTINGS, "manage.py", "pytest.ini", "requirements.txt")
    if not tests or not (is_here or any(dirname(path) in ("", "test", "tests") for path in tests)):
        return None
    uses_pytest = _uses_pytest(project, tests)
    test = "python -m pytest -q" if uses_pytest else _without_pytest(project, tests)
    if project.has("uv.lock"):
        return Commands(f"uv run {test}", _uv_setup(project))
    if project.has("poetry.lock"):
        return Commands(f"poetry run {test}", "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install")
    return Commands(test, _pip_setup(project, uses_pytest))


def _uses_pytest(project: Project, tests: list[str]) -> bool:
    """Whether the project names pytest, or has tests that unittest would not find."""
    if project.has("pytest.ini") or project.ending_in("conftest.py"):
        return True
    if any("pytest" in project.text(name) for name in [*_SETTINGS, *_requirement_files(project)]):
        return True
    texts = map(project.text, tests[:_TEST_FILES_READ])
    return any(re.search(r"(?m)^(?:import pytest|from pytest|(?:async )?def test)", text) for text in texts)


def _without_pytest(project: Project, tests: list[str]) -> str:
    if project.has("manage.py"):
        return "python manage.py test"
    folder = dirname(min(tests, key=lambda path: path.count("/")))
    if not folder or project.has(f"{folder.split('/')[0]}/__init__.py"):
        return "python -m unittest"
    return f"python -m unittest discover -s {shlex.quote(folder)}"  # it looks only in packages by itself


def _uv_setup(project: Project) -> str:
    words = ["uv", "sync", "--locked"]
    group, extra = _test_group(project), _test_extra(project)
    if group and group != "dev":
        words += ["--group", group]
    if extra:
        words += ["--extra", extra]
    return shlex.join(words)


def _pip_setup(project: Project, uses_pytest: bool) -> str:
    wanted = []
    if project.has("setup.py") or project.toml("pyproject.toml", "project"):
        extra = _test_extra(project)
        wanted += ["-e", f".[{extra}]" if extra else "."]
    for name in _requirement_files(project):
        if name == "requirements.txt" or re.search("test|dev", name):
            wanted += ["-r", name]
    steps = ["python -m venv .venv"]
    group = _test_group(project)
    if group:
        steps.append(".venv/bin/pip install 'pip>=25.1'")  # the first with --group
        wanted += ["--group", group]
    if uses_pytest:
        wanted.append("pytest")
    steps.append(shlex.join([".venv/bin/pip", "install", *wanted]))
    return " && ".join(steps) if wanted else ""


def _requirement_files(project: Project) -> list[str]:
    return [path for path in project.ending_in(".txt") if re.fullmatch(_REQUIREMENTS, path)]


def _test_group(project: Project) -> str:
    return _for_tests(project.toml("pyproject.toml", "dependency-groups"))


def _test_extra(project: Project) -> str:
    return _for_tests(project.toml("pyproject.toml", "project", "optional-dependencies"))


def _for_tests(groups: Mapping[str, object]) -> str:
    """The name of the list of dependencies that is meant for the tests, if there is one."""
    usual = [name for name in _USUAL_GROUPS if name in groups]
    with_pytest = [name for name in [*usual, *groups] if "pytest" in str(groups[name])]
    return next(iter([*with_pytest, *usual]), "")
