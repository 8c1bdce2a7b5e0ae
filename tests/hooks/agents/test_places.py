"""The turn's work is judged wherever it is, and other people's is not."""

import json
import shutil
import time

import pytest

from judge_hook.hooks.agents import judging
from support.repo import Repo
from support.samples import BAD, GOOD, finds_the_bug
from support.scripted_agent import Heard, QuickAgent
from support.tokens import github_token

TASK = "Write mean() in stats.py"
WHOLE = "a requirement left undone"


@pytest.fixture
def agent(repo, model):
    model.says(finds_the_bug)
    return QuickAgent(repo)


@pytest.fixture
def teammate(repo):
    clone = Repo(repo.path.with_name("teammate"))
    repo.git("clone", "-q", f"{repo.path}.git", clone.path)
    return clone


def add_work_tree(repo, name="feature", *options):
    linked = Repo(repo.path.parent / name)
    repo.git("worktree", "add", "-q", *options, linked.path)
    return linked


def judged(repo):
    return sorted(path for outcome in repo.log() for path in outcome["coverage"]["judged"])


def transcript(tmp_path, *commands):
    path = tmp_path / "transcript.jsonl"
    with path.open("a") as file:
        file.writelines(json.dumps({"type": "assistant", "command": one}) + "\n" for one in commands)
    return {"transcript_path": str(path)}


@pytest.mark.parametrize(
    "then",
    [
        ["switch -q main"],
        ["push -q origin topic"],
        ["push -q origin topic", "switch -q main"],
        ["push -q origin topic", "switch -q main", "branch -D topic"],
        ["push -q origin topic:main", "switch -q main", "pull -q origin main", "branch -d topic"],
        ["tag v1", "switch -q main", "branch -D topic"],
        ["switch -q --detach main", "branch -m topic other"],
    ],
    ids=" / ".join,
)
def test_a_commit_is_judged_wherever_the_agent_leaves_it(repo, model, agent, then):
    agent.is_asked(TASK)
    repo.git("switch", "-qc", "topic")
    repo.commit({"stats.py": BAD})
    for command in then:
        repo.git(*command.split())
    assert "stats.py:2" in agent.stops().agent
    assert len(repo.log()) == 1
    assert WHOLE in model.prompts[0]


def test_good_work_here_does_not_hide_bad_work_on_a_branch(repo, model, agent):
    agent.is_asked(TASK)
    repo.git("switch", "-qc", "topic")
    repo.commit({"stats.py": BAD})
    repo.git("switch", "-q", "main")
    repo.write({"notes.md": "# Notes\n"})
    assert '"in": "the branch topic"' in agent.stops().agent
    assert not any(WHOLE in prompt for prompt in model.prompts)

    repo.git("switch", "-q", "topic")
    repo.git("stash", "-qu")
    repo.commit({"stats.py": GOOD})
    repo.git("switch", "-q", "main")
    heard = agent.stops()
    assert not heard.agent
    assert "in the branch topic:\njudge: accepted" in heard.person
    assert agent.stops() == Heard()


def test_a_pushed_commit_that_came_back_under_a_teammates(repo, agent, teammate):
    agent.is_asked(TASK)
    repo.land({"stats.py": BAD})
    teammate.git("pull", "-q")
    teammate.land({"theirs.py": GOOD})
    repo.commit({"later.py": GOOD})
    repo.git("pull", "-q", "--no-rebase", "origin", "main")
    assert "stats.py:2" in agent.stops().agent
    assert judged(repo) == ["later.py", "stats.py"]


def test_a_pushed_commit_where_git_keeps_no_reflog(repo, agent):
    repo.git("config", "core.logAllRefUpdates", "false")
    shutil.rmtree(repo.path / ".git/logs")
    agent.is_asked(TASK)
    repo.land({"stats.py": BAD})
    assert "stats.py:2" in agent.stops().agent


def test_a_secret_that_was_pushed_with_no_hook(repo, agent):
    agent.is_asked(TASK)
    repo.land({"client.py": f"TOKEN = '{github_token()}'\n"})
    assert "client.py:1" in agent.stops().agent


@pytest.mark.parametrize(
    "commands",
    [
        ["fetch -q origin", "branch theirs origin/theirs", "push -q origin theirs:copy"],
        ["fetch -q origin refs/pull/1/head:review", "switch -q review"],
    ],
)
def test_fetched_commits_are_not_the_agents(repo, model, agent, teammate, commands):
    teammate.commit({"theirs.py": BAD})
    teammate.git("push", "-q", "origin", "HEAD:refs/heads/theirs")
    teammate.commit({"more.py": BAD})
    teammate.git("push", "-q", "origin", "HEAD:refs/pull/1/head")
    agent.is_asked("Get their branch")
    for command in commands:
        repo.git(*command.split())
    assert agent.stops() == Heard()


