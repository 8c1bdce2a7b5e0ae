"""What the repository tells its contributors."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from judge_hook.core.change import Files
from judge_hook.core.text import decode
from judge_hook.secrets.masking import mask

_USUAL_NAMES = ("AGENTS.md", "CLAUDE.md")


def guidance_for(paths: Sequence[str], named: Sequence[str] | None, policy: Files, max_chars: int) -> str:
    """The `named` files, or else the usual ones beside and above the changed files, the nearest first."""
    inside = [
        PurePosixPath(path) for path in paths if not path.startswith("/") and ".." not in path.split("/")
    ]
    folders = sorted({up for path in inside for up in path.parents}, key=lambda up: (-len(up.parts), up))
    usual = [str(folder / name) for folder in folders for name in _USUAL_NAMES]
    texts: dict[str, str] = {}
    for path in usual if named is None else named:
        text = decode(policy.read(path) or b"").replace("\r\n", "\n").strip()
        if text and text.lstrip("@") not in _USUAL_NAMES:  # a link from one name to the other
            texts.setdefault(text, path)
    share = max_chars // max(len(texts), 1)
    return "\n\n".join(f"## {path}\n{_opening(text, share)}" for text, path in texts.items()) if share else ""


def _opening(text: str, max_chars: int) -> str:
    return text if len(text) <= max_chars else mask(text[: 2 * max_chars + 10_000])[:max_chars] + "\n..."
