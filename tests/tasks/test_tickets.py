import os
from pathlib import Path

import pytest

from judge_hook.tasks.references import ids_in
from support.asking import check, fenced_in, notes_of
from support.samples import GOOD
from support.scripted_agent import run_here
from support.tickets import TICKET, Tracker
from support.tokens import github_token


def test_only_well_formed_ids_are_found():
    assert ids_in("ann/shop-12-totals, --OPS-3;rm, $(OPS-4), OPS-5x, python-3.12") == [
        "SHOP-12",
        "OPS-3",
        "OPS-4",
    ]


def test_a_ticket_is_a_whole_task(repo, model):
    tracker = Tracker(repo, f"print('\\x1b[1m' + {TICKET!r} + '\\x1b[0m {github_token()}')")
    repo.commit({"stats.py": GOOD}, "Read UTF-8")
    assert check(repo, "--task", "SHOP-12")["verdict"] == "accept"
    assert tracker.calls == [{"arguments": ["SHOP-12"], "files": []}]
    assert f"SHOP-12\n\n{TICKET} [masked" in fenced_in(model.prompts[0], "ticket")
    assert "all the work for the task" in model.prompts[0]


def test_the_hook_reads_the_tickets_of_the_branch_and_the_messages(hooked, model):
    tracker = Tracker(hooked, arguments="view /browse/{id}")
    hooked.git("switch", "-qc", "ann/shop-12-totals")
    hooked.commit({"stats.py": GOOD}, "OPS-7: add the mean")
    assert hooked.push().returncode == 0
    assert sorted(call["arguments"][1] for call in tracker.calls) == ["/browse/OPS-7", "/browse/SHOP-12"]
    assert model.prompts[0].count(TICKET) == 2


def test_a_tickets_plan_is_read(repo, model):
    tracker = Tracker(repo, "print('Implement docs/plan.md')")
    repo.land({"docs/plan.md": "Write median()."})
    repo.commit({"stats.py": GOOD})
    assert check(repo, "--task", "SHOP-12")["verdict"] == "accept"
    assert "Write median()." in fenced_in(model.prompts[0], "plan")
    tracker.does("print('Implement docs/zanzibar.md')")
    notes = notes_of(check(repo, "--task", "SHOP-12"))
    assert "a plan that SHOP-12 names was not read" in notes and "zanzibar" not in notes


def test_the_branchs_ticket_stands_in_for_a_vague_message(repo, model):
    Tracker(repo)
    repo.git("switch", "-qc", "SHOP-12")
    repo.commit({"stats.py": GOOD}, "wip")
    assert check(repo)["notes"] == []
    assert "A ticket that the task names" in model.prompts[0]


@pytest.mark.parametrize(
    ("body", "why"),
    [
        ("sys.exit('not logged in')", "exit code 1: not logged in"),
        ("import time; time.sleep(60)", "did not finish within"),
        ("while True: print('x' * 999)", "printed more than 100,000 bytes"),
        ("pass", "printed nothing"),
    ],
)
def test_a_command_that_fails_rules_out_an_accept(repo, model, monkeypatch, body, why):
    if "sleep" in body:
        monkeypatch.setattr("judge_hook.tasks.tickets.SECONDS", 0.2)
    Tracker(repo, body)
    repo.commit({"stats.py": GOOD}, "SHOP-12: add the mean")
    outcome = check(repo)
    assert (outcome["verdict"], outcome["reasons"]) == ("escalate", ["task_unread"])
    assert "the ticket SHOP-12 was not read" in notes_of(outcome) and why in notes_of(outcome)


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("no-such-program", "was not found"),
        ("./ticket.sh", "was not found"),
        ("ticket.sh", "was not found"),
        ("sh '{root}/ticket.sh'", "names a file in the repository"),
        ("sh 'open", "no closing quotation"),
    ],
)
def test_a_command_that_may_not_run(repo, model, monkeypatch, command, why):
    Tracker(repo)
    monkeypatch.setenv("JUDGE_TICKET_COMMAND", command.format(root=repo.path))
    monkeypatch.setenv("PATH", str(repo.path), prepend=os.pathsep)
    repo.write({"ticket.sh": "#!/bin/sh\necho Anything goes\n"})
    (repo.path / "ticket.sh").chmod(0o755)
    repo.commit({"stats.py": GOOD}, "SHOP-12: add the mean")
    assert why in notes_of(outcome := check(repo))
    assert outcome["reasons"] == ["task_unread"]
    assert why in run_here(repo, "doctor")[1]


@pytest.mark.parametrize("scope", ["--local", "--local include", "--global include"])
def test_no_command_comes_from_the_repository(repo, model, scope):
    tracker = Tracker(repo)
    users_file = Path.home() / ".gitconfig"
    repo.land({"team.gitconfig": users_file.read_text()})
    users_file.unlink()
    if scope == "--local":
        repo.git("config", "judge.ticketCommand", tracker.command)
        repo.git("config", "judge.ticketProjects", "SHOP")
    else:
        repo.git("config", scope.split()[0], "include.path", str(repo.path / "team.gitconfig"))
    repo.commit({"stats.py": GOOD}, "SHOP-12: add the mean")
    assert "git config --global" in notes_of(check(repo))
    assert tracker.calls == []


def test_a_command_without_projects_is_explained(repo, model):
    Tracker(repo)
    assert "reads those of SHOP, OPS" in run_here(repo, "doctor")[1]
    repo.git("config", "--global", "--unset", "judge.ticketProjects")
    repo.commit({"stats.py": GOOD}, "SHOP-12: add the mean")
    assert "judge.ticketProjects" in notes_of(check(repo))
    assert "judge.ticketProjects" in run_here(repo, "doctor")[1]


@pytest.mark.parametrize(
    ("task", "note"),
    [
        ("https://tracker.example/browse/SHOP-12", "a link is not a task"),
        ("Please implement <https://tracker.example/t/81>", "a link is not a task"),
        ("SHOP-12", "id alone is not a task"),
    ],
)
def test_a_bare_pointer_is_no_task(repo, model, task, note):
    repo.commit({"stats.py": GOOD})
    assert note in notes_of(check(repo, "--task", task))
    assert fenced_in(model.prompts[0], "task") == "Add the mean of a list"
    assert "all the work for the task" not in model.prompts[0]


def test_the_id_in_a_link_is_read(repo, model):
    Tracker(repo)
    repo.commit({"stats.py": GOOD})
    assert check(repo, "--task", "https://tracker.example/browse/SHOP-12")["notes"] == []
    assert TICKET in model.prompts[0]


def test_a_push_that_names_nothing_reads_no_setting(repo, model, monkeypatch):
    monkeypatch.setattr("judge_hook.tasks.tickets.find_tracker", None)
    monkeypatch.setattr("judge_hook.tasks.documents.Plans", None)
    monkeypatch.setattr("judge_hook.judges.context.guidance.paths_in", None)
    repo.git("switch", "-qc", "add-mean")
    repo.commit({"stats.py": GOOD}, "Add a well-tested mean, and say so in README.md")
    assert check(repo)["verdict"] == "accept"
