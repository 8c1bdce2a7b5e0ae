"""Runs `offline_checks.py` for each real program, where loopback is the only network."""

import pytest

from support.programs import installed_path, run_offline


@pytest.mark.slow
@pytest.mark.parametrize("name", ["opencode", "claude", "codex"])
def test_the_real_program(name, tmp_path):
    installed_path(tmp_path / "programs", name, "node")
    run_offline("tests/providers/offline_checks.py", tmp_path / "programs" / name)
