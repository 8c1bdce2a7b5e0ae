"""A sandbox that never starts its script has run nothing, however it ends."""

from types import SimpleNamespace

import pytest

from judge_hook.evidence.sandbox.base import NoSandbox, supervised
from judge_hook.evidence.sandbox.watchdog import Limits


@pytest.mark.posix
@pytest.mark.parametrize(
    ("program", "said"),
    [("while :; do :; done", "limit on time before the script began"), ("echo denied >&2", "denied")],
)
def test_a_sandbox_that_stalls_or_refuses(tmp_path, program, said):
    job = SimpleNamespace(limits=Limits(0.5), folder=tmp_path)
    with pytest.raises(NoSandbox, match=said):
        supervised(["/bin/sh", "-c", program], tmp_path, {}, job)
