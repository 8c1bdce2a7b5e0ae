"""An outcome in GitHub's Markdown. Text from a change or a model stays text, and calls nobody."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from judge_hook.core.records import Outcome, Round
from judge_hook.core.text import plural, printable, shorten
from judge_hook.render.points import Point, points_of
from judge_hook.render.wording import (
    describe_scores,
    describe_usage,
    explain_reasons,
    skipped_by_reason,
    some_of,
)

HEADLINES = {"accept": "accepted", "reject": "rejected", "escalate": "not accepted"}
_MARKUP = re.compile(r"([*\[\]~]|(?<![a-zA-Z0-9])_|_(?![a-zA-Z0-9]))|[\\`<>&|$]")
# Where GitHub would see a mention, a reference, a link or an emoji; a zero-width space breaks each.
_LIVE = re.compile(r"(?<=[@#:])(?=\S)|(?<=www)(?=\.)|(?<=gh)(?=-\d)", re.I)
_MAX_ROUNDS = 12
_MAX_PATHS = 8


def plain(text: str, limit: int = 600) -> str:
    """One line with no markup. It must not start a line, where more characters have a meaning."""
    line = printable(shorten(" ".join(text.split()), limit))
    return "&#8203;".join(_MARKUP.sub(_escaped, piece) for piece in _LIVE.split(line))


def _escaped(mark: re.Match[str]) -> str:
    """A backslash reads better unrendered, but tables and code spans do not heed it."""
    return f"\\{mark[0]}" if mark[1] else f"&#{ord(mark[0])};"


def code(text: str, limit: int = 300) -> str:
    """A code span. Not for a table, where a bar would end it."""
    line = printable(shorten(text, limit)).strip() or " "
    fence = _fence(line, 1)
    return f"{fence} {line} {fence}" if "`" in line else f"{fence}{line}{fence}"


def prose(text: str, limit: int = 600) -> str:
    """As `plain`, but what stands in backticks is shown as code."""
    pieces = re.split(r"(?<!\S)`([^`]+)`(?!`)", shorten(" ".join(text.split()), limit))
    return "".join(
        code(piece, limit) if index % 2 else _spaced(piece, limit) for index, piece in enumerate(pieces)
    )


def _spaced(text: str, limit: int) -> str:
    return " " * text.startswith(" ") + plain(text, limit) + " " * text.lstrip().endswith(" ")


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def markdown(outcome: Outcome) -> str:
    return f"{headline(outcome)}\n\n{details(outcome)}".strip()


def headline(outcome: Outcome) -> str:
    lines = [f"### Judge: {HEADLINES[outcome.verdict]}"]
    if decision := outcome.override:
        lines.append(f"Decided by {code(decision.who)}: {prose(decision.reason)}")
    elif outcome.reasons:
        lines.append(f"**Why:** {plain(explain_reasons(outcome))}")
    if outcome.scores:
        lines.append(f"**Scores:** {plain(describe_scores(outcome.scores, outcome.average))}")
    if outcome.shadow and outcome.verdict != "accept":
        lines.append("Shadow mode: only a secret blocks, and nobody is called.")
    return "\n\n".join(lines)


def details(outcome: Outcome, site: str = "", room: int = 900_000) -> str:
    """At most `room` bytes. With `site`, the repository's web address, places are links and IDs are shown."""
    rounds = sorted(outcome.rounds, key=lambda round_: round_.verdict == "accept")[:_MAX_ROUNDS]
    rounds.sort(key=lambda round_: (round_.chunk, round_.round))
    closing = _fitted(list(_closing(outcome)), room // 4, "line")
    said = _fitted([text for round_ in rounds if (text := _said(round_, outcome))], room // 4, "round")
    judges = [_table(rounds, outcome), *said] if rounds else []
    if judges and outcome.verdict == "accept":
        judges = ["<details><summary>What the judges said</summary>", *judges, "</details>"]
    left = room - _size([*judges, *closing])
    points = _fitted([_point(point, outcome, site) for point in points_of(outcome)], left, "finding")
    return "\n\n".join([*points, *judges, *closing])


def _size(blocks: Sequence[str]) -> int:
    return sum(len(block.encode()) + 2 for block in blocks)


def _fitted(blocks: list[str], room: int, noun: str) -> list[str]:
    for index, block in enumerate(blocks):
        if (room := room - _size([block])) < 100:
            return [*blocks[:index], f"And {plural(len(blocks) - index, f'more {noun}')}; the log has all."]
    return blocks


def _point(point: Point, outcome: Outcome, site: str) -> str:
    head = f"**{point.level.capitalize()}** {code(point.rule)}"
    if point.path:
        place = code(f"{point.path}:{point.line}" if point.line else point.path)
        if site and point.file and (commit := point.commit or outcome.head):
            anchor = f"?plain=1#L{point.line}" if point.line else ""
            place = f"[{place}]({site}/blob/{commit}/{quote(point.file)}{anchor})"
        head += f" at {place}"
    if point.level == "unverified":
        head += " (the judge's quote is not in the change)"
    if site and point.id:
        head += f", ID `{point.id}`"
    blocks = [f"{head}: {prose(point.message)}"]
    if quoted := "\n".join(printable(shorten(line, 200)) for line in point.quote.splitlines()[:6]):
        fence = _fence(quoted, 3)
        blocks.append(f"{fence}\n{quoted}\n{fence}")
    if point.fix:
        blocks.append(f"Fix: {prose(point.fix)}")
    return "\n\n".join(blocks)


def _name(round_: Round, outcome: Outcome) -> str:
    if all(other.chunk == 1 for other in outcome.rounds):
        return round_.mode
    return f"{round_.mode}, {f'part {round_.chunk}' if round_.chunk else 'the whole'}"


def _table(rounds: Sequence[Round], outcome: Outcome) -> str:
    names = list(dict.fromkeys(name for round_ in rounds for name in round_.scores))
    rows = [["Round", "Model", "Verdict", *(plain(name, 30) for name in names), "Average"]]
    rows.append(["---"] * len(rows[0]))
    for round_ in rounds:
        scores = [*map(round_.scores.get, names), round_.average]
        cells = ["" if score is None else f"{round(score, 2):g}" for score in scores]
        rows.append([_name(round_, outcome), plain(round_.model, 60), round_.verdict or "no reply", *cells])
    more = len(outcome.rounds) - len(rounds)
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return f"{table}\n\nAnd {plural(more, 'more round')}; the log has all." if more else table


def _said(round_: Round, outcome: Outcome) -> str:
    words = round_.fault.message if round_.fault else round_.reasoning
    return f"> **{_name(round_, outcome).capitalize()}:** {prose(words, 900)}" if words else ""


def _some_paths(paths: list[str]) -> str:
    return some_of([code(path, 120) for path in paths[:_MAX_PATHS]] + paths[_MAX_PATHS:], _MAX_PATHS)


def _closing(outcome: Outcome) -> Iterator[str]:
    yield f"**Read by a model:** {_some_paths(outcome.coverage.judged) or 'nothing'}"
    for why, paths in skipped_by_reason(outcome).items():
        yield f"**Skipped** ({plain(why)}): {_some_paths(paths)}"
    if outcome.rounds:
        yield f"**Cost:** {describe_usage(outcome.usage)}"
    for note in outcome.notes:
        yield f"**Note:** {prose(note)}"
