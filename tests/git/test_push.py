"""Which remote a bare `git push` goes to."""

from judge_hook.git.push import push_remote
from judge_hook.git.repository import Repository
from support.repo import Repo


def test_each_setting_outranks_the_one_before(tmp_path):
    repo = Repo.create(tmp_path / "project")
    repo.git("switch", "-qc", "Fix.it")
    repo.git("config", "branch.fix.it.pushRemote", "another-branch")
    assert push_remote(Repository(repo.path)) == "origin"
    for key, name, expected in [
        ("branch.Fix.it.remote", ".", "origin"),
        ("branch.Fix.it.remote", "Upstream", "Upstream"),
        ("remote.pushDefault", "fork", "fork"),
        ("branch.Fix.it.pushRemote", "mine", "mine"),
    ]:
        repo.git("config", "--add", key, name)
        assert push_remote(Repository(repo.path)) == expected
