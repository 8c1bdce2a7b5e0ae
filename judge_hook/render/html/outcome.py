"""An outcome in HTML: its findings and defects with their evidence, the requirements, and the rounds."""

from collections.abc import Sequence

from judge_hook.core.records import Lookup, Outcome, Requirement, Round
from judge_hook.core.text import shorten
from judge_hook.render.html.markup import Content, Html, prose, tag
from judge_hook.render.points import Listing, Point, dropped_points, place_of, points_of
from judge_hook.render.wording import (
    command_to_run,
    describe_lookups,
    describe_round,
    describe_tests,
    explain_reasons,
    name_of_round,
    other_notes,
    paths_by_cause,
    replay_command,
    some_of,
    why_not_run,
)

MAX_LISTED = 40  # points, and rounds, of an outcome in a list
MAX_TEXT = 4000
_MAX_LISTING = 20_000
_MAX_PATHS = 8
_TONE_OF_LEVEL = {"error": "reject", "review": "escalate"}
_TONE_OF_ROUND = {"accept": "accept", "reject": "reject", "improve": "escalate", None: "plain"}


def outcome_body(outcome: Outcome | None, facts: Sequence[tuple[str, str]], whole: bool = False) -> Html:
    """Return the HTML of one outcome, headed by the given facts. Long lists are cut unless `whole` is set."""
    if not outcome:
        return tag("div.body", _fact_list(facts))
    points = points_of(outcome)
    most = None if whole else MAX_LISTED
    shown_points, shown_rounds = points[:most], outcome.rounds[:most]
    left_out = len(points) + len(outcome.rounds) - len(shown_points) - len(shown_rounds)
    return tag(
        "div.body",
        map(_point, shown_points),
        _requirements(outcome.requirements()),
        _fact_list([*facts, *_facts(outcome, whole)]),
        [_round(round_, outcome) for round_ in shown_rounds],
        tag("p.hint", f"{left_out:,} more findings and rounds are left out.") if left_out else None,
    )


def _facts(outcome: Outcome, whole: bool) -> list[tuple[str, str]]:
    def listed(paths: list[str]) -> str:
        return some_of(paths, len(paths) if whole else _MAX_PATHS)

    facts = [
        ("Reasons", explain_reasons(outcome)),
        ("Commit", (outcome.head or "")[:12]),
        ("Not run", why_not_run(outcome)),
        ("To run it", command_to_run(outcome)),
        ("Tests", describe_tests(outcome)),
        ("Read", listed(outcome.coverage.judged)),
        ("The judges", describe_lookups(outcome.rounds)),
    ]
    for why, paths in paths_by_cause(outcome.coverage.skipped).items():
        facts.append(("Not read", f"{listed(paths)} ({why})"))
    facts += [("Note", note) for note in other_notes(outcome)]
    facts.append(("To try a fix", replay_command(outcome)))
    return facts


def _fact_list(facts: Sequence[tuple[str, str]]) -> Html:
    rows = [[tag("dt", name), tag("dd", shorten(text, MAX_TEXT))] for name, text in facts if text]
    return tag("dl", rows)


def _point(point: Point) -> Html:
    where = point.place
    if point.facts:
        where += f" ({'; '.join(point.facts)})"
    parts: list[Content] = [
        tag("p.hint", tag("b", f"{point.level} {point.rule}"), " ", where),
        _said(point.message),
    ]
    if point.quote:
        parts.append(tag("pre", tag("code", shorten(point.quote, MAX_TEXT))))
    if point.fix:
        parts.append(tag("p.said", tag("b", "Fix: "), prose(shorten(point.fix, MAX_TEXT))))
    parts += map(_listing, point.listings)
    return tag(f"div.point.{_TONE_OF_LEVEL.get(point.level, 'plain')}", parts)


def _listing(listing: Listing) -> Content:
    title = listing.title.capitalize()
    if not listing.text.strip():
        return tag("p.hint", f"{title}.")
    text = shorten(listing.text.lstrip("\r\n").rstrip(), _MAX_LISTING)
    return [tag("p.hint", f"{title}:"), tag("pre", tag("code", text))]


def _said(text: str) -> Html:
    return tag("p.said", prose(shorten(text, MAX_TEXT)))


def _requirements(requirements: Sequence[Requirement]) -> Content:
    rows = []
    for requirement in requirements:
        if requirement.met:
            badge, place = tag("span.badge.accept", "met"), place_of(requirement.path, requirement.line)
        else:
            badge, place = tag("span.badge.reject", "not met"), ""
        rows.append(tag("li", badge, _said(requirement.text), tag("span.aside", place)))
    return tag("ul.checks", rows, aria_label="Requirements") if rows else None


def _round(round_: Round, outcome: Outcome) -> Html:
    title = tag(
        "h3",
        f"{name_of_round(round_, outcome)} ",
        tag("span.aside", round_.model),
        tag(f"span.badge.{_TONE_OF_ROUND[round_.verdict]}", round_.verdict or "fault"),
    )
    return tag(
        "div.round",
        title,
        tag("p.hint", describe_round(round_)),
        map(_lookup, round_.lookups),
        _said(round_.fault.message if round_.fault else round_.reasoning),
        map(_point, dropped_points(round_, outcome)),
    )


def _lookup(lookup: Lookup) -> Content:
    title = f"Turn {lookup.turn}, {lookup.tool}"
    if lookup.error:
        return tag("p.hint", f"{title}: not answered: {lookup.error}")
    if lookup.tool == "run":
        return _listing(Listing(title, lookup.subject))
    return tag("p.hint", f"{title}: ", tag("code", shorten(lookup.subject, MAX_TEXT)))
