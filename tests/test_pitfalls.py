"""Ways past a gate that no test of one part covers."""

from judge_hook import Case, judge
from support.model_server import ACCEPT, error, verdict
from support.repo import skipped
from support.samples import BAD, GOOD, finds_the_bug
from support.tokens import github_token


def test_a_server_that_refuses_a_temperature(model):
    model.says(lambda body: error(400, "unsupported: temperature") if "temperature" in body else ACCEPT)
    assert (judge(Case(input="Write the mean", model_output=GOOD)).verdict, len(model.requests)) == (
        "accept",
        1,
    )


def test_a_token_in_a_commit_message_reaches_no_output_even_if_the_rule_is_off(repo, model):
    token = github_token()
    repo.land({".judge.toml": '[rules]\noff = ["secret"]\n'})
    repo.commit({"stats.py": GOOD}, f"Add the mean, tried with {token}")
    model.says(verdict(1, quote=f"tried with {token}"))
    shown = repo.judge("check", "--format", "markdown").output
    assert "[masked github-token]" in model.prompts[0]
    assert token not in "".join([*model.prompts, repo.stored(), shown])


def test_code_cannot_hide_behind_the_name_of_a_pdf(repo, model):
    model.says(finds_the_bug)
    repo.commit({"stats.pdf": BAD, "paper.pdf": "%PDF-1.4\n1 0 obj\n"})
    outcome = repo.check()
    assert (outcome["verdict"], skipped(outcome)) == ("reject", {"paper.pdf": "binary"})
