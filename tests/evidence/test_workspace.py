"""What a script can and cannot do in the real sandbox, with overlays and with a copy."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from judge_hook.config import load_config
from judge_hook.core.errors import JudgeError
from judge_hook.evidence import checkouts
from judge_hook.evidence.files import File
from judge_hook.evidence.sandbox import bubblewrap
from judge_hook.evidence.sandbox.base import NoSandbox
from judge_hook.evidence.sandbox.watchdog import Limits
from judge_hook.evidence.workspace import Layout
from judge_hook.store.cache import Cache
from support.sandbox import workspace_of
from support.tokens import github_token

LIMITS = Limits(seconds=60)


@pytest.fixture(params=[True, False], ids=["overlay", "copy"])
def run(request, repo, sandbox):
    repo.land({".gitignore": ".env\nnode_modules/\n", "app/main.py": "print('committed')\n"})
    repo.write(
        {".env": "PASSWORD=hunter2", "node_modules/left-pad/index.js": "padded\n", "notes.txt": "mine"}
    )

    def run(script, limits=LIMITS, layout=None, **settings):
        layout = layout or Layout(repo.git("rev-parse", "HEAD").strip())
        return workspace_of(repo, request.param, **settings).run(layout, script, limits)

    return run


def test_a_script_sees_the_commit_and_the_dependencies_and_nothing_else(run, repo, monkeypatch):
    repo.write({"app/main.py": "print('uncommitted')\n"})
    Path.home().joinpath(".netrc").write_text("machine example")
    monkeypatch.setenv("DATABASE_URL", "mine")
    result = run(
        'python app/main.py; cat node_modules/*/index.js; ls -A . ..; ls -A ~; echo "[$DATABASE_URL]"'
    )
    seen = ".: .gitignore README.md app node_modules ..: project"
    assert result.output.split() == f"committed padded {seen} []".split()


def test_no_write_lasts(run, repo):
    targets = (
        "app/main.py new node_modules/left-pad/index.js ../beside ~/home /tmp/judge-test /usr/judge-test"
    )
    run(f"for file in {targets}; do echo written > $file; done")
    assert "written" not in run(f"cat {targets}").output
    assert repo.git("status", "--porcelain").split() == ["??", "notes.txt"]
    assert (repo.path / "node_modules/left-pad/index.js").read_text() == "padded\n"
    assert not (repo.path.parent / "beside").exists()


def test_a_script_has_a_loopback_of_its_own_and_cannot_reach_the_hosts(run):
    with socket.create_server(("127.0.0.1", 0)) as server:
        listen = "s = socket.create_server(('localhost', 0))"
        own = f"{listen}; socket.create_connection(s.getsockname()); print('own')"
        hosts = f"socket.create_connection({server.getsockname()})"
        output = run(f'python -c "import socket; {own}; {hosts}"').output
    assert output.startswith("own")
    assert "ConnectionRefusedError" in output


def sleepers(mark):
    return [one for one in psutil.process_iter(["cmdline"]) if one.info["cmdline"] == ["sleep", mark]]


def eventually(condition):
    end = time.monotonic() + 30
    while not condition() and time.monotonic() < end:
        time.sleep(0.05)
    return condition()


@pytest.mark.parametrize(
    ("script", "limits", "exceeded"),
    [
        ("while :; do :; done", Limits(1.5), "time"),
        ("yes", LIMITS, "output"),
        ("for n in $(seq 40); do sleep MARK & done; wait", LIMITS._replace(processes=20), "processes"),
        (
            "python -c \"import time; x = b'x' * 10**8; time.sleep(60)\"",
            LIMITS._replace(memory_bytes=10**7),
            "memory",
        ),
    ],
)
def test_a_script_is_stopped_at_each_limit_with_all_that_it_started(run, script, limits, exceeded):
    mark = f"600.{os.getpid()}"
    result = run(f"setsid sleep MARK & {script}".replace("MARK", mark), limits)
    assert (result.code, result.exceeded) == (None, exceeded)
    assert eventually(lambda: not sleepers(mark))


def test_the_disk_is_bounded(run):
    script = "for n in $(seq 500); do head -c 1000000 /dev/zero > $n || exit 9; sleep 0.01; done"
    result = run(script, LIMITS._replace(disk_bytes=5 * 10**6))
    assert result.code == 9 or result.exceeded == "disk"


def test_a_killed_judge_leaves_no_process_and_no_folder(repo, sandbox, tmp_path):
    mark, temporary = f"601.{os.getpid()}", tmp_path / "temporary"
    temporary.mkdir()
    program = (
        "from tests.evidence.test_workspace import *;"
        "from judge_hook.git.repository import Repository;"
        "from judge_hook.evidence.workspace import RunConfig, Workspace;"
        "repository = Repository();"
        "workspace = Workspace(repository, RunConfig(), repository.store, None);"
        f"workspace.run(Layout('HEAD'), 'setsid sleep {mark}', LIMITS)"
    )
    environment = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen([sys.executable, "-c", program], cwd=repo.path, env=environment) as judge:
        assert eventually(lambda: sleepers(mark))
        judge.send_signal(signal.SIGKILL)
    assert eventually(lambda: not sleepers(mark) and not list(temporary.iterdir()))


def test_edits_replace_files_with_folders_and_back(run, repo):
    edits = {"app": File("100755", b"echo now a file"), "app/main.py": None, "README.md": None}
    edits |= {"docs/a.md": File("100644", b"new")}
    result = run("./app; ls . docs", layout=Layout("HEAD", edits))
    assert result.output.split() == "now a file .: app docs node_modules docs: a.md".split()


def test_a_link_in_the_change_leads_no_mount_or_write_astray(run, repo, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "private").write_text("private words")
    link = File("120000", bytes(outside))
    edits = {"node_modules": link, "way": link, "way/out": File("100644", b""), "../up": File("100644", b"")}
    result = run("cat node_modules/private way/private", layout=Layout("HEAD", edits))
    assert "private words" not in result.output
    assert os.listdir(outside) == ["private"]


def test_settings_add_a_path_and_a_variable_and_only_the_user_opens_the_outside(
    run, repo, tmp_path, monkeypatch
):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/table").write_text("rows\n")
    (repo.path / "shortcut").symlink_to(tmp_path / "data")
    script = f"cat notes.txt shortcut/table {tmp_path}/data/table 2>/dev/null; echo $MODE $OWN"
    monkeypatch.setenv("OWN", "users")
    settings = {"paths": ["notes.txt", "shortcut", "shortcut/*"], "env": {"MODE": "test"}}
    assert run(script, **settings).output == "minetest\n"
    for scope, expected in (("--local", "minetest\n"), ("--global", "minerows\ntest users\n")):
        repo.git("config", scope, "judge.runPath", str(tmp_path / "data"))
        repo.git("config", scope, "judge.runEnv", "OWN")
        assert run(script, **settings).output == expected


@pytest.mark.parametrize("path", ["/etc", "~/.ssh", "../other", ".git/config"])
def test_the_repositorys_config_cannot_name_the_outside(path):
    with pytest.raises(JudgeError, match="runPath"):
        load_config(f'[run]\npaths = ["{path}"]'.encode(), ".judge.toml", {})


def test_output_is_masked_and_a_result_is_stored_until_a_package_is_installed(repo, sandbox):
    repo.write({"node_modules/a/index.js": ""})
    results, token = Cache(repo.path / ".git/judge"), github_token()
    script = f"echo $RANDOM$RANDOM $PWD/README.md {token}"

    def output():
        return workspace_of(repo, False, results).run(Layout("HEAD"), script, LIMITS).output

    first = output()
    assert first.split()[1] == "README.md"
    assert token not in first
    assert output() == first
    repo.write({"node_modules/b/index.js": ""})
    assert output() != first


def test_a_kept_checkout_serves_later_commits_until_they_differ_too_much(repo, sandbox, monkeypatch):
    monkeypatch.setattr(checkouts, "_FEW_FILES", 0)
    monkeypatch.setattr(checkouts, "_MAX_EDITS", 3)

    def listing(files):
        repo.commit(files)
        tree = repo.git("rev-parse", "HEAD^{tree}").strip()
        output = workspace_of(repo).run(Layout(tree), "find . -mindepth 1 | sort", LIMITS).output
        return output.replace("./", "").split(), os.listdir(repo.path / ".git/judge/checkouts")

    files, first_kept = listing({"old/a": "a"})
    assert files == ["README.md", "old", "old/a"]
    assert listing({"old/a": None, "b": "b"}) == (["README.md", "b"], first_kept)
    files, kept = listing({"c": "c", "d": "d"})
    assert (files, len(kept)) == (["README.md", "b", "c", "d"], 1)
    assert kept != first_kept


def test_a_sandbox_that_leaks_fails_its_trial(repo, sandbox, monkeypatch):
    isolation = bubblewrap.Bubblewrap._isolation
    monkeypatch.setattr(bubblewrap.Bubblewrap, "_isolation", lambda self: [*isolation(self), "--share-net"])
    with pytest.raises(NoSandbox, match="a script could reach a server on this machine"):
        workspace_of(repo)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no bubblewrap")
def test_without_bubblewrap_the_error_gives_the_command(repo):
    with pytest.raises(NoSandbox, match="install bubblewrap"):
        workspace_of(repo)


def test_colour_is_taken_out_before_the_output_is_masked(run):
    token = github_token()
    coloured = rf"\033[32m715 passed\033[0m\033[32m in 1.50s\033[0m {token[:9]}\033[1m{token[9:]}"
    output = run(f"printf '{coloured}'").output
    assert output.startswith("715 passed in 1.50s ")
    assert token[9:] not in output
