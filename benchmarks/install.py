"""A cold install of Judge: its wheel into a fresh virtual environment, with no pip cache.

usage: python -m benchmarks.install [RUNS]

It downloads the dependencies as your pip is set up to, so the times depend on your connection. Packages and
size are what the install adds to an empty environment, compiled bytecode included.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from importlib.util import cache_from_source
from pathlib import Path

from support.repo import PROJECT

# What is installed, and an import that shows it to be whole.
_EXTRAS = {"": "judge_hook.gate", "[local]": "judge_hook.gate, huggingface_hub, xllamacpp"}


def _run(*command: object) -> None:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")


def _contents(venv: Path) -> tuple[int, float]:
    """Packages and megabytes."""
    files = [path for path in venv.rglob("*") if path.is_file() and not path.is_symlink()]
    packages = {path.parent for path in files if path.match("site-packages/*.dist-info/METADATA")}
    return len(packages), sum(path.stat().st_size for path in files) / 2**20


def _require_bytecode(venv: Path) -> None:
    """End the benchmark unless the install has compiled Judge. Otherwise the first push would have to."""
    [package] = venv.glob("lib/*/site-packages/judge_hook")
    for source in package.rglob("*.py"):
        if not Path(cache_from_source(str(source))).exists():
            sys.exit(f"The install left {source} without bytecode.")


def cold_install(requirement: str, imports: str) -> tuple[float, int, float]:
    """Seconds, packages and megabytes."""
    with tempfile.TemporaryDirectory(prefix="judge-benchmark-") as folder:
        venv = Path(folder)
        python = [venv / "bin/python", "-I"]
        _run(sys.executable, "-m", "venv", venv)
        packages_before, size_before = _contents(venv)
        began = time.perf_counter()
        _run(*python, "-m", "pip", "install", "--no-cache-dir", "--disable-pip-version-check", requirement)
        seconds = time.perf_counter() - began
        packages, size = _contents(venv)
        _require_bytecode(venv)
        _run(*python, "-c", f"import {imports}")
        _run(*python, venv / "bin/judge-hook", "--help")
    return seconds, packages - packages_before, size - size_before


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 3
    with tempfile.TemporaryDirectory(prefix="judge-benchmark-") as folder:
        _run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, PROJECT)
        [wheel] = Path(folder).glob("*.whl")
        print(f"The wheel is {wheel.stat().st_size / 2**10:,.0f} kB. Python {sys.version.split()[0]}.")
        print(f"\n| Median of {count} | Seconds | Packages | MB installed |\n|---|--:|--:|--:|")
        for extra, imports in _EXTRAS.items():
            runs = [cold_install(f"{wheel}{extra}", imports) for _ in range(count)]
            seconds, packages, size = map(statistics.median, zip(*runs, strict=True))
            print(f"| `judge-hook{extra}` | {seconds:.1f} | {packages} | {size:.0f} |", flush=True)


if __name__ == "__main__":
    main()
