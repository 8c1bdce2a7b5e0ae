"""Which work is judged at a stop, and against which request."""

import json

import pytest

from judge_hook.git import snapshot
from judge_hook.hooks.agents import session
from support.model_server import ACCEPT
from support.repo import Repo
from support.samples import BAD, GOOD, finds_the_bug
from support.scripted_agent import Heard, QuickAgent

TASK = "Write mean() in stats.py"
WHOLE = "a requirement left undone"


@pytest.fixture
def agent(repo, model):
    model.says(finds_the_bug)
    return QuickAgent(repo)


def judged(repo):
    return repo.log()[-1]["coverage"]["judged"]


def teammate_lands(repo, files):
    other = Repo(repo.path.with_name("other"))
    repo.git("clone", "-q", f"{repo.path}.git", other.path)
    other.land(files)


def test_commits_edits_and_new_files_are_one_change(repo, model, agent):
    repo.land({".gitignore": "*.log\n", "old.py": "x = 1\n"})
    agent.is_asked(TASK)
    repo.commit({"a.py": GOOD})
    repo.write({"README.md": "# Stats\n", "新 b.py": GOOD, "run.log": BAD, "old.py": None})
    objects = repo.git("count-objects")
    assert "accepted" in agent.stops().person
    assert judged(repo) == ["README.md", "a.py", "old.py", "新 b.py"]
    assert WHOLE in model.prompts[0]
    assert repo.git("count-objects") == objects
    assert not repo.git("diff", "--cached")


def test_what_was_there_before_the_request_is_not_the_agents(repo, model, agent):
    repo.commit({"mine.py": BAD})
    repo.write({"draft.py": BAD})
    agent.is_asked("What does draft.py do?")
    assert agent.stops() == Heard()
    agent.is_asked(TASK)
    repo.write({"stats.py": GOOD, "draft.py": BAD + "# see stats.py\n"})
    assert "accepted" in agent.stops().person
    assert judged(repo) == ["draft.py", "stats.py"]


def test_accepted_work_is_not_judged_again(repo, model, agent):
    agent.is_asked(TASK)
    repo.write({"stats.py": GOOD})
    agent.stops()
    agent.is_asked("thanks!")
    assert agent.stops() == Heard()
    agent.is_asked("Commit it")
    repo.commit({})
    assert agent.stops() == Heard()
    assert len(model.requests) == 1

    agent.is_asked("Add a licence")
    repo.write({"LICENCE": "Do as you like.\n"})
    repo.git("add", "-A")
    repo.git("commit", "-q", "--amend", "--no-edit")
    agent.stops()
    assert judged(repo) == ["LICENCE"]
    assert model.prompts[-1].index("Add a licence") < model.prompts[-1].index(TASK)


def test_go_ahead_means_the_request_before(repo, model, agent):
    agent.is_asked(TASK)
    agent.stops()
    agent.is_asked("Yes, go ahead")
    repo.write({"stats.py": GOOD})
    agent.stops()
    assert TASK in model.prompts[0]
    assert WHOLE in model.prompts[0]


def test_yes_after_finished_work_does_not_ask_for_that_work_again(repo, model, agent):
    agent.is_asked(TASK)
    repo.write({"stats.py": GOOD})
    agent.stops()
    agent.is_asked("yes please")
    repo.write({"README.md": "# Stats\n"})
    agent.stops()
    assert TASK in model.prompts[1]
    assert WHOLE not in model.prompts[1]


def test_an_agent_that_was_stopped_to_explain_is_not_sent_back(repo, agent):
    agent.is_asked(TASK)
    repo.write({"stats.py": BAD})
    agent.is_asked("Wait. Tell me your plan first.")
    heard = agent.stops()
    assert not heard.agent
    assert "rejected" in heard.person


@pytest.mark.posix
def test_files_that_change_their_kind_in_a_sparse_split_checkout(repo, agent):
    repo.land({"a/one.py": "x = 1\n", "b": "1\n", "far/away.py": "y = 1\n"})
    repo.git("sparse-checkout", "init", "--cone")
    repo.git("sparse-checkout", "set", "a", "b/c")
    repo.git("update-index", "--split-index")
    agent.is_asked(TASK)
    repo.write({"a/one.py": None, "b": None})
    (repo.path / "a").rmdir()
    (repo.path / "a").symlink_to("b")
    repo.write({"b/stats.py": GOOD})
    assert "accepted" in agent.stops().person
    assert judged(repo) == ["a", "a/one.py", "b", "b/stats.py"]


