"""Rules as the whole gate runs them."""

import pytest

from judge_hook import Case, judge
from judge_hook.rules import secret, sensitive
from support.samples import GOOD
from support.tokens import github_token, noise


def reasons(repo, files):
    repo.commit(files)
    return repo.check("HEAD", "--model", "none")["reasons"]


def test_a_guess_is_masked_and_noted_but_does_not_block(model):
    guess = noise(14) + "1"
    outcome = judge(Case(input="Connect", model_output=f'password = "{guess}"'))
    assert (outcome.verdict, outcome.findings[0].severity) == ("accept", "note")
    assert guess not in model.prompts[0]


def test_a_moved_secret_is_not_new(repo):
    repo.land({"a.txt": f"one\n{github_token()}\n"})
    assert reasons(repo, {"a.txt": "one\n", "b.txt": f"key: {github_token()}\n"}) == ["rules_only"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [("billing/tax.py", "escalate"), ("app/auth/login.py", "escalate"), ("app/author.py", "accept")],
)
def test_sensitive_paths_turn_accept_into_escalate(repo, model, path, expected):
    repo.land({".judge.toml": 'sensitive = ["billing/**"]'})
    repo.commit({path: GOOD})
    outcome = repo.check()
    assert (outcome["verdict"], outcome["average"]) == (expected, 4)


@pytest.mark.parametrize(("rule", "verdict"), [(secret, "reject"), (sensitive, "escalate")])
def test_a_crashed_rule_never_accepts(monkeypatch, rule, verdict):
    monkeypatch.setattr(rule, "check", lambda subject: 1 / 0)
    outcome = judge(Case(input="Task", model_output="work"), model="none")
    assert (outcome.verdict, outcome.reasons) == (verdict, ["rule_error"])
