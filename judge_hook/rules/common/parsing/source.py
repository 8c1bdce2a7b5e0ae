"""Check source with a tree-sitter grammar, and double-check the errors that it reports.

A grammar is no validator: each rejects some valid code. It only picks the files worth a closer look.
"""

from judge_hook.rules.common.parsing.problem import Code, Problem
from judge_hook.rules.common.trees import error_line, parse

_UNCONFIRMED = "a grammar that does not know all valid syntax stops at or after this line"


def grammar_objection(code: Code) -> Problem | None:
    """Return the place at which the language's grammar stops, if it does."""
    line = error_line(parse(code.language, code.text))
    if line and code.language == "javascript":
        # The TSX grammar also reads decorators, newer imports and most of Flow's types.
        line = error_line(parse("tsx", code.text)) and line
    return Problem(line, _UNCONFIRMED, "doubtful") if line else None


def weigh_source(code: Code, objection: Problem) -> Problem | None:
    """Confirm or dismiss a tree-sitter error by running the language's own parser.

    If that parser gives no certain answer, only a block that never closes is a certain problem.
    """
    from judge_hook.rules.common.parsing.damage import damage_in
    from judge_hook.rules.common.parsing.tools import ask_installed_parser

    answer = ask_installed_parser(code)
    if answer and not answer.problem:
        return None
    problem = answer.problem if answer and answer.problem else objection
    if code.language == "javascript" and not _is_plain_javascript(code, problem, objection):
        problem = problem.doubted()
    return problem if problem.is_certain else damage_in(code) or problem


def _is_plain_javascript(code: Code, by_node: Problem, by_grammar: Problem) -> bool:
    """Say whether the file is plain JavaScript, so that a syntax error from Node can be trusted.

    Node also rejects what a compiler would have translated.
    """
    from judge_hook.rules.common.parsing.dialects import is_compiled_javascript

    stop_at_same_place = abs(by_node.line - by_grammar.line) <= 2
    return stop_at_same_place and not is_compiled_javascript(code, by_node.line)
