import pytest

from judge_hook import Case, judge
from judge_hook.rules import secret, sensitive
from support.samples import GOOD
from support.tokens import github_token, noise

CONFLICT = f"{'<' * 7} HEAD\na\n{'=' * 7}\nb\n{'>' * 7} main\n"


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


def test_conflict_markers_but_not_headings_or_documentation(repo):
    assert reasons(repo, {"a.txt": CONFLICT}) == ["conflict-marker"]
    assert reasons(repo, {"b.rst": "Heading\n=======\n", "c.md": f"```\n{CONFLICT}```\n"}) == ["rules_only"]


@pytest.mark.parametrize(
    ("path", "old", "new", "severity"),
    [
        ("a.md", "```\na\n" + "b\n" * 9 + "```\n", f"```\n{CONFLICT}" + "b\n" * 9 + "```\n", "block"),
        ("yarn.lock", "a\n", CONFLICT, "block"),
        ("a.yml", "a: 1\n", f"a: 1\n{'=' * 7}\n", "block"),
        ("tests/test_merge.py", "", f'TEXT = """\n{CONFLICT}"""\n', "note"),
    ],
    ids=range(4),
)
def test_conflict_markers_by_place(found, path, old, new, severity):
    findings = found({path: old}, {path: new})
    assert [one.severity for one in findings if one.rule == "conflict-marker"] == [severity]


def test_constraints_ignore_case():
    constraints = {"must_include": ["Rollback", "backup"], "must_not_include": ["GUESS"]}
    case = Case(input="Plan", model_output="I guess a ROLLBACK", expected_constraints=constraints)
    assert judge(case, model="none").reasons == ["missing:backup", "forbidden:GUESS"]


def test_forbidden_text_counts_only_where_the_change_brings_it(repo):
    repo.land({"old.js": "console.log(1)\n"})
    config = '[rules]\nmust_not_include = ["console.log("]'
    assert reasons(repo, {".judge.toml": config}) == ["sensitive"]
    assert reasons(repo, {"old.js": "console.log(2)\n"}) == ["rules_only"]
    assert reasons(repo, {"new.js": "console.log(3)\n"}) == ["forbidden:console.log("]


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
