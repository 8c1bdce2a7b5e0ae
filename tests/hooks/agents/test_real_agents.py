"""Runs `offline_checks.py` for each real agent, where loopback is the only network."""

import pytest

from support.programs import installed_path, run_offline


@pytest.mark.slow
@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_the_real_agent(name, tmp_path):
    installed_path(tmp_path / "programs", name, "node")
    run_offline("tests/hooks/agents/offline_checks.py", tmp_path / "programs" / name)
