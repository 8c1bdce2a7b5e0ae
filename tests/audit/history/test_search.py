import json
from pathlib import Path

import pytest

from support.logs import judged, log, log_text, logged, marked, overridden, write_text


def ids(rows):
    return [row["run_id"] for row in rows]


def test_torn_lines_are_passed_over(listed, shown):
    first, last = judged("reject"), judged("accept")
    torn = [log_text(one)[:-30] + "\n" for one in (judged("accept"), marked(first))]
    path = write_text(log_text(first), *torn, '{"kind":"outcome"\n', log_text(last), torn[0].strip())
    assert ids(listed("--log", path, "--since", "1d")) == [last.run_id, first.run_id]
    assert shown(first.run_id, "--log", path)["decisions"] == []


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: "".join(json.dumps(json.loads(line)) + "\n\n" for line in text.splitlines()).encode(),
    ],
)
def test_a_log_that_another_program_has_saved(cli, save):
    first = judged("reject", days=1, task_id="设计")
    clean = log(first, marked(first), judged("accept"))
    Path("saved.jsonl").write_bytes(save(clean.read_text()))
    for command in (["log"], ["log", "--task-id", "设计"], ["show", first.run_id]):
        assert cli(*command, "--log", "saved.jsonl").out == cli(*command, "--log", clean).out


def test_several_logs_are_merged_and_a_run_keeps_its_own_verdict(listed):
    old, middle, new = (judged("reject", days=days) for days in (3, 2, 1))
    decided = middle.model_copy(update={"verdict": "accept", "override": overridden(middle, "accept")})
    log(old, new, name="logs/a.jsonl")
    log(middle, old, decided, decided, name="logs/b.jsonl")
    rows = listed("--log", "logs")
    assert ids(rows) == [new.run_id, middle.run_id, old.run_id]
    assert (rows[1]["verdict"], len(rows[1]["decisions"])) == ("reject", 1)


def test_since_looks_past_a_clock_that_was_set_back_and_through_joined_logs(listed):
    runs = [judged("accept", days=days) for days in (9, 0.1, 1.5, 0.2)]
    logged(*runs)
    assert ids(listed("--since", "1d")) == [runs[3].run_id, runs[1].run_id]
    assert ids(listed("--since", "1d", "--log", log(runs[1], runs[0]))) == [runs[1].run_id]


def test_a_pipe_is_refused(repo):
    done = repo.judge("log", "--log", "/dev/stdin", input=log_text(judged("accept")))
    assert (done.returncode, "is not a file" in done.stderr) == (3, True)
