"""What a destination holds is what it says it holds."""

import pytest

from support.repo import Repo
from support.samples import BAD, GOOD
from support.tokens import github_token


def empty_remote(repo, name):
    path = repo.path.with_name(name)
    repo.git("init", "-q", "--bare", "-b", "main", path)
    return path


def clone(repo, *options):
    path = repo.path.with_name("clone")
    repo.git("clone", "-q", *options, f"file://{repo.path}.git", path)
    cloned = Repo(path)
    cloned.judge("install")
    return cloned


@pytest.fixture
def leaky(hooked):
    """A repository whose private remote has a token in its history."""
    hooked.land({"key.txt": github_token()})
    hooked.land({"key.txt": None})
    return hooked


@pytest.mark.parametrize("refspec", ["main", "main:refs/heads/other", "main:refs/tags/v1"])
@pytest.mark.parametrize("has_run_before", [False, True])
def test_history_is_scanned_for_a_new_url(leaky, refspec, has_run_before):
    if has_run_before:
        leaky.commit({"stats.py": GOOD})
        assert leaky.push().returncode == 0
    leaky.git("remote", "set-url", "origin", empty_remote(leaky, "public.git"))
    for _attempt in range(2):
        assert "error[secret]" in leaky.push(refspec).output
    assert leaky.git("ls-remote", "origin") == ""


@pytest.mark.parametrize("further", [{}, {"more.py": GOOD}])
def test_a_secret_that_was_allowed_for_one_url_is_asked_about_again_for_another(hooked, further):
    hooked.commit({"key.txt": github_token()})
    assert hooked.push().returncode
    hooked.judge("override", "accept", "--reason", "the remote is private")
    assert hooked.push().returncode == 0
    if further:
        hooked.commit(further)
    hooked.git("remote", "set-url", "origin", empty_remote(hooked, "public.git"))
    assert "error[secret]" in hooked.push().output
    hooked.judge("override", "accept", "--reason", "it is revoked")
    assert hooked.push().returncode == 0


def test_a_fetch_from_the_new_url_does_not_vouch_for_old_tracking_refs(repo):
    repo.git("switch", "-qc", "private")
    repo.land({"key.txt": github_token()})
    cloned = clone(repo)
    other = Repo.create(repo.path.with_name("other"))
    other.land({"README.md": "# Another start\n"})
    cloned.git("remote", "set-url", "origin", f"{other.path}.git")
    cloned.git("fetch", "-q")
    cloned.git("switch", "-qc", "work", "origin/main")
    cloned.commit({"stats.py": GOOD})
    assert cloned.push().returncode == 0
    assert "error[secret]" in cloned.push("origin/private:refs/heads/copy").output


@pytest.mark.parametrize(
    ("branch", "fetches_again", "has_run_before"),
    [("private", False, True), ("private", True, True), ("private", True, False), ("main", False, True)],
)
def test_what_was_fetched_while_the_url_was_another_is_scanned(repo, branch, fetches_again, has_run_before):
    cloned = clone(repo)
    if has_run_before:
        cloned.commit({"stats.py": GOOD})
        assert cloned.push("HEAD:refs/heads/first").returncode == 0
    private = empty_remote(repo, "private.git")
    repo.commit({"key.txt": github_token()})
    repo.git("push", "-q", private, f"HEAD:refs/heads/{branch}")

    public = cloned.git("remote", "get-url", "origin")
    cloned.git("remote", "set-url", "origin", private)
    cloned.git("fetch", "-q")
    cloned.git("remote", "set-url", "origin", public)
    if fetches_again:
        cloned.git("fetch", "-q")
    assert "error[secret]" in cloned.push(f"origin/{branch}:refs/heads/copy").output


def test_an_edit_of_the_config_alone_raises_no_question(repo, questions):
    cloned = clone(repo)
    repo.git("switch", "-qc", "theirs")
    repo.land({"notes.md": "# Notes\n"})
    cloned.git("fetch", "-q")
    cloned.git("switch", "-q", "theirs")  # this writes the config
    questions()
    for name in ("one", "two"):
        cloned.git("switch", "-qc", name)
        cloned.commit({f"{name}.py": GOOD})
        assert cloned.push("-u", name).returncode == 0
        cloned.git("config", "some.setting", name)
    assert questions() == []


@pytest.mark.parametrize("setting", ["second push URL", "second URL", "push URL", "pushInsteadOf"])
def test_every_url_that_a_push_goes_to_is_asked(leaky, setting):
    private, public = f"{leaky.path}.git", empty_remote(leaky, "public.git")
    commands = {
        "second push URL": [("remote.origin.pushurl", private), ("remote.origin.pushurl", public)],
        "second URL": [("remote.origin.url", public)],
        "push URL": [("remote.origin.pushurl", public)],
        "pushInsteadOf": [(f"url.{public}.pushInsteadOf", private)],
    }
    for key, value in commands[setting]:
        leaky.git("config", "--add", key, value)
    leaky.git("switch", "-qc", "topic")
    leaky.commit({"stats.py": GOOD})
    assert "error[secret]" in leaky.push().output
    assert leaky.git("ls-remote", public) == ""


