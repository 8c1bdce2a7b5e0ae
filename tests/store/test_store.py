from pathlib import Path

from judge_hook.core.records import Outcome
from judge_hook.store.cache import Cache
from judge_hook.store.files import write_atomically
from judge_hook.store.log import Log


def outcome(**fields):
    return Outcome(verdict="accept", digest="d", judge_prompt_version="1", rubric_version="1", **fields)


def test_a_torn_line_harms_no_other(tmp_path):
    log = Log(tmp_path)
    log.append([outcome(run_id="first")])
    with log.path.open("ab") as file:
        file.write(outcome().model_dump_json().encode()[:-30])
    assert log.outcome().run_id == "first"
    log.append([outcome(run_id="second")])
    assert (log.outcome().run_id, log.outcome("fir").run_id) == ("second", "first")


def test_a_damaged_cache_entry_is_not_believed(tmp_path):
    cache = Cache(tmp_path)
    cache.put("key", "score 1")
    assert cache.get("key") == "score 1"
    entry = cache.folder / "key"
    entry.write_text(entry.read_text().replace("score 1", "score 5"))
    assert cache.get("key") is None


def test_a_file_that_another_program_holds_open_is_replaced_once_it_lets_go(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(), PermissionError()], Path.replace

    def as_on_windows(draft, path):
        if refusals:
            raise refusals.pop()
        replace(draft, path)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    write_atomically(tmp_path / "state", b"new")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("state", b"new")]


def test_a_reader_does_not_hold_up_a_writer(tmp_path):
    log = Log(tmp_path)
    log.append([outcome(run_id="first"), outcome(run_id="second")])
    for found in log.newest(Outcome, '"outcome"'):
        log.append([outcome(run_id=f"after {found.run_id}")])
    assert log.outcome().run_id == "after first"
