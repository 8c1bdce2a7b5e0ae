import pytest

from support.logs import backtested, judged, logged, overridden
from support.outcomes import LOCAL


def test_a_run_by_its_id_its_commit_or_as_the_last(here, shown):
    head = here.commit({"a": "1"})
    here.git("tag", "-a", "-m", "one", "v1")
    wanted, last = judged("reject", head=head, run_id="abc123abc123"), judged("accept")
    logged(wanted, last)
    for name in ("HEAD", "main", "v1", head[:7], "abc123abc123", "ABC1"):
        assert shown(name)["run_id"] == wanted.run_id
    assert shown()["run_id"] == last.run_id


def test_a_commit_that_git_has_thrown_away(here, shown):
    logged(judged("reject", head="12345678" * 5))
    assert (shown("12345678")["verdict"], shown("12345678")["commit"]) == ("reject", None)


def test_a_commit_in_the_middle_of_a_push(here, cli, shown):
    before = here.git("rev-parse", "HEAD")
    middle, tip, later = (here.commit({"a": str(number)}) for number in range(3))
    push = judged("reject", base=before, head=tip)
    merge = judged("accept", base="f" * 40, head=later, provenance=LOCAL.model_copy(update={"bases": [tip]}))
    logged(push, judged("accept", base=tip, head=later), merge, judged("accept", base="e" * 40, head=later))
    assert shown(middle)["run_id"] == push.run_id
    assert "the log has no verdict on" in cli("show", before, code=3).err


def test_the_run_with_the_evidence_is_shown_and_the_others_are_named(here, shown):
    head = here.git("rev-parse", "HEAD")
    older, rejected = judged("escalate", head=head), judged("reject", head=head)
    decision = overridden(rejected, "accept")
    after = judged("accept", None, head=head, digest=rejected.digest, override=decision)
    logged(older, rejected, decision, after)
    found = shown("HEAD")
    assert (found["run_id"], found["decisions"]) == (rejected.run_id, [decision.model_dump()])
    assert [other["run_id"] for other in found["other_runs"]] == [after.run_id, older.run_id]


def test_a_backtest_is_found_if_no_real_run_is(here, shown):
    head = here.git("rev-parse", "HEAD")
    past, real = judged("reject", head=head), judged("accept", head=head)
    backtested(past)
    assert shown("HEAD")["run_id"] == past.run_id
    logged(real)
    assert (shown("HEAD")["run_id"], shown(past.run_id)["verdict"]) == (real.run_id, "reject")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("aaaa", "several runs start with"),
        ("", "several runs start with"),
        ("bbbb", "several judged commits"),
        ("nowhere", "neither a revision nor"),
        ('"\udcff\n', "neither a revision nor"),
        ("HEAD:README.md", "neither a revision nor"),
    ],
)
def test_a_name_that_means_no_single_run(here, cli, name, message):
    logged(*(judged("accept", run_id=f"aaaa{n}" * 2, head=f"bbbb{n}" * 8) for n in (1, 2)))
    assert message in cli("show", name, code=3).err


def test_a_name_that_starts_both_a_run_and_a_commit(here, cli):
    head = here.git("rev-parse", "HEAD")
    assert "nothing was judged yet" in cli("show", code=3).err
    logged(judged("accept", head=head), judged("reject", run_id=f"{head[:6]}zzzzzz"))
    assert "starts both" in cli("show", head[:6], code=3).err
