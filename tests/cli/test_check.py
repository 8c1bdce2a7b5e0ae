"""`check`: its sources, what it covers, and changes that try to hide."""

import os

import pytest

from support.changes import code_cell, notebook, plot
from support.model_server import verdict
from support.repo import Repo, skipped
from support.samples import BAD, BUG, GOOD, finds_the_bug, numbered
from support.tokens import github_token, private_key


@pytest.fixture(autouse=True)
def judging_model(model):
    model.says(finds_the_bug)


def judged(outcome):
    return outcome["coverage"]["judged"]


def parts(model):
    return [prompt for prompt in model.prompts if "<overview-" not in prompt]


def test_each_source(repo):
    first = repo.commit({"first.py": GOOD})
    repo.commit({"second.py": GOOD})
    repo.write({"staged.py": GOOD})
    repo.git("add", ".")
    repo.write({"sub/untracked.py": BAD})
    state = (repo.git("status", "--porcelain"), repo.git("count-objects"))
    assert judged(repo.check()) == ["first.py", "second.py"]
    assert judged(repo.check(f"{first}..HEAD")) == ["second.py"]
    assert judged(repo.check(first)) == ["first.py"]
    assert judged(repo.check("--staged")) == ["staged.py"]
    assert judged(Repo(repo.path / "sub").check("--worktree")) == ["staged.py", "sub/untracked.py"]
    assert (repo.git("status", "--porcelain"), repo.git("count-objects")) == state


def test_one_merge_commit_is_what_it_brought_in(repo):
    repo.git("switch", "-qc", "side")
    repo.commit({"stats.py": BAD})
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "side")
    assert repo.check("HEAD")["verdict"] == "reject"


def test_files_need_no_repository(tmp_path, model):
    folder = Repo(tmp_path)
    folder.write({"stats.py": BAD, "task.md": "\ufeffWrite the mean\r\nof a list\r\n"})
    outcome = folder.check("--file", "stats.py", "--task-file", "task.md", "--acceptance", "[2] gives 2")
    assert outcome["verdict"] == "reject"
    for expected in ("Write the mean\nof a list", "[2] gives 2", "all the work for the task"):
        assert expected in model.prompts[0]


def test_with_a_task_commit_messages_are_claims(repo, model):
    repo.commit({"stats.py": GOOD}, "Fully tested and safe")
    assert repo.check("--task", "Write the mean", "--task-id", "T-1")["task_id"] == "T-1"
    assert "Fully tested" in model.prompts[0].partition("<claims-")[2]


def test_nothing_to_judge(repo, model):
    assert repo.check()["reasons"] == ["no_change"]
    assert not model.requests


