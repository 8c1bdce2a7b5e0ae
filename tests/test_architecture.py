"""Imports point one way, and a command's start-up loads no library."""

import ast
import subprocess
import sys

import pytest

import judge_hook
from judge_hook.cli.main import COMMANDS
from support.repo import PROJECT

# A part imports only from its own row and those below, and within its row only from those after it.
LAYERS = [
    ["__main__", "__init__", "cli"],
    ["onboarding", "hooks", "audit", "github", "harness"],
    ["gate", "history", "runs", "screening", "decide", "setup", "render", "audit.terms"],
    ["judges", "tasks", "evidence", "rules", "git"],
    ["decisions", "providers", "store", "config"],
]
PARTS = [part for layer in LAYERS for part in layer]
BOTTOM = ("core", "secrets")  # records mask their text, and masking needs `core.text`


def part_of(module):
    names = module.split(".")[1:]
    return "audit.terms" if names[:2] == ["audit", "terms"] else names[0]


def depth(part):
    if part in BOTTOM or part in judge_hook.__all__ or part == "__version__":
        return len(PARTS)
    return PARTS.index(part)


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_one_way():
    upward = set()
    for path in (PROJECT / "judge_hook").rglob("*.py"):
        own = part_of(".".join(path.relative_to(PROJECT).with_suffix("").parts))
        others = {part_of(name) for name in imported(path) if name.startswith("judge_hook.")}
        upward |= {(own, other) for other in others if depth(other) < depth(own)}
    assert not upward


@pytest.mark.parametrize(
    "arguments", [[command, "--help"] for command in COMMANDS] + [["hook", "pre-push", "origin"]]
)
def test_help_and_an_empty_push_need_only_the_standard_library(arguments):
    done = subprocess.run(
        [sys.executable, "-S", "-m", "judge_hook", *arguments], input="", capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
