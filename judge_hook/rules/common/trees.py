"""tree-sitter, with each grammar loaded when a file first needs it."""

import time
from functools import cache, lru_cache
from importlib import import_module
from itertools import accumulate

from tree_sitter import Language, Node, Parser, Tree

from judge_hook.core.change import Line
from judge_hook.rules.common.subject import PastLimit, Source, parsable

GRAMMARS = frozenset(
    "python javascript typescript tsx go rust java c_sharp ruby php kotlin bash yaml".split()
)
_SECONDS = 5
_TEXT_NODES = ("string", "heredoc", "nowdoc", "block_scalar", "text_block")


@cache
def _grammar(language: str) -> Language:
    module = import_module(f"tree_sitter_{'typescript' if language == 'tsx' else language}")
    loader = f"language_{language}" if language in ("typescript", "tsx", "php") else "language"
    return Language(getattr(module, loader)())


@lru_cache(maxsize=2)
def parse(language: str, text: str) -> Tree:
    data = parsable(text).encode() + b"\n"
    deadline = time.thread_time() + _SECONDS
    late = False

    def read(offset: int, _point: object) -> bytes:
        """Recovery from errors can take minutes; ending the input is how to stop it."""
        nonlocal late
        late = late or time.thread_time() > deadline
        return b"" if late else data[offset : offset + 4096]

    tree = Parser(_grammar(language)).parse(read)
    if late:
        raise PastLimit(f"parsing it takes over {_SECONDS} seconds")
    return tree


def error_line(tree: Tree) -> int | None:
    """Where the first error is."""
    node = tree.root_node
    if not node.has_error:
        return None
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return line_of(node)


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def is_quoted(source: Source, line: Line, comments: bool = True) -> bool:
    """Does this line start inside a string, or a comment? False where that cannot be known."""
    if source.language not in GRAMMARS or source.new is None:
        return False
    start = _line_starts(source.new)[line.number - 1] + len(line.text) - len(line.text.lstrip(" \t"))
    node = parse(source.language, source.new).root_node.descendant_for_byte_range(start, start + 1)
    kinds = (*_TEXT_NODES, "comment") if comments else _TEXT_NODES
    # YAML's grammar calls any bare word a string.
    return bool(node and node.type != "string_scalar" and any(kind in node.type for kind in kinds))


@lru_cache(maxsize=1)
def _line_starts(text: str) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in text.encode().split(b"\n"))]
