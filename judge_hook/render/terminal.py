"""An outcome in the terminal: one line for an accept, and otherwise the defects first.

Every piece of text passes `printable`, and no line starts with text from a change or a model.
"""

from collections.abc import Sequence

from judge_hook.core.reasons import Reason
from judge_hook.core.records import Outcome, Round
from judge_hook.core.text import one_line, plural, printable
from judge_hook.render.diagnostics import Diagnostics
from judge_hook.render.lead import VERDICT_WORDS, Lead, lead_of, split_first_sentence
from judge_hook.render.paint import VERDICT_STYLES, Painter
from judge_hook.render.points import Listing, Point, dropped_points, place_of, points_of
from judge_hook.render.wording import (
    command_to_run,
    count_met,
    describe_lookups,
    describe_round,
    describe_scores,
    describe_tests,
    describe_usage,
    explain_reasons,
    name_of_round,
    other_notes,
    paths_by_cause,
    replay_command,
    some_of,
    why_not_run,
)

MAX_DIAGNOSTICS = 20
_MAX_REMARKS = 5
_MAX_ROUNDS = 6
_MAX_PATHS = 8
_MAX_ON_ACCEPT_LINE = 3
_MAX_REMARK_CHARS_ON_ACCEPT_LINE = 80

Paragraph = list[str]


