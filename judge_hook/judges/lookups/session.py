"""Answer one judge's requests, turn after turn, within its budget."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from judge_hook.core.change import Tree
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Lookup, ScriptResult
from judge_hook.core.text import printable, shorten
from judge_hook.core.threads import run_all
from judge_hook.evidence.scripts import ScriptRunner
from judge_hook.judges.brief import Brief
from judge_hook.judges.chunks import Excerpt, size_of
from judge_hook.judges.lookups.requests import BadRequest, Found, Request, checked_request

if TYPE_CHECKING:
    from judge_hook.judges.lookups.reader import Reader

MAX_REQUESTS_A_TURN = 10
MAX_SCRIPTS = 4
_FIRST_TURNS_SHARE = 0.7  # of what is left, so that a later turn can still follow a lead
_CUT = "The rest is cut: your budget for look-ups is nearly spent."


class Answered(NamedTuple):
    """A request with what was found for it, or with its error."""

    request: Request
    found: Found = Found()
    error: str = ""

    def render(self) -> str:
        """The result as the judge reads it."""
        if self.error:
            return f"Error: {self.error}"
        parts = [excerpt.render() for excerpt in self.found.excerpts]
        return "\n".join(filter(None, [*parts, self.found.remark]))


class LookupSession:
    """The look-ups of one conversation: what was asked, what was shown, and the room that is left."""

    def __init__(self, brief: Brief) -> None:
        self.log: list[Lookup] = []
        self.shown: list[Excerpt] = []
        self.scripts_seen: set[str] = set()
        self._tools = brief.tools
        self._runner: ScriptRunner | None = brief.runner
        self._room = brief.lookup_chars
        self._brief = brief
        self._readers: dict[Tree, Reader] = {}

    def answer(self, listed: Sequence[object], turn: int, script_seconds: float) -> list[Answered]:
        """Carry out one turn's requests, all at once."""
        checked = [self._checked(one) for one in listed[:MAX_REQUESTS_A_TURN]]
        answers = run_all(lambda one: self._carried_out(one, script_seconds), checked)
        answers = self._within_budget(answers)
        if len(listed) > MAX_REQUESTS_A_TURN:
            too_many = f"only the first {MAX_REQUESTS_A_TURN} requests of a turn are answered"
            answers.append(Answered(Request("request"), error=too_many))
        for answer in answers:
            request = answer.request
            self.log.append(Lookup(turn=turn, tool=request.tool, subject=request.subject, error=answer.error))
            self.shown += answer.found.excerpts
        return answers

    def _checked(self, listed: object) -> Answered:
        try:
            request = checked_request(listed, self._tools)
        except BadRequest as error:
            return Answered(Request("request"), error=str(error))
        if request.tool == "run":
            if len(self.scripts_seen) >= MAX_SCRIPTS:
                return Answered(request, error=f"a judge may run {MAX_SCRIPTS} scripts")
            self.scripts_seen.add(request.script)
        return Answered(request)

    def _carried_out(self, checked: Answered, script_seconds: float) -> Answered:
        if checked.error:
            return checked
        try:
            return checked._replace(found=self._find(checked.request, script_seconds))
        except BadRequest as error:
            return checked._replace(error=str(error))
        except JudgeError:  # git's own message may name the user's paths or remotes
            return checked._replace(error="git could not read that here; this clone may lack the files")

    def _find(self, request: Request, script_seconds: float) -> Found:
        if request.tool == "run" and self._runner:
            base, head = self._runner.compare(request.script, script_seconds)
            return Found(remark=describe_results(base, head))
        change = self._brief.change
        reader = self._reader_of(change.before if request.tool == "read_base" else change.after)
        if request.tool == "search":
            return reader.search(request.text, request.path)
        if request.tool == "definition":
            return reader.definition(request.text, request.path)
        if request.tool == "list":
            return reader.listing(request.path)
        return reader.read(request.path, request.first, request.last)

    def _reader_of(self, tree: Tree | None) -> "Reader":
        from judge_hook.judges.lookups.reader import Reader  # most changes need no look-up

        if not tree:
            raise BadRequest("nothing stood before this change")
        near = [excerpt.path for excerpt in self._brief.chunk]
        return self._readers.setdefault(tree, Reader(tree, near))

    def _within_budget(self, answers: list[Answered]) -> list[Answered]:
        """Truncate the results to fit the characters that are left for look-ups.

        Short results are served first, and what they leave of their share goes to the long ones.
        """
        room = int(self._room * _FIRST_TURNS_SHARE) if not self.log else self._room
        with_lines = [index for index, answer in enumerate(answers) if answer.found.excerpts]
        with_lines.sort(key=lambda index: _size(answers[index].found))
        fitted = list(answers)
        for served, index in enumerate(with_lines):
            share = room // (len(with_lines) - served)
            found = _cut(answers[index].found, share)
            fitted[index] = answers[index]._replace(found=found)
            room -= _size(found)
            self._room -= _size(found)
        return fitted


def describe_results(base: ScriptResult | None, head: ScriptResult | None) -> str:
    """A script's exit code and output on each side, for a judge."""
    if base and base == head:
        return _describe_result("The same before and after the change", base)
    sides = {"Before the change": base, "After the change": head}
    return "\n".join(_describe_result(side, result) for side, result in sides.items() if result)


def _describe_result(side: str, result: ScriptResult) -> str:
    ending = "did not finish" if result.exit_code is None else f"exit {result.exit_code}"
    return f"## {side}: {ending}\n{result.output.rstrip()}".rstrip()


def describe_activity(answers: Sequence[Answered]) -> str:
    """What a judge is looking at, for the progress line."""
    subjects = ["a script's output" if one.request.tool == "run" else one.request.subject for one in answers]
    return printable(shorten(", ".join(dict.fromkeys(subjects)), 200))


def _size(found: Found) -> int:
    return sum(size_of(run) for excerpt in found.excerpts for run in excerpt.runs)


def _cut(found: Found, room: int) -> Found:
    if _size(found) <= room:
        return found
    excerpts = []
    for excerpt in found.excerpts:
        runs = []
        for run in excerpt.runs:
            kept = []
            for line in run:
                room -= size_of([line])
                if room >= 0:
                    kept.append(line)
            if kept:
                runs.append(kept)
        if runs:
            excerpts.append(excerpt._replace(runs=runs))
    return Found(excerpts, _CUT)
