"""A committed password that a test prints bare is masked wherever the test's output goes."""

import pytest

from judge_hook.config.run import RunConfig
from judge_hook.core.errors import JudgeError
from judge_hook.evidence.known_secrets import KnownSecrets
from judge_hook.evidence.suite.trying import try_tests
from judge_hook.git.repository import GitTree, Repository
from support.passwords import ALPHABETS, passwords
from support.projects import PYTEST, UNITTEST, judged, settings, suite
from support.samples import BAD, GOOD

PASSWORD = passwords(1, ALPHABETS["with !@#$%^&*"], lengths=(18,))[0]
CONF = {"conf.py": f'DB_PASSWORD = "{PASSWORD}"\n'}
IN_ITS_OUTPUT = suite(
    "assert mean([1, 3]) == 2, conf.DB_PASSWORD", imports="import conf\nfrom stats import mean"
)
IN_ITS_ID = """import conf, pytest, stats

@pytest.mark.parametrize("word", [conf.DB_PASSWORD])
def test_mean(word):
    assert stats.mean([1, 3]) == 2
"""


@pytest.mark.parametrize(
    ("command", "tests"), [(UNITTEST, IN_ITS_OUTPUT), (PYTEST, IN_ITS_ID)], ids=["output", "id"]
)
def test_a_failing_test_shows_no_committed_password(repo, sandbox, command, tests):
    repo.land(CONF | {"stats.py": GOOD, "test_stats.py": tests} | settings(command))
    repo.commit({"stats.py": BAD})
    outcome = judged(repo)
    assert outcome.reasons == ["test-failure"]
    tried = try_tests(Repository(repo.path), RunConfig(test=command), "HEAD", 60)
    for text in (outcome.model_dump_json(), repr(tried)):
        assert "[masked " in text and PASSWORD not in text


def test_a_common_word_does_not_crowd_out_the_file_with_the_secret(repo):
    repo.commit({f"a{number}.py": "import sha256sum\n" for number in range(50)} | CONF)
    secrets = KnownSecrets([GitTree(Repository(repo.path), "HEAD")])
    assert secrets.mask(f"sha256sum {PASSWORD}") == "sha256sum [masked password]"
    assert secrets.mask(f"again: {PASSWORD}") == "again: [masked password]"


def test_output_is_withheld_if_git_cannot_search(repo, monkeypatch):
    repository = Repository(repo.path)

    def fails(*arguments, **options):
        raise JudgeError("git grep failed")

    monkeypatch.setattr(repository, "text", fails)
    assert KnownSecrets([GitTree(repository, "HEAD")]).mask(PASSWORD).startswith("[withheld")
