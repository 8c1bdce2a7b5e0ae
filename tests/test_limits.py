"""Past a limit, nothing is accepted and secrets are still found."""

import pytest

from judge_hook import Case, judge
from judge_hook.cli.main import main
from judge_hook.git.outgoing import MAX_REFS
from support.repo import skipped
from support.repositories import build
from support.samples import BAD, GOOD, finds_the_bug, numbered
from support.tokens import github_token


@pytest.mark.parametrize(
    ("limit", "encoding"),
    [
        ("diff.MAX_PATCH_BYTES", "utf-8"),
        ("diff.MAX_PATCH_LINES", "utf-8"),
        ("diff.MAX_PATCH_LINES", "utf-16"),
        ("coverage.MAX_JUDGED_CHARS", "utf-8"),
        ("coverage.MAX_JUDGED_FILES", "utf-8"),
    ],
)
def test_a_change_past_a_limit(repo, model, monkeypatch, limit, encoding):
    monkeypatch.setattr(f"judge_hook.git.{limit}", 20)
    monkeypatch.chdir(repo.path)
    repo.commit({f"{n}.txt": numbered(2).encode(encoding) for n in range(21)})
    assert (main(["check"]), repo.log()[-1]["reasons"]) == (2, ["too_large"])
    repo.commit({"z.txt": github_token().encode(encoding)})
    assert (main(["check"]), repo.log()[-1]["reasons"]) == (1, ["secret"])


def test_one_huge_file_does_not_hide_a_bug_in_another(repo, model):
    model.says(finds_the_bug)
    repo.commit({"data.txt": "1," * 5 * 2**20, "stats.py": BAD})
    outcome = repo.check()
    assert (outcome["verdict"], skipped(outcome)) == ("reject", {"data.txt": "too large"})


def test_a_case_or_a_file_of_too_many_lines(repo, model):
    text = "\n" * 1_000_001
    assert judge(Case(input="Count", model_output=text)).reasons == ["too_large"]
    assert judge(Case(input="Count", model_output=text + github_token())).reasons == ["secret"]
    repo.write({"long.txt": text})
    assert "limit of 1,000,000 lines" in repo.judge("check", "--file", "long.txt").stderr


def test_git_is_still_read_after_a_huge_binary(repo, model):
    repo.commit({"a.bin": bytes(range(256)) * 140_000, "b.txt": github_token()})
    outcome = repo.check()
    assert (outcome["reasons"], skipped(outcome)["a.bin"]) == (["secret"], "binary")


def history(path, count, kind, leak_at=None):
    commits = [{"version.txt": github_token() if n == leak_at else f"{n}\n"} for n in range(count)]
    repo = build(path, None, commits)
    ids = repo.git("rev-list", "main").split()
    repo.git(
        "update-ref",
        "--stdin",
        input="".join(f"create refs/{kind}/v{n} {one}\n" for n, one in enumerate(ids)),
    )
    repo.judge("install")
    return repo


def test_too_many_branches_are_refused_before_a_model_is_paid(model, tmp_path):
    done = history(tmp_path / "many", MAX_REFS + 1, "heads").push("--all")
    assert done.returncode and "smaller groups" in done.output and not model.requests


def test_tags_on_the_way_cost_nothing_but_are_scanned(model, tmp_path):
    assert history(tmp_path / "clean", MAX_REFS + 9, "tags").push("--tags").returncode == 0
    assert len(model.requests) == 1
    assert "error[secret]" in history(tmp_path / "leaky", 9, "tags", leak_at=4).push("--tags").output


def test_a_tag_on_the_way_cannot_carry_a_secret_in_its_message(hooked, model):
    hooked.commit({"a.py": GOOD})
    hooked.git("tag", "-m", f"Deploy with {github_token()}", "v1")
    hooked.commit({"b.py": GOOD})
    assert "error[secret]" in hooked.push("main", "v1").output
    assert not hooked.on_remote("v1")
