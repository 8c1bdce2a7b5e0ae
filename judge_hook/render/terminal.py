"""An outcome laid out like a compiler's diagnostics."""

from collections.abc import Iterator

from judge_hook.core.records import Defect, Finding, Outcome, Round
from judge_hook.core.text import plural, printable, shorten
from judge_hook.render.wording import (
    describe_scores,
    describe_usage,
    explain_reasons,
    skipped_by_reason,
    some_of,
)

MAX_DIAGNOSTICS = 20
_STYLES = {"red": "1;31", "green": "1;32", "yellow": "1;33", "blue": "1;34", "bold": "1", "dim": "2"}
_HEADLINES = {
    "accept": ("accepted", "green"),
    "reject": ("rejected", "red"),
    "escalate": ("not accepted", "yellow"),
}
_LEVELS = {"block": ("error", "red"), "review": ("review", "yellow"), "note": ("note", "blue")}


class Terminal:
    """Every piece of text passes `printable`, and no line starts with text from a change or a model."""

    def __init__(self, color: bool = False) -> None:
        self._color = color

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{_STYLES[style]}m{printable(text)}\x1b[0m" if self._color else printable(text)

    def render(self, outcome: Outcome) -> str:
        if outcome.verdict == "accept":
            return self._pass_line(outcome)
        word, style = _HEADLINES[outcome.verdict]
        blocks = [
            [
                f"judge: {self.paint(word, style)} {printable(f'{_subject(outcome)}: {_why(outcome)}')}",
                *(self._round(round_, outcome) for round_ in _telling_rounds(outcome)),
            ],
            *self._diagnostics(outcome),
            list(self._footer(outcome)),
        ]
        return "\n\n".join("\n".join(block) for block in blocks if block)

    def _pass_line(self, outcome: Outcome) -> str:
        if outcome.reasons == ["no_change"]:
            return printable("; ".join(["judge: nothing to judge", *outcome.notes]))
        parts = [describe_scores(outcome.scores, outcome.average) or _why(outcome)]
        if outcome.coverage.judged:
            parts.append(f"{plural(len(outcome.coverage.judged), 'file')} read")
        parts += [f"skipped {some_of(paths, 3)} ({why})" for why, paths in _skipped(outcome).items()]
        if noted := [f"{one.rule} at {_place(one.path, one.line)}" for one in outcome.findings if one.path]:
            parts.append(f"noted {some_of(noted, 3)}")
        parts += [*outcome.notes, describe_usage(outcome.usage)]
        summary = printable(f"{_subject(outcome)}: {'; '.join(parts)}")
        return f"judge: {self.paint('accepted', 'green')} {summary}"

    def _round(self, round_: Round, outcome: Outcome) -> str:
        part = f"part {round_.chunk}, " if round_.chunk else "the whole, "
        name = (
            f"{part if any(one.chunk != 1 for one in outcome.rounds) else ''}{round_.mode} ({round_.model})"
        )
        if round_.fault:
            return printable(f"  {name}: {round_.fault.message}")
        line = printable(f"  {name}: {round_.verdict}, {describe_scores(round_.scores, round_.average)}")
        return (
            f"{line}\n    {self.paint('> ' + _one_line(round_.reasoning, 600), 'dim')}"
            if round_.reasoning
            else line
        )

    def _diagnostics(self, outcome: Outcome) -> list[list[str]]:
        serious = [finding for finding in outcome.findings if finding.severity != "note"]
        blocks = [self._finding(finding) for finding in sorted(serious, key=lambda one: one.severity)]
        defects = [self._defect(defect, outcome) for defect in outcome.defects()]
        blocks = defects + blocks if outcome.verdict == "reject" else blocks + defects
        blocks += [self._finding(finding) for finding in outcome.findings if finding.severity == "note"]
        if len(blocks) > MAX_DIAGNOSTICS:
            blocks[MAX_DIAGNOSTICS:] = [
                [f"and {len(blocks) - MAX_DIAGNOSTICS:,} more; `--format json` lists all"]
            ]
        return blocks

    def _finding(self, finding: Finding) -> list[str]:
        level, style = _LEVELS[finding.severity]
        place = _place(finding.path, finding.line) + (
            f" in commit {finding.commit[:8]}" if finding.commit else ""
        )
        label = self.paint(f"{level}[{finding.rule}]", style)
        return self._diagnostic(label, finding.message, place, finding.line, finding.quote, finding.advice)

    def _defect(self, defect: Defect, outcome: Outcome) -> list[str]:
        level, style = _LEVELS["block" if outcome.verdict == "reject" else "review"]
        place = "the task" if defect.found_in == "task" else defect.location
        if not defect.found_in:
            level, style, place = "unverified", "dim", "the judge's quote is not in the change"
        label = self.paint(f"{level}[{shorten(defect.dimension, 30) or 'judge'}]", style)
        return self._diagnostic(label, defect.issue, place, defect.line, defect.quote, defect.suggestion)

    def _diagnostic(
        self, label: str, message: str, place: str, line: int | None, quote: str, fix: str
    ) -> list[str]:
        number = str(line or "")
        margin = " " * (len(number) + 1)
        lines = [f"{label}: {self.paint(_one_line(message, 600), 'bold')}"]
        if place:
            lines.append(f"{margin}{self.paint('-->', 'blue')} {printable(place)}")
        for index, text in enumerate(quote.splitlines()[:6]):
            gutter = f"{margin} |" if index else f" {number} |"
            lines.append(f"{self.paint(gutter, 'blue')} {printable(shorten(text, 200))}")
        if fix:
            lines.append(f"{margin} {self.paint('= fix:', 'blue')} {printable(_one_line(fix, 600))}")
        return lines

    def _footer(self, outcome: Outcome) -> Iterator[str]:
        for why, paths in _skipped(outcome).items():
            yield printable(f"skipped ({why}): {some_of(paths, 8)}")
        for note in outcome.notes:
            yield printable(f"note: {note}")
        if outcome.rounds:
            yield f"read {plural(len(outcome.coverage.judged), 'file')}; {describe_usage(outcome.usage)}"


def _subject(outcome: Outcome) -> str:
    return outcome.task_id + (f" ({outcome.head[:8]})" if outcome.head else "")


def _why(outcome: Outcome) -> str:
    if decision := outcome.override:
        return f"decided by {decision.who}: {_one_line(decision.reason, 200)}"
    return explain_reasons(outcome)


def _skipped(outcome: Outcome) -> dict[str, list[str]]:
    """Without the reasons that the headline has given."""
    said = ("rules only", "no model", "a person decided", "a rule blocked the change")
    return {why: paths for why, paths in skipped_by_reason(outcome).items() if why not in said}


def _telling_rounds(outcome: Outcome) -> list[Round]:
    """The rounds of the chunks that were not accepted, each fault once; else the one that gave the scores."""
    doubted = {round_.chunk for round_ in outcome.rounds if round_.verdict != "accept" or round_.unstable}
    rounds = [round_ for round_ in outcome.rounds if round_.chunk in doubted]
    if not rounds:
        return [round_ for round_ in outcome.final_rounds() if round_.scores == outcome.scores][:1]
    return list({round_.fault.message if round_.fault else id(round_): round_ for round_ in rounds}.values())


def _place(path: str | None, line: int | None) -> str:
    return f"{path}:{line}" if path and line else path or ""


def _one_line(text: str, limit: int) -> str:
    return shorten(" ".join(text.split()), limit)
