"""Small projects with tests, judged in this process with the real sandbox."""

from judge_hook.decide import History
from judge_hook.gate import conclude
from judge_hook.git.repository import Repository
from judge_hook.git.sources import range_change
from judge_hook.git.task import Task, case_for
from judge_hook.screening import screen
from judge_hook.setup import load_setup
from support.samples import GOOD

UNITTEST = "python -m unittest"
PYTEST = "python -m pytest -q -p no:hypothesispytest -p no:xdist"


def settings(command=UNITTEST, top='model = "none"', more=""):
    """The config file. `more` follows the test command in `[run]`."""
    return {".judge.toml": f"{top}\n[run]\ntest = '''{command}'''\n{more}\n"}


def suite(*bodies, imports="from stats import mean", **named):
    """A file for unittest or pytest, with a test for each line of code."""
    tests = {f"test_{number}": body for number, body in enumerate(bodies)} | named
    methods = "".join(f"\n    def {name}(self):\n        {body}\n" for name, body in tests.items())
    return f"import unittest\n{imports}\n\n\nclass Tests(unittest.TestCase):{methods}"


CHECKS_MEAN = "self.assertEqual(mean([1, 3]), 2)"
STATS = {"stats.py": GOOD, "test_stats.py": suite(test_mean=CHECKS_MEAN)}


def judged(repo, revisions="HEAD", cache=True, **history):
    """The outcome for some commits. Nothing is logged."""
    repository = Repository(repo.path)
    setup = load_setup(repository, cache=cache)
    case = case_for(range_change(repository, revisions), Task(), "main")
    return conclude(screen(case, setup), setup, History(**history), None)


def about_tests(outcome, rule="test-failure"):
    """One rule's findings, each as its severity and its message."""
    return [f"{one.severity}: {one.message}" for one in outcome.findings if one.rule == rule]
