from judge_hook.records import Outcome
from judge_hook.store.cache import Cache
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
