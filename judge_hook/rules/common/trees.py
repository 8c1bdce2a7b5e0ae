"""Parse with tree-sitter, loading each grammar when a file first needs it."""

import time
from collections import Counter
from functools import cache, lru_cache
from importlib import import_module
from itertools import accumulate

from tree_sitter import Language, Node, Parser, Tree

from judge_hook.core.change import Line
from judge_hook.rules.common.limits import GRAMMARS, MAX_GRAMMAR_TOKENS, PastLimit, has_more_tokens, parsable
from judge_hook.rules.common.subject import Source

_SECONDS = 5
_TEXT_NODES = ("string", "heredoc", "nowdoc", "block_scalar", "text_block", "jsx_text")
_last_tree: dict[tuple[str, str], Tree] = {}


@cache
def _grammar(language: str) -> Language:
    module = import_module(f"tree_sitter_{'typescript' if language == 'tsx' else language}")
    loader = f"language_{language}" if language in ("typescript", "tsx", "php") else "language"
    return Language(getattr(module, loader)())


def parse(language: str, text: str) -> Tree:
    """Return the syntax tree of the text, or raise PastLimit."""
    if tree := _last_tree.get((language, text)):
        return tree
    _last_tree.clear()  # before the next one is built: two large trees would not fit
    if has_more_tokens(parsable(text), MAX_GRAMMAR_TOKENS):
        raise PastLimit(f"it holds over {MAX_GRAMMAR_TOKENS:,} tokens")
    tree = _last_tree[language, text] = _parse_in_time(language, text.encode() + b"\n")
    return tree


def _parse_in_time(language: str, data: bytes) -> Tree:
    deadline = time.thread_time() + _SECONDS
    is_late = False

    def read(offset: int, _point: object) -> bytes:
        """Feed the parser its next bytes, or end the input once the deadline has passed.

        Recovery from errors can take minutes, and ending the input is how to stop it.
        """
        nonlocal is_late
        is_late = is_late or time.thread_time() > deadline
        return b"" if is_late else data[offset : offset + 4096]

    tree = Parser(_grammar(language)).parse(read)
    if is_late:
        raise PastLimit(f"parsing it takes over {_SECONDS} seconds")
    return tree


def error_line(tree: Tree) -> int | None:
    """Return the line of the first error in the tree, if there is one."""
    node = tree.root_node
    if not node.has_error:
        return None
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return line_of(node)


def line_of(node: Node) -> int:
    """Return the line on which a node starts, counted from 1."""
    return node.start_point[0] + 1


def count_tokens(tree: Tree) -> Counter[str]:
    """Count the characters of the tree's keywords and signs, such as the `{` of `${`."""
    counts = Counter[str]()
    cursor = tree.walk()
    while True:
        if cursor.goto_first_child():
            continue
        node = cursor.node
        if node and not node.is_named and not node.is_missing:
            counts.update(node.type)
        while not cursor.goto_next_sibling():
            if not cursor.goto_parent():
                return counts


def is_quoted(source: Source, line: Line, comments: bool = True) -> bool:
    """Say whether a line starts inside a string or a comment. False where that cannot be known."""
    if source.language not in GRAMMARS or source.new is None:
        return False
    indentation = len(line.text) - len(line.text.lstrip(" \t"))
    start = _line_starts(source.new)[line.number - 1] + indentation
    node = parse(source.language, source.new).root_node.descendant_for_byte_range(start, start + 1)
    if not node or node.type == "string_scalar":  # YAML's grammar calls any bare word a string
        return False
    kinds = (*_TEXT_NODES, "comment") if comments else _TEXT_NODES
    return any(kind in node.type for kind in kinds)


@lru_cache(maxsize=1)
def _line_starts(text: str) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in text.encode().split(b"\n"))]
