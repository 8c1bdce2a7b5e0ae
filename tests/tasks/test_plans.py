import pytest

from support.asking import check, fenced_in, notes_of
from support.model_server import verdict
from support.samples import BAD, GOOD, finds_the_bug
from support.tokens import github_token

PLAN = "1. Write mean().\n2. Write median()."


@pytest.mark.parametrize("name", ["@docs/PLAN.md", "plan.md", "/docs/PLAN.md", "docs/../docs/PLAN.md"])
def test_a_plan_is_read_as_it_stood_before_the_change(repo, model, name):
    repo.land({"docs/PLAN.md": PLAN})
    repo.commit({"stats.py": GOOD, "docs/PLAN.md": "1. Write mean().\n"})
    model.says(verdict(1, quote="Write median().", issue="it is not done"))
    outcome = check(repo, "--task", f"implement {name}")
    assert fenced_in(model.prompts[0], "plan") == f"docs/PLAN.md\n\n{PLAN}"
    assert outcome["verdict"] == "reject"


def test_the_hook_reads_the_plan_of_a_commit_message(hooked, model):
    hooked.land({"docs/totals.md": f"{PLAN}\nUse {github_token()}".replace("\n", "\r\n").encode("utf-16")})
    hooked.commit({"stats.py": GOOD}, "Add the mean\n\nThis is step 1 of docs/totals.md.")
    assert hooked.push().returncode == 0
    assert PLAN in fenced_in(model.prompts[0], "plan")
    assert github_token() not in model.prompts[0]
    assert "one step of a larger task" in model.prompts[0]


@pytest.mark.parametrize(
    ("files", "name", "why"),
    [
        ({}, "PLAN.md", "no such file"),
        ({}, "../PLAN.md", "outside the repository"),
        ({"PLAN.md": PLAN, ".judge.toml": 'exclude = ["PLAN.md"]'}, "PLAN.md", "`exclude`"),
        ({"PLAN.md": "\n"}, "PLAN.md", "empty"),
        ({"a/PLAN.md": PLAN, "b/PLAN.md": PLAN}, "PLAN.md", "2 files have that name"),
        ({"PLAN.md": PLAN * 4000}, "PLAN.md", "room for 100,000 characters"),
        ({"spec.pdf": "%PDF-1.7"}, "spec.pdf", "not a text file"),
    ],
)
def test_a_plan_that_cannot_be_read_rules_out_an_accept(repo, model, files, name, why):
    repo.land(files)
    repo.commit({"stats.py": GOOD})
    outcome = check(repo, "--task", f"implement {name}")
    assert (outcome["verdict"], outcome["reasons"]) == ("escalate", ["task_unread"])
    assert f"the plan {name} was not read" in notes_of(outcome) and why in notes_of(outcome)
    assert "median" not in model.prompts[0]


def test_a_bug_is_rejected_though_the_plan_is_missing(repo, model):
    model.says(finds_the_bug)
    repo.commit({"stats.py": BAD}, "Implement PLAN.md")
    assert check(repo)["verdict"] == "reject"


@pytest.mark.parametrize("task", ["Write @PLAN.md", "Write PLAN.md, then implement PLAN.md"])
def test_a_file_that_is_to_be_written_is_no_missing_plan(repo, model, task):
    repo.commit({"stats.py": GOOD, "PLAN.md": PLAN})
    outcome = check(repo, "--task", task)
    assert (outcome["verdict"], outcome["notes"]) == ("accept", [])


def test_a_change_cannot_bring_the_plan_of_somebody_elses_task(repo, model):
    repo.commit({"stats.py": GOOD, "PLAN.md": PLAN}, "Implement PLAN.md")
    assert "part of the work" in notes_of(own := check(repo))
    assert own["verdict"] == "accept"
    assert check(repo, "--task", "Implement PLAN.md")["reasons"] == ["task_unread"]
    assert not any(fenced_in(prompt, "plan") for prompt in model.prompts)


def test_a_plan_that_only_the_background_names_is_not_needed(repo, model):
    repo.land({"a.md": PLAN})
    repo.commit({"stats.py": GOOD}, "Follow a.md and implement b.md")
    outcome = check(repo, "--task", "Write mean()")
    assert outcome["verdict"] == "accept" and "b.md was not read" in notes_of(outcome)
    assert "as background" in model.prompts[0] and PLAN in model.prompts[0]


@pytest.mark.posix
@pytest.mark.parametrize(
    ("exclude", "target"), [("[]", "docs/a.md"), ('["docs/"]', "docs/a.md"), ("[]", "/a.md")]
)
def test_a_link_is_followed_within_what_the_judges_may_see(repo, model, exclude, target):
    (repo.path / "PLAN.md").symlink_to(target)
    repo.land({"docs/a.md": PLAN, ".judge.toml": f"exclude = {exclude}"})
    repo.commit({"stats.py": GOOD}, "Implement PLAN.md")
    is_readable = (exclude, target) == ("[]", "docs/a.md")
    assert (check(repo)["verdict"] == "accept") == is_readable
    assert (PLAN in model.prompts[0]) == is_readable


def test_named_files_meet_the_plan_on_disk(repo, model):
    repo.write({"PLAN.md": PLAN, "stats.py": GOOD})
    assert check(repo, "--task", "Implement PLAN.md", "--file", "stats.py")["verdict"] == "accept"
    assert PLAN in model.prompts[0]
    assert check(repo, "--task", "Implement PLAN.md", "--file", "PLAN.md")["reasons"] == ["task_unread"]


def test_more_plans_than_the_limit(repo, model):
    names = [f"{number}.md" for number in range(11)]
    repo.land(dict.fromkeys(names, PLAN))
    repo.commit({"stats.py": GOOD})
    assert check(repo, "--task", " ".join(f"@{name}" for name in names))["reasons"] == ["task_unread"]


@pytest.mark.parametrize("target", ["private/notes.md", "../outside.md"])
def test_a_link_on_disk_brings_in_no_excluded_or_outside_plan(repo, model, target):
    repo.write({target: "CONFIDENTIAL", "stats.py": GOOD, ".judge.toml": 'exclude = ["private/"]\n'})
    (repo.path / "PLAN.md").symlink_to(target)
    outcome = check(repo, "--file", "stats.py", "--task", "implement @PLAN.md")
    assert outcome["reasons"] == ["task_unread"]
    assert "CONFIDENTIAL" not in model.prompts[0]
