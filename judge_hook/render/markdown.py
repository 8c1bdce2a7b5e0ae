"""An outcome in GitHub's Markdown, within a size limit. No line starts with text from a change or a model."""

from collections.abc import Sequence
from urllib.parse import quote

from judge_hook.core.records import Outcome, Requirement, Round
from judge_hook.core.text import plural, shorten
from judge_hook.render.lead import VERDICT_WORDS, lead_of
from judge_hook.render.markdown_text import code, code_block, plain, prose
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

_JOB_SUMMARY_BYTES = 900_000
_RESERVED_BYTES = 100  # for the line that says what was left out
_NO_ROOM = "(Its evidence does not fit here; the log has it.)"
_MAX_ROUNDS = 12
_MAX_PATHS = 8
_MAX_QUOTE_LINES = 6
_MAX_QUOTE_LINE_CHARS = 200
_MAX_REASONING_CHARS = 900


def markdown(outcome: Outcome) -> str:
    """Write a whole outcome in Markdown: its headline, then its details."""
    return f"{headline(outcome)}\n\n{details(outcome)}".strip()


def headline(outcome: Outcome) -> str:
    """Write the verdict as a heading, followed by one sentence that explains it."""
    lines = [f"### Judge: {VERDICT_WORDS[outcome.verdict]}"]
    lead = lead_of(outcome, points_of(outcome))
    if outcome.override:
        lines.append(f"Decided by {code(outcome.override.who)}: {prose(outcome.override.reason)}")
    elif lead.sentence:
        lines.append(f"**Why:** {prose(lead.sentence, len(lead.sentence) if lead.point else 600)}")
    elif outcome.scores:
        lines.append(f"**Scores:** {plain(describe_scores(outcome.scores, outcome.average))}")
    if outcome.shadow and outcome.verdict != "accept":
        lines.append("Shadow mode: only a secret blocks, and nobody is called.")
    return "\n\n".join(lines)


