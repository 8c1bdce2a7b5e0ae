"""Take the guards out of a module's functions, one at a time, in the running process."""

import ast
import inspect
from contextlib import contextmanager
from copy import deepcopy
from typing import NamedTuple


class Mutant(NamedTuple):
    """One function with one guard changed."""

    name: str
    function: object
    tree: ast.FunctionDef

    @contextmanager
    def applied(self):
        self.tree.decorator_list = []
        module = ast.fix_missing_locations(ast.Module([self.tree], []))
        made = {}
        exec(compile(module, "<mutant>", "exec"), self.function.__globals__, made)
        original, self.function.__code__ = self.function.__code__, made[self.tree.name].__code__
        try:
            yield
        finally:
            self.function.__code__ = original


def mutants_of(module):
    """Yield mutants: each condition made false and made true, and each operand of `and` or `or` dropped."""
    for function, tree in _functions(module, ast.parse(inspect.getsource(module))):
        for position, node in enumerate(ast.walk(tree)):
            for words, field, value in _changes(node):
                copy = deepcopy(tree)
                setattr(list(ast.walk(copy))[position], field, value)
                yield Mutant(f"{tree.name}: {words}", function, copy)


def _functions(owner, tree):
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            yield from _functions(getattr(owner, node.name), node)
        elif isinstance(node, ast.FunctionDef):
            found = vars(owner)[node.name]
            yield getattr(found, "fget", None) or getattr(found, "__func__", found), node


def _changes(node):
    if isinstance(node, ast.If | ast.IfExp | ast.While):
        yield f"never `{ast.unparse(node.test)}`", "test", ast.Constant(False)
    if isinstance(node, ast.If | ast.IfExp):
        yield f"always `{ast.unparse(node.test)}`", "test", ast.Constant(True)
    if isinstance(node, ast.comprehension) and node.ifs:
        yield f"without the filter `{ast.unparse(node.ifs[0])}`", "ifs", []
    if isinstance(node, ast.BoolOp):
        for left_out in node.values:
            others = [value for value in node.values if value is not left_out]
            # An operator needs two operands, and a repeated one changes nothing.
            yield (
                f"without `{ast.unparse(left_out)}` in `{ast.unparse(node)}`",
                "values",
                [*others, others[-1]],
            )
