import pytest

from support.logs import backtested, judged, log, logged, marked
from support.outcomes import ISSUE, hostile_outcome, with_everything
from support.pages import HOSTILE
from support.samples import BAD, GOOD, finds_the_bug
from support.tokens import github_token


def test_real_pushes_are_listed_with_commit_subject_author_and_defect(model, hooked, here, cli, listed):
    model.says(finds_the_bug)
    good = hooked.commit({"good.py": GOOD}, "Add the mean")
    hooked.push()
    bad = hooked.commit({"bad.py": BAD}, "Add a sample's mean")
    hooked.push()
    cli("override", "accept", "--reason", "it is meant")
    first, defect, decision, last = cli("log").out.splitlines()
    assert first.endswith(f"rejected      {bad[:8]} Add a sample's mean (dev)")
    assert defect == "  - mean([2]) divides by zero (bad.py:2) [low_semantic]"
    assert decision.startswith("  - accepted by ") and decision.endswith(": it is meant")
    assert last.endswith(f"accepted      {good[:8]} Add the mean (dev)")
    row = listed()[0]
    assert (row["commit"], row["subject"], row["author"]) == (bad, "Add a sample's mean", "dev")
    assert (row["defect"]["line"], row["decisions"][0]["verdict"]) == (2, "accept")


def test_filters(here, listed, monkeypatch):
    own = here.commit({"a": "1"})
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Ann [bot]")
    anns = here.commit({"a": "2"})
    logged(
        judged("reject", head=own, task_id="a", reasons=["secret"], days=3),
        judged("reject", head=anns, task_id="b"),
        judged("escalate", head=anns, task_id="c", reasons=["timeout", "secret"]),
        judged("accept", task_id="d"),
    )
    backtested(judged("accept", task_id="never"))
    expected = {
        (): "dcba",
        ("--verdict", "reject"): "ba",
        ("--reason", "secret"): "ca",
        ("--reason", "semantic"): "",
        ("--reason", "secret", "--verdict", "reject"): "a",
        ("--task-id", "b"): "b",
        ("--author", "ann [BOT]"): "cb",
        ("--author", "nobody"): "",
        ("HEAD~1..",): "cb",
        ("HEAD~1",): "a",
        ("HEAD~1", "--author", "ann"): "",
        ("--since", "1d"): "dcb",
        ("-n", 2): "dc",
    }
    assert {key: "".join(row["task_id"] for row in listed(*key)) for key in expected} == expected


def test_the_limit_is_told(cli):
    logged(*(judged("accept") for _ in range(21)))
    assert (len(cli("log").out.splitlines()), "newest 20" in cli("log").err) == (20, True)
    assert (len(cli("log", "--limit", 0).out.splitlines()), cli("log", "--limit", 21).err) == (21, "")


def test_work_without_a_commit_and_a_commit_that_is_gone(here, cli):
    logged(judged("accept", task_id="staged"), with_everything(shadow=True))
    gone, defect, staged = cli("log").out.splitlines()
    assert gone.endswith("60e56aa9 paging (not in this clone)") and staged.endswith("accepted      staged")
    assert ISSUE in defect and defect.endswith("(shadow mode)")


def test_an_unused_repository_lists_nothing_and_gets_no_log(here, cli, listed):
    assert ("no verdict was found" in cli("log").out, listed()) == (True, [])
    assert not (here.path / ".git/judge").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere..HEAD"], "nowhere..HEAD"),
        (["--limit", "-1"], "not a number"),
        (["--since", "soon"], "--since takes"),
        (["--log", "gone.jsonl"], "there is no log"),
    ],
)
def test_bad_input_is_named(here, cli, arguments, message):
    assert message in cli("log", *arguments, code=3).err


def test_a_range_needs_a_repository(cli):
    assert "need a git repository" in cli("log", "HEAD", code=3).err


@pytest.mark.parametrize("command", ["log", "show"])
def test_hostile_text_stays_text_and_a_token_in_a_subject_is_masked(here, cli, monkeypatch, command):
    monkeypatch.setenv("GIT_AUTHOR_NAME", f"a\x1b[2J {github_token()}")
    head = here.commit({}, f"\x1b[2J {github_token()}")
    outcome = hostile_outcome(HOSTILE).model_copy(update={"head": head})
    path = log(
        judged("accept", head="--output=written"), outcome, marked(outcome, who=HOSTILE, reason=HOSTILE)
    )
    text = cli(command, "--log", path).out
    assert all(line.isprintable() and not line.lstrip().startswith("::") for line in text.split("\n"))
    assert github_token()[4:14] not in text + cli(command, "--log", path, "--format", "json").out
    assert not (here.path / "written").exists()