def test_work_before_an_interruption_is_still_judged(repo, model, agent):
    agent.is_asked(TASK)
    repo.write({"stats.py": BAD})
    agent.is_asked("Also say so in the README")
    repo.write({"README.md": "# Stats\n"})
    assert "stats.py:2" in agent.stops().agent
    assert TASK in model.prompts[0]
    agent.is_asked("Stop, why did you do that?")
    assert agent.stops() == Heard()


@pytest.mark.parametrize("pull", ["--rebase", "--no-rebase"])
def test_pulled_work_is_not_the_agents(repo, agent, pull):
    repo.commit({"mine.py": BAD})
    teammate_lands(repo, {"theirs.py": BAD})
    agent.is_asked(f"Pull, then: {TASK}")
    repo.git("pull", "-q", pull, "origin", "main")
    repo.write({"stats.py": GOOD})
    assert "accepted" in agent.stops().person
    assert judged(repo) == ["stats.py"]


def test_changing_branches_or_discarding_edits_is_no_work(repo, model, agent):
    repo.git("switch", "-qc", "feature")
    repo.commit({"feature.py": BAD})
    for request, command in [("Go to main", "switch -q main"), ("Go back", "switch -q feature")]:
        agent.is_asked(request)
        repo.git(*command.split())
        assert agent.stops() == Heard()
    repo.write({"feature.py": GOOD, "notes.txt": "mine\n"})
    agent.is_asked("Undo my edit")
    repo.git("checkout", "feature.py")
    assert agent.stops() == Heard()
    assert not model.requests


def test_work_that_was_pushed_on_the_way_is_judged_with_the_rest(repo, model, agent):
    agent.is_asked(f"{TASK} and document it")
    repo.land({"stats.py": GOOD})
    repo.write({"README.md": "# Stats\n"})
    agent.stops()
    assert judged(repo) == ["README.md", "stats.py"]
    assert WHOLE in model.prompts[0]


@pytest.mark.parametrize("announced", [True, False])
def test_without_a_remote_history_is_not_new(repo, agent, announced):
    repo.git("remote", "remove", "origin")
    repo.commit({"old.py": BAD})
    if announced:
        agent.is_asked(TASK)
    else:
        assert agent.stops() == Heard()
    repo.commit({"stats.py": GOOD})
    assert "accepted" in agent.stops().person
    assert judged(repo) == ["stats.py"]


@pytest.mark.parametrize("commit", [True, False])
def test_before_the_first_commit(tmp_path, model, commit):
    model.says(finds_the_bug)
    repo = Repo.create(tmp_path / "new", "--object-format=sha256")
    agent = QuickAgent(repo)
    agent.is_asked(TASK)
    (repo.commit if commit else repo.write)({"stats.py": BAD})
    assert "stats.py:2" in agent.stops().agent


def test_with_the_stop_hook_alone_all_unpushed_work_meets_the_transcripts_request(
    repo, model, agent, tmp_path
):
    transcript = tmp_path / "transcript.jsonl"
    transcript.write_text(json.dumps({"type": "user", "message": {"role": "user", "content": TASK}}))
    repo.commit({"a.py": GOOD})
    repo.write({"stats.py": BAD})
    assert agent.stops(transcript_path=str(transcript)).agent
    repo.write({"stats.py": GOOD})
    assert "accepted" in agent.stops(transcript_path=str(transcript)).person
    assert judged(repo) == ["a.py", "stats.py"]
    assert all(TASK in prompt and WHOLE in prompt for prompt in model.prompts)
    assert agent.stops(transcript_path=str(transcript)) == Heard()


def test_a_linked_work_tree_and_a_subfolder(repo, model, agent):
    repo.git("worktree", "add", "-q", ".claude/worktrees/one")
    linked = Repo(repo.path / ".claude/worktrees/one")
    inner = QuickAgent(linked)
    agent.is_asked(TASK)
    inner.is_asked(TASK)
    linked.write({"src/stats.py": BAD})
    assert agent.stops() == Heard()
    assert "src/stats.py:2" in inner.stops(cwd=str(linked.path / "src")).agent


def test_a_file_that_is_no_longer_tracked_is_not_read(repo, model, agent):
    model.says(ACCEPT)
    repo.land({"local.cfg": "a = 1\n"})
    agent.is_asked("Stop tracking local.cfg")
    repo.git("rm", "-q", "--cached", "local.cfg")
    repo.write({".gitignore": "local.cfg\n", "local.cfg": "private = 2\n"})
    agent.stops()
    assert "private" not in model.prompts[0]


