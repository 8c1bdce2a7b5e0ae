"""The index gives what a reading of the whole log gives, whatever has happened to either file."""

import pytest

from judge_hook.store import log_index
from judge_hook.store.log import Log
from support.logs import judged, overridden


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.setattr(log_index, "MAX_UNLISTED_BYTES", 0)
    log = Log(tmp_path)
    first = judged("reject", digest="d", head="h", run_id="first", task_id='"digest":"other"')
    decision = overridden(first, "accept")
    log.append(
        [*first.rounds, first, decision, judged("accept", digest="d", run_id="second", override=decision)]
    )
    assert found(log) == (["second", "first"], ["first"], "first", 1)
    return log


def found(log):
    with log.searched() as search:
        decision = search.override("d")
        of_diff = [outcome.run_id for outcome in search.outcomes_of_diff("d")]
    at_head = [outcome.run_id for outcome in log.outcomes_for(["h"])]
    return of_diff, at_head, decision and decision.run_id, len(log.decided_runs())


def test_only_what_was_added_since_is_scanned(log, monkeypatch):
    log.append([judged("reject", digest="d", run_id="third")])
    scanned, row = [], log_index._row
    monkeypatch.setattr(log_index, "_row", lambda line, start: scanned.append(start) or row(line, start))
    assert (found(log)[0], len(scanned)) == (["third", "second", "first"], 1)


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-3], lambda data: b"[1, 2]\n"])
def test_a_damaged_index_is_built_again(log, damage):
    index = log.path.with_suffix(".index")
    index.write_bytes(damage(index.read_bytes()))
    assert found(log) == (["second", "first"], ["first"], "first", 1)


@pytest.mark.parametrize("others", [0, 9])
def test_a_log_that_was_replaced_is_indexed_again(log, others):
    log.path.unlink()
    log.append([*(judged("accept") for _ in range(others)), judged("reject", digest="d", run_id="new")])
    assert found(log) == (["new"], [], None, 0)


def test_torn_lines_are_skipped(log):
    for torn in (b'{"kind":"override","digest":"d"', b'\n{"kind":"outcome","digest":"d"'):
        with log.path.open("ab") as file:
            file.write(torn)
        assert found(log) == (["second", "first"], ["first"], "first", 1)
    log.append([judged("reject", digest="d", run_id="third")])
    assert found(log)[0] == ["third", "second", "first"]
