import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.judges.context.passages import most_relevant
from support.asking import check, fenced_in, notes_of
from support.model_server import ACCEPT, IMPROVE
from support.scripted_agent import run_here

PRICE = {"billing/price.py": "def price(cents):\n    return float(cents) / 100\n"}
RULE = "Money is never a float."


def filler(count):
    return "".join(f"- Always run job number {number} before lunch on weekdays.\n" for number in range(count))


@pytest.mark.parametrize(("lines", "is_cut"), [(200, False), (2000, True)])
def test_a_rule_deep_in_a_long_file_is_not_lost(repo, model, lines, is_cut):
    repo.land({"AGENTS.md": f"# Jobs\n{filler(lines)}\n## Money\n\n{RULE}\n\n## More\n{filler(lines)}"})
    repo.commit(PRICE)
    outcome = check(repo)
    guidance = fenced_in(model.prompts[0], "guidance")
    assert RULE in guidance and "## Money" in guidance and len(guidance) < 24_100
    assert ("only the parts of AGENTS.md" in notes_of(outcome)) == is_cut


@given(st.text("ab .\n#-`", max_size=300), st.integers(0, 200))
def test_the_chosen_passages_fit_and_a_loss_is_told(text, limit):
    kept, cut = most_relevant({"a.md": text}, "ab", limit)
    assert len(kept.get("a.md", "")) <= limit + len("...\n")
    if not cut:
        shown = kept.get("a.md", "")
        assert all(line in shown for line in text.split("\n") if line.strip() and not line.startswith("#"))


@pytest.mark.parametrize(
    ("entries", "shown"),
    [
        ('"docs/rules/*.md"', {"docs/rules/money.md", "docs/rules/old.md"}),
        ('"docs/rules/", "!old.md"', {"docs/rules/money.md"}),
        ('"./AGENTS.md"', {"AGENTS.md"}),
        ('"web/AGENTS.md"', {"web/AGENTS.md"}),
        ('"**/AGENTS.md"', {"AGENTS.md", "billing/AGENTS.md"}),
    ],
)
def test_patterns(repo, model, entries, shown):
    paths = ["docs/rules/money.md", "docs/rules/old.md", "AGENTS.md", "billing/AGENTS.md", "web/AGENTS.md"]
    repo.land({path: f"From {path}" for path in paths} | {".judge.toml": f"guidance = [{entries}]"})
    repo.commit(PRICE)
    assert check(repo)["notes"] == []
    assert {path for path in paths if f"From {path}" in model.prompts[0]} == shown


def test_a_pattern_that_gives_nothing_is_reported(hooked, model):
    config = 'guidance = ["docs/*.md", "rules/*.md", "private/*.md"]\nexclude = ["private/"]\n'
    hooked.land({".judge.toml": config, "docs/a.md": RULE, "private/a.md": "Not for models"})
    hooked.commit(PRICE)
    for output in (hooked.push().output, run_here(hooked, "doctor")[1]):
        said = " ".join(output.split())
        assert "rules/*.md, which matches no file" in said and "private/*.md, which `exclude`" in said
        assert "docs/*.md" not in said
    assert RULE in model.prompts[0] and "Not for models" not in model.prompts[0]


def test_rules_reach_every_judge_of_their_paths_and_no_other(repo, model):
    config = f'context_tokens = 0\n[[paths]]\nmatch = "billing/"\nrules = ["{RULE}"]\n'
    repo.land({".judge.toml": config + '[[paths]]\nmatch = ["web/"]\nrules = "No inline styles."\n'})
    repo.commit(PRICE)
    model.says(IMPROVE, ACCEPT)
    check(repo)
    told = [fenced_in(prompt, "rules") for prompt in model.prompts]
    assert told == [f"For billing/ (here: billing/price.py):\n- {RULE}"] * 2
    assert "web/ matches no file" in run_here(repo, "doctor")[1]


@pytest.mark.parametrize("target", ["private/notes.md", "../outside.md"])
def test_a_link_brings_in_no_excluded_or_outside_file(repo, model, target):
    repo.write({target: "CONFIDENTIAL"})
    (repo.path / "AGENTS.md").symlink_to(target)
    repo.land({".judge.toml": 'exclude = ["private/"]\n'})
    repo.commit({"stats.py": "LIMIT = 1\n"})
    assert repo.check()["verdict"] == "accept"
    assert "CONFIDENTIAL" not in model.prompts[0]
