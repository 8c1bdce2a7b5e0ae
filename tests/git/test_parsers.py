"""Properties of the diff parser, the chunker, masking and the pre-push input."""

import difflib
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook import JudgeError
from judge_hook.git.patch import parse_patch
from judge_hook.git.push_input import PushedRef, parse_push_input
from judge_hook.git.sources import text_change
from judge_hook.judges.chunks import cut, excerpt_of
from judge_hook.secrets.finding import find_secrets
from judge_hook.secrets.masking import mask
from support.tokens import github_token, private_key

tricky = [
    "",
    "a",
    "b",
    "-- a/x",
    "++ b/x",
    "@@ -1 +1 @@",
    "diff --git a/x b/x",
    "\\ No newline",
    "é\x0c",
    "y" * 80,
]
texts = st.lists(st.sampled_from(tricky), max_size=40)


def patch_of(old, new, name="x"):
    return "".join(
        f"{line}\n" for line in difflib.unified_diff(old, new, f"a/{name}", f"b/{name}", lineterm="")
    )


@given(texts, texts)
def test_lines_keep_their_text_and_number(old, new):
    files = parse_patch(patch_of(old, new).encode())
    assert len(files) == (old != new)
    for file in files:
        assert len(old) + len(file.added) - len(file.removed) == len(new)
        shown = [line for hunk in file.hunks for line in hunk.lines if line.marker != "-"]
        assert all(new[line.number - 1] == line.text for line in shown)


@given(texts, texts, st.integers(0, 60))
def test_no_line_of_a_case_is_dropped(old, new, position):
    lines = patch_of(old, new).split("\n")
    lines.insert(position, "+the bug")
    change = text_change("\n".join(lines))
    assert any("the bug" in file.added_text for file in change.files)


@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=5), st.integers(1, 6), st.integers(200, 2000))
def test_chunks_hold_every_changed_line_once(pairs, max_chunks, max_chars):
    files = parse_patch("".join(patch_of(*pair, name=str(n)) for n, pair in enumerate(pairs)).encode())
    if chunks := cut([excerpt_of(file) for file in files], max_chunks, max_chars):
        parts = [part for chunk in chunks for part in chunk]
        shown = [
            (part.path, line) for part in parts for run in part.runs for line in run if line.marker != " "
        ]
        changed = [
            (f.path, line) for f in files for hunk in f.hunks for line in hunk.lines if line.marker != " "
        ]
        assert shown == changed
        assert len(chunks) <= max_chunks
        assert all(sum(len(part.render()) for part in chunk) <= max_chars for chunk in chunks)


around = st.lists(st.sampled_from(["\n", " ", '"', "=", "\\n", "é", "word ", "\0", "token: "])).map("".join)


@given(around, st.sampled_from([github_token(), private_key(), private_key().replace("\n", "\\n")]), around)
def test_masking_hides_the_secret_and_keeps_the_lines(before, secret, after):
    text = before + secret + after
    masked = mask(text)
    assert secret[-60 : -35 if "KEY" in secret else None] not in masked
    assert masked.count("\n") == text.count("\n")
    assert mask(masked) == masked
    assert not find_secrets(masked)


@given(
    st.text(st.characters(exclude_characters="\n\r"), min_size=1).filter(str.strip), st.sampled_from([40, 64])
)
def test_push_input_with_any_local_ref(local_ref, width):
    deletion = f"(delete) {'0' * width} refs/heads/y {'b' * width}"
    text = f"{local_ref} {'a' * width} refs/heads/x {'0' * width}\n{deletion}\n"
    assert parse_push_input(text) == [PushedRef("a" * width, "refs/heads/x", None)]


@given(st.text())
def test_other_push_input_is_refused(text):
    with suppress(JudgeError):
        assert parse_push_input(text) == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_saved_diff_reads_like_the_clean_one(newline):
    patch = "diff --git a/x b/x\n" + patch_of(["a", "", "b"], ["a", "", "c"])
    saved = "\ufeff" + patch.replace("\n \n", "\n\n").replace("\n", newline) + newline
    assert text_change(saved).files == text_change(patch).files


def test_a_diff_cannot_hide_its_hunks_behind_a_binary_header():
    change = text_change("diff --git a/x b/x\nBinary files a/x and b/x differ\n@@ -0,0 +1 @@\n+the_bug\n")
    assert ["the_bug" in file.added_text for file in change.judged] == [True]
