"""Real pushes through the plain hook."""

import shlex

import pytest

from support.model_server import IMPROVE, error
from support.repo import PROJECT, Repo
from support.samples import BAD, GOOD, finds_the_bug
from support.tokens import github_token, noise


def test_good_work_passes_with_one_line_and_one_small_request(hooked, model):
    head = hooked.commit({"stats.py": GOOD})
    push = hooked.push("-q", "main")
    assert push.output.count("\n") == 1
    assert "judge: accepted main" in push.output
    assert hooked.on_remote("main") == head
    assert len(model.requests) == 1


def test_reject_blocks_and_the_printed_override_works(hooked, model):
    head = hooked.commit({"stats.py": BAD})
    push = hooked.push()
    assert push.returncode
    assert hooked.on_remote("main") != head
    for expected in ("rejected", "--> stats.py:2", " 2 | len(values) - 1", "divides by zero", "fix: mend it"):
        assert expected in push.output
    command = next(line for line in push.output.split("\n") if "override accept" in line)
    assert hooked.run(*shlex.split(command)).returncode == 0
    assert hooked.push().returncode == 0
    assert hooked.log()[-1]["reasons"] == ["override"]
    assert len(model.requests) == 1


def test_pushing_again_does_not_roll_the_dice_again(hooked, model):
    hooked.commit({"stats.py": BAD})
    assert hooked.push().returncode
    model.says(error(500, "not to be asked"))
    assert hooked.push().returncode
    assert (hooked.log()[-1]["verdict"], len(model.requests)) == ("reject", 1)


def test_no_stale_verdict_after_an_accepted_commit(hooked):
    hooked.commit({"stats.py": GOOD})
    assert hooked.push().returncode == 0
    hooked.commit({"stats.py": BAD})
    assert hooked.push().returncode


def test_escalation_passes_visibly_unless_configured_to_block(hooked, model):
    model.says(IMPROVE)
    hooked.commit({"stats.py": GOOD})
    push = hooked.push()
    assert push.returncode == 0
    assert "not accepted" in push.output
    hooked.land({".judge.toml": 'on_escalate = "block"'})
    hooked.commit({"other.py": GOOD})
    assert hooked.push().returncode


def test_in_shadow_mode_only_a_secret_blocks(hooked):
    hooked.land({".judge.toml": 'mode = "shadow"'})
    hooked.commit({"stats.py": BAD})
    assert hooked.push().returncode == 0
    assert hooked.log()[-1]["verdict"] == "reject"
    hooked.commit({"key.txt": github_token()})
    assert hooked.push().returncode


@pytest.mark.parametrize("options", [(), ("--object-format=sha256",)])
def test_first_push_of_a_root_commit(tmp_path, options):
    repo = Repo.create(tmp_path / "new", *options)
    repo.judge("install")
    repo.commit({"stats.py": BAD})
    repo.commit({"notes.txt": "hello\n"})
    assert repo.push().returncode
    assert repo.log()[-1]["coverage"]["judged"] == ["notes.txt", "stats.py"]


def test_new_branch_that_is_not_checked_out(hooked, model):
    hooked.git("switch", "-qc", "feature")
    for name in "abc":
        hooked.commit({f"{name}.py": GOOD}, f"Write part {name}, for #18")
    hooked.git("switch", "-q", "main")
    assert hooked.push("feature").returncode == 0
    (outcome,) = hooked.log()
    assert outcome["coverage"]["judged"] == ["a.py", "b.py", "c.py"]
    assert outcome["task_id"] == "issue-18"
    assert all(f"Write part {name}" in model.prompts[0] for name in "abc")


def test_the_commit_is_judged_not_the_work_tree(hooked):
    hooked.commit({"stats.py": BAD})
    hooked.write({"stats.py": GOOD})
    assert hooked.push().returncode


def test_every_ref_is_judged_and_a_deletion_is_ignored(hooked):
    hooked.git("push", "-q", "origin", "main:old")
    for branch, text in (("first", GOOD), ("second", BAD), ("tagged", GOOD + "\n")):
        hooked.git("switch", "-qc", branch, "main")
        hooked.commit({f"{branch}.py": text})
    hooked.git("tag", "-am", "Release", "v1")
    assert hooked.push(":old", "first", "second", "v1").returncode
    verdicts = {outcome["task_id"]: outcome["verdict"] for outcome in hooked.log()}
    assert verdicts == {"first": "accept", "second": "reject", "v1": "accept"}
    assert "judge:" not in hooked.push(":old").output


