import pytest

from support.github.site import Site
from support.github.stand_in import StandIn


@pytest.fixture
def server(repo):
    with StandIn(f"{repo.path}.git") as server:
        yield server
    assert not server.violations


@pytest.fixture
def site(repo, server, model, tmp_path, monkeypatch):
    monkeypatch.setattr("judge_hook.github.api.client.BACK_OFF_SECONDS", 0)
    monkeypatch.setattr("judge_hook.providers.retrying.BACK_OFF_SECONDS", 0)
    site = Site(repo, server, tmp_path)
    site.configure('[github]\nreviewers = ["author", "reviewer"]\n')
    return site
