import pytest

from support.samples import finds_the_bug


@pytest.fixture(autouse=True)
def judging_model(model):
    model.says(finds_the_bug)


@pytest.fixture
def questions(tmp_path, monkeypatch):
    """A function that lists the commands by which git has talked to a remote since it was last called."""
    trace = tmp_path / "trace"
    monkeypatch.setenv("GIT_TRACE", str(trace))

    def since_last_time():
        lines = trace.read_text().splitlines() if trace.exists() else []
        trace.write_text("")
        commands = [line.partition("built-in: git ")[2] for line in lines]
        return [
            one.split()[0]
            for one in commands
            if one.startswith(("ls-remote", "fetch", "push --dry-run --por"))
        ]

    return since_last_time