@pytest.mark.parametrize("kind", ["message", "blob"])
def test_a_tag_cannot_carry_a_secret(hooked, kind):
    if kind == "message":
        hooked.git("tag", "-am", github_token(), "v1")
    else:
        hooked.git("tag", "v1", hooked.git("hash-object", "-w", "--stdin", input=github_token()))
    assert hooked.push("v1").returncode
    assert hooked.log()[-1]["reasons"] == ["secret"]


def diverge(repo, ours, theirs):
    repo.git("switch", "-qc", "feature")
    repo.land(ours)
    repo.git("switch", "-q", "main")
    repo.land(theirs)
    repo.git("switch", "-q", "feature")


def test_force_push_after_a_rebase(hooked):
    diverge(hooked, {"mine.py": GOOD}, {"upstream.py": BAD})
    hooked.git("rebase", "-q", "main")
    assert hooked.push("-f", "feature").returncode == 0
    assert hooked.log()[-1]["coverage"]["judged"] == ["mine.py"]


def test_merged_upstream_work_is_left_out(hooked):
    diverge(hooked, {"pushed.py": BAD}, {"upstream.py": BAD + github_token()})
    hooked.git("merge", "-q", "--no-edit", "main")
    hooked.commit({"new.py": GOOD})
    assert hooked.push().returncode == 0
    assert hooked.log()[-1]["coverage"]["judged"] == ["new.py"]


@pytest.mark.parametrize(("resolution", "reason"), [(github_token(), "secret"), (None, "conflict-marker")])
def test_what_a_resolution_adds_is_checked(hooked, resolution, reason):
    diverge(hooked, {"same.txt": "ours\n"}, {"same.txt": "theirs\n"})
    assert hooked.run("git", "merge", "main").returncode
    hooked.commit({"same.txt": resolution} if resolution else {})
    assert hooked.push().returncode
    assert hooked.log()[-1]["reasons"] == [reason]


def test_a_token_added_and_removed_in_one_push_blocks(hooked, model):
    leak = hooked.commit({"key.txt": f"a\n{github_token()}\n"})
    hooked.commit({"key.txt": None})
    push = hooked.push()
    assert push.returncode
    assert f"key.txt:2 in commit {leak[:8]}" in push.output
    assert github_token() not in push.output + hooked.stored()
    assert not model.requests


def test_an_override_does_not_cover_a_secret_that_nobody_saw(hooked):
    hooked.commit({"stats.py": BAD})
    hooked.push()
    hooked.judge("override", "accept", "--reason", "meant")
    hooked.commit({"key.txt": github_token()})
    hooked.commit({"key.txt": None})
    assert hooked.push().returncode
    assert hooked.log()[-1]["digest"] == hooked.log()[0]["digest"]


def test_an_override_survives_a_rebase_but_not_an_edit_of_its_line(hooked):
    hooked.git("switch", "-qc", "feature")
    hooked.commit({"stats.py": BAD})
    hooked.push()
    hooked.judge("override", "accept", "--reason", "meant")
    hooked.git("switch", "-q", "main")
    hooked.land({"upstream.py": GOOD})
    hooked.git("rebase", "-q", "main", "feature")
    assert hooked.push("--dry-run", "feature").returncode == 0
    hooked.write({"stats.py": BAD.replace("sum(values)", "sum(values, 0)")})
    hooked.git("commit", "-qa", "--amend", "--no-edit")
    assert hooked.push().returncode


def test_policy_comes_from_the_default_branch(hooked):
    hooked.land({".judge.toml": ""})
    hooked.commit(
        {".judge.toml": 'exclude = ["*"]', ".gitattributes": "* linguist-generated", "stats.py": BAD}
    )
    push = hooked.push()
    assert push.returncode
    assert "judged by .judge.toml of origin/main" in push.output


def test_the_first_config_cannot_accept_itself(hooked):
    hooked.commit({".judge.toml": 'exclude = ["*"]', "stats.py": BAD})
    hooked.push()
    assert (hooked.log()[-1]["verdict"], hooked.log()[-1]["reasons"]) == ("escalate", ["sensitive"])


