"""A backtest as text, Markdown, JSON or a page."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from judge_hook.core.programs import own_command
from judge_hook.core.text import plural, shorten
from judge_hook.harness.backtest.results import Backtest, CommitResult, Fate, FollowUp
from judge_hook.harness.results import fault_of
from judge_hook.harness.stored import in_pieces
from judge_hook.render.document import Block, Document, Figure, Item, Items, Section, Table, dollars, percent
from judge_hook.render.document_text import as_markdown, as_text
from judge_hook.render.html import as_html
from judge_hook.render.lead import summary_of

MAX_IN_TEXT = 20  # commits in one section
MAX_ON_A_PAGE = 1000
_LINE_CHARS = 200
_FOLLOW_UP_WORDS = {"revert": "reverted by", "named": "named as the cause in", "same_lines": "lines fixed by"}
_FATE_WORDS: dict[Fate, str] = {
    "blocked": "Blocked",
    "escalated": "Sent to a person",
    "accepted": "Accepted",
    "empty": "Empty",
    "not_judged": "Not judged",
}
_HINDSIGHT = (
    "A later fix is found by its message and its lines, so it is a hint and no proof. "
    "It may mend something other than what a judge found, and a defect may never have been fixed."
)
Listing = Callable[[Sequence[CommitResult]], list[Block]]


class _Group(NamedTuple):
    title: str
    results: Sequence[CommitResult]


def render(format_name: str, backtest: Backtest, color: bool = False) -> Iterator[str]:
    """Write a backtest in the named format, in pieces."""
    if format_name == "json":
        yield from in_pieces(backtest, {"commits": backtest.commits})
    elif format_name == "html":
        rest = _Group("Accepted, with no later fix found", _unfixed(backtest.with_fate("accepted")))
        yield as_html(_describe(backtest, [*_groups(backtest), rest], _as_items, "judge-hook")) + "\n"
    elif format_name == "markdown":
        yield as_markdown(_describe(backtest, _groups(backtest), _as_table, "judge-hook")) + "\n"
    else:
        yield as_text(_describe(backtest, _groups(backtest), _as_lines, own_command()), color) + "\n"


def _describe(backtest: Backtest, groups: Sequence[_Group], listing: Listing, command: str) -> Document:
    commits, blocked = backtest.commits, backtest.with_fate("blocked")
    dates = f"{commits[0].date} to {commits[-1].date}; " if commits else ""
    judged = len(commits) - len(backtest.with_fate("not_judged"))
    marking = [
        f"Read one:  `{command} show RUN`",
        f"Mark it:  `{command} mark right --run-id RUN` (or `wrong`). Marks count in `report`.",
    ]
    return Document(
        title="Judge backtest",
        subtitle=f"{dates}{backtest.judges}; rubric {backtest.rubric_version}",
        tone="escalate" if backtest.status == "incomplete" else "plain",
        headline=f"Judge would have blocked {len(blocked):,} of {plural(judged, 'commit')}",
        remarks=list(_remarks(backtest)),
        figures=_figures(backtest),
        sections=[
            Section("Verdicts, and what happened later", [_against_hindsight(backtest), _HINDSIGHT]),
            *(Section(group.title, listing(group.results)) for group in groups if group.results),
            Section("Do you agree?", marking),
        ],
    )


def _remarks(backtest: Backtest) -> Iterator[str]:
    not_judged = backtest.with_fate("not_judged")
    if not_judged:
        cause = fault_of(not_judged[-1].outcome)
        count = plural(len(not_judged), "commit")
        yield f"{count} could not be judged: {cause}. Run the same command again to go on."
    if backtest.shard:
        yield f"This is shard {backtest.shard.number} of {backtest.shard.of}; join them all with --merge."
    for note in backtest.notes:
        yield f"{note[:1].upper()}{note[1:]}."


def _figures(backtest: Backtest) -> list[Figure]:
    blocked, escalated = backtest.with_fate("blocked"), backtest.with_fate("escalated")
    judged = [result for result in backtest.commits if result.fate != "not_judged"]
    missed, fixed = _fixed(backtest.with_fate("accepted")), len(_fixed(judged))
    of_fixed = f"of {fixed:,} later reverted or fixed"
    usage = backtest.usage
    spent = plural(usage.input_tokens + usage.output_tokens, "token")
    if usage.cached_calls:
        spent += f", and {plural(usage.cached_calls, 'cached call')}"
    return [
        Figure("Blocked", f"{len(blocked):,}", percent(len(blocked), len(judged)), "reject"),
        Figure("Sent to a person", f"{len(escalated):,}", percent(len(escalated), len(judged)), "escalate"),
        Figure("Caught", f"{len(_fixed(blocked)):,}", of_fixed),
        Figure("Missed", f"{len(missed):,}", of_fixed),
        Figure("Cost", dollars(usage.cost), spent),
    ]


def _against_hindsight(backtest: Backtest) -> Table:
    rows = []
    for fate, word in _FATE_WORDS.items():
        results = backtest.with_fate(fate)
        fixed = _fixed(results)
        reverted = sum(any(one.evidence == "revert" for one in result.follow_ups) for result in fixed)
        counts = (len(results), reverted, len(fixed) - reverted, len(results) - len(fixed))
        if results:
            rows.append((word, *(f"{count:,}" for count in counts)))
    return Table(("Verdict", "Commits", "Reverted", "Fixed", "Neither"), rows)


def _groups(backtest: Backtest) -> list[_Group]:
    blocked, escalated = backtest.with_fate("blocked"), backtest.with_fate("escalated")
    return [
        _Group("Caught: blocked, and later reverted or fixed", _fixed(blocked)),
        _Group("Blocked, with no later fix found", _unfixed(blocked)),
        _Group("Missed: accepted, and later reverted or fixed", _fixed(backtest.with_fate("accepted"))),
        _Group("Sent to a person", [*_fixed(escalated), *_unfixed(escalated)]),
        _Group("Not judged", backtest.with_fate("not_judged")),
    ]


def _fixed(results: Sequence[CommitResult]) -> list[CommitResult]:
    """List the commits that were later reverted or fixed, first those that a commit message blames."""

    def rests_on_lines_alone(result: CommitResult) -> bool:
        return all(one.evidence == "same_lines" for one in result.follow_ups)

    return sorted((result for result in results if result.follow_ups), key=rests_on_lines_alone)


def _unfixed(results: Sequence[CommitResult]) -> list[CommitResult]:
    return [result for result in results if not result.follow_ups]


def _as_lines(results: Sequence[CommitResult]) -> list[Block]:
    lines: list[Block] = []
    for result in results[:MAX_IN_TEXT]:
        run = f"  (run {_run_id(result)})" if _run_id(result) else ""
        lines.append(f"{result.commit[:8]}  {result.date}  {shorten(result.title, 72)}{run}")
        details = [_why(result), *map(_described, result.follow_ups[:2])]
        lines += [f"    {shorten(detail, _LINE_CHARS)}" for detail in details if detail]
    return lines + _rest(results, MAX_IN_TEXT, "`--output backtest.html` lists them")


def _as_table(results: Sequence[CommitResult]) -> list[Block]:
    rows = [
        (one.commit[:8], one.title, _why(one), "; ".join(map(_described, one.follow_ups)), _run_id(one))
        for one in results[:MAX_IN_TEXT]
    ]
    table = Table(("Commit", "Title", "Why", "Later", "Run"), rows, words=5)
    return [table, *_rest(results, MAX_IN_TEXT, "the HTML page lists them")]


def _as_items(results: Sequence[CommitResult]) -> list[Block]:
    items = Items([_item(result) for result in results[:MAX_ON_A_PAGE]])
    return [items, *_rest(results, MAX_ON_A_PAGE, "the JSON report lists all")]


def _item(result: CommitResult) -> Item:
    facts = [
        ("Author", result.author),
        ("Brought in", plural(result.merged_commits, "commit") if result.merged_commits else ""),
        *(("Later", _described(follow_up)) for follow_up in result.follow_ups),
        ("Run", _run_id(result)),
    ]
    later = _described(result.follow_ups[0]) if result.follow_ups else ""
    aside = f"{result.commit[:8]} {result.date}"
    return Item(result.title, result.outcome.verdict, _why(result) or later, aside, "", facts, result.outcome)


def _rest(results: Sequence[CommitResult], shown: int, where: str) -> list[Block]:
    return [f"And {len(results) - shown:,} more; {where}."] if len(results) > shown else []


def _run_id(result: CommitResult) -> str:
    return "" if result.fate == "not_judged" else result.outcome.run_id


def _why(result: CommitResult) -> str:
    return "" if result.outcome.verdict == "accept" else summary_of(result.outcome, _LINE_CHARS)


def _described(follow_up: FollowUp) -> str:
    return f"{_FOLLOW_UP_WORDS[follow_up.evidence]} {follow_up.commit[:8]}: {follow_up.title}"