def details(outcome: Outcome, site: str = "", room: int = _JOB_SUMMARY_BYTES) -> str:
    """Write what follows the headline, in at most `room` bytes.

    With `site`, the repository's web address, places are links and IDs are shown.
    """
    links = _Links(site, outcome.head)
    points = points_of(outcome)
    remarks = [_remark(point, links) for point in points if point.is_remark]
    after_points = [
        *_not_run(outcome),
        *_requirements(outcome.requirements(), links, room // 8),
        *_list("**Remarks**, which block nothing:", remarks, room // 10, "remark"),
        *_judges(outcome, points, room // 6),
        *_fitted(_closing(outcome, points), room // 6, "line"),
    ]
    return "\n\n".join([*_points(outcome, points, links, room - _size(after_points)), *after_points])


def rounds_in_full(outcome: Outcome) -> str:
    """Write every round with what it looked up, and the defects that later rounds dropped."""
    blocks = []
    for round_ in outcome.rounds:
        blocks.append(f"#### {name_of_round(round_, outcome).capitalize()}: {round_.verdict or 'no reply'}")
        blocks.append(f"Model {code(round_.model)}; {plain(describe_round(round_))}".removesuffix("; "))
        for lookup in round_.lookups:
            blocks.append(f"Turn {lookup.turn}, {code(lookup.tool)}:")
            if lookup.error:
                blocks[-1] += f" not answered: {prose(lookup.error)}"
            elif lookup.tool == "run":
                blocks.append(code_block(lookup.subject))
            else:
                blocks[-1] += f" {code(lookup.subject)}"
        for point in dropped_points(round_, outcome):
            blocks += [_point(point, _Links("", None)), _evidence(point), _fix(point)]
    return "\n\n".join(filter(None, blocks))


class _Links:
    """Formats file locations, as links if the repository's web address is known."""

    def __init__(self, site: str, head: str | None) -> None:
        self.site = site
        self._head = head

    def place(self, path: str | None, line: int | None, commit: str | None = None) -> str:
        text = code(place_of(path, line))
        commit = commit or self._head
        if not (self.site and path and commit):
            return text
        anchor = f"?plain=1#L{line}" if line else ""
        return f"[{text}]({self.site}/blob/{commit}/{quote(path)}{anchor})"

    def of_point(self, point: Point) -> str:
        return self.place(point.file, point.line, point.commit) if point.file else code(point.place)


def _points(outcome: Outcome, points: Sequence[Point], links: _Links, room: int) -> list[str]:
    """Format as many findings and defects as fit in `room` bytes.

    Any space that is left goes to their evidence, the most severe one's first.
    """
    leading = lead_of(outcome, points).point
    listed = [point for point in points if not point.is_remark]
    openings = [_point(point, links, is_said=point is leading) for point in listed]

    def block(index: int, evidence: str) -> str:
        return "\n\n".join(filter(None, [openings[index], evidence, _fix(listed[index])]))

    shortest = [block(index, _NO_ROOM if point.listings else "") for index, point in enumerate(listed)]
    count = _count_that_fits(shortest, room)
    blocks = _fitted(shortest, room, "finding")
    room -= _size(blocks)
    for index, point in enumerate(listed[:count]):
        full = block(index, _evidence(point))
        growth = _size([full]) - _size([blocks[index]])
        if growth <= room:
            blocks[index] = full
            room -= growth
    return blocks


def _point(point: Point, links: _Links, is_said: bool = False) -> str:
    """Format a finding or defect: its label, location, message and quote.

    With `is_said` the message is left out, because the headline has given it.
    """
    head = f"**{point.level.capitalize()}** {code(point.rule)}"
    if point.path:
        head += f" at {links.of_point(point)}"
    if point.facts:
        head += f" ({'; '.join(point.facts)})"
    if links.site and point.id:
        head += f", ID `{point.id}`"
    if not is_said:
        head += f": {prose(point.message)}"
    if not point.quote:
        return head
    quoted = [shorten(line, _MAX_QUOTE_LINE_CHARS) for line in point.quote.splitlines()[:_MAX_QUOTE_LINES]]
    return head + "\n\n" + code_block("\n".join(quoted))


def _evidence(point: Point) -> str:
    """Format the script and outputs of a finding or defect, collapsed unless they show a real failure."""
    text = "\n\n".join(map(_listing, point.listings))
    if text and not point.is_proven:
        return _folded("What was run", text)
    return text


def _listing(listing: Listing) -> str:
    if not listing.text.strip():
        return f"{listing.title.capitalize()}."
    return f"{listing.title.capitalize()}:\n\n{code_block(listing.text.rstrip())}"


def _fix(point: Point) -> str:
    return f"Fix: {prose(point.fix)}" if point.fix else ""


def _remark(point: Point, links: _Links) -> str:
    place = f", at {links.of_point(point)}" if point.path else ""
    return f"- {point.level.capitalize()}{place}: {prose(point.message)}"


def _requirements(requirements: Sequence[Requirement], links: _Links, room: int) -> list[str]:
    """List the task's requirements, the unmet ones first so that a truncated list keeps them."""
    items = []
    for requirement in sorted(requirements, key=lambda one: one.met):
        if not requirement.met:
            state = "**Not met:**"
        elif requirement.path:
            state = f"Met at {links.place(requirement.path, requirement.line)}:"
        else:
            state = "Met:"
        items.append(f"- {state} {prose(requirement.text, 300)}")
    return _list(f"**Requirements:** {count_met(requirements)}", items, room, "requirement")


def _list(title: str, items: list[str], room: int, noun: str) -> list[str]:
    if not items:
        return []
    count = _count_that_fits(items, room)
    blocks = [title, "\n".join(items[:count])]
    if count < len(items):
        blocks.append(_left_out(len(items) - count, noun))
    return list(filter(None, blocks))


def _judges(outcome: Outcome, points: Sequence[Point], room: int) -> list[str]:
    """Format the table of rounds and the judges' summaries.

    They are collapsed if the change was accepted, or if a serious defect already explains the verdict.
    """
    if not outcome.rounds:
        return []
    doubting_first = sorted(outcome.rounds, key=lambda round_: round_.verdict == "accept")
    rounds = sorted(doubting_first[:_MAX_ROUNDS], key=lambda round_: (round_.chunk, round_.round))
    summaries = [_summary(round_, outcome) for round_ in rounds]
    blocks = [_table(rounds, outcome), *_fitted(list(filter(None, summaries)), room, "round")]
    has_defect = any(point.is_defect and point.is_serious for point in points)
    if outcome.verdict == "accept" or (has_defect and not outcome.model_failed):
        return [_folded("What the judges said", "\n\n".join(blocks))]
    return blocks


def _table(rounds: Sequence[Round], outcome: Outcome) -> str:
    dimensions = list(dict.fromkeys(name for round_ in rounds for name in round_.scores))
    head = ["Round", "Model", "Verdict", *(plain(name, 30) for name in dimensions), "Average"]
    rows = [head, ["---"] * len(head)]
    for round_ in rounds:
        scores = [*map(round_.scores.get, dimensions), round_.average]
        cells = ["" if score is None else f"{round(score, 2):g}" for score in scores]
        name = name_of_round(round_, outcome)
        rows.append([name, plain(round_.model, 60), round_.verdict or "no reply", *cells])
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    left_out = len(outcome.rounds) - len(rounds)
    return f"{table}\n\n{_left_out(left_out, 'round')}" if left_out else table


def _summary(round_: Round, outcome: Outcome) -> str:
    words = round_.fault.message if round_.fault else round_.reasoning
    if not words:
        return ""
    return f"> **{name_of_round(round_, outcome).capitalize()}:** {prose(words, _MAX_REASONING_CHARS)}"


def _not_run(outcome: Outcome) -> list[str]:
    why, command = why_not_run(outcome), command_to_run(outcome)
    if not why:
        return []
    fix = f". To fix that: {code(command)}" if command else ""
    return [f"**Not run:** {prose(why, 300)}{fix}"]


def _closing(outcome: Outcome, points: Sequence[Point]) -> list[str]:
    lines = []
    if not lead_of(outcome, points).gives_reasons:
        lines.append(f"**Reasons:** {plain(explain_reasons(outcome))}")
    tests = describe_tests(outcome)
    if tests:
        lines.append(f"**Tests:** {prose(tests)}")
    lines.append(f"**Read by a model:** {_some_paths(outcome.coverage.judged) or 'nothing'}")
    lookups = describe_lookups(outcome.rounds)
    if lookups:
        lines.append(f"**The judges** {plain(lookups)}")
    for why, paths in paths_by_cause(outcome.coverage.skipped).items():
        lines.append(f"**Skipped** ({plain(why)}): {_some_paths(paths)}")
    if outcome.rounds:
        lines.append(f"**Cost:** {describe_usage(outcome.usage)}")
    lines += [f"**Note:** {prose(note)}" for note in other_notes(outcome)]
    replay = replay_command(outcome)
    if replay:
        lines.append(f"**To try a fix**, with no model: {code(replay)}")
    return lines


def _some_paths(paths: list[str]) -> str:
    shown = [code(path, 120) for path in paths[:_MAX_PATHS]]
    return some_of([*shown, *paths[_MAX_PATHS:]], _MAX_PATHS)


def _folded(title: str, text: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{text}\n\n</details>"


def _size(blocks: Sequence[str]) -> int:
    return sum(len(block.encode()) + len("\n\n") for block in blocks)


def _count_that_fits(blocks: Sequence[str], room: int) -> int:
    for index, block in enumerate(blocks):
        room -= _size([block])
        if room < _RESERVED_BYTES:
            return index
    return len(blocks)


def _fitted(blocks: list[str], room: int, noun: str) -> list[str]:
    """The first blocks that fit, and then a line that counts the others."""
    count = _count_that_fits(blocks, room)
    if count == len(blocks):
        return list(blocks)
    return [*blocks[:count], _left_out(len(blocks) - count, noun)]


def _left_out(count: int, noun: str) -> str:
    return f"And {plural(count, f'more {noun}')}; the log has all."
