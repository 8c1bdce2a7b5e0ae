"""Files that git's own patch does not show well, and patches that are too large."""

import pytest

from judge_hook.judges.chunks import excerpt_of
from judge_hook.secrets.finding import find_secrets
from support.changes import Executable, change_of, table
from support.samples import BAD, BUG, GOOD, numbered
from support.tokens import github_token

OLD, NEW = numbered(9) + "name = 'tea'\n" + numbered(9), numbered(9) + "name = 'café'\n" + numbered(9)
SAVED_AS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CRLF, unended": lambda text: text.strip().replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16-BE": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
}


def shown(before, after):
    return "\n".join(excerpt_of(file).render() for file in change_of(before, after).judged)


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_saved_file_reads_like_the_clean_one(form):
    save = SAVED_AS[form]
    assert shown({"a.py": save(OLD)}, {"a.py": save(NEW)}) == shown({"a.py": OLD}, {"a.py": NEW})
    assert shown({}, {"a.py": save(NEW)}) == shown({}, {"a.py": NEW})
    assert shown({"a.py": save(NEW)}, {"a.py": None}) == shown({"a.py": NEW}, {"a.py": None})


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("# -*- coding: latin-1 -*-\nname = 'café'\n", "latin-1"),
        ('# encoding: Shift_JIS\nname = "一覧表"\n', "shift_jis"),
        ('<?xml version="1.0" encoding="Big5"?>\n<a>許功蓋</a>\n', "big5"),
    ],
)
def test_a_declared_encoding_is_obeyed(text, encoding):
    change = change_of({}, {"a.x": text.encode(encoding)})
    assert change.files[0].added_text + "\n" == change.new_text(change.files[0]) == text


@pytest.mark.parametrize("first_line", ["", "# coding: cp037", "# coding: nothing", "# coding: rot13"])
def test_any_other_encoding_is_said_to_be_unknown_and_hides_nothing(first_line):
    text = shown({}, {"a.sh": f"{first_line}\n# 一覧表\n{BAD}".encode("shift_jis")})
    assert "not UTF-8" in text and BUG in text


def test_utf16_without_a_mark_or_with_8_bit_lines_appended():
    assert BUG in shown({}, {"a.txt": BAD.encode("utf-16-le")})
    mixed = {"a.sh": "true\n".encode("utf-16") + f"\n{BAD}KEY={github_token()}\n".encode()}
    assert BUG in shown({}, mixed)
    assert any(find_secrets(version.text) for version in change_of({}, mixed).versions())


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (GOOD, GOOD.replace("\n", "\r\n"), "was saved with LF, is now saved with CRLF"),
        (GOOD, GOOD.replace("\n", "\r\n", 1), "is now saved with CRLF and LF"),
        (GOOD, "\ufeff" + GOOD, "is now saved with LF and byte-order mark"),
        (GOOD, GOOD.encode("utf-16"), "is now saved with LF and UTF-16"),
        (Executable(GOOD), GOOD, "no longer executable"),
        (GOOD, Executable(GOOD), "now executable"),
    ],
)
def test_what_changes_no_line_is_shown_in_a_line_of_its_own(old, new, said):
    title, line = shown({"run": old}, {"run": new}).split("\n")
    assert said in title and said in line


def test_an_edit_stands_out_from_a_change_of_line_endings():
    text = shown({"a.sh": OLD}, {"a.sh": NEW.replace("\n", "\r\n")})
    assert "now saved with CRLF" in text and text.count(" +") == 1


def test_a_new_script_with_crlf_says_so():
    assert "saved with CRLF" in shown({}, {"run": "#!/bin/sh\r\ntrue\r\n"})


def test_no_setting_reaches_the_comparison_of_decoded_text(monkeypatch, tmp_path):
    expected = shown({"a.py": OLD}, {"a.py": NEW})
    (tmp_path / "settings").write_text("[diff]\nnoprefix\ncontext = 0\nexternal = true\n[color]\nui = always")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "settings"))
    assert shown({"a.py": OLD.encode("utf-16")}, {"a.py": NEW.encode("utf-16")}) == expected


def test_a_binary_that_becomes_text_is_new_and_one_that_goes_is_skipped():
    picture = bytes(range(256))
    change = change_of({"a": picture, "b": picture * 2}, {"a": BAD, "b": None})
    assert [(file.skipped, BUG in file.added_text) for file in change.files] == [
        (None, True),
        ("binary", False),
    ]


def test_past_the_limit_of_a_patch_code_is_still_compared(monkeypatch):
    monkeypatch.setattr("judge_hook.git.diff.MAX_PATCH_BYTES", 5000)
    before = {"z.py": GOOD, "gone.py": "x = 1\n", "old.py": numbered(5)}
    after = {"a.csv": table(1000), "b.md": numbered(130), "c.png": bytes(range(256)) * 99, "z.py": BAD}
    after |= {"gone.py": None, "old.py": None, "new.py": numbered(5), "y.py": numbered(50, "other")}
    files = {file.path: file for file in change_of(before, after).files}
    skipped = {path: file.skipped for path, file in files.items() if file.skipped}
    assert skipped == {"a.csv": "data", "b.md": "too large", "c.png": "binary"}
    assert (files["z.py"].added[0].number, files["gone.py"].removed_text) == (2, "x = 1")
    assert (files["new.py"].status, files["y.py"].status) == ("renamed", "added")