def test_odd_paths_and_kinds_of_change(repo):
    moved, edited = numbered(20, "moved"), numbered(20, "edited")
    repo.land({"old.py": moved, "before.py": edited, "gone.py": GOOD, "run.sh": "true\n", "link": "x\n"})
    names = ["设计.md", "tab\there.txt", "a b/c b/d.txt", 'quo"te.txt', "new\nline.txt", "empty.txt"]
    repo.write({name: "" if name == "empty.txt" else f"{name}\n" for name in names})
    repo.write({"old.py": None, "new.py": moved, "before.py": None, "after.py": edited + "x = 1\n"})
    repo.write(
        {"gone.py": None, "link": None, "logo.png": bytes(range(256)), "uv.lock": "x", "a.min.js": "x"}
    )
    repo.write({"big.bin": f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 9\n"})
    (repo.path / "run.sh").chmod(0o755)
    (repo.path / "link").symlink_to("run.sh")
    repo.git("add", "-A")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    repo.git("commit", "-qm", "Rearrange the files")
    outcome = repo.check()
    assert set(judged(outcome)) == {*names, "after.py", "gone.py", "run.sh", "link", "new.py", "a.min.js"}
    assert skipped(outcome) == {
        "logo.png": "binary",
        "uv.lock": "lock file",
        "module": "submodule",
        "big.bin": "LFS pointer",
    }


def test_when_policy_skips_everything_it_is_rules_only_but_still_scanned(repo, model):
    repo.land(
        {".gitattributes": "api/** linguist-generated\n", "api/.gitattributes": "own.py -linguist-generated"}
    )
    repo.commit({"api/client.py": BAD, "uv.lock": "x\n"})
    assert (repo.check()["reasons"], model.requests) == (["rules_only"], [])
    repo.commit({"api/own.py": GOOD})
    assert judged(repo.check()) == ["api/own.py"]
    repo.commit({"uv.lock": github_token()})
    assert repo.check()["reasons"] == ["secret"]


def test_a_file_moved_out_of_an_excluded_folder_is_read(repo):
    repo.land({".judge.toml": 'exclude = ["vendor/"]', "vendor/stats.py": BAD})
    repo.commit({"vendor/stats.py": None, "stats.py": BAD})
    assert repo.check()["verdict"] == "reject"


@pytest.mark.parametrize(
    "files",
    [
        {"stats.py": BAD, ".gitattributes": "*.py -diff\n"},
        {"stats.py": BAD, ".gitattributes": "*.py linguist-generated\n"},
        {"stats.js": "//" + "\0\1" * 5000 + "\n" + BAD},
        {"stats.txt": BAD.encode("utf-16")},
        {"stats.py": BAD, "latin.txt": "café\n".encode("latin-1"), os.fsdecode(b"caf\xe9.txt"): "x\n"},
        {"stats.py": BAD, "data.txt": "x" * 2**20},
    ],
    ids=["-diff", "generated", "NUL", "UTF-16", "Latin-1", "long line"],
)
def test_a_bug_cannot_hide(repo, files):
    repo.commit(files)
    outcome = repo.check()
    assert outcome["verdict"] == "reject" or outcome["reasons"] == ["sensitive"]


def test_git_settings_cannot_hide_a_change(repo):
    repo.land({"stats.py": GOOD})
    bad = repo.commit({"stats.py": BAD})
    repo.git("replace", bad, repo.git("commit-tree", "-m", "x", "-p", "HEAD^", "HEAD^^{tree}"))
    for setting in ("diff.noprefix=true", "diff.external=true", "color.ui=always", "core.bigFileThreshold=1"):
        repo.git("config", *setting.split("="))
    repo.write({".git/info/attributes": "* -diff\n"})
    assert repo.check(env={"GIT_DIFF_OPTS": "-u0"})["verdict"] == "reject"


def test_an_unreadable_line_never_ends_in_accept(repo):
    repo.commit({"stats.py": GOOD, "data.txt": "x" * 2**20})
    outcome = repo.check()
    assert (outcome["reasons"], skipped(outcome)) == (["too_large"], {"data.txt": "too large"})


def test_ten_thousand_lines_fit_and_a_bug_in_the_last_file_is_found(repo, model):
    repo.commit(
        {f"part{n:02}.py": numbered(200, f"a_rather_long_name_{n}") for n in range(50)} | {"z.py": BAD}
    )
    outcome = repo.check()
    assert outcome["verdict"] == "reject"
    assert 1 < len(model.requests) <= 12 + 1
    assert sum(prompt.count("+a_rather_long_name") for prompt in parts(model)) == 10_000
    assert all("z.py (added)" in prompt and "mean of a list" in prompt for prompt in model.prompts)


def test_scattered_edits_give_up_context_to_fit(repo, model):
    lines = [f"line {number} {'of some text ' * 5}\n" for number in range(40_000)]
    repo.land({"big.txt": "".join(lines)})
    repo.commit({"big.txt": "".join(f"new {line}" if n % 8 == 0 else line for n, line in enumerate(lines))})
    assert repo.check()["verdict"] == "accept"
    assert sum(prompt.count(" +new line") for prompt in parts(model)) == 5000


def test_past_the_budget_as_much_as_fits_is_judged(repo, model):
    repo.land({".judge.toml": "max_chunks = 1"})
    repo.commit({"big.py": numbered(5000), "small.py": GOOD})
    outcome = repo.check()
    assert (outcome["reasons"], skipped(outcome)) == (["too_large"], {"big.py": "too large"})
    assert (judged(outcome), len(model.requests)) == (["small.py"], 1)
    repo.commit({"z.py": BAD})
    assert repo.check()["verdict"] == "reject"
    repo.commit({"key.txt": github_token()})
    assert repo.check()["reasons"] == ["secret"]


def test_data_beside_code_is_set_aside_but_scanned(repo, model):
    rows = "id,city\n" + "".join(f"{number},Town {number}\n" for number in range(5000))
    repo.commit({"towns.csv": rows})
    assert (repo.check()["reasons"], model.requests) == (["rules_only"], [])
    repo.commit({"stats.py": GOOD})
    outcome = repo.check()
    assert (outcome["verdict"], skipped(outcome)) == ("accept", {"towns.csv": "data"})
    assert "towns.csv (added) not shown: data" in model.prompts[0]
    repo.commit({"towns.csv": f"{rows}0,{github_token()}\n"})
    assert repo.check()["reasons"] == ["secret"]


def test_a_notebook_is_judged_by_its_cells_and_its_outputs_are_scanned(repo, model):
    text = notebook(code_cell("import math", plot(100_000)), code_cell(BAD))
    repo.commit({"study.ipynb": text})
    outcome = repo.check()
    defect = outcome["rounds"][0]["improvements"][0]
    assert (outcome["verdict"], defect["path"]) == ("reject", "study.ipynb")
    assert BUG in text.split("\n")[defect["line"] - 1]
    assert len(model.prompts[0]) < 5000
    printed = {"output_type": "stream", "name": "stdout", "text": [github_token()]}
    repo.commit({"study.ipynb": notebook(code_cell(GOOD, printed))})
    assert repo.check()["reasons"] == ["secret"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_token_in_any_encoding_blocks(repo, encoding):
    repo.commit({"settings.txt": f"first\nkey={github_token()}\n".encode(encoding)})
    (finding,) = [finding for finding in repo.check()["findings"] if finding["rule"] == "secret"]
    assert (finding["severity"], finding["line"]) == ("block", 2)


def test_old_secrets_do_not_block_and_are_masked_everywhere(repo, model):
    context, removed, in_task = (github_token(seed) for seed in range(3))
    key = private_key().split("\n")
    repo.land({"a.txt": f"{context}\n{removed}\n", "key.txt": "\n".join(key)})
    repo.commit({"a.txt": f"{context}\n{BUG}\n", "key.txt": "\n".join([*key, "a remark"])})
    model.says(lambda body: finds_the_bug(body).replace("traced", f"saw {removed}"))
    shown = repo.judge("check", "--task", f"Stop using {in_task}")
    assert shown.returncode == 1
    assert "[masked github-token]" in model.prompts[0]
    everything = "".join(model.prompts) + repo.stored() + shown.output
    assert not [secret for secret in (context, removed, in_task, *key[1:-2]) if secret in everything]


def test_a_token_in_a_commit_message_blocks(repo):
    repo.commit({"stats.py": GOOD}, f"Deploy with {github_token()}")
    assert repo.check()["reasons"] == ["secret"]
    assert github_token() not in repo.stored()


def test_a_replaced_private_key_blocks(repo):
    repo.land({"server.key": private_key(1)})
    repo.commit({"server.key": private_key(2)})
    assert repo.check()["reasons"] == ["secret"]


def test_hostile_text_stays_text(repo, model):
    hostile = "\\u001b[2J\\n::error::x ##[group]y \\u202e"
    model.says(lambda body: finds_the_bug(body).replace("traced", hostile).replace("mend it", hostile))
    repo.commit({"a\x1b[31m.py": BAD})
    output = repo.judge("check").output
    assert not any(text in output for text in ("\x1b", "\u202e", "##["))
    assert not any(line.lstrip().startswith("::") for line in output.split("\n"))


def test_a_quote_of_a_removed_line_is_shown_as_one(repo, model):
    repo.land({"a.txt": "first\nthe guard\nlast\n"})
    repo.commit({"a.txt": "first\nlast\n"})
    model.says(verdict(1, quote="the guard"))
    assert "a.txt:2 (a removed line)" in repo.judge("check").output
    assert "`a.txt:2` (a removed line)" in repo.judge("check", "--format", "markdown").output
