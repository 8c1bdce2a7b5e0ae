"""Judge's entry in `.pre-commit-config.yaml`. The file is edited as text, so that its comments stay."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from textwrap import indent

from judge_hook.core.errors import JudgeError
from judge_hook.core.text import shorten
from judge_hook.onboarding.origin import Origin
from judge_hook.store.user_file import UserFile

FILE = ".pre-commit-config.yaml"
HOOK_IDS = {"pre-push": ("judge", "judge-local"), "pre-commit": ("judge-staged",)}
_LISTED = re.compile(r"""^[^#\n]*\bid: *["']?(judge(?:-local|-staged)?)(?![\w-])""", re.M)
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


def listed_hooks(root: Path) -> set[str]:
    return set(_LISTED.findall(UserFile(root, FILE).text))


def uses_local_hook(root: Path) -> bool:
    return "judge-local" in listed_hooks(root)


def entry_arguments(texts: Iterable[str], hook: str) -> list[str]:
    """The `args` of Judge's entry for this git hook, in the first of these configs that names Judge."""
    if "args" not in (text := next(filter(_LISTED.search, texts), "")):
        return []
    import yaml

    try:
        entries = [one for repo in yaml.safe_load(text)["repos"] for one in repo["hooks"]]
        ours = [one for one in entries if one["id"] in HOOK_IDS[hook]]
        return [str(word) for one in ours[:1] for word in one.get("args", [])]
    except (yaml.YAMLError, ValueError, RecursionError, LookupError, TypeError):
        raise JudgeError(f"{FILE} is not a valid pre-commit config, so Judge's `args` are unknown") from None


def entry_for(hook: str, origin: Origin | None, local_model: bool) -> str:
    """With an origin, pre-commit installs Judge for every teammate."""
    if not origin:
        return _FROM_THIS_CLONE.format(hook_id=HOOK_IDS[hook][0], hook=hook)
    hook_id = HOOK_IDS[hook][-1 if local_model else 0]
    return _FROM_GIT.format(url=origin.url, commit=json.dumps(origin.commit), hook_id=hook_id)


def with_entry(text: str, entry: str) -> str:
    """The config with `entry` last in `repos`. It is read back, to be sure that nothing else differs."""
    import yaml

    try:
        before = yaml.safe_load(text) or {}
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise JudgeError(f"{FILE} is not valid YAML, and was left as it is: {shorten(cause, 300)}") from None
    with suppress(yaml.YAMLError, TypeError, AttributeError):
        edited = _inserted(text, entry)
        if yaml.safe_load(edited) == before | {"repos": (before.get("repos") or []) + yaml.safe_load(entry)}:
            return edited
    one_line = json.dumps(yaml.safe_load(entry)[0])
    raise JudgeError(
        f"{FILE} has no plain YAML list under `repos:`, and was left as it is. "
        f"Mend it, or add this entry by hand: {one_line}"
    )


def _inserted(text: str, entry: str) -> str:
    lines = text.removesuffix("\n").split("\n") if text else []
    key = next((at for at, line in enumerate(lines) if re.match(r"""["']?repos["']? *:""", line)), None)
    if key is None:
        key, lines = len(lines), [*lines, "repos:"]
    lines[key] = re.sub(r": *\[ *\]", ":", lines[key], count=1)
    end, margin = key + 1, None
    for at, line in enumerate(lines[end:], end):
        if re.match(r"[^\s#-]|---", line):  # the next key
            break
        if margin is None and (item := re.match(r"( *)-(?: |$)", line)):
            margin = item[1]
        if line.strip() and not line.startswith("#"):
            end = at + 1
    added = indent(entry, "  " if margin is None else margin)
    return "".join([*(f"{line}\n" for line in lines[:end]), added, *(f"{line}\n" for line in lines[end:])])
