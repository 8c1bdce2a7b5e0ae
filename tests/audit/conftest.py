import json
from types import SimpleNamespace

import pytest

from judge_hook.cli.main import main


@pytest.fixture
def cli(capsys):
    """Judge's command line, in this process."""

    def run(*arguments, code=0):
        returned = main([str(word) for word in arguments])
        out, err = capsys.readouterr()
        assert returned == code, out + err
        assert "a bug in Judge" not in err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture
def summary(cli):
    return lambda *arguments: json.loads(cli("report", *arguments, "--format", "json").out)


@pytest.fixture
def listed(cli):
    return lambda *arguments: json.loads(cli("log", *arguments, "--format", "json").out)


@pytest.fixture
def shown(cli):
    return lambda *arguments: json.loads(cli("show", *arguments, "--format", "json").out)


@pytest.fixture
def here(repo, monkeypatch):
    """A repository that is the current folder."""
    monkeypatch.chdir(repo.path)
    return repo