def test_discarded_commits_and_a_rebased_branch_of_the_users(repo, model, agent):
    repo.git("switch", "-qc", "mine")
    repo.commit({"mine.py": BAD})
    repo.git("switch", "-q", "main")
    repo.land({"base.py": GOOD})
    agent.is_asked("Rebase my branch")
    repo.commit({"attempt.py": BAD})
    repo.git("reset", "-q", "--hard", "HEAD~")
    repo.git("rebase", "-q", "main", "mine")
    repo.git("switch", "-q", "main")
    assert agent.stops() == Heard()


def test_the_users_draft_is_not_the_agents_because_it_moved_to_a_branch(repo, agent):
    repo.write({"draft.py": BAD})
    agent.is_asked("Add stats.py, and put it all on a branch")
    repo.git("switch", "-qc", "topic")
    repo.commit({"stats.py": GOOD})
    repo.git("switch", "-q", "main")
    assert "accepted" in agent.stops().person
    assert judged(repo) == ["stats.py"]


@pytest.mark.parametrize("how", ["edit", "commit", "detached", "removed", "moved into"])
def test_work_in_a_new_work_tree(repo, model, agent, how):
    agent.is_asked(TASK)
    linked = add_work_tree(repo, "feature", *(["--detach"] if how == "detached" else []))
    (linked.write if how in ("edit", "moved into") else linked.commit)({"stats.py": BAD})
    if how == "removed":
        repo.git("worktree", "remove", linked.path)
    folder = linked.path if how == "moved into" else repo.path
    heard = agent.stops(cwd=str(folder))
    assert "stats.py:2" in heard.agent
    assert "feature" in heard.agent
    assert TASK in model.prompts[0]


def test_a_work_tree_is_followed_from_turn_to_turn(repo, model, agent):
    agent.is_asked(TASK)
    linked = add_work_tree(repo)
    linked.write({"stats.py": GOOD})
    assert "accepted" in agent.stops().person
    agent.is_asked("Commit it")
    linked.commit({})
    assert agent.stops() == Heard()
    agent.is_asked("Add a median")
    linked.write({"median.py": BAD})
    assert "median.py:2" in agent.stops().agent
    assert judged(repo) == ["median.py", "stats.py"]


def test_work_done_before_an_interruption_in_the_work_tree_that_the_agent_moved_into(repo, agent):
    agent.is_asked(TASK)
    moved = QuickAgent(add_work_tree(repo))
    moved.repo.write({"stats.py": BAD})
    moved.is_asked("Also add notes")
    moved.repo.write({"notes.md": "# Notes\n"})
    assert "stats.py:2" in moved.stops().agent


def test_an_older_work_tree_counts_if_the_agent_names_it(repo, agent, tmp_path):
    linked = add_work_tree(repo, "特性")
    linked.write({"draft.py": BAD, "README.md": None})
    time.sleep(0.02)  # file times are coarser than the clock
    agent.is_asked(TASK)
    linked.write({"src/mine.py": BAD})
    assert agent.stops(**transcript(tmp_path, "ls")) == Heard()

    time.sleep(0.02)
    agent.is_asked(TASK)
    linked.write({"src/stats.py": GOOD})
    assert "accepted" in agent.stops(**transcript(tmp_path, "cd ../特性")).person
    assert judged(repo) == ["src/stats.py"]


def test_another_agents_work_is_its_own(repo, agent, tmp_path):
    agent.is_asked(TASK)
    other = QuickAgent(add_work_tree(repo), session="two")
    other.is_asked("Add a median")
    other.repo.git("switch", "-qc", "left")
    other.repo.commit({"left.py": BAD})
    other.repo.git("switch", "-q", "feature")
    other.repo.write({"median.py": BAD})
    add_work_tree(other.repo, "third").write({"third.py": BAD})
    repo.write({"stats.py": GOOD})
    assert "accepted" in agent.stops(**transcript(tmp_path, "ls")).person
    assert judged(repo) == ["stats.py"]


def test_an_agent_inside_the_main_work_tree_does_not_claim_it(repo, model, tmp_path):
    repo.git("worktree", "add", "-q", ".claude/worktrees/one")
    inner = QuickAgent(Repo(repo.path / ".claude/worktrees/one"))
    inner.is_asked(TASK)
    repo.write({"mine.py": BAD})
    assert inner.stops(**transcript(tmp_path, f"ls {inner.repo.path}/src")) == Heard()


def test_places_past_the_limit_are_named(repo, agent, monkeypatch):
    monkeypatch.setattr(judging, "MAX_PLACES", 1)
    agent.is_asked(TASK)
    repo.git("switch", "-qc", "topic")
    repo.commit({"a.py": GOOD})
    repo.git("switch", "-q", "main")
    repo.write({"b.py": GOOD})
    assert "not judged, as the turn's work is in too many places: the branch topic" in agent.stops().person
