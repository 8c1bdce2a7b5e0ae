"""Judge's entry in `.pre-commit-config.yaml`. The file is edited as text, so that its comments stay."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from textwrap import indent

from judge_hook.core.errors import JudgeError
from judge_hook.core.text import shorten
from judge_hook.hooks.install.origin import Origin
from judge_hook.store.user_file import UserFile

FILE = ".pre-commit-config.yaml"
HOOK_IDS = {"pre-push": ("judge", "judge-local"), "pre-commit": ("judge-staged",)}
_LISTED = re.compile(r"""^[^#\n]*\bid: *["']?(judge(?:-local|-staged)?)(?![\w-])""", re.M)
_REPOS_KEY = re.compile(r"""["']?repos["']? *:""")
_NEXT_KEY = re.compile(r"[^\s#-]|---")
_ITEM = re.compile(r"( *)-(?: |$)")
_FROM_GIT = """\
- repo: {url}
  rev: {commit}
  hooks:
    - id: {hook_id}
"""
_FROM_THIS_CLONE = """\
- repo: local
  hooks:
    - id: {hook_id}
      name: Judge
      entry: git judge-hook hook {hook}  # needs judge-hook on PATH, or `judge-hook init` here
      language: system
      stages: [{hook}]
      always_run: true
      pass_filenames: false
      require_serial: true
      verbose: true
"""


def listed_for(root: Path, hook: str) -> list[str]:
    """The ids of Judge's entries for this git hook in the work tree's config."""
    listed = _LISTED.findall(UserFile(root, FILE).text)
    return [hook_id for hook_id in HOOK_IDS[hook] if hook_id in listed]


def uses_local_hook(root: Path) -> bool:
    """Whether the config lists `judge-local`, whose code must stay on this machine."""
    return "judge-local" in listed_for(root, "pre-push")


def entry_arguments(texts: Iterable[str], hook: str) -> list[str]:
    """The `args` of Judge's entry for this git hook, in the first of these configs that names Judge."""
    text = next(filter(_LISTED.search, texts), "")
    if "args" not in text:
        return []
    import yaml

    try:
        for repo in yaml.safe_load(text)["repos"]:
            for entry in repo["hooks"]:
                if entry["id"] in HOOK_IDS[hook]:
                    return [str(word) for word in entry.get("args", [])]
    except (yaml.YAMLError, ValueError, RecursionError, LookupError, TypeError):
        raise JudgeError(f"{FILE} is not a valid pre-commit config, so Judge's `args` are unknown") from None
    return []


def entry_for(hook: str, origin: Origin | None, local_model: bool) -> str:
    """The YAML of Judge's entry. With an origin, pre-commit installs Judge for every teammate."""
    hook_id = HOOK_IDS[hook][0]
    if not origin:
        return _FROM_THIS_CLONE.format(hook_id=hook_id, hook=hook)
    if local_model and hook == "pre-push":
        hook_id = "judge-local"
    return _FROM_GIT.format(url=origin.url, commit=json.dumps(origin.commit), hook_id=hook_id)


def with_entry(text: str, entry: str) -> str:
    """The config with `entry` last in `repos`. It is read back, to be sure that nothing else differs."""
    import yaml

    try:
        before = yaml.safe_load(text) or {}
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise JudgeError(f"{FILE} is not valid YAML, and was left as it is: {shorten(cause, 300)}") from None

    added = yaml.safe_load(entry)
    with suppress(yaml.YAMLError, TypeError, AttributeError):
        wanted = before | {"repos": (before.get("repos") or []) + added}
        edited = _inserted(text, entry)
        if yaml.safe_load(edited) == wanted:
            return edited
    raise JudgeError(
        f"{FILE} has no plain YAML list under `repos:`, and was left as it is. "
        f"Fix it, or add this entry by hand: {json.dumps(added[0])}"
    )


def _inserted(text: str, entry: str) -> str:
    lines = text.removesuffix("\n").split("\n") if text else []
    if not any(map(_REPOS_KEY.match, lines)):
        lines.append("repos:")
    key = next(number for number, line in enumerate(lines) if _REPOS_KEY.match(line))
    lines[key] = re.sub(r": *\[ *\]", ":", lines[key], count=1)

    items = _lines_of_list(lines[key + 1 :])
    first_item = next(filter(None, map(_ITEM.match, items)), None)
    margin = first_item[1] if first_item else "  "
    lines.insert(key + 1 + len(items), indent(entry, margin).removesuffix("\n"))
    return "\n".join(lines) + "\n"


def _lines_of_list(following: list[str]) -> list[str]:
    """The lines before the next top-level key, without the blank lines and comments that lead up to it."""
    lines = list(takewhile(lambda line: not _NEXT_KEY.match(line), following))
    while lines and (not lines[-1].strip() or lines[-1].startswith("#")):
        lines.pop()
    return lines
