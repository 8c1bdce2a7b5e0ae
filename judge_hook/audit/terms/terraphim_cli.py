"""Get extra terms from the `terraphim-cli` program.

Judge matches them itself, so that only whole words count.
"""

import json
import subprocess

from judge_hook.audit.terms.thesaurus import Term
from judge_hook.core.errors import JudgeError
from judge_hook.core.programs import find_program
from judge_hook.core.text import shorten
from judge_hook.secrets.masking import mask

PROGRAM = "terraphim-cli"
TIME_LIMIT = 3
_MAX_TEXT = 16_000  # it is an argument, and Windows allows a command 32,767 characters
_MAX_TERMS = 100_000


def terms_of(text: str | None) -> list[Term]:
    """Ask terraphim-cli for the terms in a text, or for all its terms if `text` is None.

    The list is empty if the program is not installed.
    """
    program = find_program(PROGRAM)
    if not program:
        return []
    if text is None:
        command, key = ["thesaurus", "--limit", str(_MAX_TERMS)], "terms"
    else:
        command, key = ["find", mask(text)[:_MAX_TEXT].lstrip("-")], "matches"
    try:
        done = subprocess.run(
            [program, *command, "--format", "json"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIME_LIMIT,
        )
        answer = json.loads(done.stdout)
        if "error" in answer:
            raise JudgeError(f"{PROGRAM} failed: {shorten(mask(str(answer['error'])), 200)}")
        return [Term(mask(found["term"]), mask(found["normalized"])) for found in answer[key]]
    except subprocess.TimeoutExpired:
        raise JudgeError(f"{PROGRAM} did not answer in {TIME_LIMIT} s") from None
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise JudgeError(f"{PROGRAM} gave no answer that Judge can read") from None