class Terminal:
    """Draws outcomes. With `whole` it adds every round and look-up, and cuts nothing.

    `command` is how the reader runs Judge.
    """

    def __init__(self, color: bool = False, whole: bool = False, command: str = "judge-hook") -> None:
        self._paint = Painter(color)
        self._diagnostics = Diagnostics(self._paint, whole)
        self._whole = whole
        self._command = command

    def render(self, outcome: Outcome) -> str:
        """Return the outcome as text, with no line break at its end."""
        points = points_of(outcome)
        if outcome.verdict == "accept" and not self._whole:
            line = self._accept_line(outcome, points)
            return "\n".join([line, *self._not_run(outcome), *self._requirements(outcome)])
        lead = lead_of(outcome, points)
        paragraphs = [
            self._opening(outcome, lead),
            *self._other_points([point for point in points if point is not lead.point]),
            self._requirements(outcome),
            self._remarks(points),
            *self._rounds_in_full(outcome),
            self._closing(outcome, lead, points),
        ]
        return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)

    def _headline(self, outcome: Outcome, text: str) -> str:
        word = self._paint(VERDICT_WORDS[outcome.verdict], VERDICT_STYLES[outcome.verdict])
        commit = f" ({outcome.head[:8]})" if outcome.head else ""
        return f"judge: {word} {printable(outcome.task_id + commit)}: {text}"

    def _accept_line(self, outcome: Outcome, points: Sequence[Point]) -> str:
        if outcome.reasons == [Reason.NO_CHANGE]:
            return printable("; ".join(["judge: nothing to judge", *outcome.notes]))
        parts = [describe_scores(outcome.scores, outcome.average) or lead_of(outcome, points).sentence]
        if outcome.coverage.judged:
            parts.append(f"{plural(len(outcome.coverage.judged), 'file')} read")
        parts += [_tests(outcome), describe_lookups(outcome.rounds)]
        for why, paths in self._skipped(outcome).items():
            parts.append(f"skipped {some_of(paths, _MAX_ON_ACCEPT_LINE)} ({why})")
        parts += _noted_briefly(points)
        parts += [*other_notes(outcome), describe_usage(outcome.usage)]
        return self._headline(outcome, printable("; ".join(filter(None, parts))))

    def _opening(self, outcome: Outcome, lead: Lead) -> Paragraph:
        """Format the headline, then the finding or defect that it cites, or else the models' faults."""
        sentence = lead.sentence or describe_scores(outcome.scores, outcome.average)
        if not lead.point:
            return [self._headline(outcome, printable(sentence)), *_faults(outcome)]
        opening, details = split_first_sentence(sentence) if lead.point.is_defect else (sentence, "")
        headline = self._headline(outcome, self._paint(opening, "bold"))
        if self._diagnostics.text(lead.point.message) not in sentence:
            return [headline, "", *self._diagnostics.lines(lead.point)]
        return [headline, *self._diagnostics.lines_after_headline(lead.point, details)]

    def _other_points(self, points: Sequence[Point]) -> list[Paragraph]:
        if self._whole:
            return [self._diagnostics.lines(point) for point in points]
        drawn = [point for point in points if not point.is_remark]
        paragraphs = [self._diagnostics.lines(point) for point in drawn[:MAX_DIAGNOSTICS]]
        if len(drawn) > MAX_DIAGNOSTICS:
            paragraphs.append([f"and {len(drawn) - MAX_DIAGNOSTICS:,} more; `--format json` lists all"])
        return paragraphs

    def _requirements(self, outcome: Outcome) -> Paragraph:
        requirements = outcome.requirements()
        if not requirements:
            return []
        lines = [f"requirements: {count_met(requirements)}"]
        for requirement in requirements:
            text = self._diagnostics.text(requirement.text)
            if not requirement.met:
                lines.append(f"  {self._paint('not met', 'red')}  {printable(text)}")
                continue
            if requirement.path:
                text += f" ({place_of(requirement.path, requirement.line)})"
            lines.append(f"  {self._paint('met', 'green')}      {printable(text)}")
        return lines

    def _remarks(self, points: Sequence[Point]) -> Paragraph:
        remarks = [point for point in points if point.is_remark]
        if self._whole or not remarks:
            return []
        lines = ["remarks, which block nothing:", *map(self._diagnostics.remark, remarks[:_MAX_REMARKS])]
        if len(remarks) > _MAX_REMARKS:
            lines.append(f"  and {len(remarks) - _MAX_REMARKS:,} more")
        return lines

    def _rounds_in_full(self, outcome: Outcome) -> list[Paragraph]:
        if not self._whole:
            return []
        paragraphs = []
        for round_ in outcome.rounds:
            paragraphs.append(self._round_in_full(round_, outcome))
            paragraphs += map(self._diagnostics.lines, dropped_points(round_, outcome))
        return paragraphs

    def _round_in_full(self, round_: Round, outcome: Outcome) -> Paragraph:
        name = self._paint(f"{name_of_round(round_, outcome)} ({round_.model})", "bold")
        result = "; ".join(filter(None, [round_.verdict or "no reply", describe_round(round_)]))
        lines = [f"{name}: {printable(result)}"]
        for lookup in round_.lookups:
            title = f"turn {lookup.turn}, {lookup.tool}"
            if lookup.tool == "run" and not lookup.error:
                lines += self._diagnostics.listing(Listing(title, lookup.subject), margin=" ")
                continue
            error = f" (not answered: {lookup.error})" if lookup.error else ""
            lines.append(printable(f"  = {title}: {self._diagnostics.text(lookup.subject)}{error}"))
        said = round_.fault.message if round_.fault else round_.reasoning
        if said:
            lines.append(self._said(said))
        return lines

    def _said(self, words: str) -> str:
        return self._paint(f"  > {self._diagnostics.text(words)}", "dim")

    def _closing(self, outcome: Outcome, lead: Lead, points: Sequence[Point]) -> Paragraph:
        lines = []
        rules = {point.rule for point in points}
        if not lead.gives_reasons and not rules.issuperset(outcome.reasons):
            lines.append(printable(f"why: {explain_reasons(outcome)}"))
        if not self._whole:
            if lead.point:
                lines += _faults(outcome)
            lines += self._judges(outcome, lead, points)
        lines += self._not_run(outcome)
        lines.append(printable(_tests(outcome)))
        for why, paths in self._skipped(outcome).items():
            lines.append(printable(f"skipped ({why}): {self._some_paths(paths)}"))
        lines += [printable(f"note: {note}") for note in other_notes(outcome)]
        if outcome.rounds:
            lines.append(printable(self._effort(outcome)))
        replay = replay_command(outcome, self._command)
        if replay:
            lines.append(printable(f"To try a fix, with no model: {replay}"))
        return list(filter(None, lines))

    def _not_run(self, outcome: Outcome) -> Paragraph:
        why, command = why_not_run(outcome), command_to_run(outcome)
        if not why:
            return []
        lines = [f"{self._paint('not run', 'yellow')}: {printable(why)}"]
        if command:
            lines.append(f"  {self._paint('= fix:', 'blue')} {printable(command)}")
        return lines

    def _judges(self, outcome: Outcome, lead: Lead, points: Sequence[Point]) -> Paragraph:
        """List each judge's verdict and the scores in one line.

        The judges' own summaries follow only if there is no serious defect to show.
        """
        rounds = _telling_rounds(outcome)
        if not rounds:
            return []
        verdicts = [f"{name_of_round(one, outcome)} ({one.model}) {one.verdict}" for one in rounds]
        scores = describe_scores(outcome.scores, outcome.average)
        lines = [printable(f"judges: {'; '.join(filter(None, [some_of(verdicts, _MAX_ROUNDS), scores]))}")]
        if any(point.is_defect and point.is_serious for point in points):
            return lines
        last_of_each_chunk = {round_.chunk: round_ for round_ in rounds}
        for round_ in list(last_of_each_chunk.values())[:_MAX_ROUNDS]:
            if self._diagnostics.text(round_.reasoning) not in ("", lead.sentence):
                lines.append(self._said(round_.reasoning))
        return lines

    def _effort(self, outcome: Outcome) -> str:
        judged = outcome.coverage.judged
        read = self._some_paths(judged) if self._whole and judged else plural(len(judged), "file")
        parts = [f"read {read}", describe_lookups(outcome.rounds), describe_usage(outcome.usage)]
        return "; ".join(filter(None, parts))

    def _some_paths(self, paths: Sequence[str]) -> str:
        return some_of(paths, len(paths) if self._whole else _MAX_PATHS)

    def _skipped(self, outcome: Outcome) -> dict[str, list[str]]:
        """Group the skipped files by cause.

        Unless `whole` is set, this omits those skipped because no judge was asked, as the headline says that.
        """
        return paths_by_cause(file for file in outcome.coverage.skipped if self._whole or not file.unasked)


