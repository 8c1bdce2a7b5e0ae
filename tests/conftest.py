import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from support.model_server import KEY, ModelServer
from support.programs import OUTER_ENVIRONMENT, WINDOWS, system_path
from support.repo import PROJECT, Repo
from support.sandbox import put_on_path

settings.register_profile("seeded", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("seeded")

# Windows cannot start a program or open a socket without these.
_KEPT_ON_WINDOWS = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP", "USERNAME")
_DOWNLOAD_SETTINGS = ("HF_HUB_", "HF_HOME", "HF_ENDPOINT", "PIP_", "SSL_CERT_", "REQUESTS_CA_", "CURL_CA_")


def pytest_runtest_setup(item):
    if WINDOWS and item.get_closest_marker("posix"):
        pytest.skip("this needs POSIX file modes, links, signals or `#!` lines")


@pytest.fixture(scope="session")
def system_programs(tmp_path_factory):
    """A PATH with a few named programs, so that no test can reach an agent or a model on this machine."""
    return system_path(tmp_path_factory.mktemp("bin"))


@pytest.fixture(autouse=True)
def scrubbed_environment(monkeypatch, tmp_path, tmp_path_factory, system_programs):
    for name in list(os.environ):
        if not name.startswith(("PYTEST_", "COVERAGE_")) and name not in _KEPT_ON_WINDOWS:
            monkeypatch.delenv(name)
    home = str(tmp_path_factory.mktemp("home"))
    environment = {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), system_programs]),
        "HOME": home,
        "PYTHONPATH": str(PROJECT),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ALLOW_PROTOCOL": "file:http",  # a hook must not ask a remote that a test only names
        "GIT_CEILING_DIRECTORIES": str(tmp_path.parent),
    }
    if WINDOWS:
        environment |= dict.fromkeys(["USERPROFILE", "APPDATA", "LOCALAPPDATA"], home)
        environment["WIN_PD_OVERRIDE_LOCAL_APPDATA"] = home  # platformdirs asks Windows, not the variables
    for role in ("AUTHOR", "COMMITTER"):
        environment |= {f"GIT_{role}_NAME": "dev", f"GIT_{role}_EMAIL": "dev@example.com"}
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def downloads(monkeypatch):
    """Gives back what pip and the Hugging Face client need to reach their registries."""
    for name, value in OUTER_ENVIRONMENT.items():
        if name.startswith(_DOWNLOAD_SETTINGS) or name.lower().endswith("_proxy"):
            monkeypatch.setenv(name, value)
    outer_home = Path(OUTER_ENVIRONMENT.get("HOME", ""))
    for settings_file in (outer_home / ".config/pip/pip.conf", outer_home / ".pip/pip.conf"):
        if settings_file.is_file() and "PIP_CONFIG_FILE" not in os.environ:
            monkeypatch.setenv("PIP_CONFIG_FILE", str(settings_file))
    monkeypatch.setenv("PIP_CACHE_DIR", str(PROJECT / ".cache/pip"))


@pytest.fixture
def tiny_model(downloads):
    from support.tiny_model import tiny_model

    try:
        return f"local/{tiny_model()}"
    except Exception as error:
        if OUTER_ENVIRONMENT.get("CI"):
            raise
        pytest.skip(f"the tiny model cannot be downloaded: {error}")


@pytest.fixture
def model(monkeypatch):
    """A loopback model, named in the environment. It accepts until it is told otherwise."""
    with ModelServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("JUDGE_MODEL", "openai/test")
        yield server
    assert not server.violations


@pytest.fixture
def sandbox(monkeypatch, tmp_path_factory):
    """Lets Judge find bubblewrap. Without it the test is skipped, or fails in CI."""
    put_on_path(tmp_path_factory.mktemp("sandbox"), monkeypatch)


@pytest.fixture
def repo(tmp_path):
    """A repository whose one commit is on its remote."""
    repo = Repo.create(tmp_path / "project")
    repo.land({"README.md": "# Project\n"})
    return repo


@pytest.fixture
def hooked(repo):
    assert repo.judge("install").returncode == 0
    return repo
