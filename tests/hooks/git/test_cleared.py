"""What the default branch lacks is judged, unless this clone has accepted just that work."""

import pytest

from support.model_server import IMPROVE
from support.repo import Repo
from support.samples import BAD, GOOD, finds_the_bug
from support.tokens import github_token


@pytest.fixture
def topic(hooked):
    hooked.git("switch", "-qc", "topic")
    return hooked


def into_main(repo, how="--no-ff", branch="topic"):
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-edit", how, branch)
    return repo.push("main")


@pytest.mark.parametrize("how", ["--ff-only", "--no-ff"])
def test_a_branch_pushed_without_the_hook_is_judged_on_its_way_into_main(topic, how):
    topic.land({"stats.py": BAD})
    assert "stats.py:2" in into_main(topic, how).output
    assert topic.check()["verdict"] == "reject"


def test_a_branch_from_another_clone_is_judged_on_its_way_into_main(topic, tmp_path):
    topic.land({"stats.py": BAD})
    topic.git("clone", "-q", f"{topic.path}.git", tmp_path / "clone")
    cloned = Repo(tmp_path / "clone")
    cloned.judge("install")
    assert "stats.py:2" in into_main(cloned, branch="origin/topic").output


def test_main_is_judged_when_the_same_commit_also_goes_to_another_branch(topic):
    topic.land({"stats.py": BAD})
    assert "stats.py:2" in topic.push("topic:refs/heads/copy", "topic:main", "main:refs/tags/v0").output


@pytest.mark.parametrize("how", ["--ff-only", "--no-ff"])
def test_accepted_steps_are_not_judged_again(topic, model, how):
    for name in "ab":
        topic.commit({f"{name}.py": GOOD})
        assert topic.push().returncode == 0
    push = into_main(topic, how)
    assert (push.returncode, len(model.requests)) == (0, 2)
    assert "2 commits accepted earlier" in push.output


def test_accepted_work_does_not_have_to_meet_the_rules_a_second_time(hooked):
    hooked.land({".judge.toml": '[rules]\nmust_include = ["def mean"]\n'})
    hooked.git("switch", "-qc", "topic")
    hooked.commit({"stats.py": GOOD})
    assert hooked.push().returncode == 0
    assert into_main(hooked).returncode == 0


def test_an_accept_of_the_last_commit_does_not_clear_those_below(topic, model):
    model.says(IMPROVE)
    topic.commit({"stats.py": BAD})
    topic.commit({"other.py": GOOD})
    assert "not accepted" in topic.push().output
    model.says(finds_the_bug)
    assert topic.check("HEAD")["verdict"] == "accept"
    assert "not accepted" in into_main(topic).output
    assert topic.log()[-1]["coverage"]["judged"] == ["other.py", "stats.py"]


def test_an_accepted_merge_does_not_clear_what_it_merged(topic):
    topic.land({"stats.py": BAD})
    topic.git("switch", "-qc", "other", "main")
    topic.land({"other.py": GOOD})
    topic.git("merge", "-q", "--no-edit", "topic")
    topic.commit({"more.py": GOOD})
    assert topic.push().returncode == 0
    assert "stats.py:2" in into_main(topic, branch="other").output


def test_an_accepted_merge_of_accepted_work_is_cleared(topic, model):
    topic.commit({"stats.py": GOOD})
    topic.push()
    topic.git("switch", "-q", "main")
    topic.land({"upstream.py": BAD})
    topic.git("switch", "-q", "topic")
    topic.git("merge", "-q", "--no-edit", "main")
    topic.commit({"more.py": GOOD})
    topic.push()
    assert (into_main(topic).returncode, len(model.requests)) == (0, 2)


def test_half_of_an_accepted_push_is_not_cleared(topic):
    broken = topic.commit({"stats.py": BAD})
    topic.commit({"stats.py": GOOD})
    assert topic.push().returncode == 0
    assert "stats.py:2" in topic.push(f"{broken}:main").output


def test_only_the_work_after_the_cleared_part_is_judged(topic):
    topic.commit({"a.py": GOOD})
    topic.push()
    topic.land({"b.py": GOOD})
    assert into_main(topic).returncode == 0
    assert topic.log()[-1]["coverage"]["judged"] == ["b.py"]


@pytest.mark.parametrize(
    ("options", "files"),
    [
        (["--model", "none"], {}),
        ([], {".judge.toml": 'exclude = ["stats.py"]'}),
        ([], {".gitattributes": "stats.py linguist-generated"}),
    ],
)
def test_an_accept_under_looser_settings_clears_nothing(topic, options, files):
    topic.land({"stats.py": BAD})
    topic.write(files)
    assert topic.check("main..topic", *options)["verdict"] == "accept"
    topic.git("clean", "-qf")
    assert "stats.py:2" in into_main(topic).output


def test_a_check_of_the_whole_branch_clears_it(topic, model):
    topic.land({"stats.py": GOOD})
    topic.check("main..topic")
    assert (into_main(topic, "--ff-only").returncode, len(topic.log())) == (0, 1)


def test_a_persons_reject_takes_an_accept_back(topic):
    topic.commit({"stats.py": GOOD})
    topic.push()
    topic.judge("override", "reject", "--reason", "not this way")
    assert into_main(topic).returncode
    assert topic.log()[-1]["reasons"] == ["override"]


@pytest.mark.parametrize("rewrite", ["none", "rebase", "reword"])
def test_a_decision_holds_when_the_push_has_further_commits(topic, rewrite):
    topic.commit({"stats.py": BAD, "key.txt": github_token()})
    assert topic.push().returncode
    topic.judge("override", "accept", "--reason", "meant")
    if rewrite == "rebase":
        topic.git("switch", "-q", "main")
        topic.land({"upstream.py": GOOD})
        topic.git("rebase", "-q", "main", "topic")
    if rewrite == "reword":
        topic.git("commit", "-q", "--amend", "-m", "Add a sample's mean")
    topic.commit({"more.py": GOOD})
    assert topic.push().returncode == 0
    assert topic.log()[-1]["coverage"]["judged"] == ["more.py"]


@pytest.mark.parametrize("further", [{"more.py": BAD}, {"key.txt": github_token()}])
def test_a_decision_does_not_cover_further_commits(topic, further):
    topic.commit({"stats.py": BAD})
    topic.push()
    topic.judge("override", "accept", "--reason", "meant")
    topic.commit(further)
    assert topic.push().returncode
    topic.judge("override", "accept", "--reason", "that too")
    assert topic.push().returncode == 0
    assert topic.log()[-1]["reasons"] == ["override"]
    assert into_main(topic).returncode == 0


def test_a_decision_on_the_index_holds_for_its_commit(topic):
    topic.write({"stats.py": BAD})
    topic.git("add", "-A")
    assert topic.check("--staged")["verdict"] == "reject"
    topic.judge("override", "accept", "--reason", "meant")
    topic.commit({})
    topic.commit({"more.py": GOOD})
    assert topic.push().returncode == 0


def test_a_secret_slipped_under_a_decided_diff_is_still_found(topic):
    topic.commit({"stats.py": BAD})
    topic.push()
    topic.judge("override", "accept", "--reason", "meant")
    decided = topic.git("rev-parse", "HEAD")
    topic.git("reset", "-q", "--hard", "main")
    topic.commit({"key.txt": github_token()})
    topic.commit({"key.txt": None})
    topic.git("cherry-pick", decided)
    topic.commit({"more.py": GOOD})
    assert "error[secret]" in topic.push().output
