"""Find the run that a person means by a revision or by the start of a run's id."""

import re
from itertools import islice

from judge_hook.audit.history import lines
from judge_hook.audit.history.commits import descendants
from judge_hook.audit.history.search import PastRuns, distinct_outcomes
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Outcome
from judge_hook.git.repository import Repository

_RUN_ID_CHARS = 12
_MAX_RUNS_OF_A_COMMIT = 20


def find_runs(past: PastRuns, repository: Repository | None, name: str) -> list[Outcome]:
    """Return the run that `name` stands for, if there is one, and then any others of the same commit."""
    commit = repository.commit_id(name) if repository and name else None
    is_like_id = bool(re.fullmatch("[0-9a-fA-F]{4,}", name))
    run = None
    if not commit or (is_like_id and len(name) <= _RUN_ID_CHARS):
        run = run_with_id(past, name)
    if run and not commit:
        return [run]

    if repository and commit:
        of_commit = _ending_at(past, commit) or _covering(past, repository, commit)
    else:  # git may have thrown a rejected commit away
        of_commit = _ending_at(past, name.lower()) if is_like_id else []
    if run and of_commit and run not in of_commit:
        raise JudgeError(f"{name} starts both the id of a run and that of a judged commit; give more of it")
    if run:
        return [run]
    return _with_evidence_first(of_commit) if of_commit else []


def run_with_id(past: PastRuns, start: str) -> Outcome | None:
    """Return the run whose id begins with `start`, or None. Raises JudgeError if there are several."""
    if re.fullmatch("[0-9A-F]+", start):
        start = start.lower()
    holding = '"run_id":' + lines.quoted(start).removesuffix('"')
    outcomes = distinct_outcomes(past.outcome_lines(holding))
    matching = (outcome for outcome in outcomes if outcome.run_id.startswith(start))
    found = list(islice(matching, 1 if len(start) >= _RUN_ID_CHARS else 2))
    if len(found) > 1:
        raise JudgeError(f"several runs start with {start!r}; give more of the id")
    return found[0] if found else None


def _ending_at(past: PastRuns, commit: str) -> list[Outcome]:
    outcomes = distinct_outcomes(past.outcome_lines(f'"head":"{commit}'))
    found = list(islice(outcomes, _MAX_RUNS_OF_A_COMMIT))
    if len({outcome.head for outcome in found}) > 1:
        raise JudgeError(f"several judged commits start with {commit}; give more of the id")
    return found


def _covering(past: PastRuns, repository: Repository, commit: str) -> list[Outcome]:
    """The last run that judged this commit together with later ones, as in one push."""
    later = descendants(repository, commit)
    holding_it = later | {commit}
    ending_later = past.lines_ending_at(later)
    starting_earlier = (line for line in ending_later if lines.field(line, "base") not in holding_it)
    for outcome in distinct_outcomes(starting_earlier):
        bases = outcome.provenance.bases if outcome.provenance else list(filter(None, [outcome.base]))
        # A base that git no longer has may have held the commit.
        if holding_it.isdisjoint(bases) and repository.commits_among(bases) == set(bases):
            return [outcome]
    return []


def _with_evidence_first(outcomes: list[Outcome]) -> list[Outcome]:
    """Move to the front the latest run of the newest diff that no person's decision settled.

    After a person's decision no judge is asked, so the run on which they decided has more evidence.
    """
    newest = outcomes[0]
    own = (one for one in outcomes if one.digest == newest.digest and not one.override)
    chosen = next(own, newest)
    return [chosen, *(one for one in outcomes if one is not chosen)]
