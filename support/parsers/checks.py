"""What must hold of each parser for any bytes at all."""

import json
import os
import re
from contextlib import suppress
from functools import cache

from judge_hook.core.errors import JudgeError
from judge_hook.decisions.team_file import parse as parse_team_file
from judge_hook.evidence.runners import read_output
from judge_hook.evidence.signatures import error_signature, signature
from judge_hook.git.coverage import digest, mark_skipped
from judge_hook.git.notebooks import cell_lines
from judge_hook.git.patch import NotAPatch, parse_patch
from judge_hook.git.push_input import parse_push_input
from judge_hook.git.sources import text_change
from judge_hook.github.state.commands import parse_command
from judge_hook.judges.chunks import cut, excerpt_of
from judge_hook.judges.lookups.requests import BadRequest, checked_request
from judge_hook.judges.reply import Requests, parse_reply, parse_turn
from judge_hook.judges.reply_form import READING_TOOLS
from judge_hook.judges.rubric import load_rubric
from judge_hook.providers.model import InvalidReply
from judge_hook.rules.common.locks.origins import addresses_in
from judge_hook.rules.common.locks.pins import Unreadable, read_lock
from support.model_server import REJECT
from support.parsers.runner_output import SAMPLES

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
    if chunks is None:  # it is refused as too large
        return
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


def check_requests(data):
    """A reply with requests is no verdict, and each is refused briefly or stays inside the repository."""
    try:
        turn = parse_turn(data.decode("utf-8", "replace"), KLS, KLS.dimensions)
    except InvalidReply:
        return
    if not isinstance(turn, Requests):
        with suppress(ValueError, RecursionError, AttributeError):
            assert not json.loads(data).get("requests")
        return
    for listed in turn.listed:
        try:
            request = checked_request(listed, [*READING_TOOLS, "run"])
        except BadRequest as error:
            assert len(str(error).encode()) < 1000
            continue
        assert not request.path or {"", ".", ".."}.isdisjoint(request.path.split("/"))
        assert request.first >= 0 and request.last >= 0
        assert b"\0" not in f"{request.path}{request.text}{request.script}{request.subject}".encode()


def check_test_results(data):
    """No test both passes and fails, and whatever is printed before a runner's report hides no failure."""
    text = data.decode("utf-8", "replace")
    sample = SAMPLES[sum(data[:20]) % len(SAMPLES)]
    for output in (text, f"{text}\n{sample}"):
        report, _ = read_output(output)
        failed = {failure.id for failure in report.failures}
        assert failed.isdisjoint(report.passed_ids) and min(report.passed, report.skipped) >= 0
        for failure in report.failures:
            f"{failure.id}{error_signature(failure.output)}{signature(failure.output)}".encode()
    assert failed >= _failures_in(sample)


@cache
def _failures_in(sample):
    return {failure.id for failure in read_output(sample)[0].failures}


def check_lock_file(data):
    """CRLF changes no pin, and nothing before an address hides it. The first line is the file's name."""
    path, _, text = data.decode("utf-8", "replace").partition("\n")
    try:
        lock = read_lock(path, text)
    except Unreadable:
        return
    assert all(isinstance(field, str) for pin in lock.pins for field in pin)
    assert all(origin.place for origin in addresses_in(lock.fetching_text).values())
    if "\r" not in text:
        assert read_lock(path, text.replace("\n", "\r\n")).pins == lock.pins
    longer = read_lock("yarn.lock", f'{text}\n  resolved "https://{PAYLOAD}.example/a.tgz"\n')
    assert f"{PAYLOAD}.example" in {origin.place for origin in addresses_in(longer.fetching_text).values()}


def check_notebook(data):
    """Every cell's code is shown, as lines that have a place in the file."""
    text = data.decode("utf-8", "replace")
    lines = cell_lines(text)
    if lines is None:
        return
    cells, height = json.loads(text)["cells"], text.count("\n") + 1
    assert sum(line.is_heading for line in lines) == len(cells)
    assert all(b"\n" not in line.text.encode() and 1 <= line.number <= height for line in lines)
    shown = sum(line.text.count(PAYLOAD) for line in lines if line.cell and not line.is_heading)
    assert shown == sum("".join(cell["source"]).count(PAYLOAD) for cell in cells)


def check_decisions(data):
    """Each line is read or reported, and a BOM and CRLF change nothing."""
    parse_team_file(data)
    text = data.decode("utf-8", "replace").replace("\r", "").lstrip("\ufeff")
    if "\0" in text:  # it may be UTF-16
        return
    found = parse_team_file(text.encode())
    written = [line for line in text.split("\n") if line.strip() and not line.strip().startswith("#")]
    assert bool(found.problem) == (len(found.decisions) < len(written))
    assert parse_team_file(text.replace("\n", "\r\n").encode("utf-8-sig")) == found
    for decision in found.decisions:
        assert decision.path and decision.reason and bool(decision.defect) == bool(decision.code)
        decision.applies_to(["src/billing/invoice.py"])
