"""Tell a lock file from a program that only has its name.

It looks for lines that no package manager writes, and parses nothing, so that a
conflicted or half-edited lock file still counts as one.
"""

import re

from judge_hook.core.change import Change, FileChange
from judge_hook.git.generated import holds_statements
from judge_hook.git.names import is_named_as_lock_file

_COMMANDS = (
    "alias|bash|cat|cd|chmod|cp|curl|echo|eval|exec|exit|export|git|mv|nc|node|npm|npx|perl|pip|printf"
    r"|python3?|rm|scp|sh|source|ssh|sudo|touch|trap|unset|wget|zsh|\."
)
_PROGRAM_SHAPES = (
    r"[A-Za-z_][\w.-]*+ ?\(\)",  # a shell function
    r"[A-Za-z_$][\w.$]*+\(",  # a call
    r"function [\w-]++ *+\{|class \w++[:(]|for \w++ in |(?:if|while|until) [\[!]",
    rf"(?:{_COMMANDS}) ++[^\s=(]",  # not `git = ...` or `git (1.0)`, which name packages
    r"[\w./][\w./-]*+ (?:--?[a-z]|[^=\"\n]*?(?: \| | && |\$\())",  # any other command
    r"[A-Z_]++=|\w++=\"?(?:\$\(|`)",  # a shell variable
)
# Lines indented further hold a package's dependencies and free text, which can look like anything.
_PROGRAM_LINE = rf"(?m)^(?: {{0,3}}|\t++)(?:{'|'.join(_PROGRAM_SHAPES)})"
_FUNCTION_START = r"(?m)^[ \t]*+[\w-]++ ?\(\)\s*+[{(]"


def is_lock_file(change: Change, file: FileChange) -> bool:
    """Say whether a file is named as a lock file, and the change shows no program in it."""
    if not is_named_as_lock_file(file.path):
        return False
    text = "\n".join(row[1:] for hunk in file.hunks for row in hunk.rows if row[0] != "-")
    if file.status == "renamed":
        text = change.new_text(file) or text
    return not holds_program(text)


def holds_program(text: str) -> bool:
    """Say whether a text has a line of a program, where a lock file would have none."""
    return holds_statements(text) or any(re.search(shape, text) for shape in (_PROGRAM_LINE, _FUNCTION_START))