def test_a_merge_left_in_conflict(repo, agent):
    teammate_lands(repo, {"README.md": "# Theirs\n", "theirs.py": BAD})
    repo.commit({"README.md": "# Mine\n"})
    repo.run("git", "pull", "--no-rebase", "origin", "main")
    agent.is_asked("Resolve the conflict")
    repo.write({"README.md": "# Ours\n"})
    assert "accepted" in agent.stops().person
    assert judged(repo) == ["README.md"]


def test_a_huge_new_file_is_named_and_never_accepted(repo, agent, monkeypatch):
    monkeypatch.setattr(snapshot, "MAX_COPIED_BYTES", 1000)
    repo.write({"old.csv": "1,2\n" * 1000})
    agent.is_asked(TASK)
    repo.write({"stats.py": GOOD, "table.py": "x = 1\n" * 1000})
    told = agent.stops().person
    assert "not accepted" in told
    assert "table.py" in told
    assert "old.csv" not in told


def test_too_many_files_are_refused_once(repo, agent, monkeypatch):
    monkeypatch.setattr(session, "MAX_CHANGED_FILES", 2)
    agent.is_asked(TASK)
    repo.write(dict.fromkeys("abc", "1\n"))
    assert ".gitignore" in agent.stops().person
    agent.is_asked("What happened?")
    assert agent.stops() == Heard()


@pytest.mark.parametrize("announced", [True, False])
@pytest.mark.parametrize("setting", ['exclude = ["*"]', 'mode = "shadow"', 'model = "none"'])
def test_an_ignored_config_cannot_be_written_to_hide_the_work(repo, agent, announced, setting):
    if announced:
        agent.is_asked(TASK)
    repo.write({".git/info/exclude": ".judge.toml\n", ".judge.toml": setting, "stats.py": BAD})
    heard = agent.stops()
    assert heard.agent
    assert "accepted" not in heard.person


@pytest.mark.parametrize("how", ["commit", "land"])
@pytest.mark.parametrize("landed", [{}, {".judge.toml": ""}])
def test_a_config_that_the_agent_commits_or_pushes_does_not_judge_it(repo, agent, how, landed):
    repo.land(landed)
    agent.is_asked(TASK)
    getattr(repo, how)({".judge.toml": 'mode = "shadow"\n', "stats.py": BAD})
    assert "stats.py:2" in agent.stops().agent


def test_a_config_that_came_with_another_branch_is_no_trick(repo, agent):
    repo.git("switch", "-qc", "topic")
    repo.land({".judge.toml": "# ours\n"})
    repo.git("switch", "-q", "main")
    agent.is_asked(TASK)
    repo.git("switch", "-q", "topic")
    repo.write({"stats.py": BAD})
    assert agent.stops().agent


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_was_told_to_overlook_is_judged(repo, model, agent, mark):
    repo.land({"stats.py": "x = 1\n", "local.py": "x = 1\n"})
    repo.git("update-index", mark, "stats.py", "local.py")
    repo.write({"local.py": "mine = 2\n"})
    marks = repo.git("ls-files", "-v")
    agent.is_asked("What does stats.py do?")
    assert agent.stops() == Heard()
    agent.is_asked(TASK)
    repo.write({"stats.py": GOOD})
    assert "accepted" in agent.stops().person
    assert judged(repo) == ["stats.py"]
    assert repo.git("ls-files", "-v") == marks


def test_overlooked_edits_stay_private_if_the_turns_start_is_unknown(repo, model, agent):
    repo.land({"local.py": "x = 1\n"})
    repo.git("update-index", "--skip-worktree", "local.py")
    repo.write({"local.py": "mine = 2\n", "stats.py": GOOD})
    agent.stops()
    assert judged(repo) == ["stats.py"]


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_what_a_sparse_checkout_leaves_out_is_not_deleted(repo, model, agent, index):
    repo.land({"in/stats.py": "x = 1\n", "out/b.py": "y = 1\n"})
    repo.git("sparse-checkout", "set", "--cone", index, "in")
    repo.git("update-index", "--assume-unchanged", "in/stats.py")
    agent.is_asked(TASK)
    repo.write({"in/stats.py": GOOD})
    assert "accepted" in agent.stops().person
    assert judged(repo) == ["in/stats.py"]


def test_check_leaves_a_persons_overlooked_edits_alone(repo, model):
    repo.land({"local.py": "x = 1\n"})
    repo.git("update-index", "--skip-worktree", "local.py")
    repo.write({"local.py": "mine = 2\n", "stats.py": GOOD})
    assert repo.check("--worktree")["coverage"]["judged"] == ["stats.py"]
