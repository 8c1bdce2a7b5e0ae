"""The places where version managers put their programs, each beside a file that must stay hidden."""

import base64
import hashlib
import json
import os
import sys
import venv
from pathlib import Path

import pytest

from support.sandbox import output_of, use_programs

NODE = ".nvm/versions/node/v22"
MISE = ".local/share/mise"
# The folder on PATH, each link with its target, the real program, and a private file.
LAYOUTS = {
    "nvm": (f"{NODE}/bin", {f"{NODE}/bin/npm": "../lib/npm/cli"}, f"{NODE}/lib/npm/cli", f"{NODE}/etc/npmrc"),
    "conda": ("conda/envs/a/bin", {}, "conda/envs/a/bin/npm", "conda/.condarc"),
    "pipx": (
        ".local/bin",
        {".local/bin/npm": "../pipx/a/bin/npm"},
        ".local/pipx/a/bin/npm",
        ".local/bin/mine",
    ),
    "mise": (
        f"{MISE}/installs/node/22/bin",
        {},
        f"{MISE}/installs/node/22/bin/npm",
        ".config/mise/config.toml",
    ),
}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.mark.parametrize("manager", LAYOUTS)
def test_a_program_finds_its_library_and_nothing_private(repo, sandbox, monkeypatch, manager):
    folder, links, program, private = LAYOUTS[manager]
    home = Path.home()
    write(home / program, '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/word"\n')
    write((home / program).parent.parent / "lib/word", "works")
    write(home / private, "private")
    for link, target in links.items():
        (home / link).parent.mkdir(parents=True, exist_ok=True)
        (home / link).symlink_to(target)
    monkeypatch.setenv("PATH", f"{home / folder}{os.pathsep}{os.environ['PATH']}")
    assert output_of(repo, f"npm; cat ~/{private} 2>/dev/null") == "works"


@pytest.mark.parametrize("kind", ["in the work tree", "copied", "active", "uv", "poetry"])
def test_python_is_the_projects_and_an_editable_install_reaches_the_judged_side(
    repo, sandbox, monkeypatch, kind
):
    digest = base64.urlsafe_b64encode(hashlib.sha256(bytes(repo.path)).digest()).decode()[:8]
    outside = Path.home() / f".cache/pypoetry/virtualenvs/shop-{digest}-py3"
    environment = repo.path / ".venv" if kind in ("in the work tree", "copied") else outside
    repo.land({".gitignore": ".venv\n"})
    venv.create(environment, symlinks=kind != "copied")
    packages = environment / f"lib/python3.{sys.version_info.minor}/site-packages"
    (packages / "shop.pth").write_text(str(repo.path / "code"))
    repo.land({"code/shop.py": "print('committed')", "poetry.lock" if kind == "poetry" else "NEWS": ""})
    repo.write({"code/shop.py": "print('uncommitted')"})
    if kind == "active":
        monkeypatch.setenv("PATH", f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}")
    if kind == "uv":
        monkeypatch.setenv("UV_PROJECT_ENVIRONMENT", str(environment))
    assert output_of(repo, "python -m shop") == "committed\n"


def test_a_pnpm_script_can_start_pnpm_again_although_the_project_names_another_version(
    repo, sandbox, monkeypatch
):
    use_programs(["pnpm", "node"], monkeypatch)
    scripts = {"test": "pnpm inner", "inner": "echo reached $((6 * 7))"}
    manifest = json.dumps({"packageManager": "pnpm@10.0.0", "scripts": scripts})
    repo.commit({"package.json": manifest, "pnpm-lock.yaml": "lockfileVersion: '9.0'\n"})
    assert "reached 42" in output_of(repo, "pnpm test")
