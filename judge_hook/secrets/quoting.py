"""Quote a line without giving away a secret that is on it.

Where one secret was found, another of no known format may stand beside it. So of such a line,
only the name directly before the secret is shown.
"""

import re
from collections.abc import Sequence

from judge_hook.secrets.finding import LABEL
from judge_hook.secrets.masking import mask
from judge_hook.secrets.randomness import randomness

_NEIGHBOURS = 3
_LONGEST_LINE = 10_000
_NAME_BEFORE = r"""(?<![^\s"'(\[{<,;?&])["']?([A-Za-z_][A-Za-z_.-]{0,60})["'\]]{0,2} ?(?::|:?=|=>) ?["']?\Z"""
_NAME_WORDS = r"(?i)key|token|secret|pass|pw|auth|cred|url|dsn"


def safe_quote(text: str) -> str:
    """The text masked, with each line that holds a secret cut down to its name and label."""
    return "\n".join(_harmless_part(line) for line in mask(text).split("\n"))


def quote_line(lines: Sequence[str], index: int) -> str:
    """One of the lines as a safe quote. The lines around it may show that it is a secret."""
    first = max(index - _NEIGHBOURS, 0)
    nearby = [line.lstrip()[:_LONGEST_LINE] for line in lines[first : index + _NEIGHBOURS + 1]]
    return _harmless_part(mask("\n".join(nearby)).split("\n")[index - first])


def name_before(text: str) -> str:
    """The name and operator that end a text, such as `API_KEY = "`, if they can only be a setting's name."""
    name = re.search(_NAME_BEFORE, text[-80:])
    if name and re.search(_NAME_WORDS, name[1]) and randomness(name[1]) < 5:
        return name[0]
    return ""


def _harmless_part(line: str) -> str:
    found = re.search(LABEL, line) if "[masked " in line else None
    return name_before(line[: found.start()]) + found[0] if found else line