def test_a_branch_that_was_purged_from_the_remote_is_scanned_again(repo):
    repo.git("switch", "-qc", "topic")
    repo.land({"key.txt": github_token()})
    cloned = clone(repo)
    repo.git("push", "-q", "origin", ":topic")
    assert "error[secret]" in cloned.push("origin/topic:refs/heads/topic").output


@pytest.mark.parametrize("has_moved_on", [False, True])
def test_a_new_url_for_the_same_history_blocks_nothing_and_is_asked_once(leaky, questions, has_moved_on):
    moved = leaky.path.with_name("moved.git")
    leaky.git("clone", "-q", "--bare", f"{leaky.path}.git", moved)
    if has_moved_on:
        leaky.git("clone", "-q", moved, leaky.path.with_name("teammate"))
        Repo(leaky.path.with_name("teammate")).land({"theirs.py": GOOD})
    leaky.git("remote", "set-url", "origin", moved)
    asked = []
    for branch in ("first", "second"):
        leaky.git("switch", "-qc", branch, "main")
        leaky.commit({f"{branch}.py": GOOD})
        questions()
        assert leaky.push().returncode == 0
        asked.append(questions())
        assert leaky.log()[-1]["coverage"]["judged"] == [f"{branch}.py"]
    assert asked == [["ls-remote", "fetch"] if has_moved_on else ["ls-remote"], []]


def test_a_forced_push_over_another_history_is_judged_whole(hooked):
    hooked.land({"stats.py": BAD})
    other = Repo.create(hooked.path.with_name("other"))
    other.land({"README.md": "# Another start\n"})
    hooked.git("remote", "set-url", "origin", f"{other.path}.git")
    assert "stats.py:2" in hooked.push("--force", "main").output


def test_a_default_branch_that_has_moved_on_is_no_cause_for_doubt(repo, questions):
    repo.land({"old.py": BAD})
    cloned = clone(repo)
    repo.land({"theirs.py": GOOD})
    cloned.commit({"stats.py": GOOD})
    assert (cloned.push("--force", "main").returncode, questions()) == (0, [])


def test_a_destination_that_does_not_answer_is_scanned_in_full(leaky, model):
    leaky.git("switch", "-qc", "topic")
    head = leaky.commit({"stats.py": GOOD})
    gone = leaky.path.with_name("gone.git")
    leaky.git("remote", "set-url", "origin", gone)
    line = f"refs/heads/topic {head} refs/heads/topic {'0' * 40}\n"
    done = leaky.judge("hook", "pre-push", "origin", gone, input=line)
    assert (done.returncode, "error[secret]" in done.output, "did not answer" in done.output) == (
        1,
        True,
        True,
    )


def test_the_usual_pushes_of_a_clone_ask_nothing(repo, questions):
    cloned = clone(repo)
    questions()
    cloned.commit({"a.py": GOOD})
    assert cloned.push().returncode == 0
    cloned.git("switch", "-qc", "topic")
    for name in "bc":
        cloned.commit({f"{name}.py": GOOD})
        assert cloned.push().returncode == 0
    assert cloned.push("topic:main").returncode == 0
    assert questions() == []


def test_a_push_to_main_asks_nothing_in_a_repository_that_was_not_cloned(hooked, questions):
    hooked.commit({"a.py": GOOD})
    assert (hooked.push().returncode, questions()) == (0, [])


@pytest.mark.parametrize("ref", ["refs/heads/fix-{}", "refs/tags/{}", "refs/notes/{}"])
@pytest.mark.parametrize("with_new_commit", [False, True])
def test_a_token_in_a_refs_name_blocks(hooked, ref, with_new_commit):
    if with_new_commit:
        hooked.commit({"stats.py": GOOD})
    refspec = f"HEAD:{ref.format(github_token())}"
    push = hooked.push(refspec)
    assert (push.returncode, "error[secret]" in push.output) == (1, True)
    assert github_token() not in push.output + hooked.stored()
    hooked.judge("override", "accept", "--reason", "it is revoked")
    assert hooked.push(refspec).returncode == 0


def test_a_second_name_for_the_same_commit_is_scanned_too(hooked):
    hooked.commit({"stats.py": GOOD})
    assert "error[secret]" in hooked.push("main", f"main:refs/heads/{github_token()}").output


def test_shadow_mode_lets_many_branches_through_but_not_a_secret_among_them(hooked, model):
    hooked.land({".judge.toml": 'mode = "shadow"'})
    stream = "".join(
        f"commit refs/heads/b{n:02}\ncommitter dev <dev@example.com> 0 +0000\ndata 4\nWork\nfrom main^0\n"
        f"M 644 inline f{n}.py\ndata {len(BAD)}\n{BAD}\n"
        for n in range(51)
    )
    hooked.git("fast-import", "--quiet", input=stream)
    hooked.git("switch", "-qc", "last")
    hooked.commit({"key.txt": github_token()})
    assert "error[secret]" in hooked.push("--all").output
    hooked.git("reset", "-q", "--hard", "main")
    push = hooked.push("--all")
    assert (push.returncode, "1 ref past the limit of 50: only scanned" in push.output) == (0, True)
    assert push.output.count("Shadow mode") == 50
