"""Check a file's syntax with the parsers for its language, the quickest first.

A valid file costs one parse. The modules that confirm a syntax error load only once there is one.
"""

from judge_hook.core.languages import DATA
from judge_hook.rules.common.limits import GRAMMARS
from judge_hook.rules.common.parsing.fences import leading_fence, stray_fence
from judge_hook.rules.common.parsing.problem import Code, Problem
from judge_hook.rules.common.python_code import Module, compiled

LANGUAGES = frozenset({*GRAMMARS, *DATA})


def problem_in(code: Code) -> Problem | None:
    """Return what is wrong with the file's syntax, or None if it is valid."""
    if fence := leading_fence(code):
        return fence
    if not (objection := first_objection(code)):
        return None
    from judge_hook.rules.common.parsing import dialects

    if disguise := dialects.disguise_of(code.text):
        return Problem(1, f"it is {disguise}, so its syntax was not checked", "doubtful")
    if dialects.is_template(code, objection.line, lambda text: not first_objection(code._replace(text=text))):
        return None
    problem = stray_fence(code) or _weigh(code, objection)
    if problem and dialects.may_be_dialect(code, problem):
        problem = problem.doubted()
    return problem and problem._replace(line=min(problem.line, code.last_line))


def first_objection(code: Code) -> Problem | None:
    """Return the syntax error that an in-process parser reports, if any. It may still be a false alarm."""
    if code.language == "python":
        result = compiled(code.text)
        if isinstance(result, Module):
            return None
        return Problem(result.line, result.message, "doubtful")
    if code.language in DATA:
        from judge_hook.rules.common.parsing.data import data_problem

        return data_problem(code)
    from judge_hook.rules.common.parsing.source import grammar_objection

    return grammar_objection(code)


def _weigh(code: Code, objection: Problem) -> Problem | None:
    """Double-check a syntax error. Return it as certain or doubtful, or None if the file is valid."""
    if code.language in DATA:
        return objection
    if code.language == "python":
        from judge_hook.rules.common.parsing.python import weigh_python

        return weigh_python(code)
    from judge_hook.rules.common.parsing.source import weigh_source

    return weigh_source(code, objection)
