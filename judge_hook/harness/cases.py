"""Read and check case files, which hold one JSON object a line."""

import re
import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Field

from judge_hook.config.table import nearest
from judge_hook.core.change import Change
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Case, ChangeCase, Constraints, Text
from judge_hook.git.repository import Repository
from judge_hook.git.sources import range_change
from judge_hook.harness.input_files import read_objects, validated
from judge_hook.harness.shallow import FETCH_MORE, cut_off_commits
from judge_hook.rules.common.schemas import checked_validator
from judge_hook.secrets.masking import mask

SomeCase = TypeVar("SomeCase", bound=Case)
_OPEN_REPOSITORIES = 16  # each holds a git process


class DeferredCase(Case):
    """A case whose content is loaded only when it is about to be judged. `source` identifies it."""

    input: Text = ""
    model_output: Text = ""
    source: str
    read: Callable[[], Case] = Field(exclude=True)


class CutOffCase(Case):
    """A case whose commits a shallow clone lacks, so that it cannot be judged here."""

    model_output: Text = ""
    why: str


class CaseFile:
    """The cases of a file, or of standard input for `-`.

    Each pass reads them anew, so that few are in memory. A case can name a `repository`
    and a `range` only if `repositories`, the folder that holds them, is given: a case
    file from elsewhere must not choose what on this machine goes to a model.
    """

    def __init__(self, path: str | Path, repositories: str | Path | None = None) -> None:
        self._name = "standard input" if path == "-" else str(path)
        self._repositories = Path(repositories).resolve() if repositories else None
        self._repository = lru_cache(_OPEN_REPOSITORIES)(Repository)
        # A copy, since a pipe can be read once only, and a file can be edited during a long run.
        self._copy = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._copy.close)
        is_stdin = path == "-"
        try:
            with open(sys.stdin.fileno() if is_stdin else path, "rb", closefd=not is_stdin) as source:
                shutil.copyfileobj(source, self._copy)
        except OSError as error:
            raise JudgeError(f"cannot read {self._name}: {error.strerror}") from None

    def __iter__(self) -> Iterator[Case]:
        ids = CaseIds()
        self._copy.seek(0)
        for place, values in read_objects(self._copy, self._name):
            if values.get("repository") and values.get("range") and not values.get("model_output"):
                case = self._case_of_commits(values, place)
            else:
                case = parse_case(Case, values, place)
            ids.add(case.case_id, place)
            yield case
        if not ids:
            raise JudgeError(f"{self._name} holds no cases")

    def _case_of_commits(self, values: dict[str, Any], place: str) -> Case:
        known = {key: values[key] for key in Case.model_fields if key in values}
        name, revisions = str(values["repository"]), str(values["range"])
        change = self._change(name, revisions, place)
        if change is None:
            why = f"{name} is a shallow clone, which lacks some of {revisions}; {FETCH_MORE} there"
            return parse_case(CutOffCase, known | {"why": why}, place)
        return parse_case(ChangeCase, known | {"change": change, "whole": True}, place)

    def _change(self, name: str, revisions: str, place: str) -> Change | None:
        """Read the commits that a case names, or return None if a shallow clone lacks them."""
        if not self._repositories:
            raise JudgeError(f"{place}: the case names a repository; give its folder as --repositories")
        try:
            folder = (self._repositories / name).resolve()
            if not folder.is_relative_to(self._repositories) or not folder.is_dir():
                raise JudgeError(f"there is no folder {name!r} inside {self._repositories}")
            # Git cannot track a `.git`, so this rules out a repository, and its config, that came in a clone.
            if not (folder / ".git").exists() or self._repository(folder).root != folder:
                raise JudgeError(f"{folder} is not the top of a git work tree")
            change = _change_in(self._repository(folder), revisions)
        except (JudgeError, ValueError, OSError) as error:
            raise JudgeError(f"{place}: {error}") from None
        if change and not change.commits:  # a slip, such as the two ends in the wrong order
            raise JudgeError(f"{place}: the range {revisions} holds no commits")
        return change


def _change_in(repository: Repository, revisions: str) -> Change | None:
    one_commit = re.fullmatch(r"(.+)(?:\^1?|~1?)\.\.\1", revisions)  # a root commit has no parent to name
    cut_off = cut_off_commits(repository)
    try:
        change = range_change(repository, one_commit[1] if one_commit else revisions)
    except JudgeError:
        if cut_off:
            return None
        raise
    return None if any(commit.id in cut_off for commit in change.commits) else change


class CaseIds(dict[str, str]):
    """The place where each case id was seen. Ids are compared masked, as reports hold them."""

    def add(self, case_id: str, place: str) -> None:
        """Note an id. Raises JudgeError if it has been seen at another place."""
        first = self.setdefault(mask(case_id), place)
        if first != place:
            raise JudgeError(f"{place}: case_id {case_id!r} is repeated; it is also at {first}")


def parse_case(kind: type[SomeCase], values: dict[str, Any], place: str) -> SomeCase:
    """Make a case of one line's values. Raises a JudgeError that names the `place`."""
    _refuse_misspelt_fields(kind, values, place)
    values = _tidied(values)
    if values.get("case_id", "") == "":
        raise JudgeError(f"{place}: case_id is missing")
    constraints = values.get("expected_constraints")
    if isinstance(constraints, dict):
        _refuse_unknown_constraints(constraints, place)
        values["expected_constraints"] = _without_nulls(constraints)

    case = validated(kind, values, place)
    schema = case.expected_constraints.json_schema
    if schema is not None:
        try:
            checked_validator(schema)
        except JudgeError as error:
            raise JudgeError(f"{place}: {error}") from None
    return case


def _refuse_misspelt_fields(kind: type[Case], values: dict[str, Any], place: str) -> None:
    """Refuse a field that is nearly a known one, since its check would silently not run.

    Other unknown fields are the user's own, and are ignored.
    """
    absent = [name for name in Case.model_fields if name not in values]
    for key in values.keys() - kind.model_fields.keys():
        if key in Constraints.model_fields:
            raise JudgeError(f"{place}: {key!r} belongs inside 'expected_constraints'")
        # A longer name such as `rubric_id` is no slip, but a plural is.
        candidates = [name for name in absent if name not in key or key == f"{name}s"]
        meant = get_close_matches(key.lower(), candidates, n=1, cutoff=0.8)
        if meant:
            raise JudgeError(f"{place}: unknown field {key!r}; did you mean {meant[0]!r}?")


def _refuse_unknown_constraints(constraints: dict[str, Any], place: str) -> None:
    known = list(Constraints.model_fields)
    for key in constraints:
        if key not in known:
            raise JudgeError(f"{place}: unknown constraint {key!r}; did you mean {nearest(key, known)!r}?")


def _tidied(values: dict[str, Any]) -> dict[str, Any]:
    """Normalise a case's raw values: nulls, numbers as ids, surrounding spaces and the label's case."""
    values = _without_nulls(values)
    for key in ("case_id", "layer"):
        if type(values.get(key)) in (int, str):  # by type, since True is an int too
            values[key] = str(values[key]).strip()
    if isinstance(values.get("label"), str):
        values["label"] = values["label"].strip().lower() or None
    return values


def _without_nulls(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}
