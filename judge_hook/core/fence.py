"""Mark untrusted text as data for a model or an agent."""

import hashlib
import re

from judge_hook.secrets.masking import mask

_TAG_LINE = r"(?m)(^</?[a-z_]+-[0-9a-f]{12}>$)"


def fenced(name: str, text: str) -> str:
    """Put the text between two tags that hold its own hash, so that it cannot close them."""
    tag = f"{name}-{hashlib.sha256(text.encode()).hexdigest()[:12]}"
    return f"<{tag}>\n{text}\n</{tag}>"


def mask_between_tags(text: str) -> str:
    """Mask a message, but not its tags, whose hashes could pass for secrets."""
    pieces = re.split(_TAG_LINE, text)
    pieces[0::2] = map(mask, pieces[0::2])
    return "".join(pieces)
