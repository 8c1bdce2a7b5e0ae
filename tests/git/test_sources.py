"""Files of the work tree that are too large for a snapshot."""

from judge_hook.core.change import Change
from judge_hook.git.sources import with_oversized
from support.changes import table
from support.samples import numbered


def test_an_oversized_file_is_skipped_for_what_it_is_and_data_is_scanned(tmp_path, monkeypatch):
    monkeypatch.setattr("judge_hook.git.sources.MAX_FILE_BYTES", 5000)
    files = {"a.csv": table(99), "unscanned.csv": table(999), "a.py": numbered(99), "a.bin": "\0\1" * 99}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    change = with_oversized(Change([]), tmp_path, files)
    assert [file.skipped for file in change.files] == ["data", "too large", "too large", "binary"]
    assert [(version.path, version.text) for version in change.versions()] == [("a.csv", table(99))]
