"""Mark untrusted text as data for a model or an agent."""

import hashlib


def fenced(name: str, text: str) -> str:
    """Put the text between two tags that hold its own hash, so that it cannot close them."""
    tag = f"{name}-{hashlib.sha256(text.encode()).hexdigest()[:12]}"
    return f"<{tag}>\n{text}\n</{tag}>"
