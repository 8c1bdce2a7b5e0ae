"""What must hold of each parser for any bytes at all. The fuzzer and the tests share these."""

import os
import re
from contextlib import suppress

from judge_hook.core.errors import JudgeError
from judge_hook.git.coverage import digest, mark_skipped
from judge_hook.git.patch import NotAPatch, parse_patch
from judge_hook.git.push_input import parse_push_input
from judge_hook.git.sources import text_change
from judge_hook.github.state.commands import parse_command
from judge_hook.judges.chunks import cut, excerpt_of
from judge_hook.judges.reply import parse_reply
from judge_hook.judges.rubric import load_rubric
from judge_hook.providers.model import InvalidReply
from support.model_server import ACCEPT, REJECT, verdict

KLS = load_rubric("kls", None, {})
PAYLOAD = "the_bug"


class NoFiles:
    def read(self, path):
        return None


def check_diff(data):
    """No crash, and no added line goes missing between a case's text and the chunks."""
    with suppress(NotAPatch):
        parse_patch(data)
    text = data.decode("utf-8", "replace")
    change = mark_skipped(text_change(text), [], NoFiles())
    digest(change)
    chunks = cut([excerpt_of(file) for file in change.files], 12, 20_000)
    shown = "\n".join(excerpt.render() for chunk in chunks for excerpt in chunk)
    shown.encode()
    assert shown.count(PAYLOAD) >= text.split("\n").count(f"+{PAYLOAD}")
    for file in change.judged:
        assert file.path
    assert not any(
        PAYLOAD in file.added_text and "%PDF-" not in text
        for file in change.files
        if file.skipped == "binary"
    )


def check_reply(data):
    """Scores are in range, its text can be stored, and a later reject is never lost."""
    text = data.decode("utf-8", "replace")
    for whole in (text, f"{text}\n{REJECT}"):
        try:
            reply = parse_reply(whole, KLS, KLS.dimensions)
        except InvalidReply:
            continue
        assert all(type(score) in (int, float) and 1 <= score <= 5 for score in reply.scores.values())
        assert reply.p_correct is None or 0 <= reply.p_correct <= 100
        "".join([reply.reasoning, *(defect.model_dump_json() for defect in reply.improvements)]).encode()
        assert whole is text or set(reply.scores.values()) == {1}


def check_push_input(data):
    """Every line but a deletion gives one ref, and only ids reach git."""
    try:
        refs = parse_push_input(os.fsdecode(data))
    except JudgeError:
        return
    ids = [line.strip(b"\r ").rsplit(b" ", 3)[1] for line in data.split(b"\n") if line.strip(b"\r ")]
    assert [ref.local.encode() for ref in refs] == [one for one in ids if set(one) != {ord("0")}]
    assert all(
        re.fullmatch("[0-9a-f]{40,64}", one) for ref in refs for one in (ref.local, ref.remote_id) if one
    )


def check_command(data):
    """A command opens its comment, a decision has a reason, and quoting a comment disarms it."""
    text = data.decode("utf-8", "replace")
    assert parse_command(f"> {text}") is None
    if command := parse_command(text):
        assert re.match(rf"\s*/judge(?:\s+{command.verb}|\s*$)", text.lower())
        assert command.verb in ("", "run") or command.reason.strip()
        assert bool(re.fullmatch("[0-9a-f]+", command.target)) == (command.verb == "dismiss")


_EDIT = f"--- a/x.py\n+++ b/x.py\n@@ -1,2 +1,2 @@\n same\n-old\n+{PAYLOAD}\n\\ No newline at end of file\n"
_A, _ZEROS = "a" * 40, "0" * 40
# For each parser: its check, inputs to start from, and words to splice in.
PARSERS = {
    "diff": (
        check_diff,
        [
            _EDIT + _EDIT,
            f"diff --git a/x.py b/x.py\nindex 12..34 100644\n{_EDIT}",
            'diff --git "a/\\350\\t" b/y\nsimilarity index 9%\nrename from "\\350\\t"\nrename to y\n',
            "diff --git a/x b/x\nnew file mode 100755\nBinary files /dev/null and b/x differ\n",
            "diff --git a/x b/x\ndeleted file mode 100644\n--- a/x\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n",
        ],
        [
            f"\n+{PAYLOAD}\n",
            "\nold mode 160000",
            "\ncopy to ",
            "\n@@ -0,0 +1 @@\n",
            "\r\n",
            "\ufeff",
            "\\377",
        ],
    ),
    "reply": (
        check_reply,
        [ACCEPT, verdict(1, quote="x"), f"<think>{REJECT}</think>```json\n{ACCEPT}\n```", ACCEPT + ACCEPT],
        [
            "</think>",
            "<thinking>",
            '"scores":',
            "\\ud800",
            "\\u0000",
            "1e999",
            "NaN",
            "null",
            "true",
            '{"a":"',
        ],
    ),
    "push-input": (
        check_push_input,
        [f"refs/heads/a {_A} refs/heads/a {_ZEROS}\n(delete) {_ZEROS} refs/heads/b {_A}\n"],
        [f" {_A}", f" {_ZEROS}", f" {'b' * 64}", "\r\n", "\u2028", "\u00a0"],
    ),
    "command": (
        check_command,
        ["/judge accept it is right", "/Judge dismiss `a1b2`: wrong", "/judge run", "/judge reject: no"],
        ["/judge ", "accept", "reject", "dismiss", "run", "\u00a0", "\u0130", "\r\n"],
    ),
}
