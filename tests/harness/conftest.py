import json
from types import SimpleNamespace

import pytest

from judge_hook.cli.main import main
from support.judges import fair


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, outside any repository."""

    def run(*words):
        code = main([str(word) for word in words])
        out, err = capsys.readouterr()
        assert "a bug in Judge" not in err, err
        return SimpleNamespace(code=code, out=out, err=err, json=json.loads(out) if out[:1] == "{" else None)

    return run


@pytest.fixture
def judge_model(model):
    model.says(fair)
    return model
