"""Find the logs that a command reads: this repository's, named ones, and the Action's."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path

from judge_hook.audit.terms.thesaurus import Thesaurus
from judge_hook.core.errors import JudgeError
from judge_hook.render.console import LiveProgress
from judge_hook.setup import find_repository, load_setup, store_folder
from judge_hook.store import BACKTEST_LOG
from judge_hook.store.log import Log

_UNITS = {"h": "hours", "d": "days", "w": "weeks"}


class Sources:
    """The logs to read. If none is named, that is this repository's own.

    With `github`, the Action's logs are fetched at once, and `notes` says which could not be had.
    """

    def __init__(self, paths: Sequence[Path] = (), github: bool = False, since: str | None = None) -> None:
        self.since = None if since is None else parse_since(since)
        self.named = log_files(paths)
        self.github = github
        self.repository = find_repository()
        self.own_log = Log(store_folder(self.repository))
        self.backtest_log = None if self.named else Log(self.own_log.path.parent, BACKTEST_LOG)
        self.artifacts, self.notes = self._fetch_artifacts() if github else ([], [])

    @property
    def files(self) -> list[Path]:
        """Every file to read."""
        own = [self.own_log.path] if self.own_log.path.exists() else []
        return [*(self.named or own), *self.artifacts]

    def thesaurus(self) -> Thesaurus:
        """Return this repository's terms. Only Terraphim's logs need them, so they are loaded late."""
        return self._thesaurus

    @cached_property
    def _thesaurus(self) -> Thesaurus:
        return load_setup(self.repository).terms.thesaurus

    def _fetch_artifacts(self) -> tuple[list[Path], list[str]]:
        from judge_hook.github.api.artifacts import client_for, gather

        folder = self.own_log.path.parent / "artifacts"
        with LiveProgress() as progress:
            return gather(client_for(self.repository), folder, self.since, progress)


def log_files(paths: Iterable[Path]) -> list[Path]:
    """Expand paths into log files, without duplicates. A folder stands for the .jsonl files under it."""
    files = []
    for path in paths:
        if not path.exists():
            raise JudgeError(f"there is no log {path}")
        if not path.is_dir():
            files.append(path)
            continue
        inside = sorted(filter(Path.is_file, path.rglob("*.jsonl")))
        if not inside:
            raise JudgeError(f"there is no .jsonl file under {path}")
        files += inside
    return list({file.resolve(): file for file in files}.values())


def parse_since(text: str) -> datetime:
    """Read the value of `--since`: an age such as 30d, or an ISO date or time."""
    written = text.strip()
    amount, unit = written[:-1].strip(), _UNITS.get(written[-1:].lower())
    try:
        if unit and amount.isdecimal():
            return datetime.now(UTC) - timedelta(**{unit: int(amount)})
        given = datetime.fromisoformat(written)
        return given.astimezone(UTC) if given.tzinfo else given.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise JudgeError(f"--since takes 30d, 2w, 12h or a date such as 2027-01-31, not {text!r}") from None