def test_push_to_the_remotes_url(hooked):
    hooked.commit({"stats.py": GOOD})
    hooked.git("push", f"{hooked.path}.git", "HEAD:refs/heads/new")
    assert hooked.log()[-1]["coverage"]["judged"] == ["stats.py"]


def test_a_linked_worktree_shares_the_log(hooked, tmp_path):
    hooked.git("worktree", "add", "-qb", "side", tmp_path / "side")
    side = Repo(tmp_path / "side")
    side.commit({"stats.py": BAD})
    assert side.push().returncode
    assert hooked.log()[-1]["task_id"] == "side"


def test_the_change_cannot_supply_judges_code(hooked):
    hooked.commit({"judge_hook/__init__.py": "", "judge_hook/__main__.py": "", "stats.py": BAD})
    assert hooked.push().returncode


def test_earlier_commits_of_the_branch_are_background(hooked, model):
    hooked.git("switch", "-qc", "feature")
    hooked.land({"a.py": GOOD}, "Lay the groundwork")
    hooked.commit({"b.py": GOOD})
    hooked.push()
    assert "Lay the groundwork" in model.prompts[0].partition("<background-")[2]
    assert "one step of a larger task" in model.prompts[0]


@pytest.mark.parametrize(
    "setting", ['off = ["secret"]', 'severity.secret = "note"', 'exclude.secret = ["*"]']
)
def test_only_the_default_branch_can_loosen_the_secret_rule(hooked, setting):
    config = {".judge.toml": f"[rules]\n{setting}\n"}
    hooked.commit({"key.txt": github_token()})
    hooked.write(config)
    assert "error[secret]" in hooked.push().output
    hooked.git("reset", "-q", "--hard", "HEAD^")
    hooked.land(config)
    hooked.commit({"key.txt": github_token()})
    assert hooked.push().returncode == 0


def test_a_change_that_edits_the_rubric_is_judged_by_the_old_one(hooked):
    rubric = (PROJECT / "prompts/rubrics/kls.toml").read_text("utf-8")
    hooked.land({".judge.toml": 'rubric = "ours.toml"\n', "ours.toml": rubric})
    hooked.commit({"ours.toml": rubric.replace("reject_below = 2", "reject_below = 1"), "stats.py": BAD})
    assert hooked.push().returncode
    assert "low_semantic" in hooked.log()[-1]["reasons"]


def test_a_deletion_alone_is_judged(hooked, model):
    hooked.land({"stats.py": GOOD})
    hooked.commit({"stats.py": None})
    assert hooked.push().returncode == 0
    assert (hooked.log()[-1]["coverage"]["judged"], len(model.requests)) == (["stats.py"], 1)


def test_the_plain_hook_obeys_the_args_of_pre_commits_entry(hooked, model):
    entry = "repos:\n- repo: local\n  hooks:\n  - {id: judge, args: [--model, openai/private]}\n"
    hooked.land({".pre-commit-config.yaml": entry})
    hooked.commit({"stats.py": GOOD})
    assert hooked.push().returncode == 0
    assert [body["model"] for body in model.requests] == ["private"]


def test_the_command_for_after_an_outage_works_as_printed(hooked, model):
    model.says(error(404, "no such model"), finds_the_bug)
    hooked.commit({"stats.py": BAD})
    command = next(line for line in hooked.push().stdout.splitlines() if " check " in line)
    assert hooked.run(*shlex.split(command)).returncode == 1


@pytest.mark.parametrize("place", ["binary", "name"])
def test_a_token_outside_text_blocks(hooked, place):
    token, filler = github_token(), bytes(range(32)) * 9
    files = {"app.db": filler + token.encode() + filler} if place == "binary" else {f"k_{token}.txt": "a\n"}
    hooked.commit(files)
    push = hooked.push()
    assert (push.returncode, "error[secret]" in push.output) == (1, True)
    assert token not in push.output + hooked.stored()


def test_a_change_cannot_bring_its_own_args(hooked):
    entry = "repos:\n- repo: local\n  hooks:\n  - {id: judge, args: [--model, none]}\n"
    hooked.commit({".pre-commit-config.yaml": entry, "stats.py": BAD})
    assert hooked.push().returncode


def test_a_hashed_file_name_is_no_key(hooked):
    hooked.commit({f"flags/sk-{noise(64, 1, '0123456789abcdef')}.svg": "<svg/>\n"})
    assert hooked.push().returncode == 0
