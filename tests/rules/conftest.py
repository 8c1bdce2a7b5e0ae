import pytest

from judge_hook.config import load_config
from judge_hook.core.records import Case
from judge_hook.git.coverage import mark_skipped
from judge_hook.git.policy import Folder
from judge_hook.git.repository import Repository
from judge_hook.git.sources import range_change, text_change
from judge_hook.rules import Subject, run_rules
from support.repo import Repo


@pytest.fixture
def found(tmp_path):
    """The findings on a real commit that turns `before` into `after`. None deletes a file."""

    def run(before, after, config="", message="Do the work", **constraints):
        repo = Repo(tmp_path / f"repo{len(list(tmp_path.iterdir()))}")
        repo.path.mkdir()
        repo.git("init", "-q", "-b", "main")
        stream = b""
        for files in (before, after):
            stream += b"commit refs/heads/main\ncommitter dev <dev@example.com> 1 +0000\n" + _data(message)
            for path, content in files.items():
                entry = f"D {path}\n" if content is None else f"M 100644 inline {path}\n"
                stream += entry.encode() + (b"" if content is None else _data(content))
        repository = Repository(repo.path)
        repository.run("fast-import", "--quiet", stdin=stream)
        settings = load_config(config.encode(), ".judge.toml", {})
        change = range_change(repository, "main")
        change = mark_skipped(change, settings.exclude, Folder(repo.path))
        case = Case(input="Do the work", model_output="", expected_constraints=constraints)
        return run_rules(Subject(case, change, settings, frozenset({".judge.toml"}), change.before))

    return run


@pytest.fixture
def said(found):
    """The same, as a set of "severity rule"."""
    return lambda *arguments, **options: _brief(found(*arguments, **options))


@pytest.fixture
def answer():
    def run(text, task="Advise me", **constraints):
        case = Case(input=task, model_output=text, expected_constraints=constraints)
        return _brief(run_rules(Subject(case, text_change(text), load_config(b"", "", {}))))

    return run


def _brief(findings):
    return {f"{finding.severity} {finding.reason or finding.rule}" for finding in findings}


def _data(content):
    content = content if isinstance(content, bytes) else content.encode()
    return b"data %d\n%s\n" % (len(content), content)
