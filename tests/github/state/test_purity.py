import ast

from support.repo import PROJECT

_IMPURE = (
    "judge_hook.github.api",
    "judge_hook.github.handlers",
    "os",
    "time",
    "random",
    "requests",
    "github",
)


def test_the_state_imports_nothing_that_reaches_outside():
    for path in (PROJECT / "judge_hook/github/state").glob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
        names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        impure = [name for name in names if any(f"{name}.".startswith(f"{one}.") for one in _IMPURE)]
        assert impure == [], path
