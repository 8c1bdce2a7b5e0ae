"""Find the virtual environments in which a project's Python packages are installed."""

import base64
import hashlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from judge_hook.evidence.toolchain import users_path


def python_environments(root: Path, dependencies: Sequence[str]) -> list[Path]:
    """List the project's environments. The first is the one that `python` should start.

    Those in the work tree come first, so that a hook gives the same result from any shell.
    """
    inside = [root / path for path in dependencies if (root / path / "bin/python").exists()]
    active = os.environ.get("VIRTUAL_ENV")
    inside.sort(key=lambda path: (str(path) != active, len(path.parts), path.name != ".venv"))
    return inside or [path for path in _outside(root) if (path / "pyvenv.cfg").exists()][:1]


def _outside(root: Path) -> list[Path]:
    """List possible virtual environments outside the project: uv's, Poetry's, then the shell's active one."""
    for_uv = [Path(os.environ.get("UV_PROJECT_ENVIRONMENT", ""))]
    on_path = [Path(folder).parent for folder in users_path() if Path(folder, "python").exists()]
    return [path for path in [*for_uv, *_of_poetry(root), *on_path[:1]] if path.is_absolute()]


def _of_poetry(root: Path) -> list[Path]:
    """List Poetry's virtual environments for this project, the most recently changed first.

    Poetry names an environment by a hash of the project's path.
    """
    if not (root / "poetry.lock").exists():
        return []
    usual_caches = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    caches = Path(os.environ.get("XDG_CACHE_HOME") or usual_caches)
    cache = Path(os.environ.get("POETRY_CACHE_DIR") or caches / "pypoetry")
    folder = Path(os.environ.get("POETRY_VIRTUALENVS_PATH") or cache / "virtualenvs")
    digest = base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(root)).digest()).decode()[:8]
    packages = folder.glob(f"*-{digest}-py*/lib/*/site-packages")
    return [path.parents[2] for path in sorted(packages, key=os.path.getmtime, reverse=True)]
