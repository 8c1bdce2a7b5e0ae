"""The `show` command: one run whole, with its commit and people's decisions, in every format."""

import json
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from judge_hook.audit.history.finding import find_runs
from judge_hook.audit.history.listing import Row, rows_of
from judge_hook.audit.history.search import backtested_runs, distinct_outcomes, gated_runs
from judge_hook.audit.history.wording import describe_decision, local_time
from judge_hook.audit.sources import Sources
from judge_hook.core.errors import JudgeError
from judge_hook.core.programs import own_command
from judge_hook.core.records import Outcome
from judge_hook.core.text import one_line, printable
from judge_hook.render.console import for_this_reader
from judge_hook.render.lead import VERDICT_WORDS
from judge_hook.render.terminal import Terminal

_MAX_FACT_CHARS = 2000


class Shown(NamedTuple):
    """A run to show, and the other runs of its commit."""

    row: Row
    others: Sequence[Outcome] = ()


def look_up(sources: Sources, name: str | None) -> Shown:
    """Find the run that a revision or a run's id stands for, or with None the last run."""
    past, repository = gated_runs(sources), sources.repository
    if name is None:
        found = list(islice(distinct_outcomes(past.outcome_lines()), 1))
    else:
        found = find_runs(past, repository, name) or find_runs(backtested_runs(sources), repository, name)
    if not found:
        hint = "" if sources.github else "; for the Action's runs, add --github"
        raise JudgeError(_why_not_found(sources, name) + hint)
    (row,) = rows_of(found[:1], past, repository)
    return Shown(row._replace(outcome=for_this_reader(row.outcome)), found[1:])


def _why_not_found(sources: Sources, name: str | None) -> str:
    if name is None:
        return "nothing was judged yet"
    commit = sources.repository and sources.repository.commit_id(name)
    if commit:
        return f"the log has no verdict on {name} (commit {commit[:8]})"
    return f"{name!r} is neither a revision nor the id of a run in the log"


def render(shown: Shown, format_name: str, color: bool = False) -> str:
    """Write the run in one of `text`, `json`, `markdown`, `sarif` and `html`."""
    if format_name == "text":
        return _as_text(shown, color)
    if format_name == "markdown":
        return _as_markdown(shown)
    if format_name == "html":
        from judge_hook.render.html.page import outcome_page

        return outcome_page(shown.row.outcome, _facts(shown))
    if format_name == "sarif":
        from judge_hook.render.sarif import sarif

        rounds = [round_.model_dump() for round_ in shown.row.outcome.rounds]
        return sarif([shown.row.outcome], {"rounds": rounds, **_more_fields(shown)})
    return json.dumps(shown.row.outcome.model_dump() | _more_fields(shown), indent=2, ensure_ascii=False)


def _more_fields(shown: Shown) -> dict[str, object]:
    commit = shown.row.commit
    return {
        "commit": commit.model_dump() if commit else None,
        "decisions": [decision.model_dump() for decision in shown.row.decisions],
        "other_runs": [
            other.model_dump(include={"run_id", "timestamp", "verdict"}) for other in shown.others
        ],
    }


def _facts(shown: Shown) -> list[tuple[str, str]]:
    """List the details shown beside an outcome, such as its author and decisions, as (label, text) pairs."""
    outcome, commit, decisions = shown.row
    run = f"{outcome.run_id}, {local_time(outcome.timestamp)}"
    if outcome.shadow:
        run += ", in shadow mode"
    facts = [("Run", run)]
    if commit:
        facts += [("Subject", commit.subject), ("Author", f"{commit.author} <{commit.email}>")]
    facts += [("A person", describe_decision(decision, outcome)) for decision in decisions]
    for other in shown.others:
        when = local_time(other.timestamp)
        facts.append(("Other run", f"{other.run_id}, {when}, {VERDICT_WORDS[other.verdict]}"))
    # The base of a merge is a temporary commit, which no command can name.
    is_lasting = not outcome.provenance or outcome.base in outcome.provenance.bases
    if outcome.base and outcome.head and is_lasting:
        facts.append(("The change", f"git diff {outcome.base[:12]} {outcome.head[:12]}"))
    return facts


def _as_text(shown: Shown, color: bool) -> str:
    outcome = Terminal(color, whole=True, command=own_command()).render(shown.row.outcome)
    facts = [printable(f"{name}: {one_line(text, _MAX_FACT_CHARS)}") for name, text in _facts(shown)]
    return "\n".join([outcome, "", *facts])


def _as_markdown(shown: Shown) -> str:
    from judge_hook.render.markdown import markdown, rounds_in_full
    from judge_hook.render.markdown_text import prose

    outcome = shown.row.outcome
    facts = "\n".join(f"- **{name}:** {prose(text, _MAX_FACT_CHARS)}" for name, text in _facts(shown))
    return "\n\n".join(filter(None, [markdown(outcome), facts, rounds_in_full(outcome)]))
