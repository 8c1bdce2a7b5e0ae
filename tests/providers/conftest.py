import pytest

from judge_hook.providers import retrying
from tests.providers.vendors import Vendor


@pytest.fixture(autouse=True)
def no_back_off(monkeypatch):
    monkeypatch.setattr(retrying, "sleep", lambda seconds: None)


@pytest.fixture
def vendor(monkeypatch):
    """Starts a loopback stand-in for a provider, and points that provider's variables at it."""
    servers = []

    def start(provider):
        servers.append(server := Vendor(provider).__enter__())
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        return server

    yield start
    for server in servers:
        server.__exit__()
    assert not [problem for server in servers for problem in server.violations]