def _noted_briefly(points: Sequence[Point]) -> list[str]:
    """Summarise the rules' notes and the judges' non-blocking defects, for the one line of an accept."""
    parts = []
    notes = [f"{point.rule} at {point.place}" for point in points if point.place and not point.is_defect]
    if notes:
        parts.append(f"noted {some_of(notes, _MAX_ON_ACCEPT_LINE)}")
    remarks = [point for point in points if point.is_remark]
    if remarks:
        first = remarks[0]
        place = f" at {first.place}" if first.place else ""
        message = one_line(first.message, _MAX_REMARK_CHARS_ON_ACCEPT_LINE)
        more = f" and {plural(len(remarks) - 1, 'more remark')}" if len(remarks) > 1 else ""
        parts.append(f'{first.level} defect{place}: "{message}"{more}')
    return parts


def _tests(outcome: Outcome) -> str:
    results = describe_tests(outcome)
    return f"tests: {results}" if results else ""


def _faults(outcome: Outcome) -> Paragraph:
    """Format a line for each distinct model fault, however many chunks it affected."""
    lines = {}
    for round_ in outcome.rounds:
        if round_.fault:
            name = f"{name_of_round(round_, outcome)} ({round_.model})"
            lines[round_.fault.message] = printable(f"  {name}: {round_.fault.message}")
    return list(lines.values())


def _telling_rounds(outcome: Outcome) -> list[Round]:
    """Choose the rounds worth showing: those on chunks that a judge did not consistently accept.

    If there is no such chunk, this is the round that gave the outcome's scores.
    """
    doubted = {round_.chunk for round_ in outcome.rounds if round_.verdict != "accept" or round_.unstable}
    if doubted:
        return [round_ for round_ in outcome.rounds if round_.chunk in doubted and round_.verdict]
    return [round_ for round_ in outcome.final_rounds() if round_.scores == outcome.scores][:1]
