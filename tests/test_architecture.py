"""Imports point one way, and a command's start-up loads no library."""

import ast
import subprocess
import sys

import pytest

from judge_hook.cli.main import COMMANDS
from tests.support.repo import PROJECT

LAYERS = [
    {"cli", "__main__", "__init__"},
    {"agents", "github", "harness"},
    {"gate", "setup", "reports"},
    {"change", "judges", "rules"},
    {"providers", "store"},
]  # all else is the bottom layer


def depth(name):
    return next((index for index, layer in enumerate(LAYERS) if name in layer), len(LAYERS))


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_one_way():
    package = PROJECT / "judge_hook"
    upward = [
        f"{path.relative_to(package)} imports {name}"
        for path in package.rglob("*.py")
        for name in imported(path)
        if name.startswith("judge_hook.")
        and depth(name.split(".")[1]) < depth(path.relative_to(package).parts[0].removesuffix(".py"))
    ]
    assert upward == []


@pytest.mark.parametrize(
    "arguments", [[command, "--help"] for command in COMMANDS] + [["hook", "pre-push", "origin"]]
)
def test_help_and_an_empty_push_need_only_the_standard_library(arguments):
    done = subprocess.run(
        [sys.executable, "-S", "-m", "judge_hook", *arguments], input="", capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
